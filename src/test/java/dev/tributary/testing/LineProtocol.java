package dev.tributary.testing;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.stream.IntStream;

/** The tables of {@link FaultContract} as points. */
public final class LineProtocol {
  private LineProtocol() {}

  public static String of(String measurement, String field, List<?> values) {
    return IntStream.range(0, values.size())
        .mapToObj(i -> "%s id=%di,%s=%s %d".formatted(measurement, i, field, of(values.get(i)), i))
        .collect(joining("\n"));
  }

  private static String of(Object value) {
    return switch (value) {
      case String text -> '"' + text + '"';
      case Long number -> number + "i";
      default -> value.toString();
    };
  }
}
