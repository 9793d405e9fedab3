kind: context
metadata:
  name: tributary
  description: A starting point, to be replaced with your own sources
spec:
  data_sources:
    - name: users
      type: clickhouse
      connection_string: http://clickhouse:8123
      options:
        database: mydb
        table: users
        user_file: /etc/tributary/credentials/clickhouse-user
        pass_file: /etc/tributary/credentials/clickhouse-password

    - name: cpu
      type: influxdb
      connection_string: http://influxdb:8181
      options:
        database: metrics
        measurement: cpu
        token_file: /etc/tributary/credentials/influxdb-token
