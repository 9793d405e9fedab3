package dev.tributary.source.mongo;

import org.bson.BsonDocument;
import org.bson.BsonString;
import org.jspecify.annotations.Nullable;

/**
 * What the catalog says of a collection.
 *
 * @param plain whether it is neither a view nor a time series, so that its end and size are cheap
 * @param collated whether it may have a default collation
 * @param timeField that of a time series
 * @param schema its validator's {@code $jsonSchema}, or an empty document
 */
record Traits(boolean plain, boolean collated, @Nullable String timeField, BsonDocument schema) {
  /** For a user who may read the collection, but not list it. */
  static final Traits UNKNOWN = new Traits(false, true, null, new BsonDocument());

  /** From an entry of {@code listCollections}. */
  static Traits of(BsonDocument entry) {
    BsonDocument options = within(entry, "options");
    return new Traits(
        new BsonString("collection").equals(entry.get("type")),
        options.containsKey("collation"),
        within(options, "timeseries").get("timeField") instanceof BsonString name
            ? name.getValue()
            : null,
        within(within(options, "validator"), "$jsonSchema"));
  }

  private static BsonDocument within(BsonDocument document, String name) {
    return document.getDocument(name, new BsonDocument());
  }
}
