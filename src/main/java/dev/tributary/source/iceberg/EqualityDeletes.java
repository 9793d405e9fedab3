package dev.tributary.source.iceberg;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Column;
import dev.tributary.batch.Positions;
import dev.tributary.batch.Scope;
import dev.tributary.batch.hash.KeyTable;
import dev.tributary.source.parquet.ParquetFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * The keys that a scan's equality delete files hold. Those of one partition go into one table, each
 * with the latest sequence number at which it was deleted, so a row takes one look-up however many
 * files there are. The tables count towards the query's memory, and go when the query ends.
 */
final class EqualityDeletes {
  private final TableReader reader;
  private final TableMetadata table;
  private final Map<Reach, DeletedKeys> byReach = new ConcurrentHashMap<>();
  private final Once<DeletedKeys> loaded = new Once<>();

  /** The partition of some deletes, empty for those of all, and the fields that they compare. */
  private record Reach(List<Object> partition, List<Integer> fieldIds) {}

  EqualityDeletes(TableReader reader) {
    this.reader = reader;
    this.table = reader.version().metadata();
  }

  /** It blocks. */
  List<Deletes> of(TableFile file, FieldMapping mapping, ParquetFile data) throws IOException {
    List<Object> own = partition(file.data());
    List<DeleteFile> files =
        file.deletes().stream()
            .filter(it -> it.content() == FileContent.EQUALITY_DELETES)
            // Once a partition's column is dropped, the library takes all its values for one.
            .filter(it -> partition(it).isEmpty() || partition(it).equals(own))
            .toList();
    Set<DeletedKeys> tables =
        new LinkedHashSet<>(
            reader.source().files().map(files, it -> loaded.get(it, () -> load(it))));
    long written = file.data().dataSequenceNumber();
    List<Deletes> deletes = new ArrayList<>();
    for (DeletedKeys keys : tables) {
      deletes.add(
          new Deletes(
              mapping.wanted(keys.columns, data.columns()),
              (columns, deleted, scratch) -> keys.mark(columns, written, deleted, scratch)));
    }
    return deletes;
  }

  private List<Object> partition(ContentFile<?> file) {
    if (table.spec(file.specId()).isUnpartitioned()) {
      return List.of();
    }
    List<@Nullable Object> values = new ArrayList<>();
    for (int i = 0; i < file.partition().size(); i++) {
      Object value = file.partition().get(i, Object.class);
      values.add(value instanceof Integer narrow ? Long.valueOf(narrow) : value);
    }
    return List.of(file.specId(), values);
  }

  private DeletedKeys load(DeleteFile file) throws IOException {
    Scope scope = reader.scan().scope();
    List<Integer> ids = file.equalityFieldIds().stream().sorted().toList();
    if (ids.isEmpty()) {
      throw new TableException(file.location() + " does not say which fields it compares");
    }
    DeletedKeys keys =
        byReach.computeIfAbsent(
            new Reach(partition(file), ids),
            _ ->
                scope.guarded(
                    () -> new DeletedKeys(ids.stream().map(this::column).toList(), scope)));
    ParquetFile parquet = reader.open(file);
    reader.forEach(
        parquet,
        new FieldMapping(file, null, reader.version().names())
            .wanted(keys.columns, parquet.columns()),
        batch -> keys.add(batch, file.dataSequenceNumber()));
    return keys;
  }

  /** The column that leads to a field, with nothing else in it. It may have been dropped since. */
  private NestedField column(int fieldId) {
    Schema schema =
        Stream.concat(
                Stream.of(table.schema()),
                table.schemas().stream()
                    .sorted(Comparator.comparingInt(Schema::schemaId).reversed()))
            .filter(it -> it.findField(fieldId) != null)
            .findFirst()
            .orElseThrow(() -> new TableException("no schema has the deletes' field " + fieldId));
    NestedField column = TypeUtil.select(schema, Set.of(fieldId)).columns().getFirst();
    NestedField key = leaf(column);
    if (key.fieldId() != fieldId
        || !key.type().isPrimitiveType()
        || Columns.type(key.type()).isFloat()) {
      throw TableException.unsupported(
          "equality deletes by '%s', a %s"
              .formatted(schema.findColumnName(fieldId), schema.findType(fieldId)));
    }
    return column;
  }

  private static NestedField leaf(NestedField field) {
    return field.type().isStructType() ? leaf(Columns.children(field.type()).getFirst()) : field;
  }

  /** NULL equals NULL here. Its methods run under the scope's guard. */
  private static final class DeletedKeys {
    private final List<NestedField> columns;
    private final Arena state;
    private final KeyTable keys;
    private final Buffer sequences;

    DeletedKeys(List<NestedField> columns, Scope scope) {
      this.columns = columns;
      this.state = scope.arena();
      this.keys =
          new KeyTable(
              columns.stream().map(it -> Columns.type(EqualityDeletes.leaf(it).type())).toList(),
              state);
      this.sequences = state.allocateZeroed(Long.BYTES);
    }

    synchronized void add(Batch batch, long sequence) {
      try (Arena scratch = state.scope().arena()) {
        int[] ids = keys.insert(leaves(batch.columns(), scratch), batch.rows(), scratch);
        sequences.ensureZeroed((long) keys.size() * Long.BYTES);
        for (int id : ids) {
          sequences.setLong(id, Math.max(sequences.getLong(id), sequence));
        }
      }
    }

    /** A delete spares the rows of its own commit. */
    synchronized void mark(List<Column> columns, long written, boolean[] deleted, Arena scratch) {
      int[] ids = keys.find(leaves(columns, scratch), deleted.length, scratch);
      for (int row = 0; row < deleted.length; row++) {
        deleted[row] |= ids[row] >= 0 && sequences.getLong(ids[row]) > written;
      }
    }

    private static List<Column> leaves(List<Column> columns, Arena scratch) {
      return columns.stream().map(column -> leaf(column, scratch)).toList();
    }

    private static Column leaf(Column column, Arena scratch) {
      if (!column.type().isNested()) {
        return column;
      }
      int[] rows = IntStream.range(0, column.length()).toArray();
      Positions.clearNulls(column, rows);
      return leaf(column.children().getFirst().take(rows, rows.length, scratch), scratch);
    }
  }
}
