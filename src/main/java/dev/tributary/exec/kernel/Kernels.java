package dev.tributary.exec.kernel;

import dev.tributary.algebra.Expr;
import dev.tributary.batch.ColumnBuilder;
import dev.tributary.batch.Type;
import dev.tributary.function.RowFunction;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Picks a kernel for each call. A call that has none goes through the row-wise adapter. */
final class Kernels {
  private Kernels() {}

  static Kernel compile(Expr expression) {
    return kernel(expression.rewrite(Evaluator::fold), true);
  }

  /** With {@code byCode}, the largest parts that read one column use its codes. */
  private static Kernel kernel(Expr expression, boolean byCode) {
    return switch (expression) {
      case Expr.Ref ref -> frame -> frame.column(ref.index());
      case Expr.Constant constant -> frame -> Vector.of(constant, frame.arena());
      case Expr.Call call when byCode && OncePerCode.suits(call) ->
          new OncePerCode(call.columns().nextSetBit(0), kernel(call, false));
      case Expr.Call call ->
          kernel(call, call.arguments().stream().map(it -> kernel(it, byCode)).toList());
      case Expr.Parameter parameter ->
          throw new IllegalArgumentException(parameter + " is unbound");
    };
  }

  private static Kernel kernel(Expr.Call call, List<Kernel> arguments) {
    Kernel special =
        switch (call.function()) {
          case "and" -> Logic.connect(arguments, false);
          case "or" -> Logic.connect(arguments, true);
          case "not" -> Logic.not(arguments.getFirst());
          case "is_null" -> Logic.nullTest(arguments.getFirst(), true);
          case "is_not_null" -> Logic.nullTest(arguments.getFirst(), false);
          case "case" -> Branches.ofCase(arguments, call.type());
          case "coalesce" -> Branches.ofCoalesce(arguments, call.type());
          case "in" ->
              Members.canHold(call)
                  ? new Members(call, arguments.getFirst())
                  : expanded(call, arguments);
          case "not_distinct", "nullif" -> expanded(call, arguments);
          case "cast" -> CastLoops.relabel(call, arguments.getFirst());
          case "||", "concat" ->
              new Concatenation(arguments, call.isCall("||"), rowWise(call, columns(arguments)));
          case "substr" -> TextLoops.substring(call, arguments.getFirst());
          default -> null;
        };
    if (special != null) {
      return special;
    }
    Output.Loop loop = loop(call);
    return loop == null ? rowWise(call, arguments) : Output.kernel(call, arguments, loop);
  }

  private static Output.@Nullable Loop loop(Expr.Call call) {
    return switch (call.function()) {
      case "=", "<>", "<", "<=", ">", ">=" -> ComparisonLoops.find(call);
      case "+", "-", "*", "/", "%" -> ArithmeticLoops.find(call);
      case "negate", "abs", "floor", "ceil", "sqrt" -> ArithmeticLoops.findUnary(call);
      case "cast" -> CastLoops.find(call);
      case "like", "ilike", "starts_with", "ends_with", "contains" -> TextLoops.findMatch(call);
      case "length" -> TextLoops::length;
      case "date_bin" -> TimeLoops.findBin(call);
      case "date_trunc" -> TimeLoops.findTruncation(call);
      case "date_part" -> TimeLoops.findPart(call);
      case "timezone" -> ZoneLoops.findConversion(call);
      case "date_trunc_wallclock" -> ZoneLoops.findTruncation(call);
      case "date_bin_wallclock" -> ZoneLoops.findBin(call);
      default -> null;
    };
  }

  /** Kernels that read arguments which are already evaluated. */
  private static List<Kernel> columns(List<Kernel> arguments) {
    return IntStream.range(0, arguments.size())
        .<Kernel>mapToObj(index -> frame -> frame.column(index))
        .toList();
  }

  /** A function that is spelled out in others, over arguments that are evaluated once. */
  private static Kernel expanded(Expr.Call call, List<Kernel> arguments) {
    Type type = call.argument(0).type();
    Expr first = new Expr.Ref(0, type);
    List<Expr> equalities =
        IntStream.range(1, arguments.size())
            .<Expr>mapToObj(i -> Expr.predicate("=", first, new Expr.Ref(i, type)))
            .toList();
    Expr bothNull =
        Expr.predicate(
            "and",
            Expr.predicate("is_null", first),
            Expr.predicate("is_null", new Expr.Ref(1, type)));
    Kernel expansion =
        kernel(
            switch (call.function()) {
              case "in" -> new Expr.Call("or", equalities, Type.BOOLEAN);
              case "nullif" ->
                  new Expr.Call(
                      "case",
                      List.of(equalities.getFirst(), new Expr.Constant(null, type), first),
                      type);
              default -> Expr.predicate("coalesce", equalities.getFirst(), bothNull);
            },
            false);
    return frame -> expansion.evaluate(frame.over(Kernel.evaluateAll(arguments, frame)));
  }

  private static Kernel rowWise(Expr.Call call, List<Kernel> arguments) {
    RowFunction function = new RowFunction(call);
    return frame -> {
      Vector[] vectors = Kernel.evaluateAll(arguments, frame);
      ColumnBuilder result = new ColumnBuilder(call.type(), frame.rows(), frame.arena());
      for (int i = 0; i < frame.rows(); i++) {
        int row = i;
        frame.arena().scope().check();
        result.append(
            frame.isActive(row) ? function.apply(index -> vectors[index].get(row)) : null);
      }
      return Vector.of(result.build());
    };
  }

  /** The value of an argument that is a constant other than NULL. */
  static @Nullable Object constant(Expr.Call call, int index) {
    return call.argument(index) instanceof Expr.Constant constant ? constant.value() : null;
  }
}
