kind: pipeline
metadata:
  name: cpu_history
  version: "1.0"
  description: One host's daily means, from the archive and from InfluxDB. Run the job archive_cpu to fill the archive.
spec:
  parameters:
    host: The value of the host tag
  # The archive's last day may be incomplete, so InfluxDB answers from that day on.
  query: |
    WITH seam AS (SELECT coalesce(max(date), DATE '1970-01-01') AS day FROM cpu_archive),
    points AS (
      SELECT time, usage_user FROM cpu_archive, seam WHERE host = {host} AND date < seam.day
      UNION ALL
      SELECT time, usage_user FROM cpu, seam WHERE host = {host} AND time >= seam.day
    )
    SELECT CAST(time AS DATE) AS day, avg(usage_user) AS avg_user, count(*) AS samples
    FROM points
    GROUP BY 1
    ORDER BY 1
