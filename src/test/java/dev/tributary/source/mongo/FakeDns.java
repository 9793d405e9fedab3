package dev.tributary.source.mongo;

import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.datagram.DatagramSocket;

/** A name server on loopback, for which every name is the replica set {@code rs} on one port. */
final class FakeDns implements AutoCloseable {
  /** The driver wants the hosts in the name's domain, and 127.0.0.1 is in this one's. */
  static final String NAME = "seed.0.0.1";

  private static final int SRV = 33;

  private final Vertx vertx = Vertx.vertx();
  private final DatagramSocket socket = vertx.createDatagramSocket();
  private final int port;

  FakeDns(int port) {
    this.port = port;
    socket.handler(query -> socket.send(answer(query.data()), query.sender().port(), "127.0.0.1"));
    socket.listen(0, "127.0.0.1").toCompletionStage().toCompletableFuture().join();
  }

  String address() {
    return "127.0.0.1:" + socket.localAddress().port();
  }

  /** The question, then one record that points back to its name. */
  private Buffer answer(Buffer query) {
    int end = 12;
    while (query.getByte(end) != 0) {
      end += query.getByte(end) + 1;
    }
    short type = query.getShort(end + 1);
    Buffer data = Buffer.buffer();
    if (type == SRV) {
      data.appendInt(0).appendUnsignedShort(port);
      data.appendString("\003127\0010\0010\0011\000");
    } else {
      data.appendString("\036authSource=admin&replicaSet=rs");
    }
    return query
        .getBuffer(0, end + 5)
        .setUnsignedShort(2, 0x8180)
        .setUnsignedShort(6, 1)
        .setUnsignedShort(10, 0)
        .appendUnsignedShort(0xc00c)
        .appendShort(type)
        .appendUnsignedShort(1)
        .appendInt(60)
        .appendUnsignedShort(data.length())
        .appendBuffer(data);
  }

  @Override
  public void close() {
    vertx.close();
  }
}
