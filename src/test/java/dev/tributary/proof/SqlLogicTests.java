package dev.tributary.proof;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import dev.tributary.batch.Field;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.Type;
import dev.tributary.source.SourceTable;
import dev.tributary.testing.MemoryTable;
import dev.tributary.testing.Queries;
import dev.tributary.testing.Rows;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs files of SQLite's sqllogictest, with their tables in memory and as the suite's PostgreSQL
 * would. Arguments: the jar that holds them, and a regular expression for their paths.
 */
public final class SqlLogicTests {
  private static final Pattern CREATE =
      Pattern.compile("CREATE TABLE (\\w+)\\s*\\((.*)\\)", Pattern.DOTALL);
  private static final Pattern INSERT =
      Pattern.compile("INSERT INTO (\\w+)\\s*(?:\\((.*?)\\))?\\s*(VALUES.*)", Pattern.DOTALL);
  private static final Splitter LIST = Splitter.on(',').trimResults();
  private static final Splitter WORDS = Splitter.onPattern("\\s+");
  private static final String ENGINE = "postgresql";
  private static final double LEAST_SUPPORTED = 0.99;

  private record Table(List<Field> fields, List<List<@Nullable Object>> rows) {}

  private final Map<String, Table> tables = new HashMap<>();
  private final Map<String, Integer> refusals = new TreeMap<>();
  private int right;
  private int wrong;

  private SqlLogicTests() {}

  public static void main(String[] args) throws IOException {
    SqlLogicTests run = new SqlLogicTests();
    try (FileSystem jar = FileSystems.newFileSystem(Path.of(args[0]));
        Stream<Path> files = Files.walk(jar.getPath("test"))) {
      for (Path file :
          files
              .filter(path -> path.toString().matches("test/(" + args[1] + ")\\.test"))
              .sorted()
              .toList()) {
        run.file(file);
        System.out.printf("%s: %d right and %d wrong so far%n", file, run.right, run.wrong);
      }
    }
    run.refusals.forEach(
        (reason, count) -> System.out.printf("refused %6d times: %s%n", count, reason));
    int refused = run.refusals.values().stream().mapToInt(Integer::intValue).sum();
    double supported = (double) run.right / (run.right + run.wrong + refused);
    System.out.printf(
        "%d right, %d wrong, %d refused: %.2f%% supported%n",
        run.right, run.wrong, refused, 100 * supported);
    System.exit(run.wrong == 0 && supported >= LEAST_SUPPORTED ? 0 : 1);
  }

  private void file(Path file) throws IOException {
    tables.clear();
    for (String record : Splitter.onPattern("\r?\n(\r?\n)+").split(Files.readString(file))) {
      List<String> lines =
          new ArrayList<>(record.lines().filter(line -> !line.startsWith("#")).toList());
      boolean applies = true;
      while (!lines.isEmpty() && lines.getFirst().matches("(skipif|onlyif) .*")) {
        List<String> words = WORDS.splitToList(lines.removeFirst());
        applies &= words.get(1).equals(ENGINE) == words.getFirst().equals("onlyif");
      }
      if (applies && !lines.isEmpty()) {
        List<String> header = WORDS.splitToList(lines.removeFirst());
        switch (header.getFirst()) {
          case "statement" -> statement(String.join("\n", lines));
          case "query" -> query(header, lines);
          default -> {}
        }
      }
    }
  }

  private void statement(String sql) {
    Matcher create = CREATE.matcher(sql);
    Matcher insert = INSERT.matcher(sql);
    if (create.matches()) {
      List<Field> fields =
          LIST.splitToStream(create.group(2))
              .map(WORDS::splitToList)
              .map(
                  words ->
                      new Field(
                          words.getFirst(),
                          words.get(1).startsWith("INT") ? Type.BIGINT : Type.VARCHAR))
              .toList();
      tables.put(create.group(1), new Table(fields, new ArrayList<>()));
    } else if (insert.matches()) {
      Table table = tables.get(insert.group(1));
      List<String> all = table.fields().stream().map(Field::name).toList();
      List<String> named = insert.group(2) == null ? all : LIST.splitToList(insert.group(2));
      List<@Nullable Object> values = new Queries(List.of()).run(insert.group(3)).rows().getFirst();
      table
          .rows()
          .add(Rows.row(all.stream().map(name -> values.get(named.indexOf(name))).toArray()));
    } else if (!sql.startsWith("CREATE INDEX")) {
      throw new IllegalArgumentException("Cannot set up: " + sql);
    }
  }

  private void query(List<String> header, List<String> lines) {
    int end = lines.contains("----") ? lines.indexOf("----") : lines.size();
    String sql = String.join("\n", lines.subList(0, end));
    List<String> expected = lines.subList(Math.min(end + 1, lines.size()), lines.size());
    List<SourceTable> catalog = new ArrayList<>();
    tables.forEach(
        (name, table) ->
            catalog.add(new MemoryTable(List.of(name), table.fields(), table.rows(), 50)));
    List<String> actual;
    try {
      actual = values(new Queries(catalog).run(sql).rows(), header.get(1), header.get(2));
    } catch (QueryException e) {
      String reason = e.getMessage().replaceAll("'.*?'|\\d+", "_");
      if (refusals.merge(reason, 1, Integer::sum) == 1) {
        System.out.println("REFUSED " + sql + "\n  " + e.getMessage());
      }
      return;
    } catch (RuntimeException | AssertionError e) {
      actual = List.of(e + " at " + e.getStackTrace()[0]);
    }
    if (actual.equals(expected) || expected.equals(List.of(digest(actual)))) {
      right++;
    } else {
      wrong++;
      System.out.println(
          "WRONG "
              + sql
              + "\n  expected "
              + expected
              + "\n  got "
              + actual.stream().limit(30).toList());
    }
  }

  private static List<String> values(
      List<List<@Nullable Object>> rows, String types, String order) {
    Stream<String[]> texts =
        rows.stream()
            .map(
                row ->
                    IntStream.range(0, row.size())
                        .mapToObj(i -> text(row.get(i), types.charAt(i)))
                        .toArray(String[]::new));
    Comparator<String[]> byColumns = Arrays::compare;
    Stream<String> values =
        (order.equals("rowsort") ? texts.sorted(byColumns) : texts).flatMap(Stream::of);
    return (order.equals("valuesort") ? values.sorted() : values).toList();
  }

  private static String text(@Nullable Object value, char type) {
    if (!(value instanceof Number number)) {
      return value == null ? "NULL" : value.equals("") ? "(empty)" : value.toString();
    }
    BigDecimal exact = new BigDecimal(number.toString());
    return (type == 'R'
            ? exact.setScale(3, RoundingMode.HALF_EVEN)
            : exact.setScale(0, RoundingMode.DOWN))
        .toPlainString();
  }

  private static String digest(List<String> values) {
    try {
      MessageDigest md5 = MessageDigest.getInstance("MD5");
      values.forEach(value -> md5.update((value + "\n").getBytes(UTF_8)));
      return values.size() + " values hashing to " + HexFormat.of().formatHex(md5.digest());
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError(e);
    }
  }
}
