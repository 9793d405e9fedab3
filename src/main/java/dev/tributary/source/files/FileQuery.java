package dev.tributary.source.files;

import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Field;
import dev.tributary.batch.Scope;
import dev.tributary.source.Connector;
import dev.tributary.source.Cutoff;
import dev.tributary.source.Need;
import dev.tributary.source.SourceQuery;
import io.smallrye.mutiny.Multi;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Filters and projections over a scan, of which files use the conditions to skip rows.
 *
 * @param testsRows whether the parts apply each {@link ColumnTest} that is exact
 */
record FileQuery(
    SourceFiles files, ScanPlan plan, boolean testsRows, Function<FileScan, Part> parts)
    implements SourceQuery {

  static Connector.Offer offer(
      SourceFiles files, Plan offered, boolean testsRows, Function<FileScan, Part> parts) {
    ScanPlan plan = ScanPlan.of(offered);
    return plan != null && (offered instanceof Plan.Scan || !plan.conditions().isEmpty())
        ? new FileQuery(files, plan, testsRows, parts)
        : new Connector.Refusal("files compute nothing");
  }

  @Override
  public String text() {
    String read =
        "read " + files.name() + " (" + names(IntStream.range(0, plan.scan().width())) + ")";
    BitSet tested = Expr.and(plan.conditions()).columns();
    return tested.isEmpty() ? read : read + ", skipping by " + names(tested.stream());
  }

  private String names(IntStream columns) {
    Plan.Scan scan = plan.scan();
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
    return read(() -> new Sieve(Expr.and(plan.conditions())), true, scope, received);
  }

  @Override
  public Multi<Batch> read(
      Scope scope, LongConsumer received, Function<Expr, Selector> compiler, Need need) {
    return read(() -> sieve(compiler, need.cutoff()), need.ordered(), scope, received);
  }

  private Multi<Batch> read(
      Supplier<Sieve> sieve, boolean ordered, Scope scope, LongConsumer received) {
    Part.Group root =
        () -> {
          Part part = parts.apply(new FileScan(plan.scan(), sieve.get(), scope, received));
          return part instanceof Part.Group group ? group.parts() : List.of(part);
        };
    return files.read(root, ordered, scope);
  }

  @Override
  public Plan remainder(Plan whole) {
    return testsRows ? plan.without(plan.safeColumns()) : whole;
  }

  private Sieve sieve(Function<Expr, Selector> compiler, @Nullable Cutoff cutoff) {
    BitSet exact = plan.safeColumns();
    BitSet used = ScanPlan.used(plan.without(exact));
    Map<Integer, ColumnTest> tests = new HashMap<>();
    plan.byColumn()
        .forEach(
            (column, condition) ->
                tests.put(
                    column,
                    new ColumnTest(
                        compiler.apply(condition), exact.get(column), !used.get(column))));
    Contest contest = null;
    if (cutoff != null
        && ScanPlan.atScan(plan.whole().refs().get(cutoff.key().column()), plan.whole())
            instanceof Expr.Ref key
        && !key.type().isNested()) {
      contest = new Contest(cutoff, key.index(), compiler);
    }
    return new Sieve(Expr.and(plan.conditions()), tests, contest);
  }
}
