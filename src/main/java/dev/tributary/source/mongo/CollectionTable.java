package dev.tributary.source.mongo;

import dev.tributary.source.SourceColumn;
import dev.tributary.source.SourceTable;
import dev.tributary.source.mongo.Stored.Member;
import java.util.List;

/**
 * A collection as a table.
 *
 * @param members the field that each column shows
 */
record CollectionTable(
    List<String> path, List<SourceColumn> columns, List<Member> members, MongoSource connector)
    implements SourceTable {
  @Override
  public long estimatedRows() {
    return connector.estimatedRows();
  }
}
