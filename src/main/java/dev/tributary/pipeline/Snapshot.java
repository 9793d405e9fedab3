package dev.tributary.pipeline;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.batch.Type;
import dev.tributary.config.PipelineDefinition;
import dev.tributary.config.SourceDefinition;
import dev.tributary.plan.ParameterException;
import dev.tributary.plan.PreparedQuery;
import dev.tributary.source.SourceTable;
import dev.tributary.sql.SqlException;
import io.smallrye.mutiny.Uni;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The sources, their tables and the pipelines planned for them, at one moment. A query holds one
 * from start to end, which keeps its sources open.
 */
public final class Snapshot {
  /** One source. Its {@code tables} are null if it has never answered. */
  public record Entry(
      SourceDefinition definition, OpenSource source, @Nullable List<SourceTable> tables) {
    Entry(SourceDefinition definition, OpenSource source) {
      this(definition, source, source.tables());
    }

    public List<SourceTable> knownTables() {
      return tables == null ? List.of() : tables;
    }

    boolean isCurrent() {
      return Objects.equals(tables, source.tables());
    }
  }

  private static final String QUERY = "spec.query";

  private final List<Entry> sources;
  private final List<SourceTable> tables;
  private final Map<String, Pipeline> pipelines = new LinkedHashMap<>();
  private final Map<String, Demand> demands = new HashMap<>();
  private final boolean pushdown;
  private final Cache<String, PreparedQuery> adHoc;
  private final AtomicInteger references = new AtomicInteger(1);

  /** Plans the pipelines, but takes over each plan of {@code previous} that is still valid. */
  Snapshot(
      List<Entry> sources,
      List<PipelineDefinition> definitions,
      @Nullable Snapshot previous,
      Registry.Options options) {
    this.sources = List.copyOf(sources);
    this.tables = sources.stream().flatMap(entry -> entry.knownTables().stream()).toList();
    this.pushdown = options.pushdown();
    this.adHoc =
        Caffeine.newBuilder().maximumSize(options.cachedPlans()).executor(Runnable::run).build();
    Set<SourceTable> present = new HashSet<>(tables);
    for (PipelineDefinition definition : definitions) {
      Pipeline before = previous == null ? null : previous.withSameSql(definition);
      pipelines.put(
          definition.name(),
          before instanceof Pipeline.Ready ready && present.containsAll(ready.query().tables())
              ? checked(definition, ready.query())
              : plan(definition));
    }
    pipelines.forEach((name, pipeline) -> demands.put(name, Demand.of(name, sourcesOf(pipeline))));
    sources.forEach(entry -> entry.source().retain());
  }

  /** In the order of the context file. */
  public List<Entry> sources() {
    return sources;
  }

  /** In the order of their files. */
  public Collection<Pipeline> pipelines() {
    return pipelines.values();
  }

  public boolean hasPipeline(String name) {
    return pipelines.containsKey(name);
  }

  /**
   * The pipeline of this name.
   *
   * @throws UnknownPipelineException if there is none. It lists no others, which the caller may
   *     have no right to see
   */
  public Pipeline pipeline(String name) {
    Pipeline pipeline = pipelines.get(name);
    if (pipeline == null) {
      throw new UnknownPipelineException(name, List.of());
    }
    return pipeline;
  }

  /** The sources that a pipeline is known to need. */
  public List<OpenSource> sourcesOf(Pipeline pipeline) {
    return switch (pipeline) {
      case Pipeline.Ready ready -> sourcesOf(ready.query());
      case Pipeline.Waiting waiting -> List.of(waiting.source());
      case Pipeline.Broken _ -> List.of();
    };
  }

  List<OpenSource> sourcesOf(PreparedQuery query) {
    Set<String> names =
        query.tables().stream().map(SourceTable::source).collect(Collectors.toSet());
    return sources.stream().map(Entry::source).filter(s -> names.contains(s.name())).toList();
  }

  Demand demandOf(Statement statement) {
    return statement instanceof Statement.Call call
        ? demands.getOrDefault(call.pipeline(), Demand.UNKNOWN)
        : Demand.UNKNOWN;
  }

  /** The pipeline of that name, if its SQL and parameters are the same. */
  @Nullable Pipeline withSameSql(PipelineDefinition definition) {
    Pipeline pipeline = pipelines.get(definition.name());
    return pipeline != null
            && pipeline.definition().query().equals(definition.query())
            && pipeline.definition().parameters().equals(definition.parameters())
        ? pipeline
        : null;
  }

  Pipeline.Ready ready(String name) {
    return switch (pipeline(name)) {
      case Pipeline.Ready ready -> ready;
      case Pipeline.Waiting waiting -> throw unavailable(waiting.source());
      case Pipeline.Broken broken -> throw broken.failure();
    };
  }

  /** Plans ad-hoc SQL on {@code workers}, unless it was planned lately. */
  Uni<PreparedQuery> prepare(String sql, Executor workers) {
    PreparedQuery cached = adHoc.getIfPresent(sql);
    if (cached != null) {
      return Uni.createFrom().item(cached);
    }
    return Uni.createFrom()
        .item(() -> prepare(sql, Map.of()))
        .invoke(query -> adHoc.put(sql, query))
        .onFailure(SqlException.class)
        .transform(refusal -> silentSource(refusal).map(Snapshot::unavailable).orElse(refusal))
        .runSubscriptionOn(workers);
  }

  /** Takes a reference, unless the last one is gone. */
  boolean tryRetain() {
    return references.getAndUpdate(count -> count == 0 ? 0 : count + 1) > 0;
  }

  void release() {
    if (references.decrementAndGet() == 0) {
      sources.forEach(entry -> entry.source().release());
    }
  }

  Pipeline plan(PipelineDefinition definition) {
    try {
      Map<String, Type> declared = ParameterSet.declaredTypes(definition.parameters());
      return checked(definition, prepare(definition.query(), declared));
    } catch (SqlException refusal) {
      return silentSource(refusal)
          .<Pipeline>map(source -> new Pipeline.Waiting(definition, source))
          .orElseGet(
              () -> new Pipeline.Broken(definition, QUERY, refusal.getMessage(), refusal.line()));
    } catch (QueryException failure) {
      return new Pipeline.Broken(definition, QUERY, failure.getMessage(), 0);
    }
  }

  private static Pipeline checked(PipelineDefinition definition, PreparedQuery query) {
    try {
      ParameterSet inputs = new ParameterSet(query.parameters(), definition.parameters());
      return new Pipeline.Ready(definition, query, inputs);
    } catch (ParameterException misfit) {
      return new Pipeline.Broken(definition, "spec.parameters", misfit.getMessage(), 0);
    }
  }

  private PreparedQuery prepare(String sql, Map<String, Type> declared) {
    try {
      return PreparedQuery.prepare(sql, tables, pushdown, declared);
    } catch (StackOverflowError e) {
      throw new SqlException("The SQL is nested too deeply", 0, 0, Map.of());
    }
  }

  /** The source that has never answered and may well hold the table that the SQL misses. */
  private Optional<OpenSource> silentSource(SqlException refusal) {
    if (!(refusal.details().get("table") instanceof String table)) {
      return Optional.empty();
    }
    return sources.stream()
        .filter(entry -> entry.tables() == null && mayHold(entry.definition(), table))
        .map(Entry::source)
        .findFirst();
  }

  private static boolean mayHold(SourceDefinition source, String table) {
    String name = source.name();
    // The refusal names only the first part of a path that is not found.
    return table.equalsIgnoreCase(name)
        || (!source.catalog() && (table.equals("datafusion") || table.equals("public")));
  }

  private static QueryException unavailable(OpenSource source) {
    String problem = source.problem();
    return new QueryException(
        Code.SOURCE_UNAVAILABLE,
        "Source '%s' has not given its tables yet%s"
            .formatted(source.name(), problem == null ? "" : ": " + problem));
  }
}
