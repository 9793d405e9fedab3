package dev.tributary.source.cassandra;

import dev.tributary.source.Output;
import dev.tributary.source.OutputTable;
import dev.tributary.source.SourceColumn;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A snapshot of a table's schema. */
record CassandraTable(
    List<String> path, Layout layout, List<SourceColumn> columns, CassandraSource connector)
    implements OutputTable {
  CassandraTable(String source, Layout layout, CassandraSource connector) {
    this(
        List.of(source),
        layout,
        IntStream.range(0, layout.columns().size()).mapToObj(layout::shown).toList(),
        connector);
  }

  /** Cassandra knows only roughly how many partitions it has, and nothing of their rows. */
  @Override
  public long estimatedRows() {
    return 10_000_000;
  }

  @Override
  public List<Integer> key() {
    return IntStream.range(0, layout.keySize()).boxed().toList();
  }

  @Override
  public Output.Row row(@Nullable Object[] values, BitSet given) {
    return Insert.of(layout, values, given);
  }

  @Override
  public Output output() {
    return connector.writer();
  }
}
