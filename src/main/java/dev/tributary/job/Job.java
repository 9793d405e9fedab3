package dev.tributary.job;

import dev.tributary.batch.Type;
import dev.tributary.config.JobDefinition;
import dev.tributary.config.ParameterDefinition;
import dev.tributary.pipeline.ParameterSet;
import dev.tributary.pipeline.Pipeline;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * A loaded job.
 *
 * @param query as planned for the tables that are known now; each run plans it again
 */
public record Job(JobDefinition definition, Destination destination, Pipeline query) {
  public String name() {
    return definition.name();
  }

  /** The query's placeholders, as far as they are known, then the destination's. */
  public ParameterSet inputs() {
    Map<String, ParameterDefinition> declared = new HashMap<>(definition.pipeline().parameters());
    Map<String, Type> types = ParameterSet.declaredTypes(declared);
    Map<String, Type> placeholders = new LinkedHashMap<>();
    if (query instanceof Pipeline.Ready ready) {
      placeholders.putAll(ready.query().parameters());
    }
    for (String name : destination.parameters()) {
      placeholders.putIfAbsent(name, types.getOrDefault(name, Type.NULL));
    }
    declared.keySet().retainAll(placeholders.keySet());
    return new ParameterSet(placeholders, declared);
  }

  Job with(Pipeline planned) {
    return new Job(definition, destination, planned);
  }
}
