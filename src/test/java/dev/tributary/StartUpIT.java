package dev.tributary;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.testing.ClickHouseServer;
import dev.tributary.testing.Deployment;
import dev.tributary.testing.FaultProxy;
import dev.tributary.testing.SampleData;
import dev.tributary.testing.Tributary;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The command line, and what is refused before the port opens. */
class StartUpIT {
  private final Deployment files =
      new Deployment().csv("pets", "pet\ncat\n").pipeline("pets", "SELECT pet FROM pets");

  @Test
  void helpAndVersionNeedNoFiles() {
    Tributary.Exit help = Tributary.launch().arguments("--help").run();
    assertThat(help.code()).isZero();
    assertThat(help.out()).contains("--ctx", "--pipeline", "--host", "--port", "check");
    assertThat(Tributary.launch().arguments("--version").run().out())
        .matches("tributary \\d+\\.\\d+\\S+\\s*");
  }

  @Test
  void badFlagIsNamed() {
    assertRefused(Tributary.launch().arguments("--context", "x"), 2, "--context");
    assertRefused(Tributary.launch().arguments("--port", "x"), 2, "--port");
    assertRefused(Tributary.launch().arguments("chek"), 2, "chek");
  }

  @Test
  void missingFileIsNamed() {
    assertRefused(Tributary.launch().arguments("--ctx", "no${such}.yaml"), 1, "no${such}.yaml");
  }

  @Test
  void badSettingIsNamed() {
    assertRefused(files.launch().set("tributary.query.workers", 0), 1, "tributary.query.workers");
  }

  @Test
  void unknownTypeIsRefusedWithTheListOfOurs() {
    files.source("legacy", "redis", "redis://user:hunter2@127.0.0.1/db");
    assertRefused(
        files.launch(), 1, "context.yaml:", "'legacy'", "'redis'", "cassandra, clickhouse, csv");
  }

  @Test
  void sourceThatIsDownIsRefusedByDefault() {
    try (FaultProxy proxy = FaultProxy.to(ClickHouseServer.shared().url())) {
      proxy.down();
      files.clickHouse(proxy.url(), SampleData.clickHouseDatabase(), "users");
      assertRefused(files.launch(), 1, "context.yaml:", "'users'", "connection_string");
    }
  }

  @Test
  void wrongPasswordIsRefusedEvenWhereAnOutageIsNot() {
    files.clickHouse(ClickHouseServer.shared().url(), SampleData.clickHouseDatabase(), "users");
    Tributary.Launch launch =
        files
            .launch()
            .environment(Map.of("CLICKHOUSE_PASSWORD", "hunter2"))
            .set("tributary.sources.required", false);
    assertRefused(launch, 1, "context.yaml:", "'users'");
  }

  @Test
  void busyPortStopsTheServerButNotTheCheck() throws IOException {
    try (ServerSocket busy = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String port = String.valueOf(busy.getLocalPort());
      assertRefused(files.launch().arguments("--port", port), 1, "port " + port, "in use");
      Tributary.Exit check = files.launch().arguments("check", "--port", port).run();
      assertThat(check).isEqualTo(new Tributary.Exit(0, "OK: sources: 1, pipelines: 1\n", ""));
    }
  }

  @Test
  void heapThatIgnoresTheMemoryLimitIsPointedOut() {
    Tributary.Launch check = files.launch().arguments("check").runtimeOptions("-Xmx512m");
    assertThat(check.set("tributary.memory.limit", "1G").run().out()).contains("-Xmx256m");
    assertThat(check.set("tributary.memory.limit", "2G").run().out()).doesNotContain("-Xmx");
  }

  @Test
  void checkNamesEveryPipelineAtFault() {
    files.pipeline("typo", "SELECT pat FROM pets").pipeline("write", "DELETE FROM pets");
    Tributary.Exit exit = files.launch().arguments("check").run();
    assertThat(exit.code()).isOne();
    assertThat(exit.err().lines())
        .satisfiesExactly(
            line -> assertThat(line).contains("1.yaml:", "'typo'", "spec.query", "'pat'"),
            line -> assertThat(line).contains("2.yaml:", "'write'", "DELETE"));
  }

  private static void assertRefused(Tributary.Launch launch, int code, String... parts) {
    Tributary.Exit exit = launch.run();
    assertThat(exit.code()).as(exit.toString()).isEqualTo(code);
    assertThat(exit.err()).hasLineCount(1).startsWith("tributary: ").contains(parts);
    assertThat(exit.out() + exit.err()).doesNotContain("hunter2", "\tat ", "Listening");
  }
}
