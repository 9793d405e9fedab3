kind: context
metadata:
  name: archive
spec:
  data_sources:
    - name: cpu
      type: influxdb1
      connection_string: http://influxdb:8086
      options:
        database: my_metrics
        measurement: cpu
        user_env: INFLUXDB1_USER
        pass_env: INFLUXDB1_PASSWORD
