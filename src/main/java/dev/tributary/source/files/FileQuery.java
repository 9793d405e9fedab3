package dev.tributary.source.files;

import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plans;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Field;
import dev.tributary.batch.Scope;
import dev.tributary.source.Connector;
import dev.tributary.source.SourceQuery;
import io.smallrye.mutiny.Multi;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Filters and projections over a scan, of which files use the conditions to skip rows. */
record FileQuery(
    SourceFiles files, Plan.Scan scan, List<Expr> conditions, Function<FileScan, Part> parts)
    implements SourceQuery {

  static Connector.Offer offer(SourceFiles files, Plan plan, Function<FileScan, Part> parts) {
    List<Expr> conditions = new ArrayList<>();
    Plan below = plan;
    while (below instanceof Plan.Filter || below instanceof Plan.Project) {
      if (below instanceof Plan.Filter filter) {
        conditions.addAll(filter.condition().conjuncts());
      } else if (below instanceof Plan.Project project && !conditions.isEmpty()) {
        // Inlining what is computed could multiply it, and would seldom let a row be skipped.
        conditions.removeIf(
            condition ->
                condition.columns().stream()
                    .anyMatch(column -> project.expressions().get(column) instanceof Expr.Call));
        conditions.replaceAll(condition -> Plans.inline(condition, project.expressions()));
      }
      below = below.inputs().getFirst();
    }
    return below instanceof Plan.Scan scan && (plan instanceof Plan.Scan || !conditions.isEmpty())
        ? new FileQuery(files, scan, conditions, parts)
        : new Connector.Refusal("files compute nothing");
  }

  @Override
  public String text() {
    String read = "read " + files.name() + " (" + names(IntStream.range(0, scan.width())) + ")";
    BitSet tested = Expr.and(conditions).columns();
    return tested.isEmpty() ? read : read + ", skipping by " + names(tested.stream());
  }

  private String names(IntStream columns) {
    List<Field> fields = scan.table().fields();
    return columns
        .mapToObj(column -> fields.get(scan.columns().get(column)).name())
        .collect(Collectors.joining(", "));
  }

  @Override
  public boolean onlySkips() {
    return true;
  }

  @Override
  public Multi<Batch> read(Scope scope, LongConsumer received) {
    return read(() -> new Sieve(Expr.and(conditions)), scope, received);
  }

  @Override
  public Multi<Batch> read(Scope scope, LongConsumer received, Function<Expr, Selector> compiler) {
    return read(() -> new Sieve(Expr.and(conditions), compiler), scope, received);
  }

  private Multi<Batch> read(Supplier<Sieve> sieve, Scope scope, LongConsumer received) {
    Part.Group root =
        () -> {
          Part part = parts.apply(new FileScan(scan, sieve.get(), scope, received));
          return part instanceof Part.Group group ? group.parts() : List.of(part);
        };
    return files.read(root, scope);
  }
}
