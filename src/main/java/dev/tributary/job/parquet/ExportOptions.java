package dev.tributary.job.parquet;

import dev.tributary.batch.QueryException;
import dev.tributary.batch.Type;
import dev.tributary.config.YamlMap;
import dev.tributary.format.parquet.Codec;
import dev.tributary.format.parquet.ParquetOptions.Precision;
import dev.tributary.function.Intervals;
import dev.tributary.storage.S3Options;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A job's {@code spec.destination}. */
record ExportOptions(
    PathTemplate path,
    Mode mode,
    Partitioning partitioning,
    Duration lookback,
    Duration checkpoint,
    Vanished ifRowsVanish,
    long fileBytes,
    Codec codec,
    Precision timestamps,
    Duration leaseTimeout,
    S3Options s3) {

  private static final List<String> INCREMENTAL_KEYS =
      List.of("lookback", "checkpoint", "if_rows_vanish");
  private static final List<String> KEYS =
      List.of(
          "path",
          "format",
          "mode",
          "partition_by",
          "file_size",
          "compression",
          "timestamps",
          "lease_timeout",
          "s3");
  private static final Pattern SIZE =
      Pattern.compile("(?i)(\\d{1,12}(?:\\.\\d{1,9})?) *([KMG])(?:i?B)?");
  private static final long MIN_FILE_BYTES = 64 << 10;
  private static final long MAX_FILE_BYTES = 32L << 30;

  enum Mode {
    APPEND,
    OVERWRITE,
    INCREMENTAL
  }

  /** What becomes of a day or hour of which the source now has less than the export. */
  enum Vanished {
    FAIL,
    KEEP,
    REPLACE
  }

  static ExportOptions of(YamlMap yaml, Map<String, String> environment) {
    yaml.refuseKeysOtherThan(Stream.concat(KEYS.stream(), INCREMENTAL_KEYS.stream()).toList());
    if (yaml.has("format") && !yaml.text("format").equalsIgnoreCase("parquet")) {
      throw yaml.refuse("format", "must be parquet");
    }
    PathTemplate path = PathTemplate.of(yaml);
    Mode mode = choice(yaml, "mode", Mode.values());
    Partitioning partitioning = Partitioning.of(yaml);
    if (mode == Mode.INCREMENTAL && partitioning.time() == null) {
      throw yaml.refuse(
          "partition_by", "must have day(COLUMN) or hour(COLUMN) when the mode is incremental");
    }
    for (String key : INCREMENTAL_KEYS) {
      if (mode != Mode.INCREMENTAL && yaml.has(key)) {
        throw yaml.refuse(key, "needs mode: incremental");
      }
    }
    Duration leaseTimeout = duration(yaml, "lease_timeout", Duration.ofSeconds(30));
    if (leaseTimeout.toSeconds() < 1) {
      throw yaml.refuse("lease_timeout", "must be at least 1s");
    }
    return new ExportOptions(
        path,
        mode,
        partitioning,
        duration(yaml, "lookback", Duration.ofHours(1)),
        duration(yaml, "checkpoint", Duration.ofMinutes(1)),
        choice(yaml, "if_rows_vanish", Vanished.values()),
        fileBytes(yaml),
        choice(yaml, "compression", Codec.values()),
        choice(yaml, "timestamps", Precision.values()),
        leaseTimeout,
        S3Block.read(yaml, path, environment));
  }

  static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }

  /** The first choice is the default. */
  private static <T extends Enum<T>> T choice(YamlMap yaml, String key, T[] choices) {
    String text = yaml.optionalText(key);
    for (T choice : choices) {
      if (text == null || word(choice).equalsIgnoreCase(text.strip())) {
        return choice;
      }
    }
    List<String> words = Stream.of(choices).map(ExportOptions::word).toList();
    throw yaml.refuse(key, "must be one of " + String.join(", ", words));
  }

  private static Duration duration(YamlMap yaml, String key, Duration usual) {
    String text = yaml.optionalText(key);
    if (text == null) {
      return usual;
    }
    String form = "must be a length of time with its unit, such as 30s, 15m, 2h or 7d";
    try {
      long nanos = Intervals.parse(text, Type.INTERVAL);
      if (nanos < 0 || (nanos > 0 && !text.matches("(?s).*[A-Za-z]\\s*"))) {
        throw yaml.refuse(key, form);
      }
      return Duration.ofNanos(nanos);
    } catch (QueryException e) {
      throw yaml.refuse(key, form);
    }
  }

  private static long fileBytes(YamlMap yaml) {
    Matcher size = SIZE.matcher(yaml.has("file_size") ? yaml.text("file_size").strip() : "128MB");
    long bytes = 0;
    if (size.matches()) {
      int shift = 10 + 10 * "KMG".indexOf(size.group(2).toUpperCase(Locale.ROOT));
      bytes = (long) (Double.parseDouble(size.group(1)) * (1L << shift));
    }
    if (bytes < MIN_FILE_BYTES || bytes > MAX_FILE_BYTES) {
      throw yaml.refuse("file_size", "must be a size from 64KB to 32GB, such as 128MB");
    }
    return bytes;
  }
}
