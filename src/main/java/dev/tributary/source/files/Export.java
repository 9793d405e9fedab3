package dev.tributary.source.files;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.math.LongMath;
import dev.tributary.batch.Field;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.Timestamps;
import dev.tributary.batch.Type;
import dev.tributary.storage.ChangedException;
import dev.tributary.storage.ExportNames;
import dev.tributary.storage.Store;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What the manifest of one of our own exports tells a reader. Its list of files is exact at any
 * moment, which a listing during a commit is not.
 *
 * @param directory the start of its files' names
 * @param columns those in the files and those in the directories; a nested one has the type NULL
 * @param time the column of its days or hours, if it has any
 */
public record Export(
    String directory, List<Field> columns, @Nullable String time, List<File> files) {
  private static final Pattern PERIOD = Pattern.compile("(?s)(day|hour)\\((.+)\\)");

  /**
   * One of the files.
   *
   * @param shown the name that it is to have, where a commit has not yet given it that
   * @param manifest the version of the manifest that lists it
   */
  public record File(
      Store.Entry entry, String shown, long rows, Bounds times, Store.Entry manifest) {}

  static boolean isManifest(String name) {
    return name.equals(ExportNames.MANIFEST) || name.endsWith("/" + ExportNames.MANIFEST);
  }

  static Export read(Store store, Store.Entry entry, SourceFiles source) throws IOException {
    String name = entry.name();
    Store.Versioned manifest = store.read(name);
    if (manifest == null) {
      throw new ChangedException(name);
    }
    try {
      return parse(manifest.content(), entry);
    } catch (JacksonException | IllegalArgumentException | QueryException e) {
      String reason = e instanceof JacksonException ? "it is not JSON" : e.getMessage();
      throw source.fault(QueryException.Code.SOURCE_FAILED, name + " cannot be read: " + reason);
    }
  }

  /** The list of files is streamed, since as a tree it could fill the heap. */
  private static Export parse(byte[] bytes, Store.Entry manifest) throws IOException {
    String name = manifest.name();
    String directory = name.substring(0, name.length() - ExportNames.MANIFEST.length());
    ObjectMapper mapper = new ObjectMapper();
    ObjectNode root = mapper.createObjectNode();
    List<File> files = null;
    try (JsonParser json = mapper.createParser(bytes)) {
      json.nextToken();
      for (String key; (key = json.nextFieldName()) != null; ) {
        if (json.nextToken() == JsonToken.START_ARRAY && key.equals("files")) {
          files = new ArrayList<>();
          while (json.nextToken() != JsonToken.END_ARRAY) {
            files.add(file(mapper.readTree(json), directory, manifest));
          }
        } else {
          root.set(key, mapper.readTree(json));
        }
        if (root.path("format_version").asLong() > ExportNames.FORMAT_VERSION) {
          throw new IllegalArgumentException("its format is newer than this release");
        }
      }
    }
    if (files == null || !root.path("columns").isArray()) {
      throw new IllegalArgumentException("it has no list of files or of columns");
    }
    List<Field> columns = new ArrayList<>();
    for (JsonNode column : root.path("columns")) {
      Type type = ColumnList.type(column.path("type").asText());
      columns.add(new Field(column.path("name").asText(), requireNonNullElse(type, Type.NULL)));
    }
    String time = null;
    for (JsonNode part : root.path("partition_by")) {
      Matcher period = PERIOD.matcher(part.asText());
      if (period.matches()) {
        time = period.group(2);
        columns.add(new Field("date", Type.DATE));
        if (period.group(1).equals("hour")) {
          columns.add(new Field("hour", Type.BIGINT));
        }
      }
    }
    return new Export(directory, columns, time, files);
  }

  private static File file(JsonNode file, String directory, Store.Entry manifest) {
    if (!file.path("path").isTextual() || !file.path("bytes").isIntegralNumber()) {
      throw new IllegalArgumentException("a file has no path or no size");
    }
    String path = file.path("path").asText();
    Bounds times =
        file.hasNonNull("first") && file.hasNonNull("last")
            // Times that are stored as microseconds have been rounded towards the past.
            ? new Bounds(
                LongMath.saturatedSubtract(Timestamps.parse(file.path("first").asText()), 999),
                Timestamps.parse(file.path("last").asText()),
                false,
                true)
            : Bounds.UNKNOWN;
    return new File(
        new Store.Entry(directory + path, file.path("bytes").asLong()),
        directory + ExportNames.shown(path),
        file.path("rows").asLong(),
        times,
        manifest);
  }
}
