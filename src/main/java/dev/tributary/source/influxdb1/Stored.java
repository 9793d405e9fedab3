package dev.tributary.source.influxdb1;

import dev.tributary.batch.Type;
import java.util.Locale;
import java.util.Set;

/** The types in which a field's values are stored. One field may have another in each shard. */
enum Stored {
  FLOAT(Type.Kind.DOUBLE),
  INTEGER(Type.Kind.BIGINT),
  UNSIGNED(Type.Kind.HUGEINT),
  BOOLEAN(Type.Kind.BOOLEAN),
  STRING(Type.Kind.VARCHAR);

  private final Type.Kind kind;

  Stored(Type.Kind kind) {
    this.kind = kind;
  }

  static Stored named(String name) {
    try {
      return valueOf(name.toUpperCase(Locale.ROOT));
    } catch (IllegalArgumentException e) {
      throw Answer.unreadable(e);
    }
  }

  /** The SQL type that holds the values of all of these. */
  static Type common(Set<Stored> types) {
    if (types.size() == 1) {
      return Type.of(types.iterator().next().kind);
    }
    return types.equals(Set.of(FLOAT, INTEGER)) ? Type.DOUBLE : Type.VARCHAR;
  }

  /** The values of this type. Floats and integers are also cast to each other. */
  String of(String field) {
    return Literals.name(field) + "::" + name().toLowerCase(Locale.ROOT);
  }
}
