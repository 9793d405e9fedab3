package dev.tributary.corpus;

import dev.tributary.batch.Type;
import dev.tributary.corpus.TableData.Column;
import dev.tributary.format.parquet.Codec;
import dev.tributary.testing.FileSources;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Keeps each table as two files of tiny row groups, so that most conditions skip some. */
record ParquetStore(Path directory) implements Store {
  private static final int GROUP_ROWS = 3;

  @Override
  public boolean holds(TableData table) {
    return table.isFlat();
  }

  @Override
  public Map<String, Object> write(TableData table) {
    Set<String> unsigned =
        table.columns().stream()
            .filter(column -> column.type().equals(Type.HUGEINT))
            .map(Column::name)
            .collect(Collectors.toSet());
    // The writer narrows a REAL, which is held as a double.
    List<Column> widened =
        table.columns().stream()
            .map(it -> new Column(it.name(), it.declared().replace("Float32", "Float64")))
            .toList();
    List<List<Object>> rows = new TableData(table.name(), widened, table.rows()).boxedRows();
    int half = rows.size() / 2;
    try {
      Path own = Files.createDirectories(directory.resolve(table.name() + "-parquet"));
      Files.write(
          own.resolve("1.parquet"),
          FileSources.parquet(
              table.fields(), rows.subList(0, half), GROUP_ROWS, Codec.ZSTD, unsigned));
      Files.write(
          own.resolve("2.parquet"),
          FileSources.parquet(
              table.fields(), rows.subList(half, rows.size()), GROUP_ROWS, Codec.SNAPPY, unsigned));
      return Map.of("type", "parquet", "path", own.toString());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {}
}
