package dev.tributary.source.csv;

import dev.tributary.config.SourceDefinition;
import dev.tributary.source.Source;
import dev.tributary.source.SourceServices;
import dev.tributary.source.SourceType;

/** The {@code csv} type. Its sources share one cache of decoded files. */
public final class CsvSourceType implements SourceType {
  private final SourceServices services;
  private final ChunkCache cache;

  /** The cache takes at most an eighth of the heap. */
  public CsvSourceType(SourceServices services) {
    this(services, Math.min(Runtime.getRuntime().maxMemory() / 8, 1L << 30));
  }

  CsvSourceType(SourceServices services, long cacheBytes) {
    this.services = services;
    this.cache = new ChunkCache(cacheBytes);
  }

  @Override
  public String name() {
    return "csv";
  }

  @Override
  public Source create(SourceDefinition definition) {
    return new CsvSource(definition, services, cache);
  }
}
