package dev.tributary.job.table;

import dev.tributary.config.JobDefinition;
import dev.tributary.config.YamlMap;
import dev.tributary.job.Destination;
import dev.tributary.job.DestinationType;
import dev.tributary.pipeline.HeldOutput;
import dev.tributary.pipeline.Registry;
import java.util.List;

/** Destinations with a {@code table}, which names a source. */
public final class TableDestinationType implements DestinationType {
  private final Registry registry;

  public TableDestinationType(Registry registry) {
    this.registry = registry;
  }

  @Override
  public String key() {
    return "table";
  }

  @Override
  public Destination create(JobDefinition job) {
    YamlMap given = job.destination();
    // The last two are Skardi's, which also appends to a database's table and never creates it.
    given.refuseKeysOtherThan(List.of("table", "mode", "create_if_missing"));
    boolean _ = given.chooses("mode", "upsert", "append");
    String source = given.text("table");
    try {
      HeldOutput.check(registry.current(), source);
    } catch (HeldOutput.Refusal refusal) {
      throw given.refuse("table", refusal.getMessage());
    }
    return new TableDestination(registry, source);
  }
}
