package dev.tributary.source.influxdb;

import static org.assertj.core.api.Assertions.assertThat;

import io.smallrye.mutiny.helpers.test.AssertSubscriber;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class GrpcCallTest {
  @Test
  void failureThatOvertakesACancellationIsNotPassedOn() {
    Context context = InfluxFixture.VERTX.getOrCreateContext();
    AssertSubscriber<Buffer> subscriber = AssertSubscriber.create(1);
    GrpcCall call = new GrpcCall(context, Duration.ofMinutes(1), subscriber);
    CompletableFuture<Void> cancelled = new CompletableFuture<>();
    call.start(
        _ -> {
          cancelled.join();
          return Future.failedFuture("no connection");
        },
        Buffer.buffer());
    call.cancel();
    cancelled.complete(null);

    CompletableFuture<Void> settled = new CompletableFuture<>();
    context.runOnContext(settled::complete);
    settled.join();
    assertThat(subscriber.getFailure()).isNull();
  }
}
