package dev.tributary.source.parquet;

import static dev.tributary.testing.FileSources.PATIENCE;
import static dev.tributary.testing.FileSources.columns;
import static dev.tributary.testing.FileSources.table;
import static dev.tributary.testing.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.tributary.algebra.Plan;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Field;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.batch.Scope;
import dev.tributary.batch.Type;
import dev.tributary.config.ConfigException;
import dev.tributary.format.parquet.Codec;
import dev.tributary.source.Source;
import dev.tributary.source.SourceQuery;
import dev.tributary.source.SourceTable;
import dev.tributary.storage.Store;
import dev.tributary.testing.FileSources;
import dev.tributary.testing.MinioServer;
import dev.tributary.testing.Rows;
import dev.tributary.testing.Tables;
import io.smallrye.mutiny.helpers.test.AssertSubscriber;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Paths, partitions, schemas and skipping, in a directory and on a real S3 server. */
@ParameterizedClass
@ValueSource(booleans = {false, true})
class ParquetSourceTest {
  private static final Field N = new Field("n", Type.BIGINT);

  @AutoClose final FileSources sources = new FileSources();
  @AutoClose final Store store;
  private final String root;
  private final boolean inBucket;

  ParquetSourceTest(boolean inBucket, @TempDir Path directory) {
    this.inBucket = inBucket;
    this.root = inBucket ? "s3://" + MinioServer.shared().createBucket() : directory.toString();
    this.store = FileSources.store(root);
  }

  private Source source(String path, String... options) {
    List<String> all = new ArrayList<>(List.of(options));
    all.addAll(List.of("aws_endpoint", MinioServer.shared().url()));
    return sources.source("parquet", root + "/" + path, all.toArray(String[]::new));
  }

  private SourceTable open(String path, String... options) {
    return table(source(path, options));
  }

  private void put(String name, List<Field> fields, List<List<Object>> rows) {
    FileSources.put(store, name, FileSources.parquet(fields, rows, 1000, Codec.NONE, Set.of()));
  }

  private void put(String name, long... numbers) {
    put(name, List.of(N), LongStream.of(numbers).mapToObj(n -> row(n)).toList());
  }

  private List<Object> numbers(String path) {
    return sources.rows(open(path)).stream().map(List::getFirst).toList();
  }

  private static void assertFails(Code code, String message, ThrowingCallable work) {
    assertThatThrownBy(work)
        .hasMessageContaining(message)
        .isInstanceOfSatisfying(QueryException.class, e -> assertThat(e.code()).isEqualTo(code));
  }

  @Test
  void aPathIsAFileADirectoryOrAGlob() {
    put("d/a.parquet", 1);
    put("d/b.snappy.parquet", 2);
    put("d/sub/000000_0", 3);
    put("d/sub/ü 1+1.parquet", 4);
    put("d2/other.parquet", 5);
    for (String hidden :
        List.of("_SUCCESS", ".a.parquet.crc", "_temporary/c.parquet", "notes.txt")) {
      FileSources.put(store, "d/" + hidden, new byte[] {1});
    }

    assertThat(numbers("d/a.parquet")).containsExactly(1L);
    assertThat(numbers("d/sub/000000_0")).containsExactly(3L);
    assertThat(numbers("d")).containsExactly(1L, 2L, 3L, 4L);
    assertThat(numbers("d/")).containsExactly(1L, 2L, 3L, 4L);
    assertThat(numbers("")).containsExactly(1L, 2L, 3L, 4L, 5L);
    assertThat(numbers("d/*.parquet")).containsExactly(1L, 2L);
    assertThat(numbers("d/**/*.parquet")).containsExactly(1L, 2L, 4L);
    assertThat(numbers("d*/[!b]*.parquet")).containsExactly(1L, 5L);
    assertThat(numbers("d/{a.parquet,su?/0*}")).containsExactly(1L, 3L);
    assertFails(Code.SOURCE_UNAVAILABLE, "d/x* matches no file", () -> open("d/x*"));
    assertFails(Code.SOURCE_UNAVAILABLE, "does not exist", () -> open("typo"));
  }

  @Test
  void directoriesGiveColumnsWhoseTypesKeepTheirText() {
    put("d/day=2024-01-31/code=007/k=1/a.parquet", 1);
    put("d/day=2024-02-01/code=a%2Fb/k=__HIVE_DEFAULT_PARTITION__/a.parquet", 2);
    put("d/day=2024-02-01/a.parquet", 3);

    SourceTable table = open("d");

    assertThat(columns(table)).containsExactly("n BIGINT", "day DATE", "code VARCHAR", "k BIGINT");
    assertThat(sources.rows(table))
        .containsExactly(
            row(1L, 19_753L, "007", 1L),
            row(3L, 19_754L, null, null),
            row(2L, 19_754L, "a/b", null));
    assertThat(sources.rows(open("d/day=2024-01-31"))).containsExactly(row(1L, 19_753L, "007", 1L));
    assertThat(sources.rows(open("d/day=2024-01-31", "columns", "k VARCHAR, code BIGINT")))
        .containsExactly(row("1", 7L, 1L, 19_753L));
    assertFails(
        Code.SOURCE_FAILED,
        "value of 'code' is not a BIGINT",
        () -> sources.rows(open("d", "columns", "code BIGINT")));
  }

  @Test
  void aStoredColumnWinsOverADirectoryOfItsName() {
    put("d/n=10/a.parquet", 11, 12);

    assertThat(sources.read("SELECT n FROM t WHERE n = 12", open("d")).rows())
        .containsExactly(row(12L));
  }

  @Test
  void schemasAreUnitedByName() {
    Field x = new Field("x", Type.BIGINT);
    Field y = new Field("y", Type.VARCHAR);
    put(
        "d/1.parquet",
        List.of(
            N,
            new Field("Host", Type.VARCHAR),
            new Field("p", Type.struct(List.of(x))),
            new Field("late", Type.NULL)),
        List.of(row(1L, "a", row(7L), null), row(2L, "b", null, null)));
    put(
        "d/2.parquet",
        List.of(
            new Field("late", Type.list(Type.DATE)),
            new Field("p", Type.struct(List.of(y))),
            new Field("host", Type.VARCHAR),
            new Field("n", Type.REAL)),
        List.of(row(row(5L), row("why"), "c", 0.5)));

    SourceTable table = open("d");

    assertThat(columns(table))
        .containsExactly(
            "n DOUBLE", "Host VARCHAR", "p STRUCT(x BIGINT, y VARCHAR)", "late DATE[]");
    assertThat(sources.rows(table))
        .containsExactly(
            row(1.0, "a", row(7L, null), null),
            row(2.0, "b", null, null),
            row(0.5, "c", row(null, "why"), row(5L)));
  }

  @Test
  void whatCannotBeUnitedExactlyIsAnError() {
    put("d/1.parquet", (1L << 53) + 1);
    put("d/2.parquet", List.of(new Field("n", Type.DOUBLE)), List.of(row(0.5)));
    assertFails(
        Code.SOURCE_FAILED,
        "d/1.parquet: column 'n': the BIGINT 9007199254740993 is not exactly a DOUBLE",
        () -> numbers("d"));

    put("d/2.parquet", List.of(new Field("n", Type.VARCHAR)), List.of(row("1")));
    assertFails(
        Code.SOURCE_FAILED, "d/2.parquet: column 'n' is VARCHAR, but BIGINT", () -> open("d"));
  }

  @Test
  void columnsPartitionsAndRowGroupsThatAreNotNeededAreNotRead(@TempDir Path other)
      throws IOException {
    List<Field> fields = List.of(N, new Field("text", Type.VARCHAR));
    for (int part = 0; part < 4; part++) {
      put(
          "d/part=" + part + "/a.parquet",
          fields,
          LongStream.range(0, 10_000)
              .mapToObj(n -> row(n, "%05d".formatted(n).repeat(10)))
              .toList());
    }
    SourceTable table = open("d");
    Path keys = Files.writeString(other.resolve("k.csv"), "part,n\n2,17\n2,9500\n");
    long group = sources.read("SELECT * FROM t", table).bytes() / 40;

    assertReads("SELECT sum(n) > 0 FROM t", true, group, table);
    assertReads("SELECT count(*) FROM t WHERE part > 1", 20_000L, 0, table);
    assertReads("SELECT count(text) FROM t WHERE part % 4 = 1", 10_000L, 11 * group, table);
    assertReads(
        "SELECT count(text) FROM t WHERE n BETWEEN 1500 AND 1600.5", 404L, 5 * group, table);
    assertReads(
        "SELECT count(text) FROM t WHERE text LIKE '0999%' AND part IN (0, 9)",
        10L, 2 * group, table);
    assertReads("SELECT count(text) FROM t WHERE n IS NULL OR n < 0", 0L, 0, table);
    assertReads(
        "SELECT count(*) FROM (SELECT text FROM t LIMIT 5) WHERE text <> ''",
        5L,
        20 * group,
        table);
    assertReads(
        "SELECT count(text) FROM t JOIN k ON t.n = k.n AND t.part = k.part",
        2L,
        3 * group,
        table,
        Tables.csv("k", keys));
  }

  private void assertReads(String sql, Object value, long mostBytes, SourceTable... tables) {
    FileSources.Read read = sources.read(sql, tables);
    assertThat(read.rows()).as(sql).containsExactly(row(value));
    assertThat(read.bytes()).as(sql).isLessThanOrEqualTo(mostBytes);
  }

  @Test
  void eachReadSeesTheFilesAsTheyAreThen() throws IOException {
    put("d/a.parquet", 1);
    Source source = source("d");
    SourceTable table = table(source);

    put("d/a.parquet", 2);
    put("d/b.parquet", 3);
    assertThat(sources.rows(table)).containsExactly(row(2L), row(3L));

    store.delete("d/b.parquet");
    put("d/a.parquet", List.of(new Field("m", Type.BIGINT)), List.of(row(4L)));
    assertFails(Code.SCHEMA_CHANGED, "columns", () -> sources.rows(table));
    assertThat(sources.rows(table(source))).containsExactly(row(4L));

    store.delete("d/a.parquet");
    assertFails(Code.SOURCE_UNAVAILABLE, "does not exist", () -> sources.rows(table));
  }

  @Test
  void aFileThatIsReplacedDuringAReadFailsItBeforeAnyNewRow() {
    int files = 40;
    IntStream.range(0, files).forEach(i -> put("d/" + (100 + i) + ".parquet", 1));
    SourceTable table = open("d");
    try (Scope scope = sources.memory.open("replaced")) {
      AssertSubscriber<Batch> read =
          ((SourceQuery) table.connector().offer(new Plan.Scan(table, List.of(0))))
              .read(scope, _ -> {})
              .subscribe()
              .withSubscriber(AssertSubscriber.create(1))
              .awaitItems(1, PATIENCE);

      put("d/" + (99 + files) + ".parquet", 2);

      read.request(Long.MAX_VALUE).awaitFailure(PATIENCE);
      assertThat(read.getFailure())
          .hasMessageContaining("changed or was removed while it was read");
      assertThat(read.getItems())
          .allSatisfy(batch -> assertThat(Rows.of(batch)).containsExactly(row(1L)));
    }
  }

  @Test
  void enableCacheNeverReadsAgain() throws IOException {
    put("d/k=1/a.parquet", 1, 2);
    Source source = source("d", "enable_cache", "true");
    SourceTable table = table(source);

    store.delete("d/k=1/a.parquet");

    assertThat(sources.rows(table)).containsExactly(row(1L, 1L), row(2L, 1L));
    assertThat(sources.rows(table(source))).hasSize(2);
    source.probe().await().atMost(PATIENCE);
  }

  @Test
  void declaredColumnsMakeATableOfNoFiles() {
    Source source = source("d", "columns", "n BIGINT, \"unit price\" decimal(9, 2)");
    SourceTable table = table(source);

    assertThat(columns(table)).containsExactly("n BIGINT", "unit price DECIMAL(9, 2)");
    assertThat(sources.rows(table)).isEmpty();
    source.probe().await().atMost(PATIENCE);
    put("d/a.parquet", 1);
    assertThat(sources.rows(table)).containsExactly(row(1L, null));
  }

  @Test
  void theDirectoryOfATableFormatIsRefused() {
    for (String log : List.of("_delta_log/0.json", "metadata/v1.metadata.json")) {
      String directory = "d" + log.length();
      put(directory + "/data/a.parquet", 1);
      FileSources.put(store, directory + "/" + log, new byte[] {1});
      assertFails(Code.SOURCE_FAILED, "Iceberg, Delta or Hudi", () -> open(directory));
    }
  }

  @Test
  void whatIsNotUnderstoodIsRefused() {
    Map<ThrowingCallable, String> refusals =
        Map.of(
            () -> source("d", "aws_secret_access_key", "hunter2"),
                "options.aws_secret_access_key: is not known; the options are columns",
            () -> source("d", "aws_access_key_id_env", "AWS_REGION"), "go together",
            () -> source("d", "columns", "n INTEGER"), "options.columns: must be a list",
            () -> source("d/{a"), "path: has a { without",
            () -> sources.source("parquet", "s3://key:hunter2@bucket/d"),
                "path: must name a bucket",
            () -> sources.source("parquet", "s3://bucket/d?secret=hunter2"), "query string",
            () -> sources.source("parquet", "s3://bucket/d", "aws_endpoint", "http://a:hunter2@b"),
                "without credentials");
    refusals.forEach(
        (work, message) ->
            assertThatThrownBy(work)
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(message)
                .hasMessageNotContaining("hunter2"));
  }

  @Test
  void linksAreFollowedAndANameThatExistsIsNoGlob() throws IOException {
    assumeFalse(inBucket);
    put("d[1]/..data/a.parquet", 1);
    put("elsewhere/b.parquet", 2);
    Files.createSymbolicLink(Path.of(root, "d[1]/a.parquet"), Path.of("..data/a.parquet"));
    Files.createSymbolicLink(Path.of(root, "d[1]/more"), Path.of("../elsewhere"));

    assertThat(numbers("d[1]")).containsExactly(1L, 2L);
  }
}
