kind: pipeline
metadata:
  name: hourly_cpu
  version: "1.0"
  description: One host's hourly means over the last day. The sample points are older, so write some first.
spec:
  parameters:
    host: The value of the host tag
  query: |
    SELECT host, date_bin(INTERVAL '1 hour', time) AS hour, avg(usage_user) AS avg_user
    FROM cpu
    WHERE host = {host} AND time > now() - INTERVAL '1 day'
    GROUP BY host, hour
