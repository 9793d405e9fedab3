package dev.tributary.config;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads pipeline files. Their SQL is not looked at here. */
public final class PipelineFiles {
  /** Hidden files are editors' locks and backups, or a ConfigMap's own entries. */
  private static final Pattern FILE_NAME = Pattern.compile("(?is)[^.].*\\.ya?ml");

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
      PipelineDefinition earlier = pipelines.putIfAbsent(name, pipeline(file, name, named));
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

  private static PipelineDefinition pipeline(Path file, String name, YamlMap root) {
    YamlMap metadata = root.map("metadata");
    YamlMap spec = root.requiredMap("spec");
    spec.warnOfKeysOtherThan(Set.of("query", "parameters"));
    return new PipelineDefinition(
        name,
        metadata.text("version"),
        metadata.optionalText("description"),
        metadata.optionalText("created_at"),
        metadata.optionalText("updated_at"),
        spec.text("query"),
        spec.map("parameters").texts(),
        file.toString(),
        spec.textLine("query"));
  }
}
