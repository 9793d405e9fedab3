package dev.tributary.source.relational;

import io.netty.channel.Channel;
import io.vertx.sqlclient.SqlConnection;
import io.vertx.sqlclient.impl.SocketConnectionBase;
import io.vertx.sqlclient.impl.SqlConnectionBase;

/**
 * All that rests on the client's internals. Its public side reads an invalid date as NULL, hides a
 * column's precision and collation, and bounds a fetch only in rows, so {@link Wire} takes the rows
 * from the channel.
 */
final class Channels {
  private Channels() {}

  /** Puts {@code wire} before the client's decoders, and gives the connection's channel. */
  static Channel tap(SqlConnection connection, Wire wire) {
    var socket = (SocketConnectionBase) ((SqlConnectionBase<?>) connection).unwrap();
    Channel channel = socket.socket().channelHandlerContext().channel();
    String first = channel.pipeline().get("packetDecoder") == null ? "codec" : "packetDecoder";
    channel.pipeline().addBefore(first, "rows", wire);
    return channel;
  }
}
