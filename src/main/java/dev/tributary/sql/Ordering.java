package dev.tributary.sql;

import dev.tributary.algebra.SortKey;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;

/** The direction of an ORDER BY item, which Calcite's tree holds as calls around the key. */
record Ordering(boolean descending, boolean nullsFirst) {
  static Ordering of(SqlNode item) {
    SqlNode directed = ((SqlCall) item).operand(0);
    return new Ordering(
        directed.getKind() == SqlKind.DESCENDING, item.getKind() == SqlKind.NULLS_FIRST);
  }

  static SqlNode key(SqlNode item) {
    SqlNode directed = ((SqlCall) item).operand(0);
    return of(item).descending ? ((SqlCall) directed).operand(0) : directed;
  }

  SqlNode wrap(SqlNode key) {
    SqlNode directed =
        descending ? SqlStdOperatorTable.DESC.createCall(key.getParserPosition(), key) : key;
    return (nullsFirst ? SqlStdOperatorTable.NULLS_FIRST : SqlStdOperatorTable.NULLS_LAST)
        .createCall(key.getParserPosition(), directed);
  }

  SortKey on(int column) {
    return new SortKey(column, descending, nullsFirst);
  }
}
