package dev.tributary;

import dev.tributary.source.SourceServices;
import dev.tributary.source.SourceType;
import dev.tributary.source.cassandra.CqlSourceType;
import dev.tributary.source.cassandra.DatastaxSourceType;
import dev.tributary.source.clickhouse.ClickHouseSourceType;
import dev.tributary.source.csv.CsvSourceType;
import dev.tributary.source.iceberg.IcebergSourceType;
import dev.tributary.source.influxdb.InfluxSourceType;
import dev.tributary.source.influxdb1.Influx1SourceType;
import dev.tributary.source.mongo.MongoSourceType;
import dev.tributary.source.mysql.MySql;
import dev.tributary.source.parquet.ParquetSourceType;
import dev.tributary.source.postgres.Postgres;
import dev.tributary.source.relational.RelationalSourceType;
import java.util.List;

/** Each kind of source is registered here. */
public final class SourceTypes {
  private SourceTypes() {}

  public static List<SourceType> all(SourceServices services) {
    return List.of(
        new ClickHouseSourceType(services),
        new InfluxSourceType(services),
        new Influx1SourceType(services),
        new RelationalSourceType(new Postgres(), services),
        new RelationalSourceType(new MySql(), services),
        new IcebergSourceType(services),
        new CqlSourceType(services),
        new DatastaxSourceType(services),
        new MongoSourceType(services),
        new CsvSourceType(services),
        new ParquetSourceType(services));
  }
}
