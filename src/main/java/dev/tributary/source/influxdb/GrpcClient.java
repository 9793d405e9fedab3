package dev.tributary.source.influxdb;

import dev.tributary.source.Endpoint;
import dev.tributary.source.HttpPool;
import dev.tributary.source.SourceServices;
import dev.tributary.source.Tls;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.codec.http2.Http2ConnectionHandler;
import io.smallrye.mutiny.Multi;
import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.Http2Settings;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.net.impl.ConnectionBase;
import java.time.Duration;
import java.util.List;

/**
 * gRPC calls with one request, on Vert.x's HTTP/2 client. A response comes as the bytes that
 * arrive: a gRPC library would first gather each message, and so copy every row once more.
 */
final class GrpcClient {
  /** A message's flag for compression, and its length. */
  static final int PREFIX_BYTES = 5;

  /** The most that a stalled stream holds on the heap. */
  private static final int STREAM_WINDOW = 512 << 10;

  private static final int STREAMS_PER_CONNECTION = 256;

  /**
   * Credit goes back once half a window has been read. So with this much, the other streams go on
   * however many are stalled.
   */
  private static final int CONNECTION_WINDOW = 4 * STREAMS_PER_CONNECTION * STREAM_WINDOW;

  private static final int FRAME_BYTES = 128 << 10;

  /** In a burst the pool opens a connection for each call that waits, up to its size. */
  private static final int MAX_CONNECTIONS = 8;

  private final Endpoint endpoint;
  private final SourceServices services;
  private final HttpPool connections;

  GrpcClient(Endpoint endpoint, Tls tls, SourceServices services) {
    this.endpoint = endpoint;
    this.services = services;
    HttpClientOptions options =
        tls.clientOptions(endpoint)
            .setProtocolVersion(HttpVersion.HTTP_2)
            .setHttp2ClearTextUpgrade(false)
            .setUseAlpn(endpoint.secure())
            .setAlpnVersions(List.of(HttpVersion.HTTP_2))
            .setHttp2MultiplexingLimit(STREAMS_PER_CONNECTION)
            .setHttp2ConnectionWindowSize(CONNECTION_WINDOW)
            .setInitialSettings(
                new Http2Settings()
                    .setPushEnabled(false)
                    .setInitialWindowSize(STREAM_WINDOW)
                    .setMaxFrameSize(FRAME_BYTES));
    PoolOptions pool =
        new PoolOptions().setHttp2MaxSize(Math.min(services.maxConnections(), MAX_CONNECTIONS));
    this.connections = new HttpPool(services, options, pool, GrpcClient::gatherWithoutCopying);
  }

  /**
   * A frame takes several reads. By default Netty copies them into one growing buffer, which is too
   * large for Quarkus's pool, and so is allocated and zeroed again and again.
   */
  private static void gatherWithoutCopying(HttpConnection connection) {
    Http2ConnectionHandler frames =
        ((ConnectionBase) connection).channel().pipeline().get(Http2ConnectionHandler.class);
    if (frames != null) {
      frames.setCumulator(ByteToMessageDecoder.COMPOSITE_CUMULATOR);
      frames.setDiscardAfterReads(1);
    }
  }

  Endpoint endpoint() {
    return endpoint;
  }

  Duration timeout() {
    return services.connectTimeout();
  }

  /**
   * The response's length-prefixed messages, split anywhere. The stream follows demand, completes
   * only on the status OK and otherwise fails with a {@link GrpcStatus}. Cancelling it resets the
   * call.
   */
  Multi<Buffer> call(String method, MultiMap metadata, byte[] message) {
    RequestOptions request =
        new RequestOptions()
            .setMethod(HttpMethod.POST)
            .setURI(endpoint.path() + method)
            .setHeaders(metadata.set("content-type", "application/grpc").set("te", "trailers"))
            .setConnectTimeout(timeout().toMillis());
    Buffer body =
        Buffer.buffer(PREFIX_BYTES + message.length)
            .appendByte((byte) 0)
            .appendInt(message.length)
            .appendBytes(message);
    return Multi.createFrom()
        .publisher(
            subscriber ->
                new GrpcCall(services.vertx().getOrCreateContext(), timeout(), subscriber)
                    .start(sender -> connections.send(request, sender), body));
  }

  void close() {
    connections.close();
  }
}
