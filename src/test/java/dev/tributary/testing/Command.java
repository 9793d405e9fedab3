package dev.tributary.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A program with its arguments, to be run to its end. */
public record Command(List<String> words, String input) {
  public static Command of(Object... words) {
    return new Command(List.of(), "").with(words);
  }

  /** One of the programs that {@code scripts/tool} fetches. */
  public static Command tool(String name) {
    return of(of("scripts/tool", name).output().strip());
  }

  public Command with(Object... more) {
    return new Command(
        Stream.concat(words.stream(), Stream.of(more).map(Object::toString)).toList(), input);
  }

  public Command reading(String text) {
    return new Command(words, text);
  }

  /** Asserts success, and gives the standard output. */
  public String output() {
    Tributary.Exit exit = run();
    assertThat(exit.code()).as("%s%n%s%s", words, exit.out(), exit.err()).isZero();
    return exit.out();
  }

  public Tributary.Exit run() {
    try {
      Path directory = Cleanup.temporaryDirectory();
      Path errors = directory.resolve("err");
      Process process =
          new ProcessBuilder(words)
              .redirectInput(Files.writeString(directory.resolve("in"), input).toFile())
              .redirectError(errors.toFile())
              .start();
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      return new Tributary.Exit(
          process.onExit().join().exitValue(), output, Files.readString(errors));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
