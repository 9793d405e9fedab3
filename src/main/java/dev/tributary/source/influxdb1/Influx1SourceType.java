package dev.tributary.source.influxdb1;

import dev.tributary.config.SourceDefinition;
import dev.tributary.source.Source;
import dev.tributary.source.SourceServices;
import dev.tributary.source.SourceType;

/** Sources of type {@code influxdb1}. */
public final class Influx1SourceType implements SourceType {
  private final SourceServices services;

  public Influx1SourceType(SourceServices services) {
    this.services = services;
  }

  @Override
  public String name() {
    return "influxdb1";
  }

  @Override
  public Source create(SourceDefinition definition) {
    Options options = Options.of(definition, services);
    return new Measurement(definition.name(), options, new Client(options, services));
  }
}
