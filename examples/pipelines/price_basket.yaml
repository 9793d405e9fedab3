kind: pipeline
metadata:
  name: price_basket
  version: "1.0"
  description: Prices the rows that the caller sends
spec:
  parameters:
    basket:
      description: Products and their quantities
      columns:
        product_id: string
        quantity: integer
  query: |
    SELECT p.name, b.quantity, b.quantity * p.price AS total
    FROM (VALUES {basket}) AS b
    JOIN products p ON p.product_id = b.product_id
    ORDER BY p.name
