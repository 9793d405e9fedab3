kind: pipeline
metadata:
  name: cpu_by_host
  version: "1.0"
  description: One host's CPU samples, latest first
spec:
  parameters:
    host: The value of the host tag
  query: |
    SELECT host, time, usage_user, usage_system
    FROM cpu
    WHERE host = {host}
    ORDER BY time DESC
