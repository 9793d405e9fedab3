kind: pipeline
metadata:
  name: products_by_category
  version: "1.0"
  description: The products of one category, dearest first
spec:
  parameters:
    category: A category, such as Electronics
  query: |
    SELECT product_id, name, price, in_stock
    FROM products
    WHERE category = {category}
    ORDER BY price DESC
