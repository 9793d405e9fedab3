kind: pipeline
metadata:
  name: list_all_cpu
  version: "1.0"
  description: The latest CPU samples
spec:
  parameters:
    limit: The most rows to return
  query: |
    SELECT host, region, time, usage_user, usage_system
    FROM cpu
    ORDER BY time DESC
    LIMIT {limit}
