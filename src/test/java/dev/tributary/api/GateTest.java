package dev.tributary.api;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tributary.config.ConfigException;
import io.quarkus.vertx.http.runtime.filters.Filters;
import io.vertx.ext.web.Router;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GateTest {
  interface Routes {
    void forgetful();

    @Needs(Right.JOB)
    void named();

    @Needs(value = Right.JOB, on = Needs.ANY)
    void listing();
  }

  @Test
  void everyRouteSaysWhatItNeeds() {
    assertThat(Route.all())
        .hasSizeGreaterThan(9)
        .allMatch(route -> route.isOpen() != (route.needs() != null), "has @Needs or @Open");
  }

  @Test
  void onlyHealthAndStaticPagesAreOpen() {
    assertThat(Route.all())
        .filteredOn(Route::isOpen)
        .map(Route::toString)
        .allMatch(route -> route.matches("GET /(|health|console/.*|q/swagger-ui.*)"));
  }

  @Test
  void nothingIsServedAroundTheGate() {
    noClasses()
        .that()
        .doNotBelongToAnyOf(FrontDoor.class)
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(Router.class, Filters.class)
        .check(Route.PRODUCT);
    assertThat(Path.of("src/main/resources/META-INF/resources")).doesNotExist();
  }

  @Test
  void routeThatForgetsToAskIsClosedEvenToEveryRight() throws NoSuchMethodException {
    Method route = Routes.class.getMethod("forgetful");
    assertThatThrownBy(() -> Gate.check(route, _ -> null, holder("*")))
        .hasMessageContaining("neither @Needs nor @Open");
  }

  @Test
  void namedRightWithoutItsPathParameterIsNeededForEveryName() throws NoSuchMethodException {
    Method named = Routes.class.getMethod("named");
    Gate.check(named, _ -> "nightly", holder("job:nightly"));
    Gate.check(named, _ -> null, holder("job:*"));
    Gate.check(Routes.class.getMethod("listing"), _ -> null, holder("job:nightly"));
    assertThatThrownBy(() -> Gate.check(named, _ -> null, holder("job:nightly")))
        .hasMessageContaining("'job:*'");
  }

  @ParameterizedTest
  @CsvSource({
    "pipeline:cpu, cpu, true",
    "pipeline:cpu, cpu_by_host, false",
    "pipeline:cpu, CPU, false",
    "pipeline:cpu, *, false",
    "pipeline:c.u, cpu, false",
    "pipeline:cpu_*, cpu_by_host, true",
    "pipeline:cpu_*, my_cpu_by_host, false",
    "job:cpu, cpu, false",
    "sql, cpu, false",
    "*, cpu, true"
  })
  void rightCoversExactlyItsNameOrPrefix(String right, String pipeline, boolean covered) {
    assertThat(holder(right).may(Right.PIPELINE, pipeline)).isEqualTo(covered);
  }

  @ParameterizedTest
  @ValueSource(strings = {"pipeline", "pipeline:", "pipeline:*_cpu", "sql:x", "SQL", "pipelines:*"})
  void wordThatIsNoRightIsRefusedInSettingsAndGrantsNothingInTokens(String word) {
    assertThatThrownBy(() -> holder(word)).hasMessageContaining("is not a right");
    assertThat(Rights.among(List.of(word))).isEqualTo(Rights.NONE);
  }

  @Test
  void anonymousCallersHaveEveryRightOnlyOnLoopbackWithoutSettings() {
    assertThat(anonymous(true, null)).isEqualTo(Rights.ALL);
    assertThat(anonymous(true, Path.of("keys"))).isEqualTo(Rights.NONE);
    assertThat(anonymous(false, Path.of("keys"))).isEqualTo(Rights.NONE);
    assertThat(anonymous(true, null, "sql").coverAll(Right.PIPELINE)).isFalse();
    assertThat(anonymous(false, null, "pipeline:*").coverAll(Right.PIPELINE)).isTrue();
    assertThatThrownBy(() -> anonymous(false, null)).isInstanceOf(ConfigException.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"sql", "*"})
  void anonymousSqlIsRefusedBeyondLoopback(String right) {
    assertThatThrownBy(() -> anonymous(false, Path.of("keys"), "metadata", right))
        .hasMessageContaining("ad-hoc SQL needs a key or a token");
  }

  private static Rights anonymous(boolean loopback, Path keys, String... rights) {
    return Authenticator.anonymousRights(
        new AccessOptions(keys, Duration.ZERO, List.of(rights), null), loopback);
  }

  private static Caller holder(String right) {
    return new Caller("holder", Rights.parse(List.of(right)), Map.of());
  }
}
