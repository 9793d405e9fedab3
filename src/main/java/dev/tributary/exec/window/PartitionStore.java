package dev.tributary.exec.window;

import dev.tributary.algebra.Plans;
import dev.tributary.algebra.SortKey;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Column;
import dev.tributary.batch.Positions;
import dev.tributary.batch.Type;
import dev.tributary.batch.hash.KeyTable;
import dev.tributary.exec.rows.RowStore;
import dev.tributary.exec.sort.Sorter;
import java.util.List;

/** Holds rows with the number of their partition, until they are sorted. */
final class PartitionStore {
  private final List<Integer> partition;
  private final KeyTable table;
  private final Arena numbering;
  private final RowStore store;
  private final Arena state;

  PartitionStore(List<Type> types, List<Integer> partition, Arena state) {
    this.partition = partition;
    this.numbering = state.child();
    this.table = new KeyTable(partition.stream().map(types::get).toList(), numbering);
    this.store = new RowStore(Plans.concat(types, List.of(Type.BIGINT)), state);
    this.state = state;
  }

  int rows() {
    return store.rows();
  }

  void add(Batch batch, Arena scratch) {
    int[] ids = table.insert(partition.stream().map(batch::column).toList(), batch.rows(), scratch);
    Column numbers = Positions.toColumn(ids, ids.length, scratch);
    store.append(Plans.concat(batch.columns(), List.of(numbers)), ids.length);
  }

  /** Ends the adding. */
  SortedRows sort(List<SortKey> order) {
    numbering.close();
    List<Column> columns = store.columns();
    return new SortedRows(
        columns.subList(0, columns.size() - 1),
        Sorter.partition(columns, order, store.rows(), state));
  }
}
