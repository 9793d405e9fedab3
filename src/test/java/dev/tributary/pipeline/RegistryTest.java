package dev.tributary.pipeline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tributary.batch.QueryException;
import dev.tributary.batch.Type;
import dev.tributary.config.ConfigException;
import dev.tributary.config.ParameterDefinition;
import dev.tributary.config.PipelineDefinition;
import dev.tributary.config.PipelineDefinition.Serving;
import dev.tributary.config.SourceDefinition;
import dev.tributary.plan.PreparedQuery;
import dev.tributary.source.Connector;
import dev.tributary.source.Source;
import dev.tributary.source.SourceColumn;
import dev.tributary.source.SourceTable;
import dev.tributary.source.SourceType;
import io.smallrye.mutiny.Uni;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RegistryTest {
  private static final List<PipelineDefinition> PIPELINES =
      List.of(pipeline("p", "SELECT a FROM t"));

  private final List<FakeSource> created = new ArrayList<>();
  private List<String> columns = List.of("a");
  private boolean down;

  @Test
  void replacedSourceClosesWhenItsLastQueryEnds() {
    Registry registry = registry(true);
    registry.load(context("one", 1), PIPELINES);
    Snapshot held = registry.acquire();
    registry.load(context("two", 1), PIPELINES);
    assertThat(closes()).containsExactly(0, 0);
    held.release();
    assertThat(closes()).containsExactly(1, 0);
    registry.close();
    assertThat(closes()).containsExactly(1, 1);
  }

  @Test
  void sourceThatOnlyMovedInItsFileKeepsItsConnectionsAndPlansEvenIfItIsDown() {
    Registry registry = registry(true);
    registry.load(context("one", 1), PIPELINES);
    PreparedQuery plan = registry.current().ready("p").query();
    down = true;
    registry.load(context("one", 7), PIPELINES);
    assertThat(closes()).containsExactly(0);
    assertThat(registry.current().ready("p").query()).isSameAs(plan);
  }

  @Test
  void refusedLoadClosesWhatItOpenedAndChangesNothing() {
    Registry registry = registry(true);
    registry.load(context("one", 1), PIPELINES);
    Snapshot before = registry.current();
    assertThatThrownBy(
            () -> registry.load(context("two", 1), List.of(pipeline("p", "SELECT\nb FROM t"))))
        .isInstanceOf(ConfigException.class)
        .hasMessageStartingWith("p.yaml:11: pipeline 'p'");
    down = true;
    assertThatThrownBy(() -> registry.load(context("three", 4), PIPELINES))
        .hasMessage("ctx.yaml:4: source 't': connection_string: no answer");
    assertThat(closes()).containsExactly(0, 1, 1);
    assertThat(registry.current()).isSameAs(before);
  }

  @Test
  void describedParameterMustBeAPlaceholder() {
    var described =
        new PipelineDefinition(
            "p",
            "1",
            null,
            null,
            null,
            "SELECT 1",
            Map.of("x", ParameterDefinition.described("X")),
            Serving.USUAL,
            "f",
            1);
    assertThatThrownBy(() -> registry(true).load(List.of(), List.of(described)))
        .hasMessageContaining("no placeholder {x}");
  }

  @Test
  void refreshPlansAgainOnlyIfAColumnChanged() {
    Registry registry = registry(true);
    registry.load(context("one", 1), List.of(pipeline("p", "SELECT * FROM t")));
    Snapshot before = registry.current();
    registry.refreshAll().await().indefinitely();
    assertThat(registry.current()).isSameAs(before);
    columns = List.of("a", "b");
    registry.refreshAll().await().indefinitely();
    assertThat(registry.current().ready("p").query().fields()).hasSize(2);
  }

  @Test
  void pipelineThatASchemaBrokeDoesNotHoldUpAReload() {
    Registry registry = registry(true);
    registry.load(context("one", 1), PIPELINES);
    columns = List.of("b");
    registry.refreshAll().await().indefinitely();
    registry.load(
        context("one", 1), List.of(PIPELINES.getFirst(), pipeline("q", "SELECT b FROM t")));
    assertThat(registry.current().pipelines())
        .hasExactlyElementsOfTypes(Pipeline.Broken.class, Pipeline.Ready.class);
  }

  @ParameterizedTest
  @CsvSource({
    "t, false",
    "T, false",
    "public.t, false",
    "datafusion.public.t, false",
    "t.s.x, true"
  })
  void pipelineWaitsForASourceThatHasNeverAnswered(String table, boolean catalog) {
    Registry registry = registry(false);
    down = true;
    registry.load(
        List.of(source("one", 1, catalog)), List.of(pipeline("p", "SELECT a FROM " + table)));
    assertThat(registry.current().pipeline("p")).isInstanceOf(Pipeline.Waiting.class);
    down = false;
    registry.probeAll().await().indefinitely();
    assertThat(registry.current().pipeline("p")).isInstanceOf(Pipeline.Ready.class);
  }

  @Test
  void outageExcusesNoOtherUnknownTable() {
    down = true;
    assertThatThrownBy(
            () ->
                registry(false).load(context("one", 1), List.of(pipeline("p", "SELECT a FROM u"))))
        .hasMessageContaining("'u'");
  }

  private Registry registry(boolean sourcesRequired) {
    SourceType type =
        new SourceType() {
          @Override
          public String name() {
            return "fake";
          }

          @Override
          public Source create(SourceDefinition definition) {
            created.add(
                new FakeSource(definition.catalog() ? List.of("t", "s", "x") : List.of("t")));
            return created.getLast();
          }
        };
    Duration patience = Duration.ofMinutes(1);
    Registry.Options options = new Registry.Options(sourcesRequired, patience, patience, true, 1);
    return new Registry(List.of(type), options, Runnable::run);
  }

  private List<Integer> closes() {
    return created.stream().map(source -> source.closes).toList();
  }

  private static List<SourceDefinition> context(String url, int line) {
    return List.of(source(url, line, false));
  }

  private static SourceDefinition source(String url, int line, boolean catalog) {
    Map<String, Integer> lines = Map.of("name", line);
    return new SourceDefinition(
        "t", "fake", null, url, Map.of(), catalog, false, false, null, "ctx.yaml", lines);
  }

  private static PipelineDefinition pipeline(String name, String sql) {
    return new PipelineDefinition(
        name, "1", null, null, null, sql, Map.of(), Serving.USUAL, name + ".yaml", 10);
  }

  private final class FakeSource implements Source {
    private final List<String> path;
    int closes;

    FakeSource(List<String> path) {
      this.path = path;
    }

    @Override
    public Uni<List<SourceTable>> tables() {
      List<SourceColumn> schema =
          columns.stream().map(c -> new SourceColumn(c, Type.BIGINT, true, "Int64", "")).toList();
      return probe().replaceWith(List.of(new FakeTable(path, schema, this)));
    }

    @Override
    public Uni<Void> probe() {
      return down
          ? Uni.createFrom()
              .failure(new QueryException(QueryException.Code.SOURCE_UNAVAILABLE, "no answer"))
          : Uni.createFrom().voidItem();
    }

    @Override
    public void close() {
      closes++;
    }
  }

  private record FakeTable(List<String> path, List<SourceColumn> columns, Source owner)
      implements SourceTable {
    @Override
    public long estimatedRows() {
      return 1;
    }

    @Override
    public Connector connector() {
      return _ -> new Connector.Refusal("it is only planned");
    }
  }
}
