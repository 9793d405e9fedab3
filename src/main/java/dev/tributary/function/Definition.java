package dev.tributary.function;

import dev.tributary.algebra.Expr;
import dev.tributary.function.Functions.Role;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One entry of the function table. */
public final class Definition {
  /** What a scalar function computes for one row. */
  interface Body {
    @Nullable Object apply(Row row);
  }

  private final Role role;
  private final List<String> names;
  private final List<Signature> signatures;
  private final String summary;
  private final Body body;
  private UnaryOperator<Expr.Call> refinement = UnaryOperator.identity();
  private boolean strict = true;

  /** {@code names} starts with the canonical one; {@code signatures} are split at semicolons. */
  private Definition(Role role, String names, String signatures, String summary, Body body) {
    this.role = role;
    this.names = List.of(names.split(" "));
    this.signatures = Stream.of(signatures.split("; ")).map(Signature::parse).toList();
    this.summary = summary;
    this.body = body;
  }

  static Definition scalar(String names, String signatures, String summary, Body body) {
    return new Definition(Role.SCALAR, names, signatures, summary, body);
  }

  /** An aggregate or window function, which an operator computes. */
  static Definition overRows(Role role, String names, String signatures, String summary) {
    return new Definition(
        role,
        names,
        signatures,
        summary,
        row -> {
          throw new IllegalStateException(names + " is not a scalar function");
        });
  }

  /** Adds what the signatures cannot say: a computed type, or a check of constant arguments. */
  Definition refined(UnaryOperator<Expr.Call> step) {
    refinement = step;
    return this;
  }

  /** The body sees NULL arguments, and an argument is evaluated only when the body reads it. */
  Definition seesNulls() {
    strict = false;
    return this;
  }

  public Role role() {
    return role;
  }

  public String name() {
    return names.getFirst();
  }

  public List<String> aliases() {
    return names.subList(1, names.size());
  }

  public List<String> signatures() {
    return signatures.stream().map(Signature::text).toList();
  }

  public String summary() {
    return summary;
  }

  boolean isStrict() {
    return strict;
  }

  Body body() {
    return body;
  }

  /** Takes the signature that needs the least conversion, and of those the first. */
  Expr.Call resolve(List<Expr> arguments) {
    Signature best = null;
    int least = Signature.NO_FIT;
    for (Signature signature : signatures) {
      int cost = signature.cost(arguments);
      if (cost < least) {
        best = signature;
        least = cost;
      }
    }
    if (best == null) {
      String takes = String.join(" or ", parameterLists());
      throw Errors.invalidSql(
          "it takes " + takes + (takes.contains("T") ? ", where T is a common type" : ""));
    }
    return refinement.apply(best.apply(name(), arguments));
  }

  private List<String> parameterLists() {
    return signatures().stream()
        .map(s -> "(" + s.substring(0, s.indexOf("->")).strip() + ")")
        .toList();
  }
}
