package dev.tributary.plan;

import dev.tributary.algebra.AggregateCall;
import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plans;
import dev.tributary.algebra.SortKey;
import dev.tributary.batch.Field;
import dev.tributary.batch.Type;
import dev.tributary.exec.kernel.Evaluator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** One operator as a line for people to read, with its input's columns by name. */
final class PlanText {
  private static final int MAX_ITEMS = 20;

  private final List<String> columns;

  private PlanText(Plan plan) {
    this.columns = plan.inputs().stream().flatMap(input -> names(input).stream()).toList();
  }

  static String of(Plan plan) {
    return new PlanText(plan).describe(plan);
  }

  private static List<String> names(Plan plan) {
    PlanText text = new PlanText(plan);
    List<String> own =
        switch (plan) {
          case Plan.Scan scan ->
              scan.columns().stream().map(scan.table().fields()::get).map(Field::name).toList();
          case Plan.Project project ->
              project.expressions().stream().map(text::expression).toList();
          case Plan.Aggregate aggregate ->
              Plans.concat(
                  aggregate.keys().stream().map(text::expression).toList(),
                  aggregate.calls().stream().map(text::call).toList());
          case Plan.Window window ->
              Plans.concat(
                  text.columns, window.calls().stream().map(c -> text.call(c.call())).toList());
          case Plan.Join join when join.kind() == Plan.Join.Kind.MARK ->
              Plans.concat(text.columns.subList(0, plan.width() - 1), List.of("matched"));
          default -> text.columns;
        };
    return IntStream.range(0, plan.width())
        .mapToObj(i -> i < own.size() && own.get(i).length() <= 60 ? own.get(i) : "#" + (i + 1))
        .toList();
  }

  private String describe(Plan plan) {
    return switch (plan) {
      case Plan.Scan scan -> "Scan " + String.join(".", scan.table().path());
      case Plan.Fetch _ -> "Fetch";
      case Plan.Values values -> "Values: " + values.rows().size() + " rows";
      case Plan.Filter filter -> "Filter: " + expression(filter.condition());
      case Plan.Project project -> "Project: " + list(project.expressions(), this::expression);
      case Plan.Aggregate aggregate ->
          "Aggregate: "
              + list(aggregate.calls(), this::call)
              + clause(" by ", aggregate.keys(), this::expression);
      case Plan.Sort sort -> "Sort: " + list(sort.keys(), this::key);
      case Plan.Limit limit ->
          "Limit: " + expression(limit.fetch()) + " offset " + expression(limit.offset());
      case Plan.Window window ->
          "Window: "
              + list(window.calls(), call -> call(call.call()))
              + clause(" partition by ", window.partition(), columns::get)
              + clause(" order by ", window.order(), this::key);
      case Plan.GapFill fill ->
          "Fill gaps: every "
              + expression(fill.stride())
              + " from "
              + expression(fill.first())
              + " to "
              + expression(fill.last());
      case Plan.Union _ -> "Union all";
      case Plan.Join join -> "Join " + join.kind() + ": " + expression(join.condition());
      case Plan.AsofJoin join ->
          "Join ASOF: " + expression(join.condition()) + " nearest " + expression(join.match());
    };
  }

  private String key(SortKey key) {
    return columns.get(key.column())
        + (key.descending() ? " desc" : "")
        + (key.nullsFirst() == key.descending()
            ? ""
            : key.nullsFirst() ? " nulls first" : " nulls last");
  }

  private String call(AggregateCall call) {
    return call.function()
        + (call.distinct() ? "(distinct " : "(")
        + list(call.arguments(), this::expression)
        + clause(" order by ", call.order(), this::key)
        + ")"
        + (call.filter() == null ? "" : " filter " + expression(call.filter()));
  }

  private String expression(Expr expression) {
    return switch (expression) {
      case Expr.Ref ref -> columns.get(ref.index());
      case Expr.Parameter parameter -> "{" + parameter.name() + "}";
      case Expr.Constant constant -> constant(constant);
      case Expr.Call call when call.isCall("cast") ->
          expression(call.argument(0)) + "::" + call.type();
      case Expr.Call call when call.function().matches("\\W+|and|or|i?like") ->
          call.arguments().stream()
              .map(this::expression)
              .collect(Collectors.joining(" " + call.function() + " ", "(", ")"));
      case Expr.Call call -> call.function() + "(" + list(call.arguments(), this::expression) + ")";
    };
  }

  private static String constant(Expr.Constant constant) {
    Type type = constant.type();
    if (constant.value() == null || type.isNumber() || type.equals(Type.BOOLEAN)) {
      return String.valueOf(constant.value());
    }
    return type.isNested() || type.equals(Type.BINARY)
        ? type.toString()
        : "'" + Evaluator.constant(constant.castTo(Type.VARCHAR)) + "'";
  }

  private static <T> String clause(String words, List<T> items, Function<T, String> text) {
    return items.isEmpty() ? "" : words + list(items, text);
  }

  private static <T> String list(List<T> items, Function<T, String> text) {
    String shown = items.stream().limit(MAX_ITEMS).map(text).collect(Collectors.joining(", "));
    return items.size() > MAX_ITEMS
        ? shown + ", and " + (items.size() - MAX_ITEMS) + " more"
        : shown;
  }
}
