package dev.tributary.testing;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Arrow's C++ reader, as the judge of our streams. */
public final class Pyarrow {
  private Pyarrow() {}

  /** Asserts that both hold the same rows, and gives what {@code arrow/compare.py} prints. */
  public static JsonNode same(byte[] arrow, byte[] parquet) throws IOException {
    Path directory = Cleanup.temporaryDirectory();
    String python =
        Command.of("bash", "-c", "source scripts/lib.sh && find_backend_python").output().strip();
    return Reply.parse(
        Command.of(python, "-B", "src/test/resources/arrow/compare.py")
            .with(Files.write(directory.resolve("a"), arrow))
            .with(Files.write(directory.resolve("p"), parquet))
            .output());
  }
}
