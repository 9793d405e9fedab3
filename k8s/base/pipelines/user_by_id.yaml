kind: pipeline
metadata:
  name: user_by_id
  version: "1.0"
spec:
  query: SELECT id, name FROM users WHERE id = {id}
