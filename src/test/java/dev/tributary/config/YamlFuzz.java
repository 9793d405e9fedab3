package dev.tributary.config;

import dev.tributary.fuzz.FuzzTarget;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A pipeline file, from the examples. */
final class YamlFuzz implements FuzzTarget {
  private final Path file;

  YamlFuzz() throws IOException {
    file = Files.createTempFile("tributary-fuzz", ".yaml");
    file.toFile().deleteOnExit();
  }

  @Override
  public List<byte[]> seeds() throws IOException {
    List<byte[]> seeds = new ArrayList<>();
    for (Path example : PipelineFiles.files(Path.of("examples/pipelines"))) {
      seeds.add(Files.readAllBytes(example));
    }
    return seeds;
  }

  @Override
  public void accept(byte[] input) {
    try {
      PipelineFiles.load(Files.write(file, input));
    } catch (ConfigException refused) {
      // The operator gets its message.
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
