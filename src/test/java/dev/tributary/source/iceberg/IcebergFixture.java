package dev.tributary.source.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.tributary.batch.QueryException;
import dev.tributary.config.SourceDefinition;
import dev.tributary.source.Source;
import dev.tributary.source.SourceServices;
import dev.tributary.source.SourceTable;
import dev.tributary.testing.IcebergTable;
import dev.tributary.testing.Queries;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

/** A warehouse with the table {@code db.t}, and sources named {@code t} that read it. */
abstract class IcebergFixture {
  static final Map<String, String> DB_T = Map.of("namespace", "db", "table", "t");
  static final Map<String, String> V3 = Map.of("format-version", "3");
  static final Schema ID_NAME = schema("id long", "name string");

  private static Vertx vertx;

  private final List<Source> sources = new ArrayList<>();

  @TempDir Path warehouse;

  @BeforeAll
  static void start() {
    vertx = Vertx.vertx();
  }

  @AfterAll
  static void stop() {
    vertx.close();
  }

  @AfterEach
  void closeSources() {
    sources.forEach(Source::close);
  }

  /** Optional columns, each a name and a primitive type. */
  static Schema schema(String... columns) {
    List<NestedField> fields = new ArrayList<>();
    for (String column : columns) {
      String[] words = column.split(" ", 2);
      Type type = Types.fromTypeName(words[1]);
      fields.add(NestedField.optional(fields.size() + 1, words[0], type));
    }
    return new Schema(fields);
  }

  Path directory() {
    return warehouse.resolve("db/t");
  }

  IcebergTable create(Schema schema) {
    return create(schema, Map.of());
  }

  IcebergTable create(Schema schema, Map<String, String> properties) {
    return IcebergTable.create(directory(), schema, PartitionSpec.unpartitioned(), properties);
  }

  IcebergTable create(PartitionSpec.Builder partitions, Map<String, String> properties) {
    PartitionSpec spec = partitions.build();
    return IcebergTable.create(directory(), spec.schema(), spec, properties);
  }

  /** The files of the metadata directory whose names match, in their order. */
  List<Path> metadata(String pattern) throws IOException {
    try (Stream<Path> files = Files.list(directory().resolve("metadata"))) {
      return files.filter(it -> it.getFileName().toString().matches(pattern)).sorted().toList();
    }
  }

  static SourceDefinition definition(Object path, Map<String, String> options, boolean cached) {
    return new SourceDefinition(
        "t",
        "iceberg",
        path.toString(),
        null,
        options,
        false,
        false,
        cached,
        null,
        "ctx.yaml",
        Map.of());
  }

  Source source(SourceDefinition definition, Limits limits) {
    SourceServices services = new SourceServices(vertx, Map.of(), Duration.ofMinutes(1), 16);
    sources.add(new IcebergSourceType(services, limits).create(definition));
    return sources.getLast();
  }

  Source source(Object path, Map<String, String> options) {
    return source(definition(path, options, false), Limits.ofHeap());
  }

  static List<SourceTable> tables(Source source) {
    return source.tables().await().indefinitely();
  }

  static Queries queries(Source source) {
    return new Queries(tables(source));
  }

  Queries queries() {
    return queries(source(warehouse, DB_T));
  }

  /** As for a table with too many files to keep a list of. */
  Queries queriesOfALargeTable() {
    return queries(source(definition(warehouse, DB_T, false), Limits.ofHeap().holding(0)));
  }

  /** The rows, which are the same with and without pushdown, and were the table large. */
  List<List<Object>> rows(String sql) {
    List<List<Object>> rows = queries().same(sql).rows();
    assertThat(queriesOfALargeTable().run(sql).rows()).usingRecursiveComparison().isEqualTo(rows);
    return rows;
  }

  List<Object> ids() {
    return rows("SELECT id FROM t ORDER BY id").stream().map(List::getFirst).toList();
  }

  /** Why a source that is opened now does not answer. */
  String refusal(String sql) {
    QueryException failure = catchThrowableOfType(QueryException.class, () -> queries().run(sql));
    assertThat(failure).as("%s fails", sql).isNotNull().hasMessageStartingWith("Source 't'");
    assertThat(failure.code())
        .as(failure.getMessage())
        .isEqualTo(QueryException.Code.SOURCE_FAILED);
    return failure.getMessage();
  }
}
