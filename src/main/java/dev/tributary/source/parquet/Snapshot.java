package dev.tributary.source.parquet;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tributary.algebra.Plans;
import dev.tributary.batch.Field;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.Type;
import dev.tributary.source.SourceColumn;
import dev.tributary.source.files.Bounds;
import dev.tributary.source.files.Crew;
import dev.tributary.source.files.Export;
import dev.tributary.source.files.FileSet;
import dev.tributary.source.files.FileTable;
import dev.tributary.source.files.Partitions;
import dev.tributary.source.files.Schemas;
import dev.tributary.source.files.SourceFiles;
import dev.tributary.storage.Store;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** A source's files at one moment, and the table that they make up. */
final class Snapshot {
  /** What a file's footer says. An export's manifest usually saves reading it. */
  private record Summary(List<Field> fields, long rows) {}

  /**
   * One of the files. Columns are numbered as in the table.
   *
   * @param mayStore false for a column that the file is known to lack
   * @param outside a column's value if the file lacks it
   * @param stored what is known of a column that it may store
   */
  record File(
      FileSet.File listed,
      long rows,
      IntPredicate mayStore,
      IntFunction<@Nullable Object> outside,
      IntFunction<Bounds> stored) {
    /** What can be said without opening the file. */
    Bounds bounds(int column) {
      return mayStore.test(column) ? stored.apply(column) : Bounds.of(outside.apply(column));
    }
  }

  final FileSet.Listing listing;
  final List<Field> fields;
  final List<SourceColumn> columns;
  final List<File> files = new ArrayList<>();
  final long rows;
  private final Map<Store.Entry, Summary> summaries = new HashMap<>();

  /** Reads a file's footer. */
  interface Footers extends Crew.Task<FileSet.File, ParquetFile> {}

  /** It blocks, to read the footers that {@code previous} has not seen. */
  Snapshot(
      FileSet.Listing listing,
      List<Field> declared,
      SourceFiles source,
      Footers footers,
      @Nullable Snapshot previous)
      throws IOException {
    this.listing = listing;
    List<Field> exported = List.of();
    for (Export export : listing.exports()) {
      exported = unite(exported, export.columns(), export.directory(), source);
    }
    boolean anyNested = exported.stream().anyMatch(field -> field.type().equals(Type.NULL));
    List<FileSet.File> unknown =
        listing.files().stream().filter(file -> file.exported() == null || anyNested).toList();
    summarise(unknown, source, footers, previous);

    // A declared or exported type stands, and the values are checked against it as they are read.
    List<Field> table = Plans.concat(declared, Schemas.others(declared, exported));
    List<Field> fixed = table.stream().filter(field -> !field.type().equals(Type.NULL)).toList();
    Set<List<Field>> seen = new HashSet<>();
    for (FileSet.File file : unknown) {
      List<Field> stored = summary(file).fields;
      if (seen.add(stored)) {
        table = unite(table, Schemas.others(fixed, stored), file.entry().name(), source);
      }
    }
    this.fields = Plans.concat(table, Schemas.others(table, Partitions.columns(listing.files())));
    this.columns = FileTable.columns(fields);

    Map<List<Field>, int[]> places = new HashMap<>();
    Map<Map<String, String>, List<@Nullable String>> directories = new HashMap<>();
    int time = timeColumn();
    BitSet shadowed = namedAbove(exported);
    for (FileSet.File file : listing.files()) {
      List<@Nullable String> texts =
          directories.computeIfAbsent(file.partitions(), _ -> Partitions.texts(file, fields));
      IntFunction<@Nullable Object> outside =
          column -> Partitions.value(texts.get(column), fields.get(column), file, source);
      Export.File entry = file.exported();
      if (entry == null) {
        Summary summary = summary(file);
        int[] stored = places.computeIfAbsent(summary.fields, own -> Schemas.match(fields, own));
        files.add(new File(file, summary.rows, i -> stored[i] >= 0, outside, _ -> Bounds.UNKNOWN));
      } else {
        files.add(
            new File(
                file,
                entry.rows(),
                i -> texts.get(i) == null || shadowed.get(i),
                outside,
                i -> i == time ? entry.times() : Bounds.UNKNOWN));
      }
    }
    this.rows = files.stream().mapToLong(File::rows).sum();
  }

  private void summarise(
      List<FileSet.File> unknown, SourceFiles source, Footers footers, @Nullable Snapshot previous)
      throws IOException {
    List<FileSet.File> unseen = new ArrayList<>();
    for (FileSet.File file : unknown) {
      Summary known =
          previous != null && file.entry().settled() ? previous.summaries.get(file.entry()) : null;
      if (known == null) {
        unseen.add(file);
      } else {
        summaries.put(file.entry(), known);
      }
    }
    Map<List<Field>, List<Field>> shared = new ConcurrentHashMap<>();
    List<Summary> read =
        source.map(
            unseen,
            file -> {
              ParquetFile opened = footers.apply(file);
              List<Field> own = Node.fields(opened.columns());
              return new Summary(shared.computeIfAbsent(own, _ -> own), opened.rows());
            });
    for (int i = 0; i < unseen.size(); i++) {
      summaries.put(unseen.get(i).entry(), read.get(i));
    }
  }

  private Summary summary(FileSet.File file) {
    return requireNonNull(summaries.get(file.entry()));
  }

  private static List<Field> unite(
      List<Field> table, List<Field> more, String name, SourceFiles source) {
    try {
      return Schemas.unite(table, more);
    } catch (IllegalArgumentException e) {
      throw source.fault(QueryException.Code.SOURCE_FAILED, name + ": " + e.getMessage());
    }
  }

  /** The exported columns, which files may store, that a directory above an export names too. */
  private BitSet namedAbove(List<Field> exported) {
    BitSet named = new BitSet();
    for (Export export : listing.exports()) {
      String above = "/" + export.directory().toLowerCase(Locale.ROOT);
      int[] found = Schemas.match(fields, exported);
      for (int i = 0; i < fields.size(); i++) {
        if (found[i] >= 0
            && above.contains("/" + fields.get(i).name().toLowerCase(Locale.ROOT) + "=")) {
          named.set(i);
        }
      }
    }
    return named;
  }

  /** The timestamp column whose days or hours divide all the exports, or -1. */
  private int timeColumn() {
    List<String> times =
        listing.exports().stream()
            .map(export -> requireNonNullElse(export.time(), ""))
            .distinct()
            .toList();
    int found =
        times.size() == 1
            ? Schemas.match(List.of(new Field(times.getFirst(), Type.TIMESTAMP)), fields)[0]
            : -1;
    return found >= 0 && fields.get(found).type().isTimestamp() ? found : -1;
  }
}
