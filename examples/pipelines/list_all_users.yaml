kind: pipeline
metadata:
  name: list_all_users
  version: "1.0"
  description: Users in order of id
spec:
  parameters:
    limit: The most rows to return
  query: |
    SELECT id, name, email
    FROM users
    ORDER BY id
    LIMIT {limit}
