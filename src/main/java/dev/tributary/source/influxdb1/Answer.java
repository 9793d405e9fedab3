package dev.tributary.source.influxdb1;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.async.ByteArrayFeeder;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads a chunked answer as its bytes come. That is a JSON document for each chunk, with the rows
 * in {@code results[].series[].values}. Any of them may hold an error, also under the status 200.
 */
final class Answer {
  private static final int RESULT_DEPTH = 3;
  private static final int ROW_DEPTH = 7;
  private static final int MAX_ERROR_CHARS = 500;
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER)
          .streamReadConstraints(StreamReadConstraints.builder().maxStringLength(64 << 20).build())
          .build();

  /** Takes the rows, a cell at a time. */
  interface Cells {
    /** The parser is at the value. */
    void cell(int index, JsonParser value) throws IOException;

    /** Says whether more rows are wanted now. */
    boolean rowEnded(int cells);
  }

  /** An error that the server reported. */
  private static final class Reported extends QueryException {
    private static final long serialVersionUID = 1L;

    private final String reason;

    Reported(String reason) {
      super(codeOf(reason), "InfluxDB: " + reason);
      this.reason = reason;
    }

    /** These come under the status 200 too, so only their words tell them apart. */
    private static Code codeOf(String reason) {
      if (reason.startsWith("max-concurrent-queries") || reason.equals("query engine shutdown")) {
        return Code.SOURCE_UNAVAILABLE;
      }
      return reason.startsWith("query-timeout") ? Code.TIMEOUT : Code.SOURCE_FAILED;
    }
  }

  private final JsonParser parser;
  private final ByteArrayFeeder feeder;
  private final Cells cells;
  private int depth;
  private int cell;
  private boolean whole;

  Answer(Cells cells) {
    this.cells = cells;
    try {
      parser = JSON.createNonBlockingByteArrayParser();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    feeder = (ByteArrayFeeder) parser.getNonBlockingInputFeeder();
  }

  /** The rows of a whole, small answer. */
  static List<List<String>> texts(byte[] body) {
    List<List<String>> rows = new ArrayList<>();
    List<String> row = new ArrayList<>();
    Answer answer =
        new Answer(
            new Cells() {
              @Override
              public void cell(int index, JsonParser value) throws IOException {
                row.add(value.getText());
              }

              @Override
              public boolean rowEnded(int cells) {
                rows.add(List.copyOf(row));
                row.clear();
                return true;
              }
            });
    answer.feed(body);
    answer.read();
    answer.requireWhole();
    return rows;
  }

  /** The server's own words in a refusal. A proxy's page has none. */
  static @Nullable String errorIn(byte[] body) {
    try {
      texts(body);
      return null;
    } catch (QueryException e) {
      return e instanceof Reported reported ? reported.reason : null;
    }
  }

  /** Only once {@link #read} has used up the bytes before. */
  void feed(byte[] bytes) {
    try {
      feeder.feedInput(bytes, 0, bytes.length);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Reads until the bytes are used up, which gives true, or until no more rows are wanted. */
  boolean read() {
    try {
      for (JsonToken token; (token = parser.nextToken()) != JsonToken.NOT_AVAILABLE; ) {
        if (token.isStructStart()) {
          depth++;
          cell = 0;
        } else if (token.isStructEnd()) {
          if (depth-- == ROW_DEPTH && !cells.rowEnded(cell)) {
            return false;
          }
        } else if (depth == ROW_DEPTH) {
          cells.cell(cell++, parser);
        } else {
          other(token);
        }
      }
      return true;
    } catch (IOException e) {
      throw unreadable(e);
    }
  }

  private void other(JsonToken token) throws IOException {
    String key = parser.currentName();
    if (token == JsonToken.FIELD_NAME) {
      whole |= depth == 1 && key.equals("results");
    } else if ("partial".equals(key) && token == JsonToken.VALUE_TRUE) {
      whole = false;
    } else if ("error".equals(key) && depth <= RESULT_DEPTH) {
      String reason = parser.getText();
      throw new Reported(reason.substring(0, Math.min(reason.length(), MAX_ERROR_CHARS)));
    }
  }

  /** At the end of the bytes: the last document must be closed, and not promise another. */
  void requireWhole() {
    if (depth > 0 || !whole) {
      throw new QueryException(Code.SOURCE_FAILED, "InfluxDB's answer ended before its last chunk");
    }
  }

  static QueryException unreadable(@Nullable Throwable cause) {
    return new QueryException(
        Code.SOURCE_FAILED, "The answer is not one of InfluxDB 1.x's query API", cause);
  }
}
