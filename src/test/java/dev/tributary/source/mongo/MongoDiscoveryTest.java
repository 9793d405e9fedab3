package dev.tributary.source.mongo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.source.Source;
import dev.tributary.testing.Certificates;
import dev.tributary.testing.Eventually;
import dev.tributary.testing.FaultProxy;
import dev.tributary.testing.MongoServer;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.datagram.DatagramSocket;
import io.vertx.core.dns.AddressResolverOptions;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class MongoDiscoveryTest {
  private static final int SRV = 33;

  private final MongoServer server = MongoServer.shared();

  /** The driver wants the hosts in the name's domain, and 127.0.0.1 is in that of seed.0.0.1. */
  @Test
  void anSrvNameLeadsToItsHosts() {
    Vertx outside = Vertx.vertx();
    try {
      DatagramSocket dns = outside.createDatagramSocket();
      dns.handler(q -> dns.send(answer(q.data()), q.sender().port(), "127.0.0.1"));
      dns.listen(0, "127.0.0.1").toCompletionStage().toCompletableFuture().join();
      AddressResolverOptions resolver =
          new AddressResolverOptions().addServer("127.0.0.1:" + dns.localAddress().port());
      Vertx vertx = Vertx.vertx(new VertxOptions().setAddressResolverOptions(resolver));
      try (MongoFixture mongo =
          new MongoFixture(MongoServer.replicaSet(), vertx, MongoFixture.PATIENCE)) {
        String name = mongo.collection("{_id: 1}");
        String ca = Certificates.shared().ca().toString();
        assertThat(
                MongoFixture.columns(
                    mongo.source(
                        "mongodb+srv://seed.0.0.1/?retryWrites=true&w=majority",
                        name,
                        "ca_file",
                        ca)))
            .containsExactly("_id BIGINT");
      }
    } finally {
      outside.close();
    }
  }

  /** The question, then one record that points back to its name. */
  private static Buffer answer(Buffer query) {
    int end = 12;
    while (query.getByte(end) != 0) {
      end += query.getByte(end) + 1;
    }
    short type = query.getShort(end + 1);
    Buffer data = Buffer.buffer();
    if (type == SRV) {
      data.appendInt(0).appendUnsignedShort(MongoServer.replicaSet().port());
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

  @Test
  void aCertificateForAnotherHostOrFromAnotherAuthorityIsRefused() {
    Certificates other = Certificates.create("dns:other.test");
    try (FaultProxy proxy = FaultProxy.tls("http://127.0.0.1:" + server.port(), other);
        MongoFixture mongo = new MongoFixture(server, Vertx.vertx(), Duration.ofSeconds(1))) {
      String url = "mongodb://127.0.0.1:" + proxy.port() + "/?tls=true";
      refuses(
          mongo.source(url, "c", "ca_file", other.ca().toString()), "subject alternative names");
      refuses(mongo.source(url, "c"), "certification path");
    }
  }

  /** The first handshake may outlast the short timeout. */
  private static void refuses(Source source, String reason) {
    Eventually.holds(() -> MongoFixture.problem(source).getMessage().contains(reason));
  }
}
