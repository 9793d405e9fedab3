kind: pipeline
metadata:
  name: avg_usage_by_host
  version: "1.0"
  description: Mean user time for each host of a region
spec:
  parameters:
    region: A region, such as us-west
  query: |
    SELECT host, avg(usage_user) AS avg_user, count(*) AS samples
    FROM cpu
    WHERE region = {region}
    GROUP BY host
    ORDER BY host
