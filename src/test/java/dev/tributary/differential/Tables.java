package dev.tributary.differential;

import dev.tributary.corpus.TableData;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Random tables of awkward values: one large, two small, and one that is often empty. */
final class Tables {
  private final Dice dice;
  private final List<TableData> data = new ArrayList<>();
  private final Map<String, Map<String, Sort>> schemas = new LinkedHashMap<>();

  /** MySQL has no NaN, and would otherwise never get a table with dates or decimals. */
  private final boolean finite;

  /** Cassandra has only milliseconds, and would otherwise never get a table. */
  private final ChronoUnit tick;

  Tables(long seed) {
    dice = new Dice(seed);
    finite = seed % 4 == 3;
    tick = seed % 3 == 2 ? ChronoUnit.MILLIS : ChronoUnit.MICROS;
    List<Integer> sizes =
        dice.shuffled(
            List.of(
                dice.between(30, 60), dice.between(5, 9), dice.between(3, 6), dice.between(0, 1)));
    sizes.forEach(size -> add("t" + data.size(), size));
  }

  List<TableData> data() {
    return data;
  }

  /** Each table's columns. In all of them {@code id} and {@code time} are unique and never NULL. */
  Map<String, Map<String, Sort>> schemas() {
    return schemas;
  }

  /** Half of the tables keep to what a measurement and a CSV file can hold. */
  private void add(String name, int size) {
    boolean plain = dice.percent(50);
    Map<String, Sort> schema = new LinkedHashMap<>();
    List<TableData.Column> columns = new ArrayList<>();
    List<List<String>> rows = new ArrayList<>();
    Set<String> times = new HashSet<>();
    for (int id = 1; id <= size; id++) {
      rows.add(new ArrayList<>(List.of(String.valueOf(id), unusedTime(times))));
    }
    schema.put("id", Sort.INT);
    schema.put("time", Sort.TIME);
    columns.add(new TableData.Column("id", dice.of("UInt8", "UInt32", "Int64")));
    columns.add(
        new TableData.Column("time", dice.of("DateTime64(6)", "DateTime64(6, 'Asia/Kolkata')")));
    for (Recipe recipe : recipes(plain)) {
      int nulls = dice.of(List.of(0, 15, 15, 40));
      String type = nulls == 0 ? recipe.type() : "Nullable(" + recipe.type() + ")";
      schema.put(recipe.name(), recipe.sort());
      columns.add(
          new TableData.Column(
              recipe.name(), recipe.name().equals("tag") ? "LowCardinality(" + type + ")" : type));
      rows.forEach(row -> row.add(dice.percent(nulls) ? null : dice.of(recipe.values())));
    }
    schemas.put(name, schema);
    data.add(new TableData(name, columns, rows));
  }

  private record Recipe(String name, Sort sort, String type, List<String> values) {}

  private List<Recipe> recipes(boolean plain) {
    List<String> floats =
        Sort.FLOAT.samples().stream().filter(f -> !(plain || finite) || f.contains(".")).toList();
    List<String> texts =
        dice.shuffled(Sort.TEXT.samples()).stream()
            .filter(s -> !plain || !s.isEmpty())
            .limit(8)
            .toList();
    List<Recipe> recipes =
        new ArrayList<>(
            List.of(
                new Recipe(
                    "k",
                    Sort.INT,
                    dice.of("UInt8", "Int32", "Int64"),
                    List.of("0", "1", "1", "2", "3", "5")),
                new Recipe("n", Sort.INT, dice.of("Int8", "Int16", "Int64"), Sort.INT.samples()),
                new Recipe("w", Sort.WIDE, "Int64", Sort.WIDE.samples()),
                new Recipe("f", Sort.FLOAT, "Float64", floats),
                new Recipe("s", Sort.TEXT, "String", texts),
                new Recipe("tag", Sort.TEXT, "String", List.of("a", "b", "A", "a b", "日本")),
                new Recipe("b", Sort.BOOL, "Bool", Sort.BOOL.samples())));
    if (!plain) {
      String type = dice.of("Date", "Date32");
      List<String> days =
          Sort.DATE.samples().stream()
              .filter(day -> type.equals("Date32") || !day.startsWith("196"))
              .toList();
      recipes.add(new Recipe("d", Sort.DATE, type, days));
    }
    if (!plain && dice.percent(60)) {
      recipes.add(
          new Recipe(
              "u",
              Sort.WIDE,
              "UInt64",
              List.of(
                  "0", "1", "9223372036854775807", "9223372036854775808", "18446744073709551615")));
    }
    if (!plain && dice.percent(60)) {
      List<String> seconds =
          Sort.TIME.samples().stream().filter(time -> !time.contains(".")).toList();
      recipes.add(new Recipe("stamp", Sort.TIME, dice.of("DateTime", "DateTime64(3)"), seconds));
    }
    if (!plain && dice.percent(60)) {
      recipes.add(new Recipe("m", Sort.DECIMAL, "Decimal(9, 2)", Sort.DECIMAL.samples()));
    }
    return recipes;
  }

  private String unusedTime(Set<String> used) {
    LocalDateTime time = LocalDateTime.parse(dice.of(Sort.TIME.samples())).truncatedTo(tick);
    while (!used.add(time.toString())) {
      time =
          time.plusNanos(
              dice.of(
                  List.of(
                      tick.getDuration().toNanos(),
                      500_000_000L,
                      60_000_000_000L,
                      5_400_000_000_000L)));
    }
    return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time);
  }
}
