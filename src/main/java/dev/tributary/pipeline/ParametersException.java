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
      String message, List<Parameter> expected, Map<String, @Nullable Object> values) {
    super(Code.INVALID_PARAMETER, message);
    details.put("expected_parameters", expected.stream().map(Parameter::name).toList());
    details.put("received_parameters", List.copyOf(values.keySet()));
  }

  /** Lists of names: those expected, those received, and those at fault by their fault. */
  public Map<String, Object> details() {
    return details;
  }

  /** Throws if a value is missing or unsupported. */
  static void check(List<Parameter> expected, Map<String, @Nullable Object> values) {
    List<String> missing = new ArrayList<>();
    Map<String, String> unsupported = new LinkedHashMap<>();
    for (Parameter parameter : expected) {
      String name = parameter.name();
      String what = unsupported(values.get(name), parameter.type().isNested());
      if (!values.containsKey(name) && parameter.isRequired()) {
        missing.add(name);
      } else if (what != null) {
        unsupported.put(name, name + " is " + what);
      }
    }
    List<String> faults = new ArrayList<>();
    if (!missing.isEmpty()) {
      faults.add("Missing required parameters: " + String.join(", ", missing));
    }
    if (!unsupported.isEmpty()) {
      faults.add("Unsupported parameter types: " + String.join(", ", unsupported.values()));
    }
    if (faults.isEmpty()) {
      return;
    }
    throw new ParametersException(String.join("; ", faults), expected, values)
        .listing("missing_parameters", missing)
        .listing("unsupported_parameters", unsupported.keySet());
  }

  private static @Nullable String unsupported(@Nullable Object value, boolean takesList) {
    return switch (value) {
      case Statement.Unsupported(String what) -> what;
      case List<?> _ when !takesList -> "an array";
      case Map<?, ?> _ -> "an object";
      case null, default -> null;
    };
  }

  static ParametersException illTyped(
      ParameterException cause, List<Parameter> expected, Map<String, @Nullable Object> values) {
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
