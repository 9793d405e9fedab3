package dev.tributary.source.csv;

import static dev.tributary.source.csv.CsvOptions.quote;

import dev.tributary.batch.Batch;
import dev.tributary.batch.Type;
import dev.tributary.source.csv.Records.Row;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Decodes some of a table's columns, a bounded chunk at a time. */
record ChunkReader(
    CsvOptions options, Layout.Rows rows, List<ColumnGuess.Result> columns, List<Integer> wanted) {
  private static final int MAX_CHARACTERS = 256 << 10;

  /** The next chunk, or null at the end. */
  @Nullable Chunk next() throws IOException {
    List<Row> read = new ArrayList<>();
    int characters = 0;
    Row row;
    while (read.size() < Batch.TARGET_ROWS
        && characters < MAX_CHARACTERS
        && (row = rows.next()) != null) {
      read.add(row);
      characters += row.characters();
    }
    if (read.isEmpty()) {
      return null;
    }
    Map<Integer, Chunk.Vector> vectors = new HashMap<>();
    wanted.forEach(column -> vectors.put(column, decode(read, column)));
    return new Chunk(read.size(), vectors);
  }

  private Chunk.Vector decode(List<Row> read, int column) {
    Reading reading = columns.get(column).reading();
    boolean text = reading.type().equals(Type.VARCHAR);
    Chunk.Vector vector = new Chunk.Vector(reading.type(), read.size());
    for (Row row : read) {
      String cell = row.cell(column);
      try {
        if (options.isNull(cell) || (!text && cell.isBlank())) {
          vector.addNull();
        } else if (text) {
          vector.addText(cell);
        } else {
          vector.addBits(reading.read(cell, options));
        }
      } catch (Reading.Misfit _) {
        throw options.fault(
            row.line(),
            "%s in column %s is not a %s like the first rows; raise or remove the option schema_infer_max_records"
                .formatted(quote(cell), quote(columns.get(column).name()), reading.type()));
      }
    }
    return vector;
  }
}
