package dev.tributary.differential;

import dev.tributary.algebra.Plan;
import dev.tributary.batch.QueryException;
import dev.tributary.corpus.Deployment;
import dev.tributary.corpus.Differences;
import dev.tributary.corpus.DuckDb;
import dev.tributary.corpus.Engine;
import dev.tributary.corpus.Placement;
import dev.tributary.differential.Queries.Query;
import dev.tributary.differential.Tally.Outcome;
import dev.tributary.exec.Observer;
import dev.tributary.plan.BoundQuery;
import io.vertx.core.Vertx;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** One set of tables, in DuckDB and in each placement, and the queries that run on it. */
final class Round implements AutoCloseable {
  /** Query n runs on the tables of round {@code n / QUERIES}, so its number reproduces it. */
  static final int QUERIES = 100;

  private static final int SHRINKING_TRIES = 300;

  /** Tables in memory, with a budget so small that even these rows spill, or do not fit at all. */
  private static final String TIGHT = "tight";

  private static final long TIGHT_BYTES = 16 << 10;

  private static final List<Placement> USERS =
      List.of(
          Placement.CLICKHOUSE_COMPILING,
          Placement.CLICKHOUSE_READONLY,
          Placement.CLICKHOUSE_COMPATIBILITY,
          Placement.CLICKHOUSE);
  private static final List<Placement> MIXES =
      List.of(Placement.MIXED_1, Placement.MIXED_2, Placement.MIXED_3);

  /** Every placement that is not named here, so a new one takes part as soon as it exists. */
  private static final List<Placement> OTHERS =
      Stream.of(Placement.values())
          .filter(p -> !USERS.contains(p) && !MIXES.contains(p))
          .filter(p -> p != Placement.INFLUXDB && p != Placement.INFLUXDB_1 && p != Placement.CSV)
          .toList();

  private record Target(String placement, Engine engine) {}

  private record Verdict(Outcome outcome, String detail, Set<String> traits) {}

  private final long number;
  private final Tables tables;
  private final DuckDb duckDb;
  private final List<Target> targets = new ArrayList<>();
  private Deployment deployment;

  /** Starts with the tables only in DuckDB. */
  Round(long number) throws SQLException {
    this.number = number;
    tables = new Tables(number);
    duckDb = new DuckDb(tables.data());
  }

  /** Adds the tables in memory, where all of a query runs here. */
  void addMemory() {
    targets.add(new Target("memory", new Engine(tables.data(), Engine.MEMORY_BYTES)));
    targets.add(new Target(TIGHT, new Engine(tables.data(), TIGHT_BYTES << (number % 3))));
  }

  /** The rounds take the ClickHouse users and the mixes in turn, and each a third of the others. */
  List<Placement> usualPlacements() {
    Stream<Placement> inTurn =
        Stream.of(USERS, List.of(Placement.INFLUXDB), MIXES)
            .map(group -> group.get((int) (number % group.size())));
    return Stream.concat(inTurn, OTHERS.stream().filter(p -> OTHERS.indexOf(p) % 3 == number % 3))
        .toList();
  }

  void addSources(Vertx vertx, Path directory, List<Placement> placements) {
    deployment = new Deployment(tables.data(), directory);
    for (Placement placement : placements) {
      targets.add(new Target(placement.toString(), new Engine(vertx, deployment, placement)));
    }
  }

  /** Runs one query everywhere, and stops at the first placement that does not agree. */
  void run(long seed, Tally tally) {
    Dice dice = new Dice(seed);
    Query query;
    List<List<Object>> expected;
    try {
      // Empty answers agree too easily, so most are passed over.
      do {
        query = Queries.generate(dice, tables);
        expected = ask(query);
      } while (expected.isEmpty() && dice.percent(80));
    } catch (SQLException e) {
      tally.add(
          Outcome.DUCKDB_REFUSED,
          "query " + seed + ": " + e.getMessage().lines().limit(2).toList());
      return;
    }
    for (Target target : targets) {
      Verdict verdict = judge(query, expected, target);
      if (verdict.outcome() != Outcome.AGREED) {
        tally.add(
            verdict.outcome(),
            "query %d on %s: %s"
                .formatted(seed, target.placement(), shrink(query, target, verdict)));
        return;
      }
      tally.ran(target.placement(), verdict.traits());
    }
    tally.agreed(!expected.isEmpty());
  }

  private List<List<Object>> ask(Query query) throws SQLException {
    return duckDb.rows(query.tree().sql(Differences::forDuckDb), query.parameters());
  }

  private Optional<List<List<Object>>> tryAsking(Query query) {
    try {
      return Optional.of(ask(query));
    } catch (SQLException _) {
      return Optional.empty();
    }
  }

  private Optional<List<List<Object>>> secondOpinion(Query query) {
    String sql = query.tree().sql(Differences::forDuckDb);
    try {
      return Optional.of(duckDb.secondOpinion(sql, query.parameters()));
    } catch (SQLException _) {
      return Optional.empty();
    }
  }

  private Verdict judge(Query query, List<List<Object>> expected, Target target) {
    List<String> sent = new CopyOnWriteArrayList<>();
    Set<String> traits = ConcurrentHashMap.newKeySet();
    Observer observer =
        new Observer() {
          @Override
          public Step fetching(Plan.Fetch fetch, String source, String text) {
            sent.add(text);
            return Step.NONE;
          }

          @Override
          public Step running(Plan operator) {
            return new Step() {
              @Override
              public void spilled(long count) {
                traits.add("spilled");
              }
            };
          }
        };
    try {
      BoundQuery bound = target.engine().plan(query.tree().sql(), query.parameters(), true);
      Supplier<List<List<Object>>> run =
          () -> Answers.of(bound.fields(), target.engine().rows(bound, observer));
      List<List<Object>> first = run.get();
      // A second run is planned with what the first one showed.
      boolean again = sent.size() > 2 && Answers.same(expected, first, query.ordered());
      List<List<Object>> actual = again ? run.get() : first;
      if (Answers.same(expected, actual, query.ordered())) {
        if (bound.plan() instanceof Plan.Fetch) {
          traits.add("pushed whole");
        }
        traits.add("agreed");
        return new Verdict(Outcome.AGREED, "", traits);
      }
      boolean vindicated =
          secondOpinion(query)
              .filter(rows -> Answers.same(rows, actual, query.ordered()))
              .isPresent();
      String detail = Answers.difference(expected, actual, query.ordered()) + "\nsent " + sent;
      return new Verdict(vindicated ? Outcome.DUCKDB_WRONG : Outcome.DIFFERED, detail, Set.of());
    } catch (QueryException e) {
      if (e.code() == QueryException.Code.OUT_OF_MEMORY && target.placement().equals(TIGHT)) {
        return new Verdict(Outcome.AGREED, "", Set.of("did not fit"));
      }
      Outcome outcome =
          switch (e.code()) {
            case INVALID_SQL, INVALID_PARAMETER -> Outcome.WE_REFUSED;
            default -> Differences.mayRaise(e) ? Outcome.OVERFLOWED : Outcome.FAILED;
          };
      return new Verdict(outcome, e.getMessage() + "\nsent " + sent, Set.of());
    } catch (RuntimeException | AssertionError | StackOverflowError e) {
      return new Verdict(
          Outcome.FAILED,
          e + " at " + List.of(e.getStackTrace()).stream().limit(5).toList(),
          Set.of());
    }
  }

  /** Describes the smallest query found that has the same outcome. */
  private String shrink(Query query, Target target, Verdict verdict) {
    Query smallest = query;
    Verdict last = verdict;
    int tries = verdict.outcome() == Outcome.OVERFLOWED ? 0 : SHRINKING_TRIES;
    List<Node> candidates = query.tree().simpler().toList();
    // After a success it carries on from the same place, since the earlier steps have just failed.
    for (int i = 0; i < candidates.size() && tries-- > 0; i++) {
      Query candidate = new Query(candidates.get(i), query.parameters());
      Verdict next = tryAsking(candidate).map(rows -> judge(candidate, rows, target)).orElse(null);
      if (next != null && next.outcome() == verdict.outcome()) {
        smallest = candidate;
        last = next;
        candidates = candidate.tree().simpler().toList();
        i--;
      }
    }
    return smallest.tree().sql() + " " + query.parameters() + "\n" + last.detail();
  }

  @Override
  public void close() throws SQLException {
    targets.forEach(target -> target.engine().close());
    if (deployment != null) {
      deployment.close();
    }
    duckDb.close();
  }
}
