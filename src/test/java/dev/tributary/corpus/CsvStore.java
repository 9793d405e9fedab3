package dev.tributary.corpus;

import static java.util.stream.Collectors.joining;

import dev.tributary.batch.Type;
import dev.tributary.corpus.TableData.Column;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Keeps tables as files in a directory that the caller removes. */
record CsvStore(Path directory) implements Store {
  /** Types are told from the cells, and an empty cell is NULL. */
  @Override
  public boolean holds(TableData table) {
    return table.columns().stream()
        .allMatch(
            column ->
                switch (column.type().kind()) {
                  case VARCHAR -> table.values(column).noneMatch(String::isEmpty);
                  case BOOLEAN, BIGINT, DOUBLE, DATE, TIMESTAMP ->
                      table.values(column).findAny().isPresent();
                  default -> false;
                });
  }

  @Override
  public Map<String, Object> write(TableData table) {
    Path file = directory.resolve(table.name() + ".csv");
    List<String> header = table.columns().stream().map(Column::name).toList();
    try {
      Files.write(
          file,
          Stream.concat(Stream.of(header), table.rows().stream()).map(CsvStore::line).toList());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    String texts =
        table.columns().stream()
            .filter(c -> c.type().equals(Type.VARCHAR))
            .map(Column::name)
            .collect(joining(","));
    return Map.of("type", "csv", "path", file.toString(), "options", Map.of("text_columns", texts));
  }

  private static String line(List<String> cells) {
    return cells.stream()
        .map(
            cell ->
                cell == null
                    ? ""
                    : cell.matches("[\\w.:-]+") ? cell : '"' + cell.replace("\"", "\"\"") + '"')
        .collect(joining(","));
  }

  @Override
  public void close() {}
}
