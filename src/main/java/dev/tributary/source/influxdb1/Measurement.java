package dev.tributary.source.influxdb1;

import dev.tributary.algebra.Plan;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.batch.Type;
import dev.tributary.source.Connector;
import dev.tributary.source.Source;
import dev.tributary.source.SourceTable;
import io.smallrye.mutiny.Uni;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** One source, which is its own connector. */
final class Measurement implements Source, Connector {
  private final String source;
  private final Options options;
  private final Client client;

  Measurement(String source, Options options, Client client) {
    this.source = source;
    this.options = options;
    this.client = client;
  }

  @Override
  public Uni<List<SourceTable>> tables() {
    return fields().chain(fields -> tags().map(tags -> List.of(table(tags, fields))));
  }

  private SourceTable table(Set<String> tags, Map<String, Set<Stored>> fields) {
    if (fields.isEmpty()) {
      throw new QueryException(
          Code.SOURCE_FAILED,
          "InfluxDB has no points of measurement '%s' in database '%s' under %s"
              .formatted(
                  options.measurement(),
                  options.database(),
                  options.retentionPolicy() == null
                      ? "its default retention policy"
                      : "retention policy '" + options.retentionPolicy() + "'"));
    }
    return MeasurementTable.of(source, tags, fields, this);
  }

  @Override
  public Uni<Void> probe() {
    return fields().replaceWithVoid();
  }

  @Override
  public void close() {
    client.close();
  }

  @Override
  public Offer offer(Plan plan) {
    Selection selection = Selection.of(plan);
    if (selection != null) {
      return new SelectQuery(selection);
    }
    Offer ends = TimeEnds.of(plan);
    return ends != null
        ? ends
        : new Refusal(
            "InfluxDB 1.x takes only columns, simple conditions, an order by time and a limit");
  }

  String from() {
    return options.from();
  }

  Client client() {
    return client;
  }

  Type typeOf(String field, Set<Stored> types) {
    return options.textFields().contains(field) ? Type.VARCHAR : Stored.common(types);
  }

  /** The fields as they are now, with their types. */
  Uni<Map<String, Set<Stored>>> fields() {
    return client
        .show("SHOW FIELD KEYS FROM " + from())
        .map(
            rows -> {
              Map<String, Set<Stored>> fields = new TreeMap<>();
              for (List<String> row : rows) {
                fields
                    .computeIfAbsent(row.getFirst(), _ -> EnumSet.noneOf(Stored.class))
                    .add(Stored.named(row.getLast()));
              }
              return fields;
            });
  }

  private Uni<Set<String>> tags() {
    return client
        .show("SHOW TAG KEYS FROM " + from())
        .map(rows -> new TreeSet<>(rows.stream().map(List::getFirst).toList()));
  }
}
