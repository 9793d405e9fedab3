package dev.tributary.fuzz;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class FindingsTest {
  static List<Path> targets() throws IOException {
    try (Stream<Path> files = Files.walk(Fuzzer.SOURCES)) {
      return files.filter(file -> file.toString().endsWith("Fuzz.java")).sorted().toList();
    }
  }

  @ParameterizedTest
  @MethodSource("targets")
  void aTargetTakesItsSeedsAndWhatFuzzingOnceFound(Path source)
      throws IOException, ReflectiveOperationException {
    FuzzTarget target = Fuzzer.load(source);
    List<byte[]> seeds = target.seeds();
    assertThat(seeds).isNotEmpty();
    seeds.stream().limit(10).forEach(target::accept);
    Path findings = Path.of("src/test/resources/fuzz", target.getClass().getSimpleName());
    try (Stream<Path> files = Files.exists(findings) ? Files.list(findings) : Stream.empty()) {
      for (Path file : files.toList()) {
        assertThatNoException()
            .as(file.toString())
            .isThrownBy(() -> target.accept(Files.readAllBytes(file)));
      }
    }
  }
}
