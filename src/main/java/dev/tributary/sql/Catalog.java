package dev.tributary.sql;

import dev.tributary.algebra.Plans;
import dev.tributary.algebra.Table;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.calcite.config.CalciteConnectionConfig;
import org.apache.calcite.jdbc.CalciteSchema;
import org.apache.calcite.prepare.CalciteCatalogReader;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.schema.impl.AbstractSchema;
import org.apache.calcite.schema.impl.AbstractTable;
import org.apache.calcite.sql.validate.SqlNameMatcher;
import org.apache.calcite.sql.validate.SqlNameMatchers;
import org.jspecify.annotations.Nullable;

/** The declared tables. A name matches exactly or, failing that, one name in another case. */
final class Catalog extends CalciteCatalogReader {
  /** Where Skardi keeps the tables that belong to no catalog. */
  private static final List<String> DEFAULT_SCHEMA = List.of("datafusion", "public");

  static final class Entry extends AbstractTable {
    final Table table;

    Entry(Table table) {
      this.table = table;
    }

    @Override
    public RelDataType getRowType(RelDataTypeFactory types) {
      return ((Types) types).row(table.fields());
    }
  }

  Catalog(List<? extends Table> tables, Types types) {
    super(
        schema(tables),
        new Matcher(),
        List.of(DEFAULT_SCHEMA, DEFAULT_SCHEMA.subList(0, 1), List.of()),
        types,
        CalciteConnectionConfig.DEFAULT);
  }

  /** The position of the name that {@code wanted} means, or -1. */
  static int find(List<String> names, String wanted) {
    int found = names.indexOf(wanted);
    if (found >= 0) {
      return found;
    }
    for (int i = 0; i < names.size(); i++) {
      if (names.get(i).equalsIgnoreCase(wanted)) {
        if (found >= 0 && !names.get(found).equals(names.get(i))) {
          return -1;
        }
        found = found < 0 ? i : found;
      }
    }
    return found;
  }

  private static CalciteSchema schema(List<? extends Table> tables) {
    CalciteSchema root = CalciteSchema.createRootSchema(false, false);
    Map<List<String>, Long> spellings =
        tables.stream().collect(Collectors.groupingBy(t -> lower(t.path()), Collectors.counting()));
    for (Table table : tables) {
      List<String> path = table.path();
      boolean unique = spellings.getOrDefault(lower(path), 0L) == 1;
      add(root, path.size() == 1 ? Plans.concat(DEFAULT_SCHEMA, path) : path, table, unique);
    }
    return root;
  }

  /** Adds a table under each mix of its own spelling and the folded one. */
  private static void add(CalciteSchema schema, List<String> path, Table table, boolean folded) {
    String own = path.getFirst();
    for (String name : Set.copyOf(List.of(own, folded ? own.toLowerCase(Locale.ROOT) : own))) {
      if (path.size() == 1) {
        schema.add(name, new Entry(table));
      } else {
        CalciteSchema next = schema.getSubSchema(name, true);
        next = next == null ? schema.add(name, new AbstractSchema()) : next;
        add(next, path.subList(1, path.size()), table, folded);
      }
    }
  }

  private static List<String> lower(List<String> path) {
    return path.stream().map(name -> name.toLowerCase(Locale.ROOT)).toList();
  }

  private static final class Matcher implements SqlNameMatcher {
    private final SqlNameMatcher exact = SqlNameMatchers.withCaseSensitive(true);

    @Override
    public @Nullable RelDataTypeField field(RelDataType row, String name) {
      int index = row.isStruct() ? find(row.getFieldNames(), name) : -1;
      return index < 0 ? null : row.getFieldList().get(index);
    }

    @Override
    public boolean isCaseSensitive() {
      return true;
    }

    @Override
    public boolean matches(String first, String second) {
      return first.equalsIgnoreCase(second);
    }

    @Override
    public <K extends List<String>, V> @Nullable V get(
        Map<K, V> map, List<String> prefix, List<String> names) {
      return exact.get(map, prefix, names);
    }

    @Override
    public String bestString() {
      return exact.bestString();
    }

    @Override
    public int frequency(Iterable<String> names, String name) {
      return exact.frequency(names, name);
    }

    @Override
    public Set<String> createSet() {
      return exact.createSet();
    }
  }
}
