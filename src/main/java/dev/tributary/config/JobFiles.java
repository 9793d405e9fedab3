package dev.tributary.config;

import dev.tributary.config.PipelineDefinition.Serving;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads job files. Their SQL and their destinations are not looked at here. */
public final class JobFiles {
  private JobFiles() {}

  /**
   * One file's job, or those of a directory's own YAML files, sorted by file name. It blocks.
   *
   * @throws ConfigException if any of them is refused
   */
  public static List<JobDefinition> load(Path fileOrDirectory) {
    Map<String, JobDefinition> jobs = new LinkedHashMap<>();
    for (Path file : PipelineFiles.files(fileOrDirectory)) {
      YamlMap root = YamlFile.read(file, "job", "query");
      String name = root.requiredMap("metadata").text("name");
      YamlMap named = root.describing("job '" + name + "'");
      JobDefinition earlier = jobs.putIfAbsent(name, job(file, name, named));
      if (earlier != null) {
        throw named
            .map("metadata")
            .refuse("name", "is already used in " + earlier.pipeline().file());
      }
    }
    return List.copyOf(jobs.values());
  }

  private static JobDefinition job(Path file, String name, YamlMap root) {
    YamlMap spec = root.requiredMap("spec");
    // A destination's key that is indented too little must not be ignored.
    spec.refuseKeysOtherThan(List.of("query", "parameters", "destination", "execution"));
    PipelineDefinition pipeline = PipelineFiles.pipeline(file, name, root, Serving.USUAL);
    pipeline
        .parameters()
        .forEach(
            (parameter, declared) -> {
              if (declared.claim() != null) {
                throw spec.map("parameters")
                    .refuse(
                        parameter,
                        "cannot be bound to a claim, since all who may run a job share its runs and its destination");
              }
            });
    return new JobDefinition(
        pipeline, spec.requiredMap("destination"), timeout(spec.map("execution")));
  }

  private static @Nullable Duration timeout(YamlMap execution) {
    execution.refuseKeysOtherThan(List.of("timeout_ms"));
    String millis = execution.optionalText("timeout_ms");
    if (millis != null && !millis.matches("[1-9][0-9]{0,11}")) {
      throw execution.refuse("timeout_ms", "must be a whole number of milliseconds, at least 1");
    }
    return millis == null ? null : Duration.ofMillis(Long.parseLong(millis));
  }
}
