package dev.tributary.sql;

import dev.tributary.batch.Field;
import dev.tributary.batch.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParserPos;

/** Finds, while a query is parsed, the parameters that stand for a list or for rows. */
final class ListUses {
  private record Rows(SqlParserPos position, List<String> columns) {}

  /** How often each parameter occurs in a place that needs a single value. */
  private final Map<String, Integer> singleUses = new HashMap<>();

  private final Set<String> members = new HashSet<>();
  private final Map<String, Rows> rows = new LinkedHashMap<>();
  private final IdentityHashMap<SqlNode, String> queries = new IdentityHashMap<>();

  void occurs(String name) {
    singleUses.merge(name, 1, Integer::sum);
  }

  /** That occurrence is the operand of IS NULL, which takes a list too. */
  void isTested(String name) {
    singleUses.merge(name, -1, Integer::sum);
  }

  /** That occurrence is all that stands in the brackets of IN. */
  void isAllMembers(String name) {
    isTested(name);
    members.add(name);
  }

  /** That occurrence follows VALUES. Gives the query that reads the rows. */
  SqlNode isRows(String name, SqlParserPos position) {
    isTested(name);
    rows.putIfAbsent(name, new Rows(position, new ArrayList<>()));
    SqlNode table = new SqlIdentifier(RowsTable.name(name), position);
    SqlNode query = Queries.simpleSelect(SqlIdentifier.star(position), table, null);
    queries.put(query, name);
    return query;
  }

  /** Takes note of a query's column names, if it is one from {@link #isRows}. */
  void nameColumns(SqlNode query, List<String> names) {
    Rows named = rows.get(queries.get(query));
    if (named != null && named.columns().isEmpty()) {
      named.columns().addAll(names);
    }
  }

  void countColumns(SqlNode query, int count) {
    nameColumns(query, IntStream.rangeClosed(1, count).mapToObj(i -> "column" + i).toList());
  }

  /** The parameters that take a list in {@code IN ({name})}. */
  Set<String> lists() {
    Set<String> lists = new HashSet<>(members);
    lists.removeIf(name -> singleUses.getOrDefault(name, 0) > 0);
    return lists;
  }

  /**
   * A table for each parameter of VALUES, whose type in {@code given} is a STRUCT if it has one.
   */
  List<RowsTable> tables(Map<String, Type> given) {
    List<RowsTable> tables = new ArrayList<>();
    rows.forEach(
        (name, use) -> {
          if (singleUses.getOrDefault(name, 0) > 0 || members.contains(name)) {
            throw SqlException.at(
                use.position(), "{" + name + "} stands for rows here, and elsewhere for a value");
          }
          Type declared = given.getOrDefault(name, Type.NULL);
          List<Field> fields =
              declared.equals(Type.NULL)
                  ? use.columns().stream().map(column -> new Field(column, Type.NULL)).toList()
                  : declared.children();
          if (fields.isEmpty()) {
            throw SqlException.at(
                use.position(),
                "The rows of {%s} need columns: write (VALUES {%<s}) AS t (a, b), or give the parameter 'columns' and no 'type'"
                    .formatted(name));
          }
          tables.add(new RowsTable(name, fields));
        });
    return tables;
  }
}
