package dev.tributary.api;

import io.micrometer.core.instrument.config.MeterFilter;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.util.Set;

/** Drops those of Micrometer's own meters whose names promtool refuses. */
final class MeterFilters {
  private static final Set<String> MISNAMED = Set.of("process.cpu.time", "system.cpu.count");

  private MeterFilters() {}

  @Produces
  @Singleton
  static MeterFilter wellNamed() {
    return MeterFilter.deny(meter -> MISNAMED.contains(meter.getName()));
  }
}
