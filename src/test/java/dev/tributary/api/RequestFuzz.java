package dev.tributary.api;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tributary.batch.QueryException;
import dev.tributary.batch.Type;
import dev.tributary.fuzz.FuzzTarget;
import dev.tributary.pipeline.ParameterSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A body or a query string, and each of its values as a parameter of every type. */
final class RequestFuzz implements FuzzTarget {
  private final List<ParameterSet> parameters =
      Stream.of(
              Type.NULL,
              Type.BOOLEAN,
              Type.BIGINT,
              Type.REAL,
              Type.DOUBLE,
              Type.VARCHAR,
              Type.BINARY,
              Type.DATE,
              Type.TIMESTAMP,
              Type.INTERVAL)
          .flatMap(type -> Stream.of(type, Type.list(type)))
          .map(type -> new ParameterSet(Map.of("p", type), Map.of()))
          .toList();

  @Override
  public List<byte[]> seeds() {
    return Stream.of(
            "{\"a\": [1.5e3, \"\\u00e9\", null], \"b\": [{\"c\": true}], \"d\": \"2024-02-29T13:45:00.5+01:00\"}",
            "{\"sql\": \"SELECT 1\", \"max_rows\": 5, \"ai_context\": {\"purpose\": \"p\", \"session_id\": \"s\"}}",
            "?a=1&a=-2e5&b:json=%5B%5B1%5D%5D&c=%C3%A9+x&d=1.5+hours+3+days&e=P1DT2H&f=2024-01-01+10:00")
        .map(text -> text.getBytes(UTF_8))
        .toList();
  }

  @Override
  public void accept(byte[] input) {
    try {
      if (input.length > 0 && input[0] == '?') {
        QueryString.of(new String(input, ISO_8859_1)).values().values().forEach(this::give);
      } else {
        JsonFields body = JsonFields.parse(input);
        body.values().values().forEach(this::give);
        AdHocRequest.of(body, 1000);
      }
    } catch (ApiError refused) {
      // The caller gets its status.
    }
  }

  private void give(Object value) {
    Map<String, Object> given = new HashMap<>();
    given.put("p", value);
    for (ParameterSet parameter : parameters) {
      try {
        parameter.resolve(given, claim -> claim);
      } catch (QueryException refused) {
        // The caller gets a 400.
      }
    }
  }
}
