package dev.tributary.source.iceberg;

import static dev.tributary.testing.Rows.row;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tributary.testing.IcebergTable;
import dev.tributary.testing.Queries;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class IcebergDeletesTest extends IcebergFixture {
  private static DeleteFile byId(IcebergTable table, List<Object> inPartitionOf, Object... ids) {
    return table.equalityDeletes(
        inPartitionOf == null ? null : table.partition(inPartitionOf),
        table.table().schema().select("id"),
        List.of("id"),
        Stream.of(ids).map(id -> row(id)).toList());
  }

  @ParameterizedTest
  @ValueSource(strings = {"2", "3"})
  void positionsAreRightAcrossBatchesAndSkippedRowGroups(String version) {
    IcebergTable table =
        create(
            schema("id long"),
            Map.of("format-version", version, "write.parquet.row-group-size-bytes", "100000"));
    DataFile file =
        table.append(LongStream.range(0, 70_000).mapToObj(id -> row(id)).toList()).getFirst();
    assertThat(file.splitOffsets()).hasSizeGreaterThan(2);
    Map<DataFile, List<Long>> gone =
        Map.of(
            file,
            LongStream.range(0, 70_000)
                .filter(id -> id % 3 == 0 || id / 10_000 == 2)
                .boxed()
                .toList());
    table.commit(
        List.of(),
        version.equals("2") ? List.of(table.positionDeletes(gone)) : table.deletionVectors(gone));

    assertThat(rows("SELECT count(*) FROM t")).containsExactly(row(40_000L - 1));
    assertThat(rows("SELECT id FROM t WHERE id % 3 = 0 OR id / 10000 = 2")).isEmpty();
    assertThat(rows("SELECT id FROM t WHERE id > 69995"))
        .containsExactly(row(69_997L), row(69_998L));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void deletedPositionsLeaveEveryColumnInStepUnderConditionsAndTopN(int seed) {
    Random random = new Random(seed);
    IcebergTable table =
        create(
            schema("id long", "kind string", "note string", "price decimal(12,2)"),
            Map.of("write.parquet.page-row-limit", "3000"));
    List<List<Object>> all = new ArrayList<>();
    List<List<Object>> left = new ArrayList<>();
    List<Long> gone = new ArrayList<>();
    double share = 0;
    for (long id = 0; id < 30_000; id++) {
      share = id % 2500 == 0 ? List.of(0.0, 0.01, 0.9, 1.0).get(random.nextInt(4)) : share;
      String note = random.nextInt(5) == 0 ? null : "note " + random.nextLong();
      BigDecimal price = random.nextInt(9) == 0 ? null : BigDecimal.valueOf(id % 500 - 250, 2);
      all.add(row(id, "kind " + random.nextInt(3), note, price));
      if (id > 29_990 || random.nextDouble() < share) {
        gone.add(id);
      } else {
        left.add(all.getLast());
      }
    }
    DataFile file = table.append(all).getFirst();
    table.commit(List.of(), List.of(table.positionDeletes(Map.of(file, gone))));

    Queries queries = queries();
    assertThat(queries.run("SELECT * FROM t ORDER BY id").rows()).isEqualTo(left);
    assertThat(queries.run("SELECT * FROM t WHERE kind = 'kind 1' ORDER BY id").rows())
        .isEqualTo(left.stream().filter(it -> it.get(1).equals("kind 1")).toList());
    for (int repeat = 0; repeat < 2; repeat++) {
      assertThat(queries.run("SELECT * FROM t ORDER BY id DESC LIMIT 5").rows())
          .isEqualTo(left.reversed().subList(0, 5));
      assertThat(queries.run("SELECT * FROM t WHERE id = " + gone.getFirst()).rows()).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"2", "3"})
  void positionsAreReadOnceAndThoseOfANewSnapshotCountAtOnce(String version) throws IOException {
    IcebergTable table = create(schema("id long"), Map.of("format-version", version));
    DataFile first = table.append(List.of(row(1L), row(2L), row(3L))).getFirst();
    DataFile second = table.append(List.of(row(4L), row(5L), row(6L))).getFirst();
    DataFile third = table.append(List.of(row(7L), row(8L))).getFirst();
    Function<Map<DataFile, List<Long>>, List<DeleteFile>> deletes =
        gone ->
            version.equals("2")
                ? List.of(table.positionDeletes(gone))
                : table.deletionVectors(gone);
    List<DeleteFile> earlier = deletes.apply(Map.of(first, List.of(0L), second, List.of(2L)));
    table.commit(List.of(), earlier);
    Queries queries = queries();
    String sql = "SELECT id FROM t ORDER BY id";
    assertThat(queries.run(sql).column(0)).containsExactly(2L, 3L, 4L, 5L, 7L, 8L);

    Files.delete(Path.of(earlier.getFirst().location()));
    table.commit(List.of(), deletes.apply(Map.of(third, List.of(1L))));
    assertThat(queries.run(sql).column(0)).containsExactly(2L, 3L, 4L, 5L, 7L);
    assertThat(queries.run(sql + " DESC LIMIT 2").column(0)).containsExactly(7L, 5L);
  }

  @Test
  void anEqualityDeleteSparesTheRowsOfItsOwnCommitAndOfLaterOnes() {
    IcebergTable table = create(ID_NAME);
    table.append(List.of(row(1L, "old"), row(2L, "old"), row(null, "old"), row(3L, "old")));
    table.commit(table.write(List.of(row(1L, "same"))), List.of(byId(table, null, 1L, 2L, null)));
    table.append(List.of(row(2L, "later")));
    assertThat(rows("SELECT name FROM t ORDER BY id"))
        .containsExactly(row("same"), row("later"), row("old"));
  }

  @Test
  void columnsOfADeleteThatAreNotItsKeysDoNotMatter() {
    IcebergTable table = create(PartitionSpec.builderFor(ID_NAME), Map.of());
    table.append(List.of(row(1L, "old")));
    table.commit(
        List.of(),
        List.of(table.equalityDeletes(null, ID_NAME, List.of("id"), List.of(row(1L, "new")))));
    table.table().updateSpec().addField("name").commit();
    assertThat(rows("SELECT id FROM t WHERE name = 'old'")).isEmpty();
  }

  @Test
  void deletesHoldAfterTheirKeyIsWidenedRenamedAndDropped() {
    IcebergTable table = create(schema("id int", "name string"));
    table.append(List.of(row(1, "a"), row(2, "b"), row(3, "c")));
    table.commit(List.of(), List.of(byId(table, null, 1)));
    table.table().updateSchema().updateColumn("id", Types.LongType.get()).commit();
    table.commit(List.of(), List.of(byId(table, null, 2L, (1L << 32) + 3)));
    table.table().updateSchema().renameColumn("id", "key").commit();
    assertThat(rows("SELECT * FROM t")).containsExactly(row(3L, "c"));
    table.table().updateSchema().deleteColumn("key").commit();
    assertThat(rows("SELECT * FROM t")).containsExactly(row("c"));
  }

  @Test
  void aDeleteKeepsToItsPartitionAfterThatColumnIsDropped() {
    IcebergTable table = create(PartitionSpec.builderFor(ID_NAME).identity("name"), Map.of());
    table.append(List.of(row(1L, "a"), row(2L, "a"), row(1L, "b"), row(2L, "b")));
    table.commit(List.of(), List.of(byId(table, row(0L, "a"), 1L)));
    assertThat(ids()).containsExactly(1L, 2L, 2L);
    table.table().updateSpec().removeField("name").commit();
    table.table().updateSchema().deleteColumn("name").commit();
    assertThat(ids()).containsExactly(1L, 2L, 2L);
  }

  @Test
  void aKeyMayLieInAStructOrBeNewerThanTheFile() {
    Types.StructType pair =
        Types.StructType.of(
            optional(3, "a", Types.LongType.get()), optional(4, "b", Types.LongType.get()));
    IcebergTable table =
        create(new Schema(optional(1, "id", Types.LongType.get()), optional(2, "s", pair)));
    table.append(
        List.of(row(1L, row(0L, 5L)), row(2L, row(5L, 6L)), row(3L, null), row(4L, row(0L, null))));
    Schema nested = table.table().schema().select("s.b");
    table.commit(
        List.of(),
        List.of(
            table.equalityDeletes(
                null,
                nested,
                List.of("s.b"),
                List.of(List.of(row(5L)), List.of(row((Object) null))))));
    assertThat(ids()).containsExactly(2L);

    table.table().updateSchema().addColumn("added", Types.StringType.get()).commit();
    Schema added = table.table().schema().select("added");
    table.commit(
        List.of(),
        List.of(table.equalityDeletes(null, added, List.of("added"), List.of(row((Object) null)))));
    assertThat(ids()).isEmpty();
  }

  @Test
  void deletesByAFloatAreRefused() {
    IcebergTable table = create(schema("id double"));
    table.append(List.of(row(1.0)));
    table.commit(List.of(), List.of(byId(table, null, 1.0)));
    assertThat(refusal("SELECT * FROM t")).contains("equality deletes by 'id', a double");
  }

  @Test
  void aDamagedOrMissingDeleteFileIsAnErrorAndNeverBringsRowsBack() throws IOException {
    IcebergTable table = create(ID_NAME, V3);
    DataFile file = table.append(List.of(row(1L, "a"))).getFirst();
    DeleteFile vector = table.deletionVectors(Map.of(file, List.of(0L))).getFirst();
    table.commit(List.of(), List.of(vector));
    Path path = Path.of(vector.location());
    byte[] content = Files.readAllBytes(path);
    content[(int) (vector.contentOffset() + vector.contentSizeInBytes() - 5)] ^= 1;
    Files.write(path, content);
    assertThat(refusal("SELECT * FROM t")).contains("CRC");
    Files.delete(path);
    assertThatThrownBy(this::ids).hasMessageContaining(path.getFileName().toString());
  }

  /** Random commits of every kind, against a list of the rows that should be left. */
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4})
  void anyHistoryLeavesTheRightRows(int seed) {
    record Live(List<Object> values, DataFile file, long position) {}
    Random random = new Random(seed);
    boolean vectors = seed % 2 == 0;
    Schema schema = schema("serial long", "id long", "part string");
    IcebergTable table = create(schema, vectors ? V3 : Map.of());
    List<Queries> readers = List.of(queries(), queriesOfALargeTable());
    List<Live> live = new ArrayList<>();
    Map<DataFile, List<Long>> gone = new HashMap<>();
    Map<DataFile, DeleteFile> vectorOf = new HashMap<>();
    long serial = 0;
    for (int commit = 0; commit < 16; commit++) {
      if (commit == 3) {
        table.table().updateSpec().addField("part").commit();
      }
      int specId = table.table().spec().specId();
      String part = random.nextInt(4) == 0 ? null : "p" + random.nextInt(2);
      var delta = table.table().newRowDelta();
      if (random.nextBoolean()) {
        boolean global = specId == 0 || random.nextInt(3) == 0;
        List<Object> key = row(random.nextInt(6) == 0 ? null : random.nextLong(5), "p0");
        int width = 1 + random.nextInt(2);
        List<String> names = List.of("id", "part").subList(0, width);
        delta.addDeletes(
            table.equalityDeletes(
                global ? null : table.partition(row(0L, 0L, part)),
                schema.select(names),
                names,
                List.of(key.subList(0, width))));
        live.removeIf(
            it ->
                it.values.subList(1, 1 + width).equals(key.subList(0, width))
                    && (global
                        || (it.file.specId() == specId && Objects.equals(it.values.get(2), part))));
      }
      List<List<Object>> rows = new ArrayList<>();
      for (int i = 0; i < 12; i++) {
        rows.add(row(serial++, random.nextInt(6) == 0 ? null : random.nextLong(5), part));
      }
      DataFile file = table.write(rows).getFirst();
      delta.addRows(file);
      rows.forEach(row -> live.add(new Live(row, file, rows.indexOf(row))));

      Map<DataFile, List<Long>> positions = new LinkedHashMap<>();
      for (Live it : List.copyOf(live)) {
        if (it.file.specId() == specId
            && Objects.equals(it.values.get(2), part)
            && random.nextInt(8) == 0) {
          live.remove(it);
          gone.computeIfAbsent(it.file, _ -> new ArrayList<>()).add(it.position);
          positions.computeIfAbsent(it.file, _ -> new ArrayList<>()).add(it.position);
        }
      }
      if (vectors) {
        for (DataFile touched : positions.keySet()) {
          DeleteFile vector = table.deletionVectors(Map.of(touched, gone.get(touched))).getFirst();
          DeleteFile replaced = vectorOf.put(touched, vector);
          if (replaced != null) {
            delta.removeDeletes(replaced);
          }
          delta.addDeletes(vector);
        }
      } else if (!positions.isEmpty()) {
        delta.addDeletes(table.positionDeletes(positions));
      }
      if (commit > 0) {
        delta.validateFromSnapshot(table.table().currentSnapshot().snapshotId());
      }
      delta.commit();

      Queries reader = readers.get(commit % 2);
      assertThat(reader.run("SELECT * FROM t ORDER BY serial").rows())
          .isEqualTo(live.stream().map(Live::values).toList());
      assertThat(reader.run("SELECT count(*) FROM t WHERE part = 'p0'").value())
          .isEqualTo(live.stream().filter(it -> "p0".equals(it.values.get(2))).count());
    }
  }
}
