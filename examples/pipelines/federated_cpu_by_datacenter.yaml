kind: pipeline
metadata:
  name: federated_cpu_by_datacenter
  version: "1.0"
  description: CPU use per datacenter, from InfluxDB samples and a CSV list of hosts
spec:
  parameters:
    owner: A team, such as platform
  query: |
    SELECT m.datacenter, m.owner, avg(c.usage_user) AS avg_user, max(c.usage_user) AS max_user, count(*) AS samples
    FROM cpu c
    JOIN host_metadata m ON c.host = m.host
    WHERE m.owner = {owner}
    GROUP BY m.datacenter, m.owner
    ORDER BY avg_user DESC
