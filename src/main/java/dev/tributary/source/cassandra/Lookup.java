package dev.tributary.source.cassandra;

import com.google.common.collect.Lists;
import dev.tributary.source.Condition;
import dev.tributary.source.Condition.Operator;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * How conditions on the primary key find their rows, by Cassandra's rules: all of the partition key
 * or none of it, then clustering columns in their order, of which only the last may be a range.
 * Each listed key is a statement of its own, since Astra allows an IN only 20 of them.
 *
 * @param listed the values of each leading key column
 * @param range on the key column after those
 * @param exact whether the statements give only rows that meet the conditions
 */
record Lookup(List<List<Object>> listed, List<Select.Test> range, boolean exact) {
  /** Beyond this, the table is scanned. */
  private static final int MAX_PARTITIONS = 10_000;

  /** Beyond this many statements, a list of clustering values is read as a range. */
  private static final int MAX_SLICES = 100;

  private static final Lookup NOTHING = new Lookup(List.of(List.of()), List.of(), true);

  /** Null if a condition is of no use for finding rows. */
  static @Nullable Lookup of(Layout layout, List<Condition> conditions) {
    SortedMap<Integer, Restriction> restrictions = new TreeMap<>();
    boolean unchecked = false;
    for (Condition condition : conditions) {
      int column = Restriction.columnOf(condition);
      if (column < 0 || column >= layout.keySize() || layout.partitionSize() == 0) {
        return null;
      }
      if (condition instanceof Condition.IsNull test && test.negated()) {
        // With this the planner asks whether a join's keys would be of use.
        unchecked |= column >= layout.partitionSize();
      } else if (!restrictions
          .computeIfAbsent(column, _ -> new Restriction(column, layout.type(column)))
          .add(condition)) {
        return null;
      }
    }
    Lookup lookup = find(layout, restrictions);
    return unchecked ? new Lookup(lookup.listed, lookup.range, false) : lookup;
  }

  private static Lookup find(Layout layout, SortedMap<Integer, Restriction> restrictions) {
    List<List<Object>> listed = new ArrayList<>();
    long statements = 1;
    for (Restriction next; (next = restrictions.get(listed.size())) != null; ) {
      List<Object> members = next.members();
      if (members == null) {
        break;
      }
      if (layout.partitionSize() == 1 && listed.isEmpty()) {
        // Cassandra stores no empty key, and refuses to look for one.
        members = members.stream().filter(value -> CqlType.bytes(value) > 0).toList();
      }
      if (members.isEmpty()) {
        return NOTHING;
      }
      statements *= members.size();
      int most = listed.size() < layout.partitionSize() ? MAX_PARTITIONS : MAX_SLICES;
      if (members.size() > 1 && statements > most) {
        break;
      }
      listed.add(members);
    }
    if (listed.size() < layout.partitionSize()) {
      return new Lookup(List.of(), List.of(), restrictions.isEmpty());
    }
    Restriction last = restrictions.get(listed.size());
    boolean exact =
        restrictions.tailMap(listed.size() + 1).isEmpty()
            && (last == null || last.members() == null);
    return new Lookup(listed, last == null ? List.of() : last.range(), exact);
  }

  /** The tests of each statement. They are made as they are read. */
  List<List<Select.Test>> statements() {
    return Lists.transform(
        Lists.cartesianProduct(listed),
        key -> {
          List<Select.Test> tests = new ArrayList<>();
          key.forEach(value -> tests.add(new Select.Test(tests.size(), Operator.EQUAL, value)));
          tests.addAll(range);
          return tests;
        });
  }
}
