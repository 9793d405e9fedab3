kind: pipeline
metadata:
  name: hourly_cpu_web01
  version: "1.0"
  description: What hourly_cpu gives for web-01, with the SQL in the source's query option
spec:
  query: |
    SELECT * FROM cpu_web01_hourly
