package dev.tributary.source.parquet;

import com.google.common.base.Suppliers;
import dev.tributary.config.SourceDefinition;
import dev.tributary.source.Source;
import dev.tributary.source.SourceServices;
import dev.tributary.source.SourceType;
import java.util.function.Supplier;

/** The {@code parquet} type. Its sources share one cache of footers. */
public final class ParquetSourceType implements SourceType {
  private final SourceServices services;
  private final Supplier<ParquetFile.Opener> opener = Suppliers.memoize(ParquetFile.Opener::new);

  public ParquetSourceType(SourceServices services) {
    this.services = services;
  }

  @Override
  public String name() {
    return "parquet";
  }

  @Override
  public Source create(SourceDefinition definition) {
    return new ParquetSource(definition, services, opener.get());
  }
}
