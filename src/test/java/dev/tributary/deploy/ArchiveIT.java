package dev.tributary.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.testing.Command;
import dev.tributary.testing.Tributary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ArchiveIT {
  private static final String CONTEXT =
      """
      kind: context
      metadata: {name: archive}
      spec:
        data_sources:
          - {name: hosts, type: csv, path: examples/influxdb/host_metadata.csv}
      """;

  @Test
  void runsOutsideTheCheckoutThroughALink(@TempDir Path directory) throws IOException {
    String archive = Command.of("scripts/package", "--no-build", directory).output().strip();
    Path home = Files.createDirectory(directory.resolve("with a space"));
    Command.of("tar", "-xzf", archive, "-C", home, "--strip-components=1").output();
    Path link = Files.createSymbolicLink(directory.resolve("link"), home.resolve("bin/tributary"));
    Files.writeString(home.resolve("context.yaml"), CONTEXT);
    if (!Tributary.isNative()) {
      Files.deleteIfExists(home.resolve("lib/tributary"));
    }

    String java = Tributary.isNative() ? "/no/java" : System.getProperty("java.home");
    try (Tributary server =
        Tributary.launch()
            .installed(List.of(link.toString()), home)
            .environment(Map.of("JAVA_HOME", java))
            .arguments("--ctx", "context.yaml")
            .start()) {
      assertThat(server.query("SELECT count(*) AS n FROM hosts").data()).hasToString("[{\"n\":3}]");
    }
  }
}
