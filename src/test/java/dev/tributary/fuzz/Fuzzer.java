package dev.tributary.fuzz;

import java.io.IOException;
import java.lang.reflect.Constructor;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The class that Jazzer calls, with a target's source file as its argument. */
public final class Fuzzer {
  static final Path SOURCES = Path.of("src/test/java");

  private static FuzzTarget target;

  private Fuzzer() {}

  /**
   * Writes a target's seeds to a directory. They may come from a server, so this is its own run.
   */
  public static void main(String[] arguments) throws IOException, ReflectiveOperationException {
    List<byte[]> seeds = load(Path.of(arguments[0])).seeds();
    for (int i = 0; i < seeds.size(); i++) {
      Files.write(Path.of(arguments[1], "seed-" + i), seeds.get(i));
    }
  }

  public static void fuzzerInitialize(String[] arguments) throws ReflectiveOperationException {
    target = load(Path.of(arguments[0]));
  }

  public static void fuzzerTestOneInput(byte[] input) {
    target.accept(input);
  }

  static FuzzTarget load(Path source) throws ReflectiveOperationException {
    String name = SOURCES.relativize(source).toString().replace(".java", "").replace('/', '.');
    Constructor<? extends FuzzTarget> constructor =
        Class.forName(name).asSubclass(FuzzTarget.class).getDeclaredConstructor();
    constructor.setAccessible(true);
    return constructor.newInstance();
  }
}
