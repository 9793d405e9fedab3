package dev.tributary.source.iceberg;

import com.google.common.base.Splitter;
import dev.tributary.config.SourceDefinition;
import dev.tributary.storage.Location;
import java.nio.file.Files;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where a source's options say that its table is.
 *
 * @param directories the names under the root that the table may have; each is empty or ends in a
 *     slash
 * @param file the one metadata file to read, under the root, if the path names it
 */
record TableAddress(Location root, List<String> directories, @Nullable String file) {
  static final List<String> OPTIONS = List.of("namespace", "table");

  private static final Pattern METADATA_FILE =
      Pattern.compile("(?s)(?:(.*)/)?([^/]+/[^/]+\\.metadata\\.json(?:\\.gz)?)");

  static TableAddress of(SourceDefinition source) {
    String path = source.path();
    if (path == null || path.isBlank()) {
      throw source.refuse("path", "is required");
    }
    String namespace = name(source, "namespace");
    String table = name(source, "table");
    Matcher file = METADATA_FILE.matcher(path);
    if (file.matches() && (namespace != null || table != null)) {
      throw source.refuse("path", "names a metadata file, so namespace and table must be left out");
    }
    if (file.matches()) {
      String above = file.group(1) == null ? "." : file.group(1) + "/";
      return new TableAddress(root(source, above), List.of(""), file.group(2));
    }
    if (table == null && namespace != null) {
      throw source.refuse("options.table", "is required with a namespace");
    }
    // Hadoop's and REST catalogs nest a namespace's levels, and those of Hive and Glue add ".db".
    List<String> directories =
        namespace == null
            ? List.of(table == null ? "" : table + "/")
            : Stream.of(namespace.replace('.', '/'), namespace, namespace + ".db")
                .distinct()
                .map(above -> above + "/" + table + "/")
                .toList();
    return new TableAddress(root(source, path), directories, null);
  }

  /** A location in one spelling of the many that writers use. It is never percent-decoded. */
  static String plain(String location) {
    return location
        .replaceFirst("(?i)^file:(//(localhost)?(?=/))?", "")
        .replaceFirst("(?i)^s3[an]?://", "s3://")
        .replaceAll("(?<!^s3:)/{2,}", "/");
  }

  private static Location root(SourceDefinition source, String path) {
    Location root;
    try {
      root = Location.parse(path.regionMatches(true, 0, "file:", 0, 5) ? plain(path) : path);
    } catch (IllegalArgumentException e) {
      throw source.refuse("path", String.valueOf(e.getMessage()));
    }
    if (root instanceof Location.Directory local && !Files.isDirectory(local.path())) {
      throw source.refuse("path", root + " is not a directory");
    }
    return root;
  }

  private static @Nullable String name(SourceDefinition source, String option) {
    String name = source.options().get(option);
    if (name != null
        && (Splitter.on('.').splitToStream(name).anyMatch(String::isBlank)
            || name.matches("(?s).*[/\\\\\\p{Cntrl}].*"))) {
      throw source.refuse("options." + option, "must be a name, without a slash or an empty level");
    }
    return name;
  }
}
