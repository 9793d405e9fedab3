package dev.tributary.source.mongo;

import com.mongodb.reactivestreams.client.MongoCollection;
import com.mongodb.reactivestreams.client.MongoDatabase;
import dev.tributary.algebra.Plan;
import dev.tributary.batch.QueryException;
import dev.tributary.source.Connector;
import dev.tributary.source.Source;
import dev.tributary.source.SourceQuery;
import dev.tributary.source.SourceTable;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.infrastructure.Infrastructure;
import java.util.List;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonString;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/** One collection, which is its own connector. */
final class MongoSource implements Source, Connector {
  private static final long UNKNOWN_ROWS = 1_000_000;

  private final Options options;
  private final Access access;
  private final Columns columns;

  // A table outlives a refresh that leaves its columns alone, so these are kept here.
  private volatile Traits traits = Traits.UNKNOWN;
  private volatile Indexed indexed = Indexed.UNKNOWN;
  private volatile long estimatedRows = UNKNOWN_ROWS;

  MongoSource(Options options, Clients clients) {
    this.options = options;
    this.access = new Access(options, clients);
    this.columns = new Columns(options);
  }

  @Override
  public Uni<List<SourceTable>> tables() {
    return describe()
        .invoke(found -> traits = found)
        .invoke(columns::startSample)
        .call(this::count)
        .call(this::listIndexes)
        .call(this::sample)
        .map(_ -> List.of(columns.table(this)));
  }

  private Uni<Traits> describe() {
    BsonDocument named = new BsonDocument("name", new BsonString(name()));
    return access
        .ask(
            database ->
                Flux.from(database.listCollections(BsonDocument.class).filter(named))
                    .map(Traits::of)
                    .onErrorReturn(Failures::isUnauthorized, Traits.UNKNOWN))
        .onItem()
        .ifNull()
        .failWith(
            () ->
                new QueryException(
                    QueryException.Code.SOURCE_FAILED,
                    "MongoDB at %s has no collection %s"
                        .formatted(options.server(), options.namespace())));
  }

  private Uni<Long> count(Traits found) {
    return found.plain()
        ? access
            .ask(database -> collection(database).estimatedDocumentCount())
            .invoke(rows -> estimatedRows = rows)
        : Uni.createFrom().item(UNKNOWN_ROWS);
  }

  private Uni<Indexed> listIndexes(Traits found) {
    Uni<Indexed> listed =
        found.plain()
            ? access.ask(database -> Indexed.read(collection(database)))
            : Uni.createFrom().item(Indexed.UNKNOWN);
    return listed.invoke(paths -> indexed = paths);
  }

  /** Half from each end, which shows both old and new fields, and is the same on every replica. */
  private Uni<Void> sample(Traits found) {
    int last = found.plain() ? options.sampled() / 2 : 0;
    return sample(options.sampled() - last, null)
        .chain(() -> sample(last, new BsonDocument("$natural", new BsonInt32(-1))));
  }

  private Uni<Void> sample(int documents, @Nullable BsonDocument order) {
    if (documents == 0) {
      return Uni.createFrom().voidItem();
    }
    return access
        .read(
            (database, session) ->
                collection(database)
                    .find(session)
                    .sort(order)
                    .limit(documents)
                    .batchSize(Access.BATCH))
        .call(
            chunk ->
                Uni.createFrom()
                    .item(chunk)
                    .emitOn(Infrastructure.getDefaultExecutor())
                    .invoke(columns::add))
        .onItem()
        .ignoreAsUni();
  }

  @Override
  public Uni<Void> probe() {
    // A ping needs no login, so it would not show that one is missing.
    BsonDocument nothing = BsonDocument.parse("{_id: {$in: []}}");
    return access.ask(database -> collection(database).find(nothing).first()).replaceWithVoid();
  }

  @Override
  public Offer offer(Plan plan) {
    SourceQuery query = plan instanceof Plan.Aggregate all ? Count.of(all) : Find.of(plan);
    return query != null
        ? query
        : new Refusal("MongoDB takes only columns, simple conditions, a limit and count(*)");
  }

  @Override
  public void close() {
    access.close();
  }

  Access access() {
    return access;
  }

  Traits traits() {
    return traits;
  }

  Indexed indexed() {
    return indexed;
  }

  long estimatedRows() {
    return estimatedRows;
  }

  String name() {
    return options.namespace().getCollectionName();
  }

  MongoCollection<byte[]> collection(MongoDatabase database) {
    return database.getCollection(name(), byte[].class);
  }
}
