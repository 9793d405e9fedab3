package dev.tributary.job.parquet;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tributary.batch.Field;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.Type;
import dev.tributary.format.parquet.ParquetOptions;
import dev.tributary.format.parquet.ParquetSchema;
import dev.tributary.job.JobException;
import dev.tributary.job.JobQuery;
import dev.tributary.job.parquet.Manifest.StoredColumn;
import dev.tributary.job.parquet.Partitioning.Part;
import dev.tributary.source.SourceColumn;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Where each of a query's columns goes. Columns are given by their place in the query.
 *
 * @param keys the column of each part of the partitioning
 * @param stored the columns in the files: all but those whose values name directories
 * @param time the column of the days or hours, or else InfluxDB's time, or else -1
 */
record Layout(
    List<StoredColumn> columns,
    List<Integer> keys,
    List<Integer> stored,
    int time,
    ParquetSchema schema) {

  static final String TIME_ROLE = "time";

  private static final String ROLES_KEY = "tributary.roles";
  private static final String UNSIGNED = "UINT64";
  private static final long MIN_GROUP_BYTES = 32 << 10;

  /** Refuses a query that does not suit the options. */
  static Layout of(JobQuery query, ExportOptions options, Budget budget) {
    List<Field> fields = query.fields();
    List<Integer> stored = new ArrayList<>(IntStream.range(0, fields.size()).boxed().toList());
    List<StoredColumn> columns = stored.stream().map(i -> column(query, i)).toList();
    List<Integer> keys = new ArrayList<>();
    int time = columns.stream().map(StoredColumn::role).toList().indexOf(TIME_ROLE);
    for (Part part : options.partitioning().parts()) {
      int key = find(part, fields);
      keys.add(key);
      if (part.period() == null) {
        stored.removeIf(column -> column == key);
      } else {
        time = key;
        requireUnused(part, fields);
      }
    }
    if (stored.isEmpty()) {
      throw mismatch("Every column is in partition_by, which leaves none for the files");
    }
    // A file ends before the row group that would make it too large.
    long groupBytes = Math.clamp(options.fileBytes() / 4, MIN_GROUP_BYTES, budget.readerBytes());
    try {
      ParquetSchema schema =
          new ParquetSchema(
              stored.stream().map(fields::get).toList(), format(columns, options, groupBytes));
      return new Layout(columns, keys, stored, time, schema);
    } catch (QueryException e) {
      throw mismatch(e.getMessage());
    }
  }

  private static StoredColumn column(JobQuery query, int index) {
    Field field = query.fields().get(index);
    SourceColumn origin = query.origin(index).orElse(null);
    boolean unsigned = origin != null && origin.arrowType().equals("UInt64");
    return new StoredColumn(
        field.name(), unsigned ? UNSIGNED : field.type().toString(), role(origin));
  }

  private static @Nullable String role(@Nullable SourceColumn origin) {
    return origin != null && origin.nativeType().matches("TIME|TAG|FIELD")
        ? origin.nativeType().toLowerCase(Locale.ROOT)
        : null;
  }

  private static ParquetOptions format(
      List<StoredColumn> columns, ExportOptions options, long groupBytes) {
    Set<String> unsigned = new HashSet<>();
    ObjectNode roles = JsonNodeFactory.instance.objectNode();
    for (StoredColumn column : columns) {
      if (column.type().equals(UNSIGNED)) {
        unsigned.add(column.name());
      }
      if (column.role() != null) {
        roles.put(column.name(), column.role());
      }
    }
    Map<String, String> metadata = roles.isEmpty() ? Map.of() : Map.of(ROLES_KEY, roles.toString());
    return new ParquetOptions(
        options.codec(), options.timestamps(), groupBytes, unsigned, metadata);
  }

  /** As in SQL, failing an exact match the one that differs only in case is taken. */
  private static int find(Part part, List<Field> fields) {
    List<Integer> found = named(fields, part.column()::equals);
    found = found.isEmpty() ? named(fields, part.column()::equalsIgnoreCase) : found;
    if (found.size() != 1) {
      throw mismatch(
          "partition_by names '%s', but the query's columns are %s%s"
              .formatted(
                  part.column(),
                  fields.stream().map(Field::name).toList(),
                  part.column().matches("day|hour|date")
                      ? "; write day(COLUMN) or hour(COLUMN)"
                      : ""));
    }
    Type type = fields.get(found.getFirst()).type();
    if (part.period() == null ? !Partitioning.canName(type) : !type.isTimestamp()) {
      throw mismatch(
          ("partition_by cannot use '%s', since the column is %s. day() and hour() take a timestamp;"
                  + " a bare column is text, an integer, a boolean or a date")
              .formatted(part, type));
    }
    return found.getFirst();
  }

  private static List<Integer> named(List<Field> fields, Predicate<String> name) {
    return IntStream.range(0, fields.size())
        .filter(i -> name.test(fields.get(i).name()))
        .boxed()
        .toList();
  }

  /** Readers would show the directory's value in place of the column's. */
  private static void requireUnused(Part part, List<Field> fields) {
    for (String key : part.keys()) {
      if (!named(fields, key::equalsIgnoreCase).isEmpty()) {
        throw mismatch(
            "%s names its directories '%s', so the query's column of that name needs an alias"
                .formatted(part, key));
      }
    }
  }

  static JobException mismatch(String message) {
    return new JobException(JobException.Kind.SCHEMA_MISMATCH, message);
  }
}
