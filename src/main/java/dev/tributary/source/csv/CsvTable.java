package dev.tributary.source.csv;

import dev.tributary.algebra.Plans;
import dev.tributary.batch.Field;
import dev.tributary.batch.Type;
import dev.tributary.source.SourceColumn;
import dev.tributary.source.files.FileSet;
import dev.tributary.source.files.FileTable;
import dev.tributary.source.files.Partitions;
import dev.tributary.source.files.Schemas;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The files of a source at one moment, with their columns united by name. */
final class CsvTable {
  private static final Logger LOG = Logger.getLogger(CsvTable.class.getName());

  /** A version of a file and how its columns are read, which decides what its chunks hold. */
  record Decoding(Snapshot snapshot, List<ColumnGuess.Result> columns) {
    /** Decodes the wanted columns, apart from those in doubt. */
    ChunkReader read(Text text, List<Integer> wanted) throws IOException {
      List<Integer> sure =
          wanted.stream().distinct().filter(i -> columns.get(i).doubt() == null).toList();
      return new ChunkReader(snapshot.layout.options(), snapshot.layout.rows(text), columns, sure);
    }
  }

  /**
   * One of the files.
   *
   * @param places for each of the table's columns its place in the file, or -1
   * @param texts for each of the table's columns the text that the directories give it, or null
   */
  record File(
      FileSet.File listed, Decoding decoding, List<Integer> places, List<@Nullable String> texts) {}

  final List<Snapshot> snapshots;
  final List<Field> fields;
  final List<SourceColumn> columns;
  final List<File> files = new ArrayList<>();
  final boolean partitioned;
  final long estimatedBytes;
  private final Map<String, Reading> readings = new HashMap<>();

  /** A column without values keeps the type that it had in {@code previous}. */
  CsvTable(
      List<FileSet.File> listed,
      List<Snapshot> snapshots,
      CsvOptions options,
      @Nullable CsvTable previous) {
    this.snapshots = snapshots;
    this.estimatedBytes = snapshots.stream().mapToLong(Snapshot::estimatedBytes).sum();
    List<Field> names = List.of();
    for (Snapshot snapshot : snapshots) {
      List<Field> own = names(snapshot);
      // A title or a row of data that is taken for the header would leave all the file's rows NULL.
      if (!names.isEmpty() && Schemas.others(names, own).size() == own.size()) {
        throw snapshot
            .layout
            .options()
            .fault(
                snapshot.layout.skipped() + 1L,
                "the header names no column of the files before it; correct it, set the option"
                    + " skip_rows or has_header, or leave the file out with a glob");
      }
      names = Schemas.unite(names, own);
    }
    List<Field> stored = new ArrayList<>(names);
    List<int[]> places = snapshots.stream().map(it -> Schemas.match(stored, names(it))).toList();
    List<ColumnGuess.Result[]> results =
        snapshots.stream().map(it -> new ColumnGuess.Result[it.guesses.size()]).toList();
    boolean whole = snapshots.stream().allMatch(snapshot -> snapshot.whole);
    for (int i = 0; i < stored.size(); i++) {
      int column = i;
      String name = stored.get(column).name();
      List<Integer> having =
          IntStream.range(0, snapshots.size())
              .filter(f -> places.get(f)[column] >= 0)
              .boxed()
              .toList();
      List<ColumnGuess.Result> found =
          ColumnGuess.results(
              having.stream()
                  .map(f -> snapshots.get(f).guesses.get(places.get(f)[column]))
                  .toList(),
              previous == null || !whole
                  ? Reading.TEXT
                  : previous.readings.getOrDefault(name, Reading.TEXT));
      for (int n = 0; n < having.size(); n++) {
        results.get(having.get(n))[places.get(having.get(n))[column]] = found.get(n);
      }
      found.stream()
          .map(ColumnGuess.Result::doubt)
          .filter(Objects::nonNull)
          .limit(1)
          .forEach(LOG::warning);
      readings.put(name, found.getFirst().reading());
      stored.set(column, new Field(name, found.getFirst().reading().type()));
    }
    List<Field> partitions =
        Schemas.others(stored, Partitions.columns(listed)).stream()
            .map(it -> options.isText(it.name()) ? new Field(it.name(), Type.VARCHAR) : it)
            .toList();
    this.partitioned = !partitions.isEmpty();
    this.fields = Plans.concat(stored, partitions);
    this.columns = FileTable.columns(fields);
    for (int f = 0; f < snapshots.size(); f++) {
      int[] own = places.get(f);
      files.add(
          new File(
              listed.get(f),
              new Decoding(snapshots.get(f), List.of(results.get(f))),
              IntStream.range(0, fields.size())
                  .mapToObj(i -> i < own.length ? own[i] : -1)
                  .toList(),
              Partitions.texts(listed.get(f), fields)));
    }
  }

  private static List<Field> names(Snapshot snapshot) {
    return snapshot.layout.names().stream().map(name -> new Field(name, Type.VARCHAR)).toList();
  }

  long estimatedRows() {
    return snapshots.stream().mapToLong(snapshot -> snapshot.estimatedRows).sum();
  }
}
