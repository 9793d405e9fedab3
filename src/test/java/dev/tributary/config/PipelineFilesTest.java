package dev.tributary.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PipelineFilesTest {
  private final Path directory;

  PipelineFilesTest(@TempDir Path directory) {
    this.directory = directory;
  }

  private Path write(String file, String name) throws IOException {
    Path path = directory.resolve(file);
    Files.createDirectories(path.resolveSibling("."));
    return Files.writeString(
        path,
        """
        kind: pipeline
        metadata:
          name: %s
          version: 1.10
          created_at: 2024-01-31
        spec:
          parameters: {id: The user}
          query: |
            SELECT {id}
        """
            .formatted(name));
  }

  @Test
  void readsEveryKeyAsWritten() throws IOException {
    Path file = write("a.yaml", "by-id");
    assertThat(PipelineFiles.load(file))
        .containsExactly(
            new PipelineDefinition(
                "by-id",
                "1.10",
                null,
                "2024-01-31",
                null,
                "SELECT {id}\n",
                Map.of("id", ParameterDefinition.described("The user")),
                PipelineDefinition.Serving.USUAL,
                file.toString(),
                9));
  }

  @Test
  void aDirectoryIsSortedAndNotDescended() throws IOException {
    write("b.yml", "first-written");
    write("a.yaml", "second-written");
    write("deeper.yaml/c.yaml", "nested");
    write("d.yaml.bak", "backup");
    write("._a.yaml", "hidden");
    assertThat(PipelineFiles.load(directory))
        .extracting(PipelineDefinition::name)
        .containsExactly("second-written", "first-written");
  }

  @Test
  void aConfigMapGivesEachPipelineOnce() throws IOException {
    write("..2026_01_01/a.yaml", "a");
    Files.createSymbolicLink(directory.resolve("..data"), Path.of("..2026_01_01"));
    Files.createSymbolicLink(directory.resolve("a.yaml"), Path.of("..data/a.yaml"));
    assertThat(PipelineFiles.load(directory))
        .extracting(PipelineDefinition::name)
        .containsExactly("a");
  }

  @Test
  void aDirectoryWithoutPipelinesIsRefused() throws IOException {
    write("deeper/a.yaml", "a");
    assertThatThrownBy(() -> PipelineFiles.load(directory))
        .hasMessageContaining("no .yaml or .yml");
  }

  @Test
  void aRepeatedNameIsRefusedWithBothFiles() throws IOException {
    Path first = write("a.yaml", "same");
    Path second = write("b.yaml", "same");
    assertThatThrownBy(() -> PipelineFiles.load(directory))
        .hasMessage(second + ":3: pipeline 'same': metadata.name: is already used in " + first);
  }

  @Test
  void theOlderLayoutIsToldWhatToChange() throws IOException {
    Path file = Files.writeString(directory.resolve("a.yaml"), "metadata: {}\nquery: SELECT 1\n");
    assertThatThrownBy(() -> PipelineFiles.load(file))
        .hasMessageContainingAll(":2: query:", "'kind: pipeline'", "'query' under 'spec'");
  }
}
