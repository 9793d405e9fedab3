kind: pipeline
metadata:
  name: clickhouse-catalog-list-users
  version: "1.0.0"
  description: Users in order of id, read through the catalog
spec:
  parameters:
    limit: The most rows to return
  query: |
    SELECT id, name, email
    FROM ch_catalog.mydb.users
    ORDER BY id
    LIMIT {limit}
