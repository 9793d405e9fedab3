package dev.tributary.source.relational;

/**
 * A result's column as the server describes it. The numbers are the protocol's own, and 0 where it
 * has none.
 *
 * @param size PostgreSQL's type modifier, or MySQL's length in bytes
 */
public record Shape(int type, long size, int scale, int flags, int collation) {
  /** Equal for equal shapes. */
  String signature() {
    return type + "/" + size + "/" + scale + "/" + flags + "/" + collation;
  }
}
