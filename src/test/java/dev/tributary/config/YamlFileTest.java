package dev.tributary.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class YamlFileTest {
  @TempDir private Path directory;

  private YamlMap read(String rest) throws IOException {
    return YamlFile.read(
        Files.writeString(directory.resolve("f.yaml"), "kind: k\n" + rest), "k", "x");
  }

  private static String repeated(int items, int aliases) {
    return "a: &a [" + "1,".repeat(items) + "]\nb: [" + "*a,".repeat(aliases) + "]";
  }

  @Test
  void aliasesMayStandForAsManyValuesAsAFileCouldSpell() throws IOException {
    assertThat(read(repeated(100, 9000)).keys()).contains("b");
    assertThatThrownBy(() -> read(repeated(10_000, 9000)))
        .hasMessageContaining("f.yaml:3: with its aliases");
  }

  @Test
  void aFilePastALimitIsRefused() {
    assertThatThrownBy(() -> read(repeated(1, 10_001))).hasMessageContaining("10000 aliases");
    assertThatThrownBy(() -> read("a: " + "[".repeat(100_000))).hasMessageContaining("50 levels");
    assertThatThrownBy(() -> read("#".repeat(2 << 20))).hasMessageContaining("larger than 2 MiB");
  }
}
