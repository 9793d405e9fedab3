kind: pipeline
metadata:
  name: 1st édges
  version: "1.0"
spec:
  query: SELECT count(*), 1 AS "class"
