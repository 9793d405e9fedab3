package dev.tributary.source.mongo;

import com.google.common.base.Ascii;
import dev.tributary.batch.QueryException;
import org.bson.BsonValue;
import org.bson.RawBsonDocument;

/** A value that its column cannot hold exactly. */
final class Misfit extends RuntimeException {
  private static final long serialVersionUID = 1L;
  private static final int SHOWN = 60;

  private final String path;
  private final transient Stored expected;
  private final transient BsonValue value;

  Misfit(String path, Stored expected, BsonValue value) {
    super(null, null, false, false);
    this.path = path;
    this.expected = expected;
    this.value = value;
  }

  QueryException in(String source, byte[] document) {
    BsonValue id = new RawBsonDocument(document).get("_id");
    return new QueryException(
        QueryException.Code.SOURCE_FAILED,
        ("Source '%s': field '%s' of %s holds the %s %s, which does not fit %s."
                + " Mend the document, or declare a type that takes it, such as %s%2$s: ANY")
            .formatted(
                source,
                path,
                id == null ? "a document" : "the document with _id " + shown(id),
                Bson.typeName(value.getBsonType()),
                shown(value),
                Ascii.truncate(expected.toString(), SHOWN, "..."),
                Options.COLUMN));
  }

  private static String shown(BsonValue value) {
    return Ascii.truncate(Bson.json(value), SHOWN, "...");
  }
}
