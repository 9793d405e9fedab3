kind: pipeline
metadata:
  name: query_user_by_id
  version: "1.0"
  description: One user, by primary key
spec:
  parameters:
    user_id: The user's id
  query: |
    SELECT id, name, email
    FROM users
    WHERE id = {user_id}
