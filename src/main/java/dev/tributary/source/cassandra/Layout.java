package dev.tributary.source.cassandra;

import dev.tributary.source.SourceColumn;
import java.util.List;

/**
 * A table's schema.
 *
 * @param table how a statement names it
 * @param columns the partition key, then the clustering columns, then the others
 * @param partitionSize how many columns the partition key has; 0 if that is not known
 * @param keySize how many the whole primary key has
 */
record Layout(String table, List<Member> columns, int partitionSize, int keySize) {
  CqlType type(int column) {
    return columns.get(column).type();
  }

  /** A key's role is in the native type, so that plans do not outlive it. */
  SourceColumn shown(int index) {
    CqlType type = type(index);
    String role = index < partitionSize ? " partition" : index < keySize ? " key" : "";
    String arrow =
        type.kind() == Kind.DECIMAL
            ? "Decimal128(%d, %d)".formatted(type.sql().precision(), type.sql().scale())
            : type.kind().arrow;
    // A partition that has only static values is a row without a clustering key.
    return new SourceColumn(
        columns.get(index).name(), type.sql(), index >= partitionSize, arrow, type + role);
  }
}
