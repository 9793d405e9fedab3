kind: pipeline
metadata:
  name: cpu_for_hosts
  version: "1.0"
  description: Some hosts' CPU samples, latest first. It shows a list, defaults, bounds, a row cap and the cache.
spec:
  parameters:
    hosts:
      description: Values of the host tag
      max_items: 100
    since:
      description: The earliest time
      default: 2023-01-01T00:00:00Z
    min_usage:
      description: The least percentage of user time
      default: 0
      min: 0
      max: 100
  timeout: 20s
  max_rows: 1000
  cache:
    ttl: 10s
    stale: 1m
  query: |
    SELECT host, time, usage_user
    FROM cpu
    WHERE host IN ({hosts}) AND time >= {since} AND usage_user >= {min_usage}
    ORDER BY time DESC, host
