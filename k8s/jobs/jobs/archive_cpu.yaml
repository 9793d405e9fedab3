kind: job
metadata:
  name: archive_cpu
  version: "1.0"
  description: Keeps a Parquet copy of the cpu measurement, one directory a day
spec:
  query: SELECT * FROM cpu
  destination:
    path: s3://my-bucket/influxdb/cpu
    mode: incremental
    partition_by: [day(time)]
    lookback: 2h
