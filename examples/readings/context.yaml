kind: context
metadata:
  name: readings
spec:
  data_sources:
    # The table of reading.cql, at DATASTAX_URL and with DATASTAX_TOKEN.
    - name: reading
      type: datastax
      access_mode: read_write
      options:
        table: reading

    - name: cpu
      type: influxdb
      connection_string: http://localhost:8181
      options:
        database: metrics
        measurement: cpu
