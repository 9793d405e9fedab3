package dev.tributary.source.cassandra;

import dev.tributary.algebra.Plan;
import dev.tributary.config.SourceDefinition;
import dev.tributary.source.Connector;
import dev.tributary.source.Source;
import dev.tributary.source.SourceTable;
import io.smallrye.mutiny.Uni;
import java.util.List;

/** One table behind either protocol. It is its own connector. */
record CassandraSource(SourceDefinition definition, Options options, Backend backend, Writer writer)
    implements Source, Connector {
  CassandraSource(
      SourceDefinition definition, Options options, Backend backend, Writer.Lineage lineage) {
    this(definition, options, backend, new Writer(backend::insert, options.writing(), lineage));
  }

  @Override
  public Uni<List<SourceTable>> tables() {
    return backend.describe().map(layout -> List.of(table(layout)));
  }

  private SourceTable table(Layout layout) {
    if (definition.writable()
        && layout.columns().stream().anyMatch(column -> column.type().kind() == Kind.COUNTER)) {
      throw definition.refuse("access_mode", "must be read_only: counters cannot be inserted");
    }
    return new CassandraTable(definition.name(), layout, this);
  }

  @Override
  public Uni<Void> probe() {
    return backend.probe();
  }

  @Override
  public Offer offer(Plan plan) {
    Reading reading = Reading.of(plan);
    return reading != null
        ? reading
        : new Refusal(
            "Cassandra takes only columns, conditions on the primary key, an order within one"
                + " partition and a limit");
  }

  @Override
  public void close() {
    backend.close();
  }
}
