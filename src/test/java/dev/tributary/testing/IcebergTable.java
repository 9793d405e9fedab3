package dev.tributary.testing;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.BaseMetastoreTableOperations;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Files;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.parquet.InternalWriter;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.EqualityDeleteWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.util.StructLikeMap;

/**
 * A table in a directory, which the Iceberg library writes as it does for a catalog. A row is a
 * list of the library's own values: days for a date, microseconds for a timestamp, a buffer for
 * bytes. A struct is a list too.
 */
public record IcebergTable(Table table) {
  public static IcebergTable create(
      Path directory, Schema schema, PartitionSpec spec, Map<String, String> properties) {
    return create(directory, directory.toString(), schema, spec, properties);
  }

  /** The metadata says that the table is at {@code location}. */
  public static IcebergTable create(
      Path directory,
      String location,
      Schema schema,
      PartitionSpec spec,
      Map<String, String> properties) {
    Catalog catalog = new Catalog(new Disk(location, directory.toString()));
    catalog.commit(null, TableMetadata.newTableMetadata(schema, spec, location, properties));
    return new IcebergTable(new BaseTable(catalog, "test", _ -> {}));
  }

  /** Commits a file for each partition that the rows have. */
  public List<DataFile> append(List<? extends List<?>> rows) {
    List<DataFile> files = write(rows);
    AppendFiles append = table.newFastAppend();
    files.forEach(append::appendFile);
    append.commit();
    return files;
  }

  /** Writes a file for each partition that the rows have, and commits nothing. */
  public List<DataFile> write(List<? extends List<?>> rows) {
    StructLikeMap<List<StructLike>> parts = StructLikeMap.create(table.spec().partitionType());
    for (List<?> row : rows) {
      StructLike record = record(table.schema(), row);
      parts.computeIfAbsent(partition(row), _ -> new ArrayList<>()).add(record);
    }
    List<DataFile> files = new ArrayList<>();
    parts.forEach((partition, records) -> files.add(write(partition, records)));
    return files;
  }

  public StructLike partition(List<?> row) {
    PartitionKey key = new PartitionKey(table.spec(), table.schema());
    key.partition(record(table.schema(), row));
    return key;
  }

  private DataFile write(StructLike partition, List<StructLike> records) {
    try {
      DataWriter<StructLike> writer =
          Parquet.writeData(output())
              .forTable(table)
              .withPartition(table.spec().isUnpartitioned() ? null : partition)
              .createWriterFunc(InternalWriter::createWriter)
              .build();
      try (writer) {
        records.forEach(writer::write);
      }
      return writer.toDataFile();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Takes in files that have no field ids, where they lie, as {@code add_files} does. */
  public void adopt(List<Path> files, StructLike partition) {
    NameMapping names = MappingUtil.create(table.schema());
    table
        .updateProperties()
        .set(TableProperties.DEFAULT_NAME_MAPPING, NameMappingParser.toJson(names))
        .commit();
    AppendFiles append = table.newAppend();
    for (Path path : files) {
      InputFile file = Files.localInput(path.toFile());
      DataFiles.Builder data =
          DataFiles.builder(table.spec())
              .withInputFile(file)
              .withFormat(FileFormat.PARQUET)
              .withMetrics(ParquetUtil.fileMetrics(file, MetricsConfig.forTable(table), names));
      append.appendFile((partition == null ? data : data.withPartition(partition)).build());
    }
    append.commit();
  }

  /** One file of position deletes, for data files of one partition. */
  public DeleteFile positionDeletes(Map<DataFile, List<Long>> positions) {
    Map<DataFile, List<Long>> sorted = new TreeMap<>(Comparator.comparing(DataFile::location));
    sorted.putAll(positions);
    DataFile first = sorted.keySet().iterator().next();
    try {
      PositionDeleteWriter<Void> writer =
          Parquet.writeDeletes(output())
              .withSpec(table.specs().get(first.specId()))
              .withPartition(first.partition())
              .buildPositionWriter();
      try (writer) {
        sorted.forEach(
            (file, rows) ->
                rows.stream()
                    .sorted()
                    .forEach(
                        row ->
                            writer.write(PositionDelete.<Void>create().set(file.location(), row))));
      }
      return writer.toDeleteFile();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A deletion vector for each data file, all in one Puffin file. */
  public List<DeleteFile> deletionVectors(Map<DataFile, List<Long>> positions) {
    BaseDVFileWriter writer =
        new BaseDVFileWriter(
            OutputFileFactory.builderFor(table, 0, 0).format(FileFormat.PUFFIN).build(), _ -> null);
    try (writer) {
      positions.forEach(
          (file, rows) ->
              rows.forEach(
                  row ->
                      writer.delete(
                          file.location(),
                          row,
                          table.specs().get(file.specId()),
                          file.partition())));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return writer.result().deleteFiles();
  }

  /**
   * One file of equality deletes.
   *
   * @param partition null for one that applies to all, which needs an unpartitioned spec
   * @param stored the columns that the rows have, of which {@code keys} are compared
   */
  public DeleteFile equalityDeletes(
      StructLike partition, Schema stored, List<String> keys, List<? extends List<?>> rows) {
    PartitionSpec spec =
        partition != null
            ? table.spec()
            : table.specs().values().stream()
                .filter(PartitionSpec::isUnpartitioned)
                .findFirst()
                .orElseThrow();
    try {
      EqualityDeleteWriter<StructLike> writer =
          Parquet.writeDeletes(output())
              .rowSchema(stored)
              .withSpec(spec)
              .withPartition(spec.isUnpartitioned() ? null : partition)
              .equalityFieldIds(keys.stream().map(key -> stored.findField(key).fieldId()).toList())
              .createWriterFunc(InternalWriter::createWriter)
              .buildEqualityWriter();
      try (writer) {
        rows.forEach(row -> writer.write(record(stored, row)));
      }
      return writer.toDeleteFile();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public void commit(List<DataFile> rows, List<DeleteFile> deletes) {
    RowDelta delta = table.newRowDelta();
    rows.forEach(delta::addRows);
    deletes.forEach(delta::addDeletes);
    delta.commit();
  }

  private OutputFile output() {
    return table.io().newOutputFile(table.location() + "/data/" + UUID.randomUUID() + ".parquet");
  }

  private static StructLike record(Schema schema, List<?> row) {
    return (StructLike) stored(schema.asStruct(), row);
  }

  private static Object stored(Type type, Object value) {
    if (value == null || !type.isNestedType()) {
      return value;
    }
    if (type.isListType()) {
      Type element = type.asListType().elementType();
      return ((List<?>) value).stream().map(item -> stored(element, item)).toList();
    }
    if (type.isMapType()) {
      Map<Object, Object> map = new LinkedHashMap<>();
      ((Map<?, ?>) value).forEach((k, v) -> map.put(k, stored(type.asMapType().valueType(), v)));
      return map;
    }
    GenericRecord record = GenericRecord.create(type.asStructType());
    for (int i = 0; i < record.size(); i++) {
      record.set(i, stored(type.asStructType().fields().get(i).type(), ((List<?>) value).get(i)));
    }
    return record;
  }

  /** Keeps the pointer to the current metadata file in memory. */
  private static final class Catalog extends BaseMetastoreTableOperations {
    private final FileIO io;
    private String current;

    Catalog(FileIO io) {
      this.io = io;
    }

    @Override
    protected void doRefresh() {
      refreshFromMetadataLocation(current);
    }

    @Override
    protected void doCommit(TableMetadata base, TableMetadata metadata) {
      current = writeNewMetadataIfRequired(base == null, metadata);
    }

    @Override
    protected String tableName() {
      return "test";
    }

    @Override
    public FileIO io() {
      return io;
    }
  }

  private record Disk(String location, String directory) implements FileIO {
    private File file(String path) {
      return new File(path.replace(location, directory));
    }

    @Override
    public InputFile newInputFile(String path) {
      InputFile file = Files.localInput(file(path));
      return new InputFile() {
        @Override
        public long getLength() {
          return file.getLength();
        }

        @Override
        public SeekableInputStream newStream() {
          return file.newStream();
        }

        @Override
        public String location() {
          return path;
        }

        @Override
        public boolean exists() {
          return file.exists();
        }
      };
    }

    @Override
    public OutputFile newOutputFile(String path) {
      OutputFile file = Files.localOutput(file(path));
      return new OutputFile() {
        @Override
        public PositionOutputStream create() {
          return file.create();
        }

        @Override
        public PositionOutputStream createOrOverwrite() {
          return file.createOrOverwrite();
        }

        @Override
        public String location() {
          return path;
        }

        @Override
        public InputFile toInputFile() {
          return newInputFile(path);
        }
      };
    }

    @Override
    public void deleteFile(String path) {
      file(path).delete();
    }
  }
}
