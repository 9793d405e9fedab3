package dev.tributary.source.files;

import dev.tributary.config.SourceDefinition;
import dev.tributary.storage.Location;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A source's {@code path}, split where its names begin. They begin above any partitions that the
 * path itself names, so that those are columns too and an export's manifest is found.
 *
 * @param top the table's directory, as the start of names: empty, or one part and a slash
 * @param name the file or directory, or the directory in which the glob starts
 * @param glob what the names must match, from that directory on
 * @param slash whether the path ends in one
 */
record FilePath(Location root, String top, String name, @Nullable Glob glob, boolean slash) {
  static FilePath of(SourceDefinition source) {
    String text = source.path();
    if (text == null || text.isBlank()) {
      throw source.refuse("path", "is required");
    }
    try {
      return parse(text);
    } catch (IllegalArgumentException e) {
      throw source.refuse("path", String.valueOf(e.getMessage()));
    }
  }

  private static FilePath parse(String text) {
    Location location = Location.parse(text);
    boolean slash = text.endsWith("/");
    if (location instanceof Location.Bucket(String bucket, String prefix)) {
      if (prefix.matches("(?s).*\\?[^/]*=.*")) {
        throw new IllegalArgumentException("must not have a query string");
      }
      return split(prefix, 0, slash, above -> new Location.Bucket(bucket, above));
    }
    Path path = ((Location.Directory) location).path().normalize();
    // A file or a directory that exists is meant as it is, whatever its name holds.
    Path existing = path;
    while (existing.getParent() != null && !Files.exists(existing)) {
      existing = existing.getParent();
    }
    return split(
        path.toString().substring(1),
        existing.toString().length() - 1,
        slash,
        above -> new Location.Directory(Path.of("/" + above)));
  }

  private static FilePath split(
      String path, int literal, boolean slash, Function<String, Location> location) {
    String whole = path.replaceFirst("/$", "");
    int special = literal + Glob.literalLength(whole.substring(literal));
    boolean isGlob = special < whole.length();
    String named =
        isGlob ? whole.substring(0, Math.max(0, whole.lastIndexOf('/', special))) : whole;
    List<String> parts = named.isEmpty() ? List.of() : List.of(named.split("/", -1));
    int above = parts.size();
    while (above > 0 && Partitions.isPartition(parts.get(above - 1))) {
      above--;
    }
    int first = Math.max(0, above - 1);
    String name = String.join("/", parts.subList(first, parts.size()));
    return new FilePath(
        location.apply(named.substring(0, named.length() - name.length())),
        above == 0 ? "" : parts.get(first) + "/",
        name,
        isGlob ? new Glob(whole.substring(named.isEmpty() ? 0 : named.length() + 1)) : null,
        slash);
  }

  /** {@link #name} as the start of the names below it. */
  String directory() {
    return name.isEmpty() ? "" : name + "/";
  }
}
