package dev.tributary.source.cassandra;

import static java.util.stream.Collectors.joining;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.DefaultConsistencyLevel;
import com.datastax.oss.driver.api.core.cql.AsyncResultSet;
import com.datastax.oss.driver.api.core.cql.BoundStatement;
import com.datastax.oss.driver.api.core.cql.BoundStatementBuilder;
import com.datastax.oss.driver.api.core.cql.ColumnDefinitions;
import com.datastax.oss.driver.api.core.cql.ExecutionInfo;
import com.datastax.oss.driver.api.core.cql.PreparedStatement;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import com.datastax.oss.driver.api.core.metadata.Metadata;
import com.datastax.oss.driver.api.core.metadata.schema.KeyspaceMetadata;
import com.datastax.oss.driver.api.core.metadata.schema.RelationMetadata;
import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.codec.registry.CodecRegistry;
import com.datastax.oss.protocol.internal.util.Bytes;
import com.google.common.collect.Lists;
import dev.tributary.source.cassandra.Fault.Reach;
import io.smallrye.mutiny.Uni;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table over CQL. Values travel only as bound markers. Each marker names its type, so that a
 * column which has another by now refuses the bytes instead of misreading them.
 */
final class CqlBackend implements Backend {
  private record Prepared(CqlSession session, Layout layout, PreparedStatement statement) {}

  private final Cluster cluster;
  private final CqlIdentifier keyspace;
  private final Options options;
  private final ConsistencyLevel consistency;
  private final Runnable release;
  private final AtomicLong writeTime = new AtomicLong();
  private volatile @Nullable Prepared latest;

  CqlBackend(Cluster cluster, String keyspace, Options options, Runnable release) {
    this.cluster = cluster;
    this.keyspace = CqlIdentifier.fromInternal(keyspace);
    this.options = options;
    this.consistency = DefaultConsistencyLevel.valueOf(options.consistency());
    this.release = release;
  }

  @Override
  public Uni<Layout> describe() {
    return cluster
        .probe()
        .chain(() -> cluster.read(CqlSession::refreshSchemaAsync))
        .map(this::layout);
  }

  private Layout layout(Metadata metadata) {
    CqlIdentifier name = CqlIdentifier.fromInternal(options.table());
    KeyspaceMetadata space =
        metadata
            .getKeyspace(keyspace)
            .orElseThrow(() -> missing("keyspace '" + keyspace.asInternal() + "'"));
    RelationMetadata table =
        space
            .getTable(name)
            .<RelationMetadata>map(it -> it)
            .or(() -> space.getView(name))
            .orElseThrow(() -> missing("table '%s.%s'".formatted(keyspace, options.table())));
    List<Member> columns =
        Stream.concat(table.getPrimaryKey().stream(), table.getColumns().values().stream())
            .distinct()
            .map(
                column ->
                    new Member(
                        column.getName().asInternal(),
                        column.getName().asCql(false),
                        typeOf(column.getType())))
            .toList();
    return new Layout(
        keyspace.asCql(false) + "." + name.asCql(false),
        columns,
        table.getPartitionKey().size(),
        table.getPrimaryKey().size());
  }

  private Fault missing(String what) {
    return cluster.fault(Reach.SETUP, "has no " + what);
  }

  @Override
  public Uni<Void> probe() {
    return cluster.probe();
  }

  /** Not prepared: before version 5 of the protocol, that hides a change of the result's types. */
  @Override
  public Uni<Page> page(Select select, @Nullable String state, int rows, Executor workers) {
    SimpleStatement statement =
        SimpleStatement.builder(cql(select, test -> marker(select.layout().type(test.column()))))
            .addPositionalValues(select.tests().stream().map(test -> value(select, test)).toArray())
            .setPagingState(state == null ? null : Bytes.fromHexString(state))
            .setPageSize(rows)
            .setConsistencyLevel(consistency)
            .setTimeout(options.timeout())
            .setIdempotence(true)
            .build();
    return cluster
        .read(session -> session.executeAsync(statement))
        .emitOn(workers)
        .map(answer -> decode(select.members(), answer));
  }

  @Override
  public String text(Select select) {
    return cql(
        select,
        test -> {
          Object value = value(select, test);
          return value instanceof Instant time
              ? "'" + time + "'"
              : CodecRegistry.DEFAULT.codecFor(value).format(value);
        });
  }

  private static Object value(Select select, Select.Test test) {
    return DriverValues.scalar(select.layout().type(test.column()).kind(), test.value());
  }

  private static String cql(Select select, Function<Select.Test, String> value) {
    StringBuilder text = new StringBuilder("SELECT ");
    text.append(fields(select.members())).append(" FROM ").append(select.layout().table());
    String word = " WHERE ";
    for (Select.Test test : select.tests()) {
      text.append(word).append(select.layout().columns().get(test.column()).field());
      text.append(' ').append(test.operator().symbol()).append(' ').append(value.apply(test));
      word = " AND ";
    }
    if (select.order() != Select.Order.ANY) {
      text.append(" ORDER BY ").append(select.orderField()).append(' ').append(select.order());
    }
    return text + (select.limit() > 0 ? " LIMIT " + select.limit() : "");
  }

  private Page decode(List<Member> members, AsyncResultSet answer) {
    requireTypes(members, answer.getColumnDefinitions());
    List<@Nullable Object[]> rows = new ArrayList<>(answer.remaining());
    for (Row row : answer.currentPage()) {
      rows.add(Select.row(members, (i, column) -> DriverValues.get(row, i, column.type())));
    }
    ExecutionInfo info = answer.getExecutionInfo();
    ByteBuffer next = info.getPagingState();
    return new Page(
        rows, next == null ? null : Bytes.toHexString(next), info.getResponseSizeInBytes());
  }

  /**
   * Each attempt has a later write time than the one before, so one that timed out loses even if it
   * lands late. With the same one, a list that was written twice would hold its elements twice.
   */
  @Override
  public Uni<List<@Nullable Fault>> insert(List<Insert> rows) {
    return cluster.write(
        session -> {
          var statements = new IdentityHashMap<Layout, CompletableFuture<PreparedStatement>>();
          List<CompletableFuture<@Nullable Fault>> outcomes = new ArrayList<>(rows.size());
          for (Insert row : rows) {
            outcomes.add(
                statements
                    .computeIfAbsent(row.layout(), layout -> prepare(session, layout))
                    .thenCompose(statement -> session.executeAsync(bind(statement, row)))
                    .handle((_, failure) -> failure == null ? null : fault(session, failure)));
          }
          return CompletableFuture.allOf(outcomes.toArray(CompletableFuture[]::new))
              .thenApply(_ -> Lists.transform(outcomes, CompletableFuture::join));
        });
  }

  private Fault fault(CqlSession session, Throwable failure) {
    cluster.heard(session, failure);
    return cluster.fault(failure);
  }

  private CompletableFuture<PreparedStatement> prepare(CqlSession session, Layout layout) {
    Prepared known = latest;
    if (known != null && known.session.equals(session) && known.layout.equals(layout)) {
      return CompletableFuture.completedFuture(known.statement);
    }
    String cql =
        "INSERT INTO %s (%s) VALUES (%s)%s"
            .formatted(
                layout.table(),
                fields(layout.columns()),
                layout.columns().stream().map(it -> marker(it.type())).collect(joining(", ")),
                options.ttl() == null ? "" : " USING TTL " + options.ttl());
    SimpleStatement insert =
        SimpleStatement.newInstance(cql)
            .setConsistencyLevel(consistency)
            .setTimeout(options.timeout());
    return session
        .prepareAsync(insert)
        .thenApply(
            statement -> {
              requireTypes(layout.columns(), statement.getVariableDefinitions());
              latest = new Prepared(session, layout, statement);
              return statement;
            })
        .toCompletableFuture();
  }

  private BoundStatement bind(PreparedStatement statement, Insert row) {
    BoundStatementBuilder bound = statement.boundStatementBuilder();
    for (int i = row.given().nextSetBit(0); i >= 0; i = row.given().nextSetBit(i + 1)) {
      try {
        DriverValues.set(bound, i, row.layout().type(i), row.values()[i]);
      } catch (IllegalArgumentException misfit) {
        String column = row.layout().columns().get(i).name();
        throw new Fault(Reach.REFUSED, "'" + column + "': " + misfit.getMessage());
      }
    }
    return bound.setQueryTimestamp(nextWriteTime()).build();
  }

  /** The driver's own clock has whole milliseconds, which cannot order two sessions' writes. */
  private long nextWriteTime() {
    long now = ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
    return writeTime.updateAndGet(before -> Math.max(before + 1, now));
  }

  private void requireTypes(List<Member> expected, ColumnDefinitions actual) {
    for (int i = 0; i < expected.size(); i++) {
      if (!typeOf(actual.get(i).getType()).equals(expected.get(i).type())) {
        throw cluster.fault(
            Reach.SCHEMA, "has another type for '" + expected.get(i).name() + "' now");
      }
    }
  }

  private CqlType typeOf(DataType type) {
    return DriverValues.typeOf(type, options.decimalScale());
  }

  /** A blob may stand for a custom type. */
  private static String marker(CqlType type) {
    return type.sql().isNested() || type.kind() == Kind.BLOB ? "?" : "(" + type + ")?";
  }

  private static String fields(List<Member> columns) {
    return columns.stream().map(Member::field).collect(joining(", "));
  }

  @Override
  public void close() {
    release.run();
  }
}
