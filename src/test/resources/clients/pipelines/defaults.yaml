kind: pipeline
metadata:
  name: defaults
  version: "1.0"
  description: A default of each kind. A client that sets none must get what a plain call gets.
spec:
  parameters:
    text: {type: string, default: "a \"quoted\" \\ $text"}
    choice: {type: string, allowed: [a, b], default: null}
    big: {type: integer, default: 9007199254740993}
    step: {type: integer, allowed: [1, 5], default: 5}
    exact: {type: number, default: 0.1}
    ratio: {type: double, default: 1e-7}
    flag: {type: boolean, default: true}
    day: {type: date, default: 2024-02-29}
    at: {type: timestamp, default: 2024-02-29T13:45:00Z}
    span: {type: interval, default: 5 minutes}
    ids: {type: integer, min: 1, default: [1, 2]}
    tags: {type: string, allowed: [a, b], default: [a]}
    days: {type: date, default: [2024-02-29]}
    any: {type: string, default: null}
    rows: {columns: {n: integer, at: timestamp}, default: [[1, 2024-01-01]]}
  query: |
    SELECT {text} AS text, {choice} AS choice, {big}::varchar AS big, {step} AS step, {exact} AS exact, {ratio} AS ratio,
      {flag} AS flag, {day} AS day, {at} AS at, {span} AS span, 2 IN ({ids}) AS ids, 'a' IN ({tags}) AS tags,
      DATE '2024-02-29' IN ({days}) AS days, {any} IS NULL OR 'a' IN ({any}) AS "any", (SELECT max(n) FROM (VALUES {rows}) r) AS n
