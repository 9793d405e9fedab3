package dev.tributary.source.mongo;

import dev.tributary.algebra.AggregateCall;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plans;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.ColumnBuilder;
import dev.tributary.batch.Scope;
import dev.tributary.batch.Summary;
import dev.tributary.batch.Type;
import dev.tributary.source.SourceQuery;
import dev.tributary.source.mongo.Stored.Member;
import io.smallrye.mutiny.Multi;
import java.util.List;
import java.util.function.LongConsumer;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonNull;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/**
 * {@code count(*)} of what a {@link Find} selects. A misfit must not be counted, so the server
 * groups by the tested values whose type does not prove that they fit, and we check those.
 */
record Count(Find find) implements SourceQuery {
  private static final Member ROWS = new Member("count(*)", Stored.of(Stored.Kind.BIGINT));

  /** The aggregate as a command, or null. */
  static @Nullable Count of(Plan.Aggregate aggregate) {
    if (!aggregate.keys().isEmpty()
        || !aggregate.calls().equals(List.of(AggregateCall.of("count", Type.BIGINT)))) {
      return null;
    }
    Find find = Find.of(aggregate.input());
    return find == null
            || find.limit() > 0
            || find.onlySkips()
            || find.tested().stream()
                .anyMatch(f -> sureTypes(f).isEmpty() || f.name().equals(ROWS.name()))
        ? null
        : new Count(find);
  }

  /** With none, there would be a group for each value. */
  private static List<String> sureTypes(Member field) {
    return switch (field.stored().kind()) {
      case BOOLEAN -> List.of("bool");
      case BIGINT, EPOCH_SECONDS, EPOCH_MILLIS, EPOCH_MICROS, EPOCH_NANOS -> List.of("int", "long");
      case DOUBLE -> List.of("double", "int");
      case VARCHAR -> List.of("string");
      case OBJECTID -> List.of("objectId");
      case TIMESTAMP, TIMESTAMPTZ -> List.of("date");
      case UUID, BINARY, DATE, ANY, DECIMAL, LIST, STRUCT -> List.of();
    };
  }

  /** Gives a document for each group: its doubtful values, one {@code _id}, and its size. */
  private List<BsonDocument> pipeline() {
    BsonDocument doubtful = new BsonDocument();
    for (Member field : find.tested()) {
      BsonString value = new BsonString("$" + field.name());
      BsonArray types = new BsonArray(sureTypes(field).stream().map(BsonString::new).toList());
      BsonDocument sure = call("$in", new BsonDocument("$type", value), types);
      doubtful.append(field.name(), call("$cond", sure, BsonNull.VALUE, value));
    }
    BsonDocument group = BsonDocument.parse("{rows: {$sum: 1}}").append("_id", doubtful);
    if (!doubtful.isEmpty()) {
      group.append("one", new BsonDocument("$first", new BsonString("$_id")));
    }
    BsonDocument rest =
        BsonDocument.parse("{_id: '$one'}").append(ROWS.name(), new BsonString("$rows"));
    return List.of(
        new BsonDocument("$match", find.filter()),
        new BsonDocument("$group", group),
        new BsonDocument("$replaceWith", call("$mergeObjects", new BsonString("$_id"), rest)));
  }

  private static BsonDocument call(String operator, BsonValue... arguments) {
    return new BsonDocument(operator, new BsonArray(List.of(arguments)));
  }

  @Override
  public String text() {
    return find.table().connector().name()
        + ".aggregate("
        + Bson.json(new BsonArray(pipeline()))
        + ")";
  }

  @Override
  public Multi<Batch> read(Scope scope, LongConsumer received) {
    MongoSource source = find.table().connector();
    List<Member> fields = Plans.concat(find.tested(), List.of(ROWS));
    Multi<Batch> groups =
        scope.pipe(
            source
                .access()
                .read(
                    (database, session) ->
                        source
                            .collection(database)
                            .aggregate(session, pipeline())
                            .collation(find.collation())
                            .allowDiskUse(true)
                            .batchSize(Access.BATCH)
                            .comment(new BsonString(scope.queryId())))
                .invoke(chunk -> received.accept(Decoder.bytes(chunk))),
            _ -> new Decoder(find.table().source(), fields, List.of(ROWS), 0));
    return scope.pipe(groups, _ -> new Total());
  }

  /** Adds up the groups' sizes. */
  private static final class Total extends Summary {
    private long rows;

    @Override
    public void add(Batch groups, Arena scratch) {
      try (groups) {
        for (int row = 0; row < groups.rows(); row++) {
          rows += groups.column(0).values().getLong(row);
        }
      }
    }

    @Override
    protected Batch result(Arena scratch) {
      return new Batch(List.of(new ColumnBuilder(Type.BIGINT, 1, scratch).append(rows).build()), 1);
    }
  }
}
