package dev.tributary.source.mongo;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonValue;

/** The paths on whose conditions the use of an index may depend. */
record Indexed(Set<String> paths) {
  private static final String WILDCARD = "$**";

  /** For a view, a time series, or a user who may not list the indexes. */
  static final Indexed UNKNOWN = new Indexed(Set.of(WILDCARD));

  /** From the entries of {@code listIndexes}. */
  static Indexed of(List<BsonDocument> indexes) {
    Set<String> paths = new HashSet<>();
    for (BsonDocument index : indexes) {
      addNames(index.getDocument("key"), paths);
      addNames(index.getDocument("partialFilterExpression", new BsonDocument()), paths);
    }
    return new Indexed(paths);
  }

  boolean includes(String path) {
    return paths.contains(path)
        || paths.stream()
            .anyMatch(
                key ->
                    key.endsWith(WILDCARD) && (path + ".").startsWith(key.replace(WILDCARD, "")));
  }

  private static void addNames(BsonValue value, Set<String> names) {
    if (value instanceof BsonDocument document) {
      names.addAll(document.keySet());
      document.values().forEach(inner -> addNames(inner, names));
    } else if (value instanceof BsonArray array) {
      array.forEach(inner -> addNames(inner, names));
    }
  }
}
