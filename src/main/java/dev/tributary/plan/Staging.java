package dev.tributary.plan;

import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plans;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Scope;
import dev.tributary.exec.Execution;
import dev.tributary.exec.Observer;
import dev.tributary.source.HeldTable;
import dev.tributary.source.SourceTable;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Runs a plan over several sources in rounds. Each round fetches the small parts that {@link
 * SmallInputs} picks, at once, and plans the rest with their rows in hand.
 */
final class Staging {
  /** A part that turns out larger than this is left to stream after all. */
  private static final long MAX_ROWS = 2_000_000;

  /** Held rows cannot spill, so they have only a share of the query's memory. */
  private static final int SHARE_OF_EACH = 4;

  private static final int SHARE_OF_ALL = 2;
  private static final long LIGHT_ROWS = 2048;

  private final Placement placement;
  private final Arrivals arrivals;
  private final Scope scope;
  private final Observer observer;
  private final Set<Plan> tooLarge = ConcurrentHashMap.newKeySet();
  private final Set<SourceTable> stoodIn = ConcurrentHashMap.newKeySet();
  private final AtomicInteger names = new AtomicInteger();
  private final AtomicLong heldBytes = new AtomicLong();

  Staging(Placement placement, Arrivals arrivals, Scope scope, Observer observer) {
    this.placement = placement;
    this.arrivals = arrivals;
    this.scope = scope;
    this.observer = observer;
  }

  /** {@code name} is that of the table which the rows become, if they do. */
  Multi<Batch> run(Plan placed, String name) {
    SmallInputs small = new SmallInputs(placed, placement, arrivals, stoodIn);
    List<Plan> parts = small.parts().stream().filter(part -> !tooLarge.contains(part)).toList();
    if (parts.isEmpty()) {
      Plan last = placement.finish(placed);
      observer.planned(name, last);
      return SmallInputs.branches(last)
          ? new Execution(scope, observer, arrivals::arrived).run(last)
          : new Execution(scope, observer).run(last);
    }
    Map<Plan, HeldTable> held = new ConcurrentHashMap<>();
    Uni<List<Void>> fetched =
        Uni.join().all(parts.stream().map(part -> hold(part, held)).toList()).andFailFast();
    return fetched
        .chain(
            () -> {
              held.keySet().stream().filter(small::standsIn).map(held::get).forEach(stoodIn::add);
              Uni<Plan> next = Uni.createFrom().item(() -> replan(placed, held));
              long rows = held.values().stream().mapToLong(HeldTable::estimatedRows).sum();
              return rows > LIGHT_ROWS ? next.runSubscriptionOn(scope.workers()) : next;
            })
        .onItem()
        .transformToMulti(next -> run(next, name));
  }

  private Uni<Void> hold(Plan part, Map<Plan, HeldTable> held) {
    String name = "held" + names.incrementAndGet();
    Holding holding = new Holding();
    return run(part, name)
        .select()
        .first(holding::add)
        .onItem()
        .ignoreAsUni()
        .invoke(
            () -> {
              List<Batch> batches = List.copyOf(holding.batches);
              if (holding.fits) {
                arrivals.arrived(part, holding.rows);
                held.put(part, scope.guarded(() -> new HeldTable(name, part.types(), batches)));
              } else {
                arrivals.overflowed(part);
                tooLarge.add(part);
                batches.forEach(Batch::close);
                heldBytes.addAndGet(-holding.bytes);
              }
            });
  }

  /** What has arrived of one part. */
  private final class Holding {
    final List<Batch> batches = Collections.synchronizedList(new ArrayList<>());
    long rows;
    long bytes;
    boolean fits = true;

    boolean add(Batch batch) {
      batches.add(batch);
      rows += batch.rows();
      bytes += batch.bytes();
      fits =
          heldBytes.addAndGet(batch.bytes()) <= scope.limitBytes() / SHARE_OF_ALL
              && bytes <= scope.limitBytes() / SHARE_OF_EACH
              && rows <= MAX_ROWS;
      return fits;
    }
  }

  private Plan replan(Plan placed, Map<Plan, HeldTable> held) {
    Plan plan = new Binding(Map.of()).bind(scope.guarded(() -> substitute(placed, held)));
    boolean misjudged =
        held.entrySet().stream()
            .anyMatch(
                e -> e.getValue().estimatedRows() > 10 * Estimates.rows(e.getKey()) + LIGHT_ROWS);
    return placement.apply(misjudged ? JoinOrder.apply(plan) : plan);
  }

  /** Puts in the held rows, uses them on what they are joined with, and forgets the placement. */
  private Plan substitute(Plan plan, Map<Plan, HeldTable> held) {
    HeldTable own = held.get(plan);
    if (own != null) {
      return own.estimatedRows() == 0 ? new Plan.Values(plan.types(), List.of()) : own.scan();
    }
    if (plan instanceof Plan.Fetch fetch) {
      return fetch.input();
    }
    List<Plan> inputs =
        new ArrayList<>(plan.inputs().stream().map(input -> substitute(input, held)).toList());
    for (int small = 0; small < inputs.size() && SmallInputs.isJoin(plan); small++) {
      HeldTable table = held.get(plan.inputs().get(small));
      if (table == null) {
        inputs.set(1 - small, narrowedByStandIn(plan, small, inputs.get(1 - small), held));
        continue;
      }
      boolean constants =
          table.estimatedRows() == 1
              && Placement.mayTell(inputs.get(1 - small))
              && plan instanceof Plan.Join join
              && join.kind() == Plan.Join.Kind.INNER;
      boolean semi =
          small == 1 && plan instanceof Plan.Join join && join.kind() == Plan.Join.Kind.SEMI;
      boolean sentAnyway =
          constants
              ? placement.takesWithRows(inputs.get(1 - small))
              : semi && placement.takesWithRows(Plans.withInputs(plan, inputs));
      if (!sentAnyway) {
        for (Narrowing.Link link : Narrowing.links(plan, small)) {
          inputs.set(1 - small, narrowed(inputs.get(1 - small), link, table));
        }
      }
      if (constants) {
        return withConstants((Plan.Join) plan, small, table, inputs.get(1 - small));
      }
    }
    return Plans.withInputs(plan, inputs);
  }

  /** Uses the keys of a table that stands in for the join's small side, if one does. */
  private Plan narrowedByStandIn(Plan join, int small, Plan large, Map<Plan, HeldTable> held) {
    for (Narrowing.Link link : Narrowing.links(join, small)) {
      for (Origin origin : Origin.of(join.inputs().get(small), link.small())) {
        HeldTable table = held.get(origin.rows());
        if (table != null) {
          Narrowing.Link own = new Narrowing.Link(link.large(), link.comparison(), origin.value());
          return stoodIn.contains(table) ? narrowed(large, own, table) : large;
        }
      }
    }
    return large;
  }

  private Plan narrowed(Plan large, Narrowing.Link link, HeldTable table) {
    return Narrowing.atScans(
        large, link.large(), new KeyFilter(link, table, placement, scope)::apply);
  }

  /**
   * A join with one row is a filter and a projection, so its source may then take what is above.
   */
  private static Plan withConstants(Plan.Join join, int small, HeldTable table, Plan large) {
    Batch batch =
        table.batches().stream().filter(some -> some.rows() > 0).findFirst().orElseThrow();
    List<Expr> row =
        batch.columns().stream()
            .<Expr>map(column -> new Expr.Constant(column.get(0), column.type()))
            .toList();
    List<Expr> columns =
        small == 0 ? Plans.concat(row, large.refs()) : Plans.concat(large.refs(), row);
    return Plans.project(
        Plans.filter(large, Plans.inline(join.condition(), columns).conjuncts()), columns);
  }
}
