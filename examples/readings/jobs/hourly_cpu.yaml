kind: job
metadata:
  name: hourly_cpu
  version: "1.0"
  description: Writes each host's hourly mean to the reading table, from the hour of "since" on
spec:
  query: |
    SELECT host, 'cpu' AS sensor, 'usage_user--mean/hour' AS metric,
      date_bin(INTERVAL '1 hour', time) AS timestamp, avg(usage_user) AS value
    FROM cpu
    WHERE time >= date_trunc('hour', CAST({since} AS TIMESTAMP))
    GROUP BY host, timestamp
  destination:
    table: reading
