kind: context
metadata:
  name: examples
  description: Every source that the pipelines in examples/pipelines read
spec:
  data_sources:
    # ClickHouse in table mode: one source is one table.
    - name: users
      type: clickhouse
      connection_string: http://localhost:8123
      options:
        database: mydb
        table: users
        user_env: CLICKHOUSE_USER
        pass_env: CLICKHOUSE_PASSWORD

    - name: orders
      type: clickhouse
      connection_string: http://localhost:8123
      options:
        database: mydb
        table: orders
        user_env: CLICKHOUSE_USER
        pass_env: CLICKHOUSE_PASSWORD

    - name: products
      type: clickhouse
      connection_string: http://localhost:8123
      options:
        database: mydb
        table: products
        user_env: CLICKHOUSE_USER
        pass_env: CLICKHOUSE_PASSWORD

    # ClickHouse in catalog mode: its tables are ch_catalog.<database>.<table>.
    - name: ch_catalog
      type: clickhouse
      hierarchy_level: catalog
      connection_string: http://localhost:8123
      options:
        allowed_schemas: mydb
        user_env: CLICKHOUSE_USER
        pass_env: CLICKHOUSE_PASSWORD

    # InfluxDB 3: one source is one measurement, or one query in InfluxDB's own SQL.
    # For a server that needs a token, add the option token_env.
    - name: cpu
      type: influxdb
      connection_string: http://localhost:8181
      options:
        database: metrics
        measurement: cpu

    - name: mem
      type: influxdb
      connection_string: http://localhost:8181
      options:
        database: metrics
        query: SELECT * FROM "mem"

    - name: cpu_web01_hourly
      type: influxdb
      connection_string: http://localhost:8181
      options:
        database: metrics
        query: >
          SELECT host, date_bin(INTERVAL '1 hour', time) AS hour, avg(usage_user) AS avg_user
          FROM cpu
          WHERE host = 'web-01' AND time > now() - INTERVAL '1 day'
          GROUP BY host, hour

    # CSV paths are relative to the working directory.
    - name: product_inventory
      type: csv
      path: examples/clickhouse/product_inventory.csv

    - name: host_metadata
      type: csv
      path: examples/influxdb/host_metadata.csv

    # What the job archive_cpu writes. Its declared columns make it an empty table until then.
    - name: cpu_archive
      type: parquet
      path: target/archive/cpu
      options:
        columns: time TIMESTAMP, host VARCHAR, usage_user DOUBLE, date DATE
