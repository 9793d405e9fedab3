package dev.tributary.bench;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Column;
import dev.tributary.batch.ColumnBuilder;
import dev.tributary.batch.Scope;
import dev.tributary.batch.Type;
import dev.tributary.source.Connector;
import dev.tributary.source.HeldTable;
import dev.tributary.source.SourceColumn;
import dev.tributary.source.SourceTable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The tables that bench/operators.txt describes, as batches in memory. */
final class OperatorTables {
  private record Generated(String name, Type type, LongFunction<Object> value) {}

  private record Table(
      List<String> path, List<SourceColumn> columns, long estimatedRows, Connector connector)
      implements SourceTable {}

  private OperatorTables() {}

  /** They last as long as the scope. */
  static List<SourceTable> create(int rows, Scope scope) {
    int keys = rows / 10;
    return List.of(
        table(
            "facts",
            rows,
            scope,
            new Generated("id", Type.BIGINT, i -> i),
            new Generated("few", Type.BIGINT, i -> scrambled(i, 1) % 1000),
            new Generated("many", Type.BIGINT, i -> scrambled(i, 2) % keys),
            new Generated("value", Type.DOUBLE, i -> scrambled(i, 3) / 0x1p53),
            new Generated("host", Type.VARCHAR, i -> "host-" + scrambled(i, 1) % 1000),
            new Generated(
                "visitor", Type.VARCHAR, i -> "visitor-number-" + scrambled(i, 2) % keys)),
        table(
            "dims",
            keys,
            scope,
            new Generated("key", Type.BIGINT, i -> i * 7919 % keys),
            new Generated("weight", Type.DOUBLE, i -> scrambled(i, 4) / 0x1p53)),
        table(
            "hosts",
            1000,
            scope,
            new Generated("key", Type.BIGINT, i -> i),
            new Generated("region", Type.VARCHAR, i -> "region-" + i % 10)));
  }

  /** 53 bits that look random. */
  private static long scrambled(long row, long salt) {
    long word = (row + (salt << 40)) * 0x9E3779B97F4A7C15L;
    return ((word ^ (word >>> 32)) * 0xBF58476D1CE4E5B9L) >>> 11;
  }

  private static SourceTable table(String name, int rows, Scope scope, Generated... columns) {
    List<Type> types = Stream.of(columns).map(Generated::type).toList();
    List<Batch> batches = new ArrayList<>();
    for (int from = 0; from < rows; from += Batch.TARGET_ROWS) {
      int count = Math.min(rows - from, Batch.TARGET_ROWS);
      try (Arena arena = scope.arena()) {
        List<Column> built = new ArrayList<>();
        for (Generated column : columns) {
          ColumnBuilder builder = new ColumnBuilder(column.type(), count, arena);
          LongStream.range(from, from + count).mapToObj(column.value()).forEach(builder::append);
          built.add(builder.build());
        }
        batches.add(new Batch(built, count));
      }
    }
    return new Table(
        List.of(name),
        Stream.of(columns)
            .map(column -> new SourceColumn(column.name(), column.type(), true, "", ""))
            .toList(),
        rows,
        new HeldTable(name, types, batches));
  }
}
