kind: pipeline
metadata:
  name: high_cpu
  version: "1.0"
  description: The busiest CPU samples
spec:
  parameters:
    threshold: The percentage of user time that a sample must exceed
  query: |
    SELECT host, time, usage_user
    FROM cpu
    WHERE usage_user > {threshold}
    ORDER BY usage_user DESC
