kind: pipeline
metadata:
  name: clickhouse-catalog-cross-table-join
  version: "1.0.0"
  description: One user's orders, from two tables of the catalog
spec:
  parameters:
    user_id: The user's id
  query: |
    SELECT u.name, o.product, o.amount
    FROM ch_catalog.mydb.users u
    JOIN ch_catalog.mydb.orders o ON u.id = o.user_id
    WHERE u.id = {user_id}
    ORDER BY o.amount DESC
