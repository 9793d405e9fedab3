kind: pipeline
metadata:
  name: readings
  version: "1.0"
  description: One series for a Grafana panel, newest first
spec:
  parameters:
    from: The start of the panel's range, ${__from:date:iso}
    to: Its end, ${__to:date:iso}
  query: |
    SELECT host, sensor, metric, CAST(timestamp AS TIMESTAMPTZ) AS timestamp, value
    FROM reading r
    WHERE host = {host} AND sensor = {sensor} AND metric = {metric}
      AND r.timestamp > {from} AND r.timestamp < {to}
    ORDER BY r.timestamp DESC
    LIMIT 10000
