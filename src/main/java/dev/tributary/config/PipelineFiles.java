package dev.tributary.config;

import com.google.common.primitives.Longs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads pipeline files. Their SQL is not looked at here. */
public final class PipelineFiles {
  /** Hidden files are editors' locks and backups, or a ConfigMap's own entries. */
  private static final Pattern FILE_NAME = Pattern.compile("(?is)[^.].*\\.ya?ml");

  private static final Pattern DURATION = Pattern.compile("(\\d{1,9}) ?(ms|s|m|h|d)");

  private PipelineFiles() {}

  /**
   * One file's pipeline, or those of a directory's own YAML files, sorted by file name. It blocks.
   *
   * @throws ConfigException if any of them is refused
   */
  public static List<PipelineDefinition> load(Path fileOrDirectory) {
    Map<String, PipelineDefinition> pipelines = new LinkedHashMap<>();
    for (Path file : files(fileOrDirectory)) {
      YamlMap root = YamlFile.read(file, "pipeline", "query");
      String name = root.requiredMap("metadata").text("name");
      YamlMap named = root.describing("pipeline '" + name + "'");
      PipelineDefinition pipeline = pipeline(file, name, named, serving(named.requiredMap("spec")));
      PipelineDefinition earlier = pipelines.putIfAbsent(name, pipeline);
      if (earlier != null) {
        throw named.map("metadata").refuse("name", "is already used in " + earlier.file());
      }
    }
    return List.copyOf(pipelines.values());
  }

  /**
   * The files that {@link #load} reads.
   *
   * @throws ConfigException if a directory has none, or cannot be listed
   */
  public static List<Path> files(Path path) {
    if (!Files.isDirectory(path)) {
      return List.of(path);
    }
    try (Stream<Path> entries = Files.list(path)) {
      List<Path> files =
          entries
              .filter(entry -> FILE_NAME.matcher(entry.getFileName().toString()).matches())
              .filter(entry -> !Files.isDirectory(entry))
              .sorted()
              .toList();
      if (files.isEmpty()) {
        throw new ConfigException(
            path + ": no .yaml or .yml file in this directory; subdirectories are not searched");
      }
      return files;
    } catch (IOException e) {
      throw YamlFile.unreadable(path, e);
    }
  }

  /** What a job's file has in common with a pipeline's. */
  static PipelineDefinition pipeline(
      Path file, String name, YamlMap root, PipelineDefinition.Serving serving) {
    YamlMap metadata = root.map("metadata");
    YamlMap spec = root.requiredMap("spec");
    return new PipelineDefinition(
        name,
        metadata.text("version"),
        metadata.optionalText("description"),
        metadata.optionalText("created_at"),
        metadata.optionalText("updated_at"),
        spec.text("query"),
        ParameterDefinitions.read(spec),
        serving,
        file.toString(),
        spec.textLine("query"));
  }

  private static PipelineDefinition.Serving serving(YamlMap spec) {
    spec.warnOfKeysOtherThan(Set.of("query", "parameters", "timeout", "max_rows", "cache"));
    return new PipelineDefinition.Serving(
        spec.has("timeout") ? duration(spec, "timeout", 1) : null,
        count(spec, "max_rows", Long.MAX_VALUE - 1),
        spec.has("cache") ? cache(spec.map("cache")) : null);
  }

  private static PipelineDefinition.Cache cache(YamlMap cache) {
    checkKeys(cache, List.of("ttl", "stale"), "");
    return new PipelineDefinition.Cache(
        duration(cache, "ttl", 0),
        cache.has("stale") ? duration(cache, "stale", 0) : Duration.ZERO);
  }

  /** Refuses a key that is not known, or that has no value unless it is {@code mayBeNull}. */
  static void checkKeys(YamlMap map, List<String> known, String mayBeNull) {
    map.refuseKeysOtherThan(known);
    for (String key : map.keys()) {
      if (!map.has(key) && !key.equals(mayBeNull)) {
        throw map.refuse(key, "has no value");
      }
    }
  }

  static OptionalLong count(YamlMap map, String key, long most) {
    String text = map.optionalText(key);
    if (text == null) {
      return OptionalLong.empty();
    }
    Long count = Longs.tryParse(text.replace("_", ""));
    if (count == null || count < 1 || count > most) {
      throw map.refuse(key, "must be a whole number from 1 to " + most);
    }
    return OptionalLong.of(count);
  }

  private static Duration duration(YamlMap map, String key, long least) {
    Matcher parts = DURATION.matcher(map.text(key));
    if (!parts.matches() || Long.parseLong(parts.group(1)) < least) {
      throw map.refuse(key, "must be a time with its unit, such as 500ms, 30s, 5m, 2h or 1d");
    }
    return Duration.of(
        Long.parseLong(parts.group(1)),
        switch (parts.group(2)) {
          case "ms" -> ChronoUnit.MILLIS;
          case "s" -> ChronoUnit.SECONDS;
          case "m" -> ChronoUnit.MINUTES;
          case "h" -> ChronoUnit.HOURS;
          default -> ChronoUnit.DAYS;
        });
  }
}
