kind: pipeline
metadata:
  name: federated_stock_value
  version: "1.0"
  description: The value of a warehouse's stock, from ClickHouse prices and CSV quantities
spec:
  parameters:
    warehouse: A warehouse, such as us-west
  query: |
    SELECT w.warehouse, count(*) AS skus, sum(p.price * w.quantity) AS stock_value
    FROM products p
    JOIN product_inventory w ON p.product_id = w.product_id
    WHERE w.warehouse = {warehouse}
    GROUP BY w.warehouse
