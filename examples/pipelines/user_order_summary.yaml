kind: pipeline
metadata:
  name: user_order_summary
  version: "1.0"
  description: Orders and spending per user
spec:
  parameters:
    min_total: The least that a listed user has spent
  query: |
    SELECT u.name, count(o.id) AS order_count, sum(o.amount) AS total_spent
    FROM users u
    JOIN orders o ON u.id = o.user_id
    GROUP BY u.name
    HAVING sum(o.amount) >= {min_total}
    ORDER BY total_spent DESC
