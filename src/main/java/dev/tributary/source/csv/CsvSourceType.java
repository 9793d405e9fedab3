package dev.tributary.source.csv;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.tributary.config.SourceDefinition;
import dev.tributary.source.Source;
import dev.tributary.source.SourceServices;
import dev.tributary.source.SourceType;
import io.vertx.core.Vertx;
import java.util.List;

/** The {@code csv} type. Its sources share one cache of decoded files. */
public final class CsvSourceType implements SourceType {
  private final Vertx vertx;
  private final long cacheBytes;
  private final Cache<Snapshot, List<Chunk>> cache;

  /** The cache takes at most an eighth of the heap. */
  public CsvSourceType(SourceServices services) {
    this(services.vertx(), Math.min(Runtime.getRuntime().maxMemory() / 8, 1L << 30));
  }

  CsvSourceType(Vertx vertx, long cacheBytes) {
    this.vertx = vertx;
    this.cacheBytes = cacheBytes;
    // Caffeine finds its weighted cache by reflection, which Quarkus does not register.
    this.cache =
        CacheBuilder.newBuilder()
            .concurrencyLevel(1)
            .maximumWeight(cacheBytes)
            .<Snapshot, List<Chunk>>weigher(
                (_, chunks) -> chunks.stream().mapToInt(Chunk::bytes).sum())
            .build();
  }

  @Override
  public String name() {
    return "csv";
  }

  @Override
  public Source create(SourceDefinition definition) {
    CsvOptions options = CsvOptions.of(definition);
    return new CsvSource(definition.name(), new CsvFile(options, cache, cacheBytes), vertx);
  }
}
