package dev.tributary.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tributary.testing.ClickHouseServer;
import dev.tributary.testing.Eventually;
import dev.tributary.testing.InfluxServer;
import dev.tributary.testing.Reply;
import dev.tributary.testing.SampleData;
import dev.tributary.testing.Tributary;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/**
 * The twelve requests of Skardi's ClickHouse and InfluxDB guides, and what each source was asked.
 */
class ExamplesIT {
  private static final String ALICE = "{'id':1,'name':'Alice Smith','email':'alice@example.com'}";
  private static final String BOB = "{'id':2,'name':'Bob Johnson','email':'bob@example.com'}";
  private static final String CAROL =
      "{'id':3,'name':'Carol Williams','email':'carol@example.com'}";

  private final Tributary server = Tributary.examples();
  private final String requestId = UUID.randomUUID().toString();

  @Test
  void queryUserById() {
    assertRows(call("query_user_by_id", "{'user_id':1}"), ALICE);
    assertClickHouseSent(1, "WHERE");
  }

  @Test
  void listAllUsers() {
    assertRows(call("list_all_users", "{'limit':10}"), ALICE, BOB, CAROL);
    assertClickHouseSent(3, "ORDER BY", "LIMIT 10");
  }

  @Test
  void productsByCategory() {
    assertRows(
        call("products_by_category", "{'category':'Electronics'}"),
        "{'product_id':'PROD001','name':'Laptop','price':999.99,'in_stock':true}",
        "{'product_id':'PROD003','name':'Monitor','price':299.99,'in_stock':false}",
        "{'product_id':'PROD002','name':'Keyboard','price':79.99,'in_stock':true}",
        "{'product_id':'PROD004','name':'Mouse','price':29.99,'in_stock':true}");
    assertClickHouseSent(4, "Electronics");
  }

  @Test
  void userOrderSummary() {
    assertRows(
        call("user_order_summary", "{'min_total':100}"),
        "{'name':'Alice Smith','order_count':1,'total_spent':999.99}",
        "{'name':'Carol Williams','order_count':1,'total_spent':299.99}");
    assertClickHouseSent(2, "JOIN", "GROUP BY");
  }

  @Test
  void federatedStockValue() {
    assertRows(
        call("federated_stock_value", "{'warehouse':'us-west'}"),
        "{'warehouse':'us-west','skus':3,'stock_value':16999.39}");
    assertThat(clickHouseLog("query")).contains("price").doesNotContain("category", "in_stock");
  }

  @Test
  void catalogListUsers() {
    assertRows(call("clickhouse-catalog-list-users", "{'limit':2}"), ALICE, BOB);
    assertClickHouseSent(2, "LIMIT 2");
  }

  @Test
  void catalogCrossTableJoin() {
    assertRows(
        call("clickhouse-catalog-cross-table-join", "{'user_id':1}"),
        "{'name':'Alice Smith','product':'Laptop','amount':999.99}");
    assertClickHouseSent(1, "JOIN");
  }

  @Test
  void listAllCpu() {
    JsonNode rows = call("list_all_cpu", "{'limit':10}");
    String row = "{'host':'host%d','region':'us-%s','time':'2023-11-14T22:%s:20',";
    row += "'usage_user':%s,'usage_system':%s}";
    // The order within one timestamp is open.
    assertThat(rows.findValuesAsText("time")).isSortedAccordingTo((a, b) -> b.compareTo(a));
    assertThat(rows)
        .containsExactlyInAnyOrder(
            json(row.formatted(1, "west", 14, 64.1, 9.8)),
            json(row.formatted(2, "west", 14, 88.7, 12.3)),
            json(row.formatted(1, "west", 13, 12.5, 3.2)),
            json(row.formatted(2, "west", 13, 41.0, 6.0)),
            json(row.formatted(3, "east", 13, 22.4, 4.1)));
    assertInfluxSent(5, "ORDER BY", "LIMIT 10");
  }

  @Test
  void cpuByHost() {
    assertRows(
        call("cpu_by_host", "{'host':'host1'}"),
        "{'host':'host1','time':'2023-11-14T22:14:20','usage_user':64.1,'usage_system':9.8}",
        "{'host':'host1','time':'2023-11-14T22:13:20','usage_user':12.5,'usage_system':3.2}");
    assertInfluxSent(2, "WHERE");
  }

  @Test
  void highCpu() {
    assertRows(
        call("high_cpu", "{'threshold':50}"),
        "{'host':'host2','time':'2023-11-14T22:14:20','usage_user':88.7}",
        "{'host':'host1','time':'2023-11-14T22:14:20','usage_user':64.1}");
    assertInfluxSent(2, "WHERE");
  }

  @Test
  void avgUsageByHost() {
    assertRows(
        call("avg_usage_by_host", "{'region':'us-west'}"),
        "{'host':'host1','avg_user':38.3,'samples':2}",
        "{'host':'host2','avg_user':64.85,'samples':2}");
    assertInfluxSent(2, "GROUP BY");
  }

  @Test
  void federatedCpuByDatacenter() {
    assertRows(
        call("federated_cpu_by_datacenter", "{'owner':'platform'}"),
        "{'datacenter':'us-west-1b','owner':'platform','avg_user':64.85,'max_user':88.7,'samples':2}",
        "{'datacenter':'us-west-1a','owner':'platform','avg_user':38.3,'max_user':64.1,'samples':2}");
    assertThat(lastInfluxQuery().sql()).contains("usage_user").doesNotContain("usage_system");
  }

  @Test
  void smallResultIsOneWriteInSkardisEnvelope() {
    Reply reply = server.execute("query_user_by_id", "{\"user_id\": 99, \"extra\": [{}]}");
    assertThat(reply.data()).isEmpty();
    assertThat(reply.header("Content-Length")).isEqualTo(String.valueOf(reply.text().length()));
    assertThat(reply.header("Content-Type")).isEqualTo("application/json");
    assertThat(reply.json().fieldNames())
        .toIterable()
        .containsExactly("success", "data", "rows", "execution_time_ms", "timestamp");
    assertThat(Instant.parse(reply.json().get("timestamp").asText())).isAfter(Instant.EPOCH);
    assertThat(server.errors()).as("standard error").isEmpty();
  }

  private JsonNode call(String pipeline, String body) {
    String path = "/" + pipeline + "/execute";
    return server
        .send(server.request(path, body.replace('\'', '"')).header("X-Request-Id", requestId))
        .data();
  }

  private static JsonNode json(String text) {
    return Reply.parse(text.replace('\'', '"'));
  }

  /** Floats may differ in their last digits, which depend on the order of addition. */
  private static void assertRows(JsonNode rows, String... expected) {
    JsonNode wanted = json("[" + String.join(",", expected) + "]");
    assertThat(wanted.equals((a, b) -> isSame(a, b) ? 0 : 1, rows))
        .as("%s should be %s", rows, wanted)
        .isTrue();
    assertThat(rows.get(0).fieldNames())
        .toIterable()
        .containsExactlyElementsOf(() -> wanted.get(0).fieldNames());
  }

  private static boolean isSame(JsonNode a, JsonNode b) {
    return (a.isDouble() && b.isDouble())
        ? Math.abs(a.asDouble() - b.asDouble()) < 1e-9
        : a.equals(b);
  }

  /** The request made one query, which returned just the result's rows. */
  private void assertClickHouseSent(int rows, String... parts) {
    assertThat(clickHouseLog("result_rows")).isEqualTo(String.valueOf(rows));
    assertThat(clickHouseLog("query")).contains(parts);
  }

  private String clickHouseLog(String column) {
    ClickHouseServer clickHouse = ClickHouseServer.shared();
    String sql =
        "SELECT %s FROM system.query_log WHERE type = 'QueryFinish' AND query_id LIKE '%%%s%%'"
            .formatted(column, requestId);
    Eventually.holds(
        () -> {
          clickHouse.execute("SYSTEM FLUSH LOGS");
          return !clickHouse.query(sql).isEmpty();
        });
    return clickHouse.query(sql);
  }

  private static void assertInfluxSent(int rows, String... parts) {
    InfluxServer.Query query = lastInfluxQuery();
    assertThat(query.sql()).contains(parts);
    assertThat(query.rows()).isEqualTo(rows);
  }

  /** Probes and schema refreshes run in the background, and name no field. */
  private static InfluxServer.Query lastInfluxQuery() {
    List<InfluxServer.Query> queries = InfluxServer.shared().queries(SampleData.influxDatabase());
    return queries.stream()
        .filter(query -> query.sql().contains("usage_user") && !query.sql().contains("web-01"))
        .toList()
        .getLast();
  }
}
