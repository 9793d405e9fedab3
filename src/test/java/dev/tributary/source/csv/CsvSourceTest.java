package dev.tributary.source.csv;

import static dev.tributary.source.csv.CsvFixture.CACHED;
import static dev.tributary.source.csv.CsvFixture.PATIENCE;
import static dev.tributary.source.csv.CsvFixture.STREAMED;
import static dev.tributary.source.csv.CsvFixture.table;
import static dev.tributary.testing.Rows.row;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tributary.algebra.Plan;
import dev.tributary.batch.Batch;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.config.ConfigException;
import dev.tributary.source.Connector;
import dev.tributary.source.Source;
import dev.tributary.source.SourceTable;
import dev.tributary.testing.Rows;
import io.smallrye.mutiny.helpers.test.AssertSubscriber;
import java.io.File;
import java.io.IOException;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Refusals, and files that change. */
class CsvSourceTest {
  private static final int MANY = 100_000;
  private static final String OLD = "word\n" + "old-old-old-old\n".repeat(MANY);
  private static final String NEW = OLD.replace("old", "new");

  private final CsvFixture csv;

  CsvSourceTest(@TempDir Path directory) {
    this.csv = new CsvFixture(directory);
  }

  @AfterEach
  void close() {
    csv.close();
  }

  private static void assertFails(Code code, ThrowingCallable work) {
    assertThatThrownBy(work)
        .isInstanceOfSatisfying(QueryException.class, e -> assertThat(e.code()).isEqualTo(code));
  }

  private static void assertRefused(
      String path, Map<String, String> options, String flag, String message) {
    assertThatThrownBy(() -> CsvFixture.create(CACHED, path, options, flag))
        .isInstanceOf(ConfigException.class)
        .hasMessageContainingAll("ctx.yaml:1: source 't': ", message);
  }

  @Test
  void refusesWhatItCannotServe() throws IOException {
    String path = csv.file.toString();
    assertRefused(path, Map.of(), "", "path: " + path + " does not exist");
    csv.write("a\n");
    assertRefused("", Map.of(), "", "path: is required");
    assertRefused("https://host/t.csv", Map.of(), "", "must be a directory or s3://");
    assertRefused(path, Map.of(), "access_mode", "access_mode: ");
    assertRefused(path, Map.of(), "hierarchy_level", "hierarchy_level: ");
    for (String option : List.of("delimeter", "delimiter", "has_header", "skip_rows", "encoding")) {
      assertRefused(path, Map.of(option, "\""), "", "options." + option + ": ");
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {CACHED, STREAMED})
  void aRequestSeesTheLastCompletedChange(long cache) throws IOException {
    csv.write("n\n1\n");
    Source source = csv.source(cache, Map.of());
    SourceTable table = table(source);
    for (long n = 1; n < 10; n++) {
      csv.write("n\n" + n + "\n");
      assertThat(csv.rows(table)).containsExactly(row(n));
    }
    csv.write("n\n");
    assertThat(csv.rows(table)).isEmpty();
    csv.write("n\n1.5\n");
    assertFails(Code.SCHEMA_CHANGED, () -> csv.rows(table));
    assertThat(csv.rows(table(source))).containsExactly(row(1.5));
    Files.delete(csv.file);
    assertFails(Code.SOURCE_UNAVAILABLE, () -> csv.rows(table));
    assertFails(Code.SOURCE_UNAVAILABLE, () -> source.probe().await().atMost(PATIENCE));
    csv.write("n\n3\n");
    assertThat(csv.rows(table)).containsExactly(row(3L));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 3})
  void aWriterThatPausesWithinALineIsWaitedFor(int written) throws Exception {
    csv.write("n\n7\n");
    SourceTable table = table(csv.source(CACHED, Map.of()));
    String text = "n\n12\n34\n";
    Files.writeString(csv.file, text.substring(0, written));
    var rows = CompletableFuture.supplyAsync(() -> csv.rows(table), Thread::startVirtualThread);
    Thread.sleep(300);
    Files.writeString(csv.file, text.substring(written), APPEND);
    assertThat(rows.get()).containsExactly(row(12L), row(34L));
  }

  @Test
  void aFileThatHasLostItsLastLineBreakIsReadOnceItIsOld() throws IOException {
    csv.write("n\n7\n");
    SourceTable table = table(csv.source(CACHED, Map.of()));
    csv.write("n\n1");
    assertThat(csv.rows(table)).containsExactly(row(1L));
  }

  /** A second write to a mapped page changes none of the file's times. */
  @Test
  void aRewriteThatKeepsTheSizeAndTimesIsSeen() throws IOException {
    csv.write("n\n1\n");
    SourceTable table = table(csv.source(CACHED, Map.of()));
    try (FileChannel channel = FileChannel.open(csv.file, READ, WRITE)) {
      MappedByteBuffer mapped = channel.map(FileChannel.MapMode.READ_WRITE, 0, 4);
      mapped.put(2, (byte) '2');
      assertThat(csv.rows(table)).containsExactly(row(2L));
      mapped.put(2, (byte) '3');
      assertThat(csv.rows(table)).containsExactly(row(3L));
    }
  }

  @Test
  void aSmallFileIsDecodedOnceWhileItsBytesStay() throws IOException {
    csv.write("n\n1\n");
    CsvSource source = (CsvSource) csv.source(CACHED, Map.of());
    CsvTable table = source.current();
    List<Chunk> first = source.decoded(table, table.files.getFirst());
    csv.write("n\n1\n");
    table = source.current();
    assertThat(source.decoded(table, table.files.getFirst())).isNotNull().isSameAs(first);
  }

  @Test
  void enableCacheNeverReadsAgainAndRefusesWhatDoesNotFit() throws IOException {
    csv.write("n\n1\n");
    String path = csv.file.toString();
    assertThatThrownBy(() -> table(CsvFixture.create(STREAMED, path, Map.of(), "enable_cache")))
        .hasMessageContaining("too large for enable_cache");
    SourceTable table = table(CsvFixture.create(CACHED, path, Map.of(), "enable_cache"));
    Files.delete(csv.file);
    assertThat(csv.rows(table)).containsExactly(row(1L));
  }

  @Test
  void takesOnlyScansAndCountsRowsWithoutColumns() throws IOException {
    csv.write("n\n1\n2\n");
    SourceTable table = table(csv.source(STREAMED, Map.of()));
    assertThat(Rows.collect(csv.scan(table, List.of()), csv.scope)).containsExactly(row(), row());
    assertThat(table.connector().offer(new Plan.Values(List.of(), List.of())))
        .isInstanceOf(Connector.Refusal.class);
  }

  private AssertSubscriber<Batch> stalledRead() throws IOException {
    csv.write(OLD);
    return csv.scan(table(csv.source(STREAMED, Map.of())), List.of(0))
        .subscribe()
        .withSubscriber(AssertSubscriber.create(1))
        .awaitItems(1, PATIENCE);
  }

  private static Stream<Object> words(AssertSubscriber<Batch> read) {
    return read.getItems().stream().flatMap(batch -> Rows.of(batch).stream()).flatMap(List::stream);
  }

  @Test
  void aFileThatGrowsOrIsReplacedDuringAReadGivesTheOldRows() throws IOException {
    AssertSubscriber<Batch> read = stalledRead();
    Files.writeString(csv.file, "half a ro", APPEND);
    Files.move(Files.writeString(csv.file.resolveSibling("new"), NEW), csv.file, ATOMIC_MOVE);
    read.request(Long.MAX_VALUE).awaitCompletion(PATIENCE);
    assertThat(words(read)).hasSize(MANY).containsOnly("old-old-old-old");
  }

  @Test
  void aFileOverwrittenDuringAReadFailsBeforeAnyNewRow() throws IOException {
    AssertSubscriber<Batch> read = stalledRead();
    Files.writeString(csv.file, NEW, WRITE);
    read.request(Long.MAX_VALUE).awaitFailure(PATIENCE);
    assertThat(read.getFailure())
        .hasMessageContaining("t.csv changed or was removed while it was read");
    assertThat(words(read)).containsOnly("old-old-old-old");
  }

  @Test
  @Timeout(60)
  void aCancelledReadClosesTheFile() throws IOException, InterruptedException {
    assumeTrue(new File("/proc/self/fd").exists());
    AssertSubscriber<Batch> read = stalledRead();
    assertThat(isOpen()).isTrue();
    read.cancel();
    while (isOpen()) {
      Thread.sleep(10);
    }
  }

  private boolean isOpen() throws IOException {
    try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
      return descriptors.anyMatch(this::isTheFile);
    }
  }

  private boolean isTheFile(Path descriptor) {
    try {
      return Files.isSameFile(descriptor, csv.file);
    } catch (IOException closedMeanwhile) {
      return false;
    }
  }
}
