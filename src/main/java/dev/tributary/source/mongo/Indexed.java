package dev.tributary.source.mongo;

import com.mongodb.ExplainVerbosity;
import com.mongodb.MongoServerException;
import com.mongodb.reactivestreams.client.MongoCollection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * What a collection's indexes say of its fields.
 *
 * @param paths those on whose conditions the use of an index may depend
 * @param multikey those at or above which an index has met an array since it was built
 */
record Indexed(Set<String> paths, Set<String> multikey) {
  private static final String WILDCARD = "$**";
  private static final String ID_INDEX = "_id_";

  /** For a view, a time series, or a user who may not list the indexes. */
  static final Indexed UNKNOWN = new Indexed(Set.of(WILDCARD), Set.of());

  static Mono<Indexed> read(MongoCollection<?> collection) {
    return Flux.from(collection.listIndexes(BsonDocument.class))
        .collectList()
        .flatMap(
            indexes ->
                Flux.fromIterable(indexes)
                    .map(index -> index.getString("name").getValue())
                    .filter(name -> !name.equals(ID_INDEX))
                    .concatMap(name -> plan(collection, name))
                    .collectList()
                    .map(plans -> of(indexes, plans)))
        .onErrorReturn(Failures::isUnauthorized, UNKNOWN);
  }

  /**
   * Only a plan tells of an index's arrays. There is none for an index that cannot simply be
   * scanned, such as a wildcard, a text or a hidden one.
   */
  private static Mono<BsonDocument> plan(MongoCollection<?> collection, String index) {
    return Mono.from(
            collection
                .find()
                .hintString(index)
                .explain(BsonDocument.class, ExplainVerbosity.QUERY_PLANNER))
        .onErrorComplete(MongoServerException.class);
  }

  private static Indexed of(List<BsonDocument> indexes, List<BsonDocument> plans) {
    Set<String> paths = new HashSet<>();
    for (BsonDocument index : indexes) {
      for (String part : List.of("key", "partialFilterExpression")) {
        visit(index.getDocument(part, new BsonDocument()), (name, _) -> paths.add(name));
      }
    }
    Set<String> multikey = new HashSet<>();
    visit(
        new BsonArray(plans),
        (name, value) -> {
          if (name.equals("multiKeyPaths")) {
            visit(
                value,
                (path, arrays) -> {
                  if (arrays instanceof BsonArray steps && !steps.isEmpty()) {
                    multikey.add(path);
                  }
                });
          }
        });
    return new Indexed(paths, multikey);
  }

  /**
   * Whether a condition must also ask for arrays, which costs it any index. A lookup keeps its
   * index: no array is equal to a scalar or is NULL, and an index remembers an array that is gone.
   */
  boolean asksForArrays(String path, boolean lookup) {
    return !includes(path) || (!lookup && multikey.contains(path));
  }

  private boolean includes(String path) {
    return paths.contains(path)
        || paths.stream()
            .anyMatch(
                key ->
                    key.endsWith(WILDCARD) && (path + ".").startsWith(key.replace(WILDCARD, "")));
  }

  /** Gives every field, at any depth. */
  private static void visit(BsonValue value, BiConsumer<String, BsonValue> visitor) {
    if (value instanceof BsonDocument document) {
      document.forEach(visitor);
      document.values().forEach(inner -> visit(inner, visitor));
    } else if (value instanceof BsonArray array) {
      array.forEach(inner -> visit(inner, visitor));
    }
  }
}
