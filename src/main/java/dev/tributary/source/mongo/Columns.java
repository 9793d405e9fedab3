package dev.tributary.source.mongo;

import dev.tributary.batch.ArrowNames;
import dev.tributary.batch.QueryException;
import dev.tributary.source.SourceColumn;
import dev.tributary.source.mongo.Stored.Member;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.bson.BsonDocument;

/** Works out a source's columns, from one sample after another. */
final class Columns {
  private static final String ID = "_id";

  private final Options options;
  private final Shape shape = new Shape();

  /** Whether the primary key is a field of its own, rather than another name for {@code _id}. */
  private boolean keyIsField;

  Columns(Options options) {
    this.options = options;
    options.declared().forEach(shape::declare);
    keyIsField = options.sampled() == 0 && !options.declared().containsKey(ID);
  }

  synchronized void startSample(Traits traits) {
    shape.restart();
    if (options.sampled() > 0) {
      shape.validate(traits.schema());
    }
  }

  synchronized void add(List<byte[]> documents) {
    String key = options.primaryKey();
    for (byte[] bytes : documents) {
      BsonDocument document = Bson.parse(bytes);
      keyIsField |=
          key != null && document.containsKey(key) && !document.get(key).equals(document.get(ID));
      shape.add(document);
    }
  }

  synchronized CollectionTable table(MongoSource source) {
    if (shape.isTooWide()) {
      throw refusal(
          "has more than %d fields; declare the columns, and set schema_infer_max_records to 0"
              .formatted(Shape.MAX_FIELDS));
    }
    List<Member> members = new ArrayList<>(shape.members());
    if (members.isEmpty()) {
      throw refusal("has no documents and no validator to infer columns from; declare them");
    }
    String key = options.primaryKey() == null ? ID : options.primaryKey();
    boolean hasId = members.stream().anyMatch(member -> member.name().equals(ID));
    String keyField = keyIsField || !hasId ? key : ID;
    // The key comes first, and stands in for _id.
    members.removeIf(m -> !m.name().equals(keyField) && List.of(key, ID).contains(m.name()));
    members.sort(Comparator.comparing(member -> !member.name().equals(keyField)));
    List<SourceColumn> columns =
        members.stream().map(m -> column(m.name().equals(keyField) ? key : m.name(), m)).toList();
    return new CollectionTable(List.of(options.source()), columns, List.copyOf(members), source);
  }

  private static SourceColumn column(String name, Member member) {
    Stored stored = member.stored();
    String arrowType = ArrowNames.of(stored.type());
    return new SourceColumn(name, stored.type(), true, arrowType, member.name() + " " + stored);
  }

  private QueryException refusal(String reason) {
    return new QueryException(
        QueryException.Code.SOURCE_FAILED, "MongoDB's " + options.namespace() + " " + reason);
  }
}
