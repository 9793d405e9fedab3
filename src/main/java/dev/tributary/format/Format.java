package dev.tributary.format;

import dev.tributary.batch.Field;
import java.util.List;
import java.util.Locale;

/** The formats of a result. */
public enum Format {
  JSON("application/json"),
  NDJSON("application/x-ndjson"),
  CSV("text/csv"),
  ARROW("application/vnd.apache.arrow.stream"),
  PARQUET("application/vnd.apache.parquet");

  private final String mediaType;

  Format(String mediaType) {
    this.mediaType = mediaType;
  }

  public String mediaType() {
    return mediaType;
  }

  public String word() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** Whether the format has a place, after the rows, to say that they were cut. */
  public boolean tellsOfCut() {
    return this != NDJSON && this != CSV;
  }

  /** Parquet's pages are compressed already. */
  public boolean isCompressible() {
    return this != PARQUET;
  }

  /** The fields' names must differ. */
  public Encoder encoder(List<Field> fields, Style style) {
    return switch (this) {
      case JSON -> new JsonEnvelope(new JsonRows(fields, style, false));
      case NDJSON -> new JsonRows(fields, style, true);
      case CSV -> new CsvEncoder(fields, style);
      case ARROW -> new ArrowEncoder(fields, style);
      case PARQUET -> new ParquetEncoder(fields);
    };
  }

  /** How much of a whole body is the same whenever the rows are: all but JSON's times. */
  public int steadyBytes(byte[] body) {
    return this == JSON ? JsonEnvelope.steadyBytes(body) : body.length;
  }
}
