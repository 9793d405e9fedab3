# shellcheck shell=bash
# Runs the backends that examples/ reads. Source it after lib.sh.

: "${DEMO_PORT:=8080}" "${DEMO_CLICKHOUSE_PORT:=8123}" "${DEMO_INFLUXDB_PORT:=8181}" "${DEMO_INFLUXDB_HTTP_PORT:=8182}"
export TRIBUTARY_CACHE=$CACHE CLICKHOUSE_USER=skardi_user CLICKHOUSE_PASSWORD=skardi_pass
cd "$ROOT" || exit
# shellcheck source=scripts/servers.sh
source scripts/servers.sh
# Tributary's arguments for serving the examples over these backends.
sample_arguments=(--ctx "$WORK/context.yaml" --pipeline examples/pipelines --port "$DEMO_PORT")

require_free_sample_ports() {
  require_free_ports DEMO_PORT DEMO_CLICKHOUSE_PORT DEMO_INFLUXDB_PORT DEMO_INFLUXDB_HTTP_PORT
}

start_sample_backends() {
  local clickhouse=http://127.0.0.1:$DEMO_CLICKHOUSE_PORT influxdb=http://127.0.0.1:$DEMO_INFLUXDB_PORT
  local influxdb_http=http://127.0.0.1:$DEMO_INFLUXDB_HTTP_PORT statement
  say "Starting ClickHouse and the InfluxDB 3 stand-in."
  start_server ClickHouse "$clickhouse/ping" \
    scripts/backend clickhouse --port "$DEMO_CLICKHOUSE_PORT" --data "$WORK/clickhouse"
  start_server InfluxDB "$influxdb_http/health" \
    scripts/backend influxdb --port "$DEMO_INFLUXDB_PORT" --http-port "$DEMO_INFLUXDB_HTTP_PORT"
  while read -r -d ';' statement; do
    local_curl --user "$CLICKHOUSE_USER:$CLICKHOUSE_PASSWORD" --data-binary "$statement" "$clickhouse"
  done < examples/clickhouse/sample.sql
  local_curl --data-binary @examples/influxdb/sample.lp "$influxdb_http/api/v3/write_lp?db=metrics&precision=nanosecond"
  sed -e "s|http://localhost:8123|$clickhouse|" -e "s|http://localhost:8181|$influxdb|" \
    examples/context.yaml > "$WORK/context.yaml"
}
