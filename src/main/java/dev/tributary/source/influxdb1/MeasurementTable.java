package dev.tributary.source.influxdb1;

import dev.tributary.batch.Type;
import dev.tributary.source.SourceColumn;
import dev.tributary.source.SourceTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * A measurement as a table: the time, the tags and the fields, by name as in InfluxDB 3.
 *
 * @param keys what each column shows
 * @param storedTypes the fields' types when the schema was read
 */
record MeasurementTable(
    List<String> path,
    List<SourceColumn> columns,
    List<Key> keys,
    Map<String, Set<Stored>> storedTypes,
    Measurement connector)
    implements SourceTable {

  static MeasurementTable of(
      String source, Set<String> tags, Map<String, Set<Stored>> fields, Measurement measurement) {
    SortedMap<String, Key> named = new TreeMap<>();
    fields.forEach(
        (name, types) ->
            named.put(name, new Key(Key.Role.FIELD, name, measurement.typeOf(name, types))));
    for (String tag : tags) {
      // As in InfluxQL, a tag that is also a field is k_1.
      String name = tag;
      for (int n = 1; named.containsKey(name) || (n > 1 && tags.contains(name)); n++) {
        name = tag + "_" + n;
      }
      named.put(name, new Key(Key.Role.TAG, tag, Type.VARCHAR));
    }
    // The server takes no tag or field of this name.
    named.put("time", Key.TIME);
    List<SourceColumn> columns = new ArrayList<>();
    named.forEach((name, key) -> columns.add(key.column(name)));
    List<Key> keys = List.copyOf(named.values());
    return new MeasurementTable(List.of(source), columns, keys, fields, measurement);
  }

  @Override
  public long estimatedRows() {
    return 10_000_000;
  }
}
