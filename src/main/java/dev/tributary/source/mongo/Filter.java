package dev.tributary.source.mongo;

import dev.tributary.source.Condition;
import dev.tributary.source.Condition.Operator;
import dev.tributary.source.mongo.Stored.Kind;
import dev.tributary.source.mongo.Stored.Member;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonDouble;
import org.bson.BsonNull;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/**
 * Writes conditions as one query's filter.
 *
 * <p>Among the documents whose {@link #tested} fields fit, it selects exactly the right ones. It
 * may select others too, so whoever reads the documents must check that those fields fit.
 */
final class Filter {
  /** The server takes 100 levels, and each junction has two. */
  private static final int MAX_DEPTH = 40;

  /** A command has at most 16 MiB. */
  private static final long MAX_BYTES = 12 << 20;

  /** More than a value takes, with its operator, beside its text. */
  private static final int VALUE_BYTES = 64;

  private final CollectionTable table;
  private final Traits traits;
  private final Set<Member> tested = new LinkedHashSet<>();
  private boolean comparesText;
  private long bytes;

  Filter(CollectionTable table) {
    this.table = table;
    this.traits = table.connector().traits();
  }

  /** The filter, or null if the server cannot decide the conditions. */
  @Nullable BsonDocument write(List<Condition> conditions) {
    BsonDocument filter = write(new Condition.All(conditions), 0);
    return bytes > MAX_BYTES ? null : filter;
  }

  /** The top-level fields that the filter reads. */
  Set<Member> tested() {
    return tested;
  }

  /** Whether it must run under the simple collation, which compares bytes. */
  boolean needsSimpleCollation() {
    return comparesText && !traits.collated();
  }

  /**
   * Whether it selects texts that are merely alike too. It then runs under the collection's own
   * collation, since only that can use the indexes.
   */
  boolean isLoose() {
    return comparesText && traits.collated();
  }

  private @Nullable BsonDocument write(Condition condition, int depth) {
    return switch (condition) {
      case Condition.All(var parts) ->
          parts.isEmpty() ? new BsonDocument() : junction("$and", parts, depth);
      case Condition.Any(var parts) ->
          parts.isEmpty()
              ? new BsonDocument("_id", new BsonDocument("$in", new BsonArray()))
              : junction("$or", parts, depth);
      case Condition.IsNull(var column, boolean negated) ->
          on(column, !negated, (kind, _) -> isNull(kind, negated));
      case Condition.In(var column, var values, boolean negated) ->
          on(column, !negated, (kind, _) -> in(kind, values, negated));
      case Condition.Compare(var column, Operator operator, Object value) ->
          on(
              column,
              operator == Operator.EQUAL,
              (kind, path) -> compare(kind, path, operator, value));
    };
  }

  private @Nullable BsonDocument junction(String operator, List<Condition> parts, int depth) {
    if (depth > MAX_DEPTH) {
      return null;
    }
    BsonArray written = new BsonArray();
    for (Condition part : parts) {
      BsonDocument filter = write(part, depth + 1);
      if (filter == null) {
        return null;
      }
      written.add(filter);
    }
    return written.size() == 1
        ? written.getFirst().asDocument()
        : new BsonDocument(operator, written);
  }

  private interface Test {
    @Nullable BsonDocument write(Kind kind, String path);
  }

  /** A {@code lookup} selects only what is equal to given values, or only NULL. */
  private @Nullable BsonDocument on(Condition.Column column, boolean lookup, Test test) {
    List<Member> steps = new ArrayList<>(List.of(table.members().get(column.index())));
    column.fields().forEach(name -> steps.add(steps.getLast().stored().member(name)));
    if (!steps.stream().allMatch(Member::isAddressable)) {
      return null;
    }
    tested.add(steps.getFirst());
    String path = String.join(".", steps.stream().map(Member::name).toList());
    bytes += VALUE_BYTES + 3L * path.length();
    BsonDocument operators = test.write(steps.getLast().stored().kind(), path);
    if (operators == null) {
      return null;
    }
    BsonDocument condition = new BsonDocument(path, operators);
    return table.connector().indexed().asksForArrays(path, lookup)
        ? orAnArray(condition, steps)
        : condition;
  }

  /**
   * The server tests an array by its elements, and so may pass over one. Asking for arrays too has
   * them reported. No index serves that, since an index holds only the elements.
   */
  private BsonDocument orAnArray(BsonDocument condition, List<Member> steps) {
    BsonArray choices = new BsonArray(List.of(condition));
    StringJoiner path = new StringJoiner(".");
    for (Member step : steps) {
      path.add(step.name());
      bytes += VALUE_BYTES + 3L * path.length();
      choices.add(
          new BsonDocument(path.toString(), new BsonDocument("$type", new BsonString("array"))));
    }
    return new BsonDocument("$or", choices);
  }

  /** Null matches a missing field too, and an array that holds a null. */
  private static @Nullable BsonDocument isNull(Kind kind, boolean negated) {
    return kind == Kind.LIST || kind == Kind.ANY
        ? null
        : new BsonDocument(negated ? "$ne" : "$eq", BsonNull.VALUE);
  }

  private @Nullable BsonDocument in(Kind kind, List<Object> constants, boolean negated) {
    if (!canCompare(kind, !negated)) {
      return null;
    }
    BsonArray values = new BsonArray();
    for (Object constant : constants) {
      BsonValue value = Literals.equalTo(kind, constant);
      if (value != null) {
        values.add(counted(value));
      }
    }
    if (negated) {
      values.add(BsonNull.VALUE);
      return new BsonDocument("$nin", values);
    }
    return values.size() == 1
        ? new BsonDocument("$eq", values.getFirst())
        : new BsonDocument("$in", values);
  }

  private @Nullable BsonDocument compare(Kind kind, String path, Operator operator, Object value) {
    return switch (operator) {
      case EQUAL, NOT_EQUAL -> in(kind, List.of(value), operator == Operator.NOT_EQUAL);
      case LESS -> range(kind, path, "$lt", "$gte", value);
      case LESS_OR_EQUAL -> range(kind, path, "$lte", "$gt", value);
      case GREATER -> range(kind, path, "$gt", "$lte", value);
      case GREATER_OR_EQUAL -> range(kind, path, "$gte", "$lt", value);
    };
  }

  /**
   * {@code $gt} passes over values of other types, as if they were NULL. "Not {@code $lte}" selects
   * them, so that they are reported, and an index serves it too. It also selects NaN, which is our
   * greatest number.
   */
  private @Nullable BsonDocument range(
      Kind kind, String path, String operator, String opposite, Object constant) {
    boolean upwards = operator.equals("$lt") || operator.equals("$gte");
    BsonValue bound = canCompare(kind, false) ? Literals.bound(kind, constant, upwards) : null;
    if (bound == null) {
      return null;
    }
    if (path.equals(traits.timeField()) && kind.isBsonDate()) {
      // It is always a date, and the server skips buckets only for the plain form.
      return new BsonDocument(operator, bound);
    }
    BsonDocument range = new BsonDocument("$not", new BsonDocument(opposite, counted(bound)));
    return kind == Kind.DOUBLE && operator.startsWith("$lt")
        ? range.append("$nin", new BsonArray(List.of(BsonNull.VALUE, new BsonDouble(Double.NaN))))
        : range.append("$ne", BsonNull.VALUE);
  }

  /** Texts that are equal are so under any collation, but nothing else carries over. */
  private boolean canCompare(Kind kind, boolean forEquality) {
    comparesText |= kind == Kind.VARCHAR;
    return Literals.isComparable(kind)
        && (forEquality || kind != Kind.VARCHAR || !traits.collated());
  }

  private BsonValue counted(BsonValue value) {
    bytes += VALUE_BYTES + (value.isString() ? 3L * value.asString().getValue().length() : 0);
    return value;
  }
}
