kind: pipeline
metadata:
  name: edges
  version: "1.0"
  description: "Values that clients get wrong. Text stays text: */ \" \\u000a <b>"
spec:
  parameters:
    id: {type: integer}
    at: {type: timestamp}
    day: {type: date}
    size: {type: string, allowed: [small, x-large], default: small}
    price: {type: number, min: 0, default: 1.50}
    flags: {type: boolean, default: [true]}
  query: |
    SELECT {id} AS id, 18446744073709551615 AS huge, 12345678901234567890.12 AS exact,
      'NaN'::double AS nan, '-Infinity'::double AS low, NULL::bigint AS nothing,
      {at} AS at, {day} AS day, {size} AS size, {price} * 2 AS doubled, true IN ({flags}) AS flagged,
      [{id}, NULL] AS ids, INTERVAL '90 minutes' AS span, 1.5::real AS "a name with spaces"
