package dev.tributary.job.parquet;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.Timestamps;
import dev.tributary.job.TimeSpan;
import dev.tributary.job.parquet.Manifest.Contents;
import dev.tributary.job.parquet.Manifest.DataFile;
import dev.tributary.job.parquet.Manifest.StoredColumn;
import dev.tributary.storage.ExportNames;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The manifest's file. The list of files is streamed, since as a tree it could fill the heap. */
final class ManifestJson {
  static final String NAME = ExportNames.MANIFEST;
  static final int FORMAT_VERSION = ExportNames.FORMAT_VERSION;

  private ManifestJson() {}

  static byte[] write(Manifest manifest) throws IOException {
    Contents contents = manifest.contents();
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (JsonGenerator json = new ObjectMapper().createGenerator(bytes)) {
      json.setPrettyPrinter(
          new DefaultPrettyPrinter()
              .withArrayIndenter(new DefaultIndenter("  ", "\n"))
              .withObjectIndenter(new DefaultIndenter("  ", "\n")));
      json.writeStartObject();
      json.writeNumberField("format_version", FORMAT_VERSION);
      json.writeStringField("job", manifest.job());
      json.writeStringField("writer", manifest.writer());
      json.writeNumberField("revision", manifest.revision());
      json.writeNumberField("generation", contents.generation());
      json.writeStringField("run", contents.run());
      json.writeStringField("committed_at", Objects.toString(contents.committedAt(), null));
      writeTime("watermark", contents.watermark(), json);
      json.writeObjectFieldStart("parameters");
      for (Map.Entry<String, String> entry : new TreeMap<>(contents.parameters()).entrySet()) {
        json.writeStringField(entry.getKey(), entry.getValue());
      }
      json.writeEndObject();
      if (!contents.keys().isEmpty()) {
        writeTexts("keys", contents.keys(), json);
      }
      writeShape(contents.shape(), json);
      writeFiles(contents.files(), json);
      writeTexts("leftovers", manifest.leftovers(), json);
      json.writeEndObject();
      json.writeRaw('\n');
    }
    return bytes.toByteArray();
  }

  private static void writeShape(Shape shape, JsonGenerator json) throws IOException {
    writeTexts("partition_by", shape.partitionBy(), json);
    json.writeStringField("timestamps", shape.timestamps());
    json.writeArrayFieldStart("columns");
    for (StoredColumn column : shape.columns()) {
      json.writeStartObject();
      json.writeStringField("name", column.name());
      json.writeStringField("type", column.type());
      json.writeStringField("role", column.role());
      json.writeEndObject();
    }
    json.writeEndArray();
  }

  private static void writeFiles(List<DataFile> files, JsonGenerator json) throws IOException {
    json.writeArrayFieldStart("files");
    for (DataFile file : files) {
      json.writeStartObject();
      json.writeStringField("path", file.path());
      json.writeNumberField("rows", file.rows());
      json.writeNumberField("bytes", file.bytes());
      if (file.times() != null) {
        writeTime("first", file.times().from(), json);
        writeTime("last", file.times().to() - 1, json);
      }
      json.writeEndObject();
    }
    json.writeEndArray();
  }

  private static void writeTexts(String name, List<String> texts, JsonGenerator json)
      throws IOException {
    json.writeFieldName(name);
    json.writeArray(texts.toArray(String[]::new), 0, texts.size());
  }

  private static void writeTime(String name, @Nullable Long nanos, JsonGenerator json)
      throws IOException {
    json.writeStringField(name, nanos == null ? null : Timestamps.toInstant(nanos).toString());
  }

  static Manifest read(byte[] bytes) throws IOException {
    ObjectMapper mapper = new ObjectMapper();
    ObjectNode root = mapper.createObjectNode();
    List<DataFile> files = new ArrayList<>();
    try (JsonParser json = mapper.createParser(bytes)) {
      json.nextToken();
      for (String name; (name = json.nextFieldName()) != null; ) {
        if (json.nextToken() == JsonToken.START_ARRAY && name.equals("files")) {
          root.putArray(name);
          while (json.nextToken() != JsonToken.END_ARRAY) {
            files.add(file(mapper.readTree(json)));
          }
        } else {
          root.set(name, mapper.readTree(json));
        }
        if (root.path("format_version").asLong() > FORMAT_VERSION) {
          throw new IOException(
              "%s has format version %s, which is newer than this release's %s; upgrade Tributary"
                  .formatted(NAME, root.get("format_version"), FORMAT_VERSION));
        }
      }
      number(root, "format_version");
      list(root, "files", file -> file);
      return manifest(root, files);
    } catch (JacksonException e) {
      throw damaged("it is not JSON", e);
    } catch (IllegalArgumentException | QueryException e) {
      throw damaged(String.valueOf(e.getMessage()), e);
    }
  }

  private static IOException damaged(String reason, Exception cause) {
    return new IOException(
        NAME + " is damaged (" + reason + "); restore it, or export to another path", cause);
  }

  private static Manifest manifest(JsonNode root, List<DataFile> files) {
    Map<String, String> parameters = new TreeMap<>();
    root.path("parameters").forEachEntry((name, value) -> parameters.put(name, value.asText()));
    Long committedAt = time(root, "committed_at");
    Contents contents =
        new Contents(
            number(root, "generation"),
            root.path("run").textValue(),
            committedAt == null ? null : Instant.EPOCH.plusNanos(committedAt),
            time(root, "watermark"),
            parameters,
            root.path("keys").valueStream().map(JsonNode::asText).toList(),
            new Shape(
                list(root, "partition_by", JsonNode::asText),
                text(root, "timestamps"),
                list(root, "columns", ManifestJson::column)),
            files);
    List<String> leftovers = list(root, "leftovers", ManifestJson::path);
    if (!Collections.disjoint(files.stream().map(DataFile::path).collect(toSet()), leftovers)) {
      throw new IllegalArgumentException("a file is in both 'files' and 'leftovers'");
    }
    return new Manifest(
        text(root, "job"), text(root, "writer"), number(root, "revision"), contents, leftovers);
  }

  private static StoredColumn column(JsonNode column) {
    return new StoredColumn(
        text(column, "name"), text(column, "type"), column.path("role").textValue());
  }

  private static DataFile file(JsonNode file) {
    Long first = time(file, "first");
    Long last = time(file, "last");
    TimeSpan times = first == null || last == null ? null : new TimeSpan(first, last + 1);
    return new DataFile(
        path(file.path("path")), number(file, "rows"), number(file, "bytes"), times);
  }

  private static String path(JsonNode path) {
    if (!Manifest.isOurs(path.asText())) {
      throw new IllegalArgumentException("'" + path.asText() + "' is not a file of an export");
    }
    return path.asText();
  }

  private static <T> List<T> list(JsonNode parent, String name, Function<JsonNode, T> item) {
    return field(parent, name, JsonNode::isArray).valueStream().map(item).toList();
  }

  private static String text(JsonNode parent, String name) {
    return field(parent, name, JsonNode::isTextual).asText();
  }

  private static long number(JsonNode parent, String name) {
    return field(parent, name, JsonNode::isIntegralNumber).asLong();
  }

  private static @Nullable Long time(JsonNode parent, String name) {
    return parent.hasNonNull(name) ? Timestamps.parse(text(parent, name)) : null;
  }

  private static JsonNode field(JsonNode parent, String name, Predicate<JsonNode> kind) {
    if (!kind.test(parent.path(name))) {
      throw new IllegalArgumentException("'" + name + "' is missing or of the wrong type");
    }
    return parent.path(name);
  }
}
