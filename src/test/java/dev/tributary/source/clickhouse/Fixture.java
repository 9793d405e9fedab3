package dev.tributary.source.clickhouse;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.tributary.batch.Field;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.Timestamps;
import dev.tributary.batch.Type;
import dev.tributary.testing.ClickHouseServer;
import dev.tributary.testing.Queries;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.jspecify.annotations.Nullable;

/** The tables of awkward values, and rows as text. */
final class Fixture {
  static final String[] TABLES = {"n", "r", "f", "s", "bad", "e", "t", "far", "c"};

  private static @Nullable String database;

  private Fixture() {}

  static synchronized String database() {
    if (database == null) {
      database = create(resource("tables.sql"));
    }
    return database;
  }

  /** Runs statements, each ending a line with a semicolon, in a new database named {db}. */
  static String create(String statements) {
    String name = ClickHouseServer.shared().createDatabase();
    List.of(statements.replace("{db}", name).split(";\n"))
        .forEach(ClickHouseServer.shared()::execute);
    return name;
  }

  static String resource(String name) {
    try (InputStream in =
        requireNonNull(Fixture.class.getResourceAsStream("/clickhouse/" + name))) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static void assertFails(QueryException.Code code, String message, ThrowingCallable action) {
    assertThatExceptionOfType(QueryException.class)
        .isThrownBy(action)
        .withMessageContaining(message)
        .satisfies(failure -> assertThat(failure.code()).as(failure.getMessage()).isEqualTo(code));
  }

  /** Each row as its values with commas. */
  static List<String> text(Queries.Result result, List<Field> fields) {
    return result.rows().stream()
        .map(
            row ->
                IntStream.range(0, row.size())
                    .mapToObj(i -> text(row.get(i), fields.get(i).type()))
                    .collect(joining(", ")))
        .toList();
  }

  static String text(@Nullable Object value, Type type) {
    return switch (value) {
      case null -> "NULL";
      case Double real -> type.equals(Type.REAL) ? "" + real.floatValue() : real.toString();
      case List<?> members ->
          IntStream.range(0, members.size())
              .mapToObj(
                  i -> text(members.get(i), type.child(type.kind() == Type.Kind.STRUCT ? i : 0)))
              .collect(joining(", ", "[", "]"));
      case Long nanos when type.isTimestamp() -> Timestamps.toInstant(nanos).toString();
      case Long day when type.equals(Type.DATE) -> LocalDate.ofEpochDay(day).toString();
      case BigDecimal decimal -> decimal.toPlainString();
      default -> value.toString();
    };
  }
}
