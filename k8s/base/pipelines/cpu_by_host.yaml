kind: pipeline
metadata:
  name: cpu_by_host
  version: "1.0"
spec:
  query: SELECT time, usage_user FROM cpu WHERE host = {host} ORDER BY time DESC LIMIT 100
