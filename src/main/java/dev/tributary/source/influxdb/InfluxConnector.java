package dev.tributary.source.influxdb;

import dev.tributary.algebra.Plan;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Field;
import dev.tributary.batch.Scope;
import dev.tributary.source.Connector;
import dev.tributary.source.SourceQuery;
import dev.tributary.source.SourceTable;
import dev.tributary.source.TryInParts;
import dev.tributary.source.sql.NotExact;
import dev.tributary.source.sql.Sql;
import dev.tributary.source.sql.SqlWriter;
import dev.tributary.source.sql.Statement;
import io.smallrye.mutiny.Multi;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongConsumer;

/** One database under one identity. */
record InfluxConnector(FlightClient client) implements Connector {
  /** DataFusion's parser stops at 50 levels, and a pair of parentheses can take two. */
  private static final int MAX_DEPTH = 22;

  /** The server takes a message of 4 MiB, and a ticket's JSON can spend 6 bytes on a character. */
  private static final int MAX_CHARACTERS = 690_000;

  @Override
  public Offer offer(Plan plan) {
    String unsafe = DataFusionFaults.in(plan);
    if (unsafe != null) {
      return new Refusal("InfluxDB is not sent " + unsafe);
    }
    return SqlWriter.offer(
        DataFusionDialect.PRUNING,
        Reading.mergeBounds(plan),
        statement -> {
          if (!(plan instanceof Plan.Scan) && SqlTokens.deepest(statement.text()) > MAX_DEPTH) {
            throw new NotExact("expressions nested this deeply");
          }
          if (!(plan instanceof Plan.Scan) && statement.text().length() > MAX_CHARACTERS) {
            throw new NotExact("a statement this long");
          }
          return new Query(this, plan, statement);
        });
  }

  private record Query(InfluxConnector connector, Plan plan, Statement statement)
      implements SourceQuery {
    @Override
    public String text() {
      return statement.text();
    }

    @Override
    public Multi<Batch> read(Scope scope, LongConsumer received) {
      List<Field> fields = fields();
      FlightClient client = connector.client;
      AtomicBoolean gaveRows = new AtomicBoolean();
      return client
          .rows(text(), fields, scope, received)
          .invoke(() -> gaveRows.set(true))
          // Bounds can still contradict those of a source's query, or of a join's other side.
          .onFailure(e -> e instanceof GrpcStatus s && Failures.isEmptyRange(s) && !gaveRows.get())
          .recoverWithMulti(
              () -> {
                String hidden = SqlWriter.write(DataFusionDialect.NOT_PRUNING, plan).text();
                return client
                    .rows(hidden, fields, scope, received)
                    .invoke(() -> gaveRows.set(true));
              })
          .onFailure(GrpcStatus.class)
          .transform(status -> explain((GrpcStatus) status, gaveRows.get()));
    }

    private RuntimeException explain(GrpcStatus status, boolean gaveRows) {
      String source = SourceTable.in(plan).getFirst().source();
      var failure = Failures.ofQuery(status, source, connector.client.grpc().endpoint());
      Plan parts =
          Failures.isFileLimit(status) && !gaveRows ? new TimeSplit(connector).of(plan) : null;
      return parts == null ? failure : new TryInParts(failure, parts);
    }

    private List<Field> fields() {
      List<Field> fields = new ArrayList<>();
      for (Sql output : statement.outputs().subList(0, plan.width())) {
        String name =
            output instanceof Sql.Stored stored
                ? stored.column().name()
                : "#" + (fields.size() + 1);
        fields.add(new Field(name, output.type()));
      }
      return fields;
    }
  }
}
