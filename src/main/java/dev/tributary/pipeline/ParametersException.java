package dev.tributary.pipeline;

import dev.tributary.batch.QueryException;
import dev.tributary.plan.ParameterException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A request whose values do not serve its query. It names every parameter at fault. */
public final class ParametersException extends QueryException {
  private static final long serialVersionUID = 1L;

  private final transient Map<String, Object> details = new LinkedHashMap<>();

  private ParametersException(
      String message, Collection<String> expected, Map<String, @Nullable Object> values) {
    super(Code.INVALID_PARAMETER, message);
    details.put("expected_parameters", List.copyOf(expected));
    details.put("received_parameters", List.copyOf(values.keySet()));
  }

  /** Lists of names: those expected, those received, and those at fault by their fault. */
  public Map<String, Object> details() {
    return details;
  }

  /** The values of just the expected parameters. Throws if one is missing or unsupported. */
  static Map<String, @Nullable Object> select(
      Collection<String> expected, Map<String, @Nullable Object> values) {
    Map<String, @Nullable Object> selected = new LinkedHashMap<>();
    List<String> missing = new ArrayList<>();
    Map<String, String> unsupported = new LinkedHashMap<>();
    for (String name : expected) {
      Object value = values.get(name);
      if (!values.containsKey(name)) {
        missing.add(name);
      } else if (value instanceof Statement.Unsupported(String what)) {
        unsupported.put(name, name + " is " + what);
      }
      selected.put(name, value);
    }
    List<String> faults = new ArrayList<>();
    if (!missing.isEmpty()) {
      faults.add("Missing required parameters: " + String.join(", ", missing));
    }
    if (!unsupported.isEmpty()) {
      faults.add("Unsupported parameter types: " + String.join(", ", unsupported.values()));
    }
    if (faults.isEmpty()) {
      return selected;
    }
    throw new ParametersException(String.join("; ", faults), expected, values)
        .listing("missing_parameters", missing)
        .listing("unsupported_parameters", unsupported.keySet());
  }

  static ParametersException illTyped(
      ParameterException cause, Collection<String> expected, Map<String, @Nullable Object> values) {
    return new ParametersException(cause.getMessage(), expected, values)
        .listing("invalid_parameters", List.of(cause.parameter()));
  }

  private ParametersException listing(String key, Collection<String> names) {
    if (!names.isEmpty()) {
      details.put(key, List.copyOf(names));
    }
    return this;
  }
}
