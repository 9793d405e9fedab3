package dev.tributary.source.iceberg;

import static dev.tributary.testing.Rows.row;
import static org.apache.iceberg.Files.localInput;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import com.google.common.primitives.Bytes;
import dev.tributary.batch.QueryException;
import dev.tributary.config.ConfigException;
import dev.tributary.testing.Eventually;
import dev.tributary.testing.IcebergTable;
import dev.tributary.testing.Queries;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.hadoop.HadoopTables;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Finding a table and its current version, and refusing what is damaged or cannot be honoured. */
class WarehouseTest extends IcebergFixture {
  private static final String ALL = "SELECT id FROM t ORDER BY id";

  /** The versions 0 to {@code commits}, each with one more id. */
  private IcebergTable withCommits(int commits) {
    IcebergTable table = create(ID_NAME);
    for (long id = 1; id <= commits; id++) {
      table.append(List.of(row(id, "x")));
    }
    return table;
  }

  private void hint(String text) throws IOException {
    Files.writeString(directory().resolve("metadata/version-hint.text"), text);
  }

  private void edit(UnaryOperator<String> change) throws IOException {
    Path current = metadata(".*json").getLast();
    Files.writeString(current, change.apply(Files.readString(current)));
  }

  @Test
  void eachQueryReadsTheCurrentSnapshotOfTheMainBranch() {
    IcebergTable table = withCommits(0);
    Queries queries = queries();
    assertThat(queries.run(ALL).rows()).isEmpty();
    DataFile first = table.append(List.of(row(1L, "x"))).getFirst();
    long earlier = table.table().currentSnapshot().snapshotId();
    DataFile second = table.write(List.of(row(2L, "x"), row(3L, "x"))).getFirst();
    table.table().newOverwrite().deleteFile(first).addFile(second).commit();
    table.table().newAppend().appendFile(first).toBranch("audit").commit();
    assertThat(queries.run(ALL).column(0)).containsExactly(2L, 3L);
    assertThat(tables(source(warehouse, DB_T)).getFirst().estimatedRows()).isEqualTo(2);
    table.table().manageSnapshots().rollbackTo(earlier).commit();
    assertThat(queries.run(ALL).column(0)).containsExactly(1L);
  }

  @Test
  void aHadoopTableIsReadAtItsHighestVersionThoughTheHintLags() throws IOException {
    IcebergTable table =
        new IcebergTable(
            new HadoopTables(new Configuration()).create(ID_NAME, directory().toUri().toString()));
    for (long id = 1; id <= 10; id++) {
      table.append(List.of(row(id, "x")));
    }
    assertThat(ids()).hasSize(10);
    hint("9");
    assertThat(ids()).hasSize(10);
    hint("12");
    assertThat(refusal(ALL)).contains("version-hint.text", "not there: 12");
    Files.delete(directory().resolve("metadata/version-hint.text"));
    assertThat(ids()).hasSize(10);
  }

  /** The log of the old table's v3 names a v1, which is now the new table's. */
  @Test
  void aHadoopTableThatWasCopiedOverItsPredecessorIsNotTakenForIt() throws IOException {
    HadoopTables tables = new HadoopTables(new Configuration());
    IcebergTable old = new IcebergTable(tables.create(ID_NAME, directory().toUri().toString()));
    old.append(List.of(row(1L, "x")));
    old.append(List.of(row(2L, "x")));
    tables.create(ID_NAME, warehouse.resolve("new").toUri().toString());
    String first = "metadata/v1.metadata.json";
    Files.write(
        directory().resolve(first), Files.readAllBytes(warehouse.resolve("new").resolve(first)));
    hint("1");
    assertThat(refusal(ALL)).contains("v3.", "v1.", "dropped table");
  }

  @Test
  void aDataFileThatIsAddedAgainUnderItsNameIsReadAnew() throws IOException {
    IcebergTable table = create(schema("id long"));
    DataFile first = table.append(List.of(row(1L))).getFirst();
    Queries queries = queries();
    assertThat(queries.run(ALL).value()).isEqualTo(1L);
    table.table().newDelete().deleteFile(first).commit();

    DataFile second = table.write(List.of(row(2L))).getFirst();
    assertThat(second.fileSizeInBytes()).isEqualTo(first.fileSizeInBytes());
    Files.write(Path.of(first.location()), Files.readAllBytes(Path.of(second.location())));
    DataFile renamed =
        DataFiles.builder(table.table().spec()).copy(second).withPath(first.location()).build();
    table.table().newAppend().appendFile(renamed).commit();
    assertThat(queries.run("SELECT id FROM t WHERE id = 2").column(0)).containsExactly(2L);
  }

  @Test
  void twoFilesWithTheHighestNumberAreRefusedUntilAHintOrACommitDecides() throws IOException {
    IcebergTable table = withCommits(2);
    Path winner = metadata("00002.*").getFirst();
    Files.copy(metadata("00001.*").getFirst(), winner.resolveSibling("00002-loser.metadata.json"));
    assertThat(refusal(ALL))
        .contains("00002-loser", winner.getFileName().toString(), "same number");
    assertThat(queries(source(winner, Map.of())).run(ALL).rows()).hasSize(2);
    Map<String, Integer> rowsByHint =
        Map.of(winner.getFileName() + "\n", 2, "00002-loser", 1, "1", 1);
    for (Map.Entry<String, Integer> hinted : rowsByHint.entrySet()) {
      hint(hinted.getKey());
      assertThat(ids()).hasSize(hinted.getValue());
    }
    hint("");
    table.append(List.of(row(3L, "x")));
    assertThat(ids()).hasSize(3);
  }

  @Test
  void aHintIsRefusedOnceALaterCommitIsCertain() throws IOException {
    IcebergTable table = withCommits(2);
    hint("1");
    Queries queries = queries();
    assertThat(queries.run(ALL).rows()).hasSize(1);
    table.append(List.of(row(3L, "x")));
    assertThatThrownBy(() -> queries.run(ALL))
        .hasMessageContainingAll("00001-", "00003-", "the hint is out of date");
    assertThat(queries(source(metadata("00001.*").getFirst(), Map.of())).run(ALL).rows())
        .hasSize(1);
    hint("3");
    assertThat(queries.run(ALL).rows()).hasSize(3);
  }

  @Test
  void theFileOfACommitThatWasClearedAwayIsRefusedEvenAfterItWasRead() throws IOException {
    IcebergTable table = withCommits(2);
    for (Path file : metadata(".*json")) {
      Files.setLastModifiedTime(file, FileTime.fromMillis(0));
    }
    Queries queries = queries();
    assertThat(queries.run(ALL).rows()).hasSize(2);
    Files.delete(Path.of(table.table().currentSnapshot().manifestListLocation()));
    assertThatThrownBy(() -> queries.run(ALL))
        .hasMessageContainingAll("00002-", "a commit that failed", "version-hint.text");
    hint("1");
    assertThat(queries.run(ALL).value()).isEqualTo(1L);
  }

  /** As after {@code register_table} with an earlier file, which keeps the table's UUID. */
  @Test
  void aHistoryThatWasAbandonedIsNotTakenForItsHigherNumbers() throws IOException {
    withCommits(4);
    TableMetadata earlier =
        TableMetadataParser.read(localInput(metadata("00001.*").getFirst().toFile()));
    long written = System.currentTimeMillis();
    Eventually.holds(() -> System.currentTimeMillis() > written);
    Files.writeString(
        directory().resolve("metadata/00002-anew.metadata.json"),
        TableMetadataParser.toJson(
            TableMetadata.buildFrom(earlier).setProperties(Map.of("k", "v")).build()));
    assertThat(refusal(ALL)).contains("00004-", "00002-anew", "two histories");
    hint("00002-anew");
    assertThat(ids()).containsExactly(1L);
  }

  @Test
  void bothKindsOfNameTogetherAreRefused() throws IOException {
    withCommits(1);
    Path current = metadata("00001.*").getFirst();
    Files.copy(current, current.resolveSibling("v5.metadata.json"));
    assertThat(refusal(ALL)).contains("v5.metadata.json", "numbered in different ways");
  }

  @Test
  void aDroppedTableIsNeverTakenForItsSuccessor() throws IOException {
    withCommits(2);
    // Without a wait, the two tables could be written in one millisecond.
    long written = System.currentTimeMillis();
    Eventually.holds(() -> System.currentTimeMillis() > written);
    IcebergTable successor = withCommits(1);
    assertThat(refusal(ALL)).contains("dropped table");
    successor.append(List.of(row(7L, "x")));
    successor.append(List.of(row(8L, "x")));
    assertThat(ids()).containsExactly(1L, 7L, 8L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"a/b", "a.b", "a.b.db"})
  void aNamespaceIsFoundInEachLayoutAndATableMayHaveMoved(String layout) throws IOException {
    IcebergTable table = create(ID_NAME);
    DataFile file = table.append(List.of(row(1L, "x"), row(2L, "x"))).getFirst();
    table.commit(List.of(), List.of(table.positionDeletes(Map.of(file, List.of(0L)))));
    Path root = warehouse.resolve("a 100%25 new place");
    Path moved =
        Files.move(directory(), Files.createDirectories(root.resolve(layout)).resolve("t"));
    Map<String, String> options = Map.of("namespace", "a.b", "table", "t");
    assertThat(queries(source("file://" + root, options)).run(ALL).value()).isEqualTo(2L);
    assertThat(queries(source(moved, Map.of())).run(ALL).value()).isEqualTo(2L);

    Path rival = root.resolve(layout.equals("a.b") ? "a/b/t" : "a.b/t");
    IcebergTable.create(rival, ID_NAME, PartitionSpec.unpartitioned(), Map.of());
    assertThatThrownBy(() -> tables(source(root, options)))
        .hasMessageContaining("a table in each of");
  }

  @Test
  void aTableThatIsNotThereIsUnavailableAndSaysWhereItWasSought() {
    assertThatThrownBy(this::queries)
        .hasMessageContaining("no table metadata at db/t/metadata/ or db.db/t/metadata/")
        .isInstanceOfSatisfying(
            QueryException.class,
            it -> assertThat(it.code()).isEqualTo(QueryException.Code.SOURCE_UNAVAILABLE));
  }

  @ParameterizedTest
  @CsvSource({
    "., namespace, db, options.table: is required",
    "., table, ../t, options.table: must be a name",
    "., table, .., options.table: must be a name",
    "., catalog, glue, options.catalog: is not known",
    "., aws_secret_access_key, hunter2, options.aws_secret_access_key: is not known",
    "s3://key:hunter2@bucket/w, table, t, path: must name a bucket",
    "gs://bucket/w, table, t, path: must be a directory or s3://",
    "no/such/place, table, t, is not a directory",
    "metadata/v1.metadata.json, table, t, path: names a metadata file"
  })
  void badOptionsAreRefusedAtOnce(String path, String option, String value, String reason) {
    assertThatThrownBy(() -> source(path, Map.of(option, value)))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining(reason)
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void aCachedTableKeepsItsSnapshotAndNeedsItsFilesNoMore() throws IOException {
    IcebergTable table = withCommits(2);
    table.commit(
        List.of(),
        List.of(table.equalityDeletes(null, ID_NAME, List.of("id"), List.of(row(1L, "x")))));
    Queries cached = queries(source(definition(warehouse, DB_T, true), Limits.ofHeap().holding(0)));
    table.append(List.of(row(3L, "x")));
    assertThat(cached.run(ALL).value()).isEqualTo(2L);
    MoreFiles.deleteRecursively(directory(), RecursiveDeleteOption.ALLOW_INSECURE);
    assertThat(cached.run(ALL).value()).isEqualTo(2L);
  }

  /** Wherever it is cut: Avro itself would give the records before the cut. */
  @ParameterizedTest
  @ValueSource(strings = {"snap-.*avro", ".*-m0.avro", "00001.*json"})
  void metadataThatIsCutShortIsAnError(String pattern) throws IOException {
    withCommits(1);
    Path file = metadata(pattern).getFirst();
    byte[] whole = Files.readAllBytes(file);
    byte[] marker = Arrays.copyOfRange(whole, whole.length - 16, whole.length);
    int header = Bytes.indexOf(whole, marker) + 16;
    for (int length : new int[] {0, 3, 100, header, header + 1, header + 30, whole.length - 1}) {
      if (length < whole.length) {
        Files.setLastModifiedTime(
            Files.write(file, Arrays.copyOf(whole, length)), FileTime.fromMillis(0));
        assertThat(refusal(ALL))
            .containsAnyOf("cut short", "cannot be understood", "list is empty");
      }
    }
  }

  @Test
  void aMetadataFileThatIsStillBeingWrittenIsNotCurrentYet() throws IOException {
    withCommits(2);
    Path newest = metadata("00002.*").getFirst();
    byte[] whole = Files.readAllBytes(newest);
    Queries queries = queries();
    for (int length : new int[] {0, whole.length / 2}) {
      // A read that meets the end of the file's two fresh seconds fails, and is tried anew.
      Eventually.holds(() -> hasOneRowWhileItIs(newest, Arrays.copyOf(whole, length), queries));
    }
    Files.write(newest, whole);
    assertThat(queries.run(ALL).rows()).hasSize(2);
  }

  private static boolean hasOneRowWhileItIs(Path file, byte[] content, Queries queries) {
    try {
      Files.write(file, content);
      return queries.run(ALL).rows().size() == 1;
    } catch (IOException | QueryException e) {
      return false;
    }
  }

  @Test
  void aTableBeyondTheHeapsLimitsIsRefusedWithARemedy() {
    withCommits(3);
    Queries few = queries(source(definition(warehouse, DB_T, false), new Limits(0, 2, 1 << 20)));
    assertThatThrownBy(() -> few.run(ALL)).hasMessageContaining("at most 2 data files");
    assertThat(few.run("SELECT id FROM t WHERE id > 1").rows()).hasSize(2);
    assertThatThrownBy(
            () -> tables(source(definition(warehouse, DB_T, false), new Limits(0, 9, 100))))
        .hasMessageContaining("larger than 100 bytes");
  }

  @Test
  void aSourceRecoversOnceADamagedManifestIsRestored() throws IOException {
    withCommits(1);
    Queries queries = queries();
    Path file = metadata(".*-m0.avro").getFirst();
    byte[] whole = Files.readAllBytes(file);
    byte[] damaged = whole.clone();
    Arrays.fill(damaged, whole.length - 100, whole.length - 20, (byte) -1);
    Files.write(file, damaged);
    assertThatThrownBy(() -> queries.run(ALL)).hasMessageContaining("cannot be understood");
    Files.write(file, whole);
    assertThat(queries.run(ALL).value()).isEqualTo(1L);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          "format-version":2 | "format-version":9                          | unsupported version 9
          "properties":{     | "properties":{"encryption.key-id":"k",      | encryption
          "type":"string"    | "type":"tensor"                             | tensor
          "schemas":[        | "schemas":[{"type":"struct","schema-id":7,"fields":[{"id":1,"name":"id","required":false,"type":"date"}]}, | a date promoted
          """)
  void metadataThatCannotBeHonouredIsRefusedByName(String text, String edited, String reason)
      throws IOException {
    withCommits(1);
    edit(json -> json.replace(text, edited));
    assertThat(refusal(ALL)).contains(reason);
  }

  @Test
  void formatVersion4IsRefused() {
    IcebergTable.create(
        directory(),
        "file://" + directory(),
        ID_NAME,
        PartitionSpec.unpartitioned(),
        Map.of("format-version", "4"));
    assertThat(refusal(ALL)).contains("format version 4");
  }

  @Test
  void aUuidIsReadFromPlainBytes() throws IOException {
    create(schema("id fixed[16]")).append(List.of(row(ByteBuffer.allocate(16).putLong(8, 255))));
    edit(json -> json.replace("fixed[16]", "uuid"));
    assertThat(ids()).containsExactly("00000000-0000-0000-0000-0000000000ff");
  }

  @Test
  void anUnknownPartitionTransformSkipsNothing() throws IOException {
    create(PartitionSpec.builderFor(ID_NAME).truncate("name", 1), Map.of())
        .append(List.of(row(1L, "xy")));
    edit(json -> json.replace("truncate[1]", "soundex"));
    assertThat(rows("SELECT id FROM t WHERE name = 'xy'")).containsExactly(row(1L));
  }

  @ParameterizedTest
  @CsvSource({
    "data/a.orc, false, the ORC format",
    "data/a.avro, false, the AVRO format",
    "data/a.parquet, true, encryption",
    "gs://bucket/a.parquet, false, another kind of storage",
    "s3://bucket/a.parquet, false, another kind of storage"
  })
  void aDataFileThatCannotBeReadIsRefusedByName(String path, boolean encrypted, String reason) {
    IcebergTable table = withCommits(1);
    DataFile file =
        DataFiles.builder(table.table().spec())
            .withPath(path.contains(":") ? path : directory() + "/" + path)
            .withFormat(FileFormat.fromFileName(path))
            .withEncryptionKeyMetadata(encrypted ? ByteBuffer.allocate(1) : null)
            .withFileSizeInBytes(100)
            .withRecordCount(1)
            .build();
    table.table().newAppend().appendFile(file).commit();
    assertThat(refusal(ALL)).contains(reason, "not supported");
  }
}
