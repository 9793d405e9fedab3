package dev.tributary.source.mongo;

import com.mongodb.client.model.Collation;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plans;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Scope;
import dev.tributary.source.SourceQuery;
import dev.tributary.source.TableRead;
import dev.tributary.source.mongo.Stored.Member;
import io.smallrye.mutiny.Multi;
import java.util.List;
import java.util.function.LongConsumer;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.jspecify.annotations.Nullable;

/**
 * A {@code find} command.
 *
 * @param tested the fields that the filter reads, which are fetched to see that they fit
 * @param limit the most documents, with the skipped ones; 0 for all
 */
record Find(
    CollectionTable table,
    BsonDocument filter,
    @Nullable Collation collation,
    List<Member> tested,
    List<Member> outputs,
    long skip,
    int limit,
    boolean onlySkips)
    implements SourceQuery {

  /** The plan as a command, or null. */
  static @Nullable Find of(Plan plan) {
    TableRead read = TableRead.of(plan);
    if (read == null || !(read.table() instanceof CollectionTable table)) {
      return null;
    }
    Filter writer = new Filter(table);
    BsonDocument filter = writer.write(read.conditions());
    // The driver takes a limit of 32 bits.
    if (filter == null
        || (read.isLimited()
            && (writer.isLoose() || read.limit() > Integer.MAX_VALUE - read.offset()))) {
      return null;
    }
    List<Integer> columns =
        writer.isLoose()
            ? scanBelow(plan).columns()
            : read.columns().stream().map(column -> column.index()).toList();
    return new Find(
        table,
        filter,
        writer.needsSimpleCollation() ? Collation.builder().locale("simple").build() : null,
        List.copyOf(writer.tested()),
        columns.stream().map(table.members()::get).toList(),
        read.offset(),
        read.isLimited() ? (int) (read.offset() + read.limit()) : 0,
        writer.isLoose());
  }

  private static Plan.Scan scanBelow(Plan plan) {
    return plan instanceof Plan.Scan scan ? scan : scanBelow(plan.inputs().getFirst());
  }

  @Override
  public String text() {
    return "%s.find(%s, %s)%s%s"
        .formatted(
            table.connector().name(),
            filter.toJson(),
            projection().toJson(),
            collation == null ? "" : ".collation(" + collation.asDocument().toJson() + ")",
            limit == 0 ? "" : ".limit(" + limit + ")");
  }

  @Override
  public Multi<Batch> read(Scope scope, LongConsumer received) {
    MongoSource source = table.connector();
    return scope.pipe(
        source
            .access()
            .read(
                (database, session) ->
                    source
                        .collection(database)
                        .find(session, filter)
                        .projection(projection())
                        .collation(collation)
                        .limit(limit)
                        .batchSize(Access.BATCH)
                        .comment(scope.queryId()))
            .invoke(chunk -> received.accept(Decoder.bytes(chunk))),
        _ -> new Decoder(table.source(), fields(), outputs, skip));
  }

  private List<Member> fields() {
    return Plans.concat(outputs, tested).stream().distinct().toList();
  }

  /** It has {@code _id}, by which a misfit is named. If it is empty, whole documents come. */
  private BsonDocument projection() {
    BsonDocument projection = new BsonDocument("_id", new BsonInt32(1));
    for (Member field : fields()) {
      if (!field.isAddressable()) {
        return new BsonDocument();
      }
      projection.append(field.name(), new BsonInt32(1));
    }
    return projection;
  }
}
