package dev.tributary.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tributary.testing.FaultProxy.Break;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * What every network source promises when its server or the network fails: the right rows or an
 * error, and nothing left behind. The packaged process reads through a {@link FaultProxy}, so a
 * subclass is named {@code *IT} and holds for the native binary too.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
public abstract class FaultContract {
  /** Fewer than the faults of any one test, so that a pool which loses connections runs dry. */
  private static final int CONNECTIONS = 4;

  private static final String PASSWORD_FILE = "password";
  private static final List<String> FEW = List.of("a", "b", "c");
  private static final List<Long> NUMBERS = List.of(1L, 2L, 3L);

  private final Deployment files = new Deployment();
  private final List<String> many = randomTexts(24_000);
  private FaultProxy proxy;
  private Tributary tributary;
  private long bytesOfMany;
  private long bytesOfFew;

  /** The server's port on 127.0.0.1. */
  protected abstract int port();

  /** The password or token that the server takes. */
  protected abstract String password();

  /**
   * Creates or replaces a table with a row for each value. The 64-bit integer {@code id} counts
   * from 0. The values, all Long, all Double or all String, are the column of the given name. The
   * largest table must come in several batches, none with more than half of its rows.
   */
  protected abstract void write(String table, String column, List<?> values);

  /** The table's entry in a context file, less the name, for a server on this port of 127.0.0.1. */
  protected abstract Map<String, ?> source(String table, int port, Path passwordFile);

  /** Whether the server still works on a read of one of these tables. */
  protected abstract boolean isReading();

  /** The variables that the entries name. */
  protected Map<String, String> environment() {
    return Map.of();
  }

  /** Whether each page is a request of its own, which another connection can repeat. */
  protected boolean resumesAtAPage() {
    return false;
  }

  /** Whether one answer may come on several connections. */
  protected boolean spreadsOverConnections() {
    return resumesAtAPage();
  }

  @BeforeAll
  final void start() {
    proxy = FaultProxy.to("http://127.0.0.1:" + port());
    Path password = files.file(PASSWORD_FILE, password());
    Map.of("many", many, "few", FEW, "dropped", NUMBERS, "texts", NUMBERS, "fractions", NUMBERS)
        .forEach(
            (table, values) -> {
              write(table, "v", values);
              files.source(table, source(table, proxy.port(), password));
              files.pipeline(table, "SELECT id, v FROM " + table, Map.of("timeout", "2m"));
            });
    tributary =
        files
            .pipeline("impatient", "SELECT id, v FROM many", Map.of("timeout", "150ms"))
            .launchAlone()
            .environment(environment())
            .set("tributary.sources.max-connections", CONNECTIONS)
            .set("tributary.sources.probe-interval", 0)
            .set("tributary.sources.refresh-interval", 0)
            .set("tributary.reload.interval", "100ms")
            .start();
    bytesOfMany = measure("many", many);
    bytesOfFew = measure("few", FEW);
  }

  @AfterEach
  final void nothingIsLeftAndReadsWorkAgain() {
    proxy.up();
    proxy.heal();
    tributary.awaitIdle();
    Eventually.holds(() -> !isReading());
    Eventually.holds(() -> isRightUnlessAnError("few", FEW));
    Eventually.holds(() -> isRightUnlessAnError("many", many));
  }

  @AfterAll
  final void sourcesThatAreRemovedCloseTheirConnections() {
    try (FaultProxy _ = proxy;
        Tributary _ = tributary) {
      files.clear().csv("other", "a\n1\n").pipeline("other", "SELECT a FROM other").publish();
      Eventually.holds(() -> proxy.openConnections() == 0);
      assertThat(tributary.log()).doesNotContain("failed unexpectedly");
    }
  }

  @Test
  final void aServerThatRefusesIsUnavailableUntilItHasRestarted() {
    proxy.down();
    // A client may take one request to learn that its connection is gone.
    assertThat(isRightUnlessAnError("few", FEW)).isFalse();
    Reply refused = tributary.execute("few", "{}");
    refused.error(503, "data_source_error");
    assertThat(refused.header("Retry-After")).isNotNull();
  }

  @Test
  final void aServerThatHangsIsLeftAtTheDeadline() {
    Random random = new Random(1);
    for (int i = 0; i <= CONNECTIONS; i++) {
      stallAfter(i == 0 ? 0 : random.nextLong(bytesOfMany * 9 / 10), spreadsOverConnections());
      assertThat(isRightUnlessAnError("impatient", many)).isFalse();
    }
  }

  @ParameterizedTest
  @EnumSource
  final void anAnswerThatBreaksOffIsNeverShort(Break how) {
    Random random = new Random(how.name().hashCode());
    int largeBroken = 0;
    for (int i = 0; i < 12; i++) {
      boolean large = i % 2 == 0;
      long bytes = 1 + random.nextLong(large ? bytesOfMany : bytesOfFew);
      if (spreadsOverConnections()) {
        proxy.breakOnceInAll(bytes, how);
      } else {
        proxy.breakOnce(bytes, how);
      }
      boolean _ = large ? isRightUnlessAnError("many", many) : isRightUnlessAnError("few", FEW);
      largeBroken += large && !proxy.isAboutToBreak() ? 1 : 0;
      proxy.heal();
      // The next fault is to meet a result, not a handshake.
      Eventually.holds(() -> isRightUnlessAnError("few", FEW));
    }
    // An answer may be a little shorter than the one that was measured.
    assertThat(largeBroken).as("Of six large answers, those that broke").isGreaterThan(2);
  }

  @Test
  final void aReadIsNotRepeatedAfterItsFirstRow() throws IOException {
    try (InputStream body = beginReading()) {
      proxy.dropConnections();
      proxy.heal();
      if (!resumesAtAPage()) {
        assertThatIOException().isThrownBy(body::readAllBytes);
      }
    }
  }

  @Test
  final void callersWhoLeaveHoldNoConnection() throws IOException {
    for (int i = 0; i <= CONNECTIONS; i++) {
      beginReading().close();
      tributary.awaitIdle();
      proxy.heal();
      Eventually.holds(() -> !isReading() && isRightUnlessAnError("few", FEW));
    }
  }

  @Test
  final void connectionsThatWentStaleWhileIdleFailNoRead() {
    for (Runnable fault : List.<Runnable>of(proxy::forgetConnections, proxy::dropConnections)) {
      Stream.generate(() -> tributary.sendAsync(tributary.request("/few/execute", "{}")))
          .limit(4 * CONNECTIONS)
          .toList()
          .forEach(CompletableFuture::join);
      fault.run();
      assertRows(tributary.execute("few", "{}").data(), FEW);
    }
  }

  @Test
  final void aRotatedPasswordIsUsedAndNeverShown() {
    files.file(PASSWORD_FILE, "hunter2");
    try {
      Eventually.holds(
          () -> {
            // A session outlives the password that opened it.
            proxy.dropConnections();
            return Stream.generate(() -> isRightUnlessAnError("few", FEW))
                .limit(3)
                .noneMatch(right -> right);
          });
      assertThat(tributary.execute("few", "{}").text() + tributary.health() + tributary.log())
          .doesNotContain("hunter2");
    } finally {
      files.file(PASSWORD_FILE, password());
    }
  }

  /** Where there is no schema, a field that no row has is NULL. */
  @Test
  final void aDroppedColumnIsAnErrorOrNull() {
    afterChanging("dropped", "w", List.of(7L, 8L, 9L), Collections.nCopies(3, null));
  }

  @Test
  final void aRetypedColumnIsAnErrorOrHasItsNewValues() {
    List<String> texts = List.of("007", "1e3", "08");
    afterChanging("texts", "v", texts, texts);
    List<Double> fractions = List.of(0.5, 1.5, -2.25);
    afterChanging("fractions", "v", fractions, fractions);
  }

  private void afterChanging(String table, String column, List<?> values, List<?> expected) {
    assertRows(tributary.execute(table, "{}").data(), NUMBERS);
    write(table, column, values);
    // The second read may have a new plan.
    for (int i = 0; i < 2; i++) {
      Reply reply = tributary.execute(table, "{}");
      if (reply.status() == 200) {
        assertRows(reply.data(), expected);
      } else {
        assertThat(reply.json().get("error_type").asText()).isNotEqualTo("internal_error");
      }
    }
  }

  private void stallAfter(long bytes, boolean inAll) {
    if (inAll) {
      proxy.stallAfterInAll(bytes);
    } else {
      proxy.stallAfter(bytes);
    }
  }

  /** A response that has begun, and whose source is held back before its end. */
  private InputStream beginReading() {
    // Pages that are read side by side could use the bytes up before the first has come.
    stallAfter(bytesOfMany * 9 / 10, spreadsOverConnections() && !resumesAtAPage());
    HttpResponse<InputStream> response = tributary.stream(tributary.request("/many/execute", "{}"));
    assertThat(response.statusCode()).isEqualTo(200);
    return response.body();
  }

  /** True for the right rows and false for an error. Anything else fails the test. */
  private boolean isRightUnlessAnError(String pipeline, List<?> expected) {
    Reply reply;
    try {
      reply = tributary.execute(pipeline, "{}");
    } catch (UncheckedIOException aborted) {
      return false;
    }
    if (reply.status() == 200) {
      assertRows(reply.data(), expected);
      return true;
    }
    assertThat(reply.status()).as(reply.text()).isIn(500, 503, 504);
    assertThat(reply.json().get("error_type").asText())
        .as(reply.text())
        .isNotEqualTo("internal_error");
    if (!pipeline.equals("impatient")) {
      assertThat(reply.status()).as("A read waited for its deadline").isNotEqualTo(504);
    }
    return false;
  }

  private static void assertRows(JsonNode rows, List<?> expected) {
    assertThat(rows.size()).isEqualTo(expected.size());
    String[] values = new String[expected.size()];
    rows.forEach(row -> values[row.get("id").asInt()] = row.get("v").asText());
    assertThat(Arrays.mismatch(values, expected.stream().map(String::valueOf).toArray()))
        .as(() -> "The first wrong row, in a result that starts with " + rows.get(0))
        .isEqualTo(-1);
  }

  /** The bytes of an answer on a connection that is already open. */
  private long measure(String table, List<?> expected) {
    assertRows(tributary.execute(table, "{}").data(), expected);
    long before = proxy.responseBytes();
    tributary.execute(table, "{}").data();
    return proxy.responseBytes() - before;
  }

  /** Three megabytes, so that the response begins before the source has finished. */
  private static List<String> randomTexts(int count) {
    Random random = new Random(0);
    List<String> texts = new ArrayList<>();
    for (byte[] bytes = new byte[56]; texts.size() < count; ) {
      random.nextBytes(bytes);
      texts.add(HexFormat.of().formatHex(bytes));
    }
    return texts;
  }
}
