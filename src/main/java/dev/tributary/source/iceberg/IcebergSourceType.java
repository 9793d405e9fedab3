package dev.tributary.source.iceberg;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.tributary.config.SourceDefinition;
import dev.tributary.source.Source;
import dev.tributary.source.SourceServices;
import dev.tributary.source.SourceType;
import dev.tributary.source.files.SourceFiles;
import dev.tributary.source.parquet.ParquetFile;

/**
 * The {@code iceberg} type. Its sources share the caches of manifests, footers and deleted
 * positions.
 */
public final class IcebergSourceType implements SourceType {
  private static final int MANIFESTS_HEAP_SHARE = 32;

  private final SourceServices services;
  private final Limits limits;
  private final ParquetFile.Opener parquet = new ParquetFile.Opener();
  private final DeletedRows deleted = new DeletedRows();
  private final Cache<Warehouse.Place, byte[]> manifests =
      CacheBuilder.newBuilder()
          .concurrencyLevel(1)
          .maximumWeight(Runtime.getRuntime().maxMemory() / MANIFESTS_HEAP_SHARE)
          .<Warehouse.Place, byte[]>weigher((_, content) -> content.length)
          .build();

  public IcebergSourceType(SourceServices services) {
    this(services, Limits.ofHeap());
  }

  IcebergSourceType(SourceServices services, Limits limits) {
    this.services = services;
    this.limits = limits;
  }

  @Override
  public String name() {
    return "iceberg";
  }

  @Override
  public Source create(SourceDefinition definition) {
    SourceFiles files = new SourceFiles(definition, services, TableAddress.OPTIONS);
    Limits own = files.isPinned() ? limits.holding(Long.MAX_VALUE) : limits;
    Warehouse warehouse = new Warehouse(TableAddress.of(definition), files, manifests, own);
    return new IcebergSource(files, warehouse, parquet, deleted);
  }
}
