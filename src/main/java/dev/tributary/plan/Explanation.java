package dev.tributary.plan;

import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plans;
import dev.tributary.exec.Observer;
import dev.tributary.source.Connector;
import dev.tributary.source.HeldTable;
import dev.tributary.source.SourceQuery;
import dev.tributary.source.SourceTable;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A bound query as text: its operators, what each source is sent, and why the rest is local. If it
 * observed a run, each step also shows its rows, bytes and time.
 */
public final class Explanation implements Observer {
  private final BoundQuery query;
  private final Map<String, Plan> stages = Collections.synchronizedMap(new LinkedHashMap<>());
  private final Map<Plan, Measure> measures = Collections.synchronizedMap(new IdentityHashMap<>());

  private static final class Measure implements Step {
    final long start = System.nanoTime();
    final AtomicLong rows = new AtomicLong();
    final AtomicLong bytes = new AtomicLong();
    final AtomicLong spilled = new AtomicLong();
    volatile long end;

    @Override
    public void rows(int count) {
      rows.addAndGet(count);
    }

    @Override
    public void bytes(long count) {
      bytes.addAndGet(count);
    }

    @Override
    public void spilled(long count) {
      spilled.addAndGet(count);
    }

    @Override
    public void ended(@Nullable Throwable failure) {
      end = System.nanoTime();
    }

    String describe(boolean fetch) {
      double millis = ((end == 0 ? System.nanoTime() : end) - start) / 1e6;
      String traffic = fetch ? " bytes=" + bytes : spilled.get() > 0 ? " spilled=" + spilled : "";
      return String.format(Locale.ROOT, " [rows=%s%s time=%.1f ms]", rows, traffic, millis);
    }
  }

  public Explanation(BoundQuery query) {
    this.query = query;
  }

  @Override
  public Step fetching(Plan.Fetch fetch, String source, String text) {
    return running(fetch);
  }

  @Override
  public Step running(Plan operator) {
    return measures.computeIfAbsent(operator, _ -> new Measure());
  }

  @Override
  public void planned(String name, Plan plan) {
    stages.put(name, plan);
  }

  /** One line per step, with its inputs indented below it. */
  public String text() {
    StringBuilder text = new StringBuilder();
    if (stages.isEmpty()) {
      write(query.plan(), "", text);
      for (Plan part : query.fetchedFirst()) {
        text.append("Fetched first, so that its keys or rows can go into the queries above:\n");
        write(part, "  ", text);
      }
    }
    stages.forEach(
        (name, plan) -> {
          boolean alone = stages.size() == 1;
          text.append(alone ? "" : name + ":\n");
          write(plan, alone ? "" : "  ", text);
        });
    return text.toString();
  }

  private void write(Plan plan, String indent, StringBuilder text) {
    Measure measure = measures.get(plan);
    String figures = measure == null ? "" : measure.describe(plan instanceof Plan.Fetch);
    if (plan instanceof Plan.Fetch(Plan pushed)) {
      List<SourceTable> tables = SourceTable.in(pushed);
      String sources =
          tables.stream().map(SourceTable::source).distinct().collect(Collectors.joining(", "));
      String sent = ((SourceQuery) SourceTable.runner(pushed).connector().offer(pushed)).text();
      text.append(indent)
          .append("Fetch from ")
          .append(sources)
          .append(figures)
          .append(": ")
          .append(sent)
          .append('\n');
      return;
    }
    text.append(indent)
        .append(PlanText.of(plan))
        .append(figures)
        .append(whyLocal(plan))
        .append('\n');
    plan.inputs().forEach(input -> write(input, indent + "  ", text));
  }

  /** The reason, for an operator whose inputs all come straight from sources. */
  private static String whyLocal(Plan plan) {
    if (plan.inputs().isEmpty() || !plan.inputs().stream().allMatch(Plan.Fetch.class::isInstance)) {
      return "";
    }
    Plan whole = Plans.mapInputs(plan, input -> input.inputs().getFirst());
    Connector source = Placement.sourceOf(whole);
    if (source == null) {
      return SourceTable.in(whole).stream().anyMatch(HeldTable.class::isInstance)
          ? " -- local: it needs rows that were fetched first"
          : " -- local: its inputs are in different sources";
    }
    return source.offer(whole) instanceof Connector.Refusal(String reason)
        ? " -- local: " + reason
        : "";
  }
}
