package dev.tributary.pipeline;

import dev.tributary.batch.Type;
import dev.tributary.config.ParameterDefinition;
import dev.tributary.plan.BoundQuery;
import dev.tributary.plan.ParameterException;
import dev.tributary.plan.PreparedQuery;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The parameters of a pipeline or a job. It turns a caller's values into the query's. */
public final class ParameterSet {
  private final List<Parameter> all = new ArrayList<>();
  private final List<Parameter> open;

  /**
   * Joins the placeholders' types with what the file declares.
   *
   * @throws ParameterException if a declaration does not fit
   */
  public ParameterSet(Map<String, Type> placeholders, Map<String, ParameterDefinition> declared) {
    for (String name : declared.keySet()) {
      if (!placeholders.containsKey(name)) {
        throw new ParameterException(name, "there is no placeholder {" + name + "}");
      }
    }
    placeholders.forEach(
        (name, type) ->
            all.add(
                new Parameter(
                    name, type, declared.getOrDefault(name, ParameterDefinition.INFERRED))));
    open = all.stream().filter(parameter -> parameter.declared().claim() == null).toList();
  }

  /** The types with which to {@linkplain PreparedQuery#prepare prepare} the query. */
  public static Map<String, Type> declaredTypes(Map<String, ParameterDefinition> declared) {
    Map<String, Type> types = new HashMap<>();
    declared.forEach((name, parameter) -> types.put(name, parameter.type()));
    types.values().removeIf(Type.NULL::equals);
    return types;
  }

  /** Those that a caller may give, in order of appearance: all but the ones bound to a claim. */
  public List<Parameter> open() {
    return open;
  }

  /**
   * A checked value for every parameter, in order of appearance: the claim, or else the caller's,
   * or else the default. Equal results make equal queries.
   *
   * @param given as in {@link Statement.Call}
   * @param claims gives the caller's claim of a name, and throws if there is none
   * @throws ParametersException if a value is missing or does not fit
   * @throws ClaimException if a claim does not fit
   */
  public Map<String, @Nullable Object> resolve(
      Map<String, @Nullable Object> given, Function<String, Object> claims) {
    ParametersException.check(open, given);
    Map<String, @Nullable Object> values = new LinkedHashMap<>();
    try {
      for (Parameter parameter : all) {
        ParameterDefinition declared = parameter.declared();
        Object value =
            declared.claim() != null
                ? claims.apply(declared.claim())
                : declared.fallback() == null || given.containsKey(parameter.name())
                    ? given.get(parameter.name())
                    : declared.fallback().value();
        values.put(parameter.name(), parameter.accept(value));
      }
    } catch (ParameterException misfit) {
      throw blame(misfit, given);
    }
    return values;
  }

  /** {@linkplain #resolve Resolves} the values and binds the query to them. */
  public Uni<BoundQuery> bind(
      PreparedQuery query,
      Map<String, @Nullable Object> given,
      Function<String, Object> claims,
      Executor workers) {
    Uni<BoundQuery> bound =
        Uni.createFrom().deferred(() -> query.bind(resolve(given, claims), workers));
    return (hasLongList(given) ? bound.runSubscriptionOn(workers) : bound)
        .onFailure(ParameterException.class)
        .transform(misfit -> blame(misfit, given));
  }

  /** Whether checking and binding these values is too much work for an event loop. */
  public static boolean hasLongList(Map<String, @Nullable Object> given) {
    for (Object value : given.values()) {
      if (value instanceof List<?> list && list.size() > 200) {
        return true;
      }
    }
    return false;
  }

  private RuntimeException blame(ParameterException misfit, Map<String, @Nullable Object> given) {
    for (Parameter parameter : all) {
      String claim = parameter.declared().claim();
      if (claim != null && parameter.name().equals(misfit.parameter())) {
        return new ClaimException(claim, misfit.reason());
      }
    }
    return ParametersException.illTyped(misfit, open, given);
  }
}
