package dev.tributary;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Reads how much memory Linux lets this process use. Not every runtime does so itself. */
final class ContainerLimit {
  private ContainerLimit() {}

  /** The least of the machine's memory and the limits of the cgroup and its ancestors. */
  static OptionalLong read(Path root) {
    LongStream machine =
        lines(root.resolve("proc/meminfo"))
            .filter(line -> line.startsWith("MemTotal:"))
            .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")) << 10);
    LongStream groups =
        lines(root.resolve("proc/self/cgroup"))
            .flatMap(line -> limitFiles(root.resolve("sys/fs/cgroup"), line.split(":", 3)))
            .flatMap(ContainerLimit::lines)
            // No limit is "max" in version 2, and a number of 19 digits in version 1.
            .filter(line -> line.matches("\\d{1,18}"))
            .mapToLong(Long::parseLong);
    return LongStream.concat(machine, groups).min();
  }

  private static Stream<Path> limitFiles(Path mount, String[] membership) {
    if (membership.length < 3) {
      return Stream.empty();
    }
    boolean unified = membership[1].isEmpty();
    if (!unified && !List.of(membership[1].split(",", -1)).contains("memory")) {
      return Stream.empty();
    }
    Path top = unified ? mount : mount.resolve("memory");
    Path own = top.resolve("." + membership[2]).normalize();
    Stream<Path> ancestry = Stream.iterate(own, group -> group.startsWith(top), Path::getParent);
    return Stream.concat(ancestry, Stream.of(top))
        .map(group -> group.resolve(unified ? "memory.max" : "memory.limit_in_bytes"));
  }

  private static Stream<String> lines(Path file) {
    try {
      return Files.readAllLines(file).stream();
    } catch (IOException absent) {
      return Stream.empty();
    }
  }
}
