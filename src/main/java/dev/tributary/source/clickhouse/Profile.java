package dev.tributary.source.clickhouse;

import dev.tributary.batch.QueryException;
import dev.tributary.source.clickhouse.dialect.Capabilities;
import dev.tributary.source.clickhouse.dialect.Literals;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A user's settings, as far as they concern us. Those that would change an answer are put back to
 * their defaults where the user may do so; where not, what they affect is not pushed.
 */
final class Profile {
  /** Settings that cut a result short without an error, each with the limits that it acts on. */
  private static final Map<String, List<String>> OVERFLOW_MODES =
      Map.ofEntries(
          Map.entry("read_overflow_mode", List.of("max_rows_to_read", "max_bytes_to_read")),
          Map.entry(
              "read_overflow_mode_leaf",
              List.of("max_rows_to_read_leaf", "max_bytes_to_read_leaf")),
          Map.entry("group_by_overflow_mode", List.of("max_rows_to_group_by")),
          Map.entry("sort_overflow_mode", List.of("max_rows_to_sort", "max_bytes_to_sort")),
          Map.entry("result_overflow_mode", List.of("max_result_rows", "max_result_bytes")),
          Map.entry("timeout_overflow_mode", List.of("max_execution_time")),
          Map.entry("timeout_overflow_mode_leaf", List.of("max_execution_time_leaf")),
          Map.entry("set_overflow_mode", List.of("max_rows_in_set", "max_bytes_in_set")),
          Map.entry("join_overflow_mode", List.of("max_rows_in_join", "max_bytes_in_join")),
          Map.entry(
              "distinct_overflow_mode", List.of("max_rows_in_distinct", "max_bytes_in_distinct")),
          Map.entry(
              "transfer_overflow_mode", List.of("max_rows_to_transfer", "max_bytes_to_transfer")));

  /**
   * Sent with every statement, because system.settings shows both as 0 whatever they are. Any user
   * may restate a value, so this is refused only where a profile fixes another one.
   */
  static final String NO_CUTS = "&limit=0&offset=0";

  /** With it, a shard that is down or lacks the table is left out in silence. */
  private static final String SKIP_SHARDS = "skip_unavailable_shards";

  private static final String NULL_IN = "transform_null_in";
  private static final List<String> ODD_AGGREGATES =
      List.of(
          "aggregate_functions_null_for_empty",
          "empty_result_for_aggregation_by_empty_set",
          "distributed_group_by_no_merge");
  private static final String READ_ONLY = "readonly";
  private static final String CANCEL_ON_CLOSE = "cancel_http_readonly_queries_on_client_close";
  private static final String COMPRESSION = "output_format_arrow_compression_method";
  private static final String SHORT_CIRCUIT = "short_circuit_function_evaluation";
  private static final String CHECK_DECIMALS = "decimal_check_overflow";
  private static final String PARALLEL_JOIN = "parallel_hash_join_threshold";
  private static final String MAX_BYTES = "max_query_size";
  private static final String MAX_ELEMENTS = "max_ast_elements";

  /** One row, so that no limit on results can cut it: the version, then the settings. */
  static final String QUERY =
      Stream.of(
              OVERFLOW_MODES.keySet(),
              OVERFLOW_MODES.values().stream().flatMap(List::stream).toList(),
              ODD_AGGREGATES,
              List.of(NULL_IN, READ_ONLY, CANCEL_ON_CLOSE, COMPRESSION, SHORT_CIRCUIT),
              List.of(SKIP_SHARDS, MAX_BYTES, MAX_ELEMENTS, PARALLEL_JOIN, CHECK_DECIMALS))
          .flatMap(names -> names.stream().map(Literals::string))
          .collect(
              Collectors.joining(
                  ", ",
                  "SELECT version(), arrayStringConcat(groupArray(concat(name, ' ',"
                      + " toString(readonly), ' ', value)), ' ') FROM system.settings WHERE name IN (",
                  ")"));

  private final String version;
  private final Map<String, String> values = new HashMap<>();
  private final Set<String> changeable = new HashSet<>();
  private final Map<String, String> changes = new TreeMap<>();

  /**
   * Takes the row of {@link #QUERY}.
   *
   * @param nearby whether the server is on this machine, where compression only costs time
   */
  Profile(List<String> row, boolean nearby) {
    version = row.getFirst();
    String[] words = row.get(1).split(" ", -1);
    for (int i = 0; i + 2 < words.length; i += 3) {
      values.put(words[i], words[i + 2]);
      if (words[i + 1].equals("0")) {
        changeable.add(words[i]);
      }
    }
    OVERFLOW_MODES.forEach(
        (mode, limits) -> {
          if (limits.stream().anyMatch(this::isSet) && !change(mode, "throw")) {
            throw cutsResults(mode + " = " + values.get(mode));
          }
        });
    if (!change(SKIP_SHARDS, "0")) {
      throw cutsResults(SKIP_SHARDS + " = 1");
    }
    ODD_AGGREGATES.forEach(name -> change(name, "0"));
    change(NULL_IN, "0");
    if ("disable".equals(values.get(SHORT_CIRCUIT))) {
      change(SHORT_CIRCUIT, "enable");
    }
    // With these, a query stops with its connection even if a KILL reaches another node.
    if (!isSet(READ_ONLY)) {
      change(READ_ONLY, "2");
    }
    change(CANCEL_ON_CLOSE, "1");
    if (nearby) {
      change(COMPRESSION, "none");
    }
  }

  /** The settings to send with each query, as URL parameters that each start with {@code &}. */
  String parameters() {
    return changes.entrySet().stream()
        .map(change -> "&" + change.getKey() + "=" + change.getValue())
        .collect(Collectors.joining("", NO_CUTS, ""));
  }

  /**
   * More parameters, for a statement that brings rows. Only the plain hash join turns dense keys
   * into an array, which is nearly twice as fast to probe, and these rows are quick to hash.
   */
  String parametersForRows() {
    return changeable.contains(PARALLEL_JOIN) ? "&" + PARALLEL_JOIN + "=500000" : "";
  }

  Capabilities capabilities() {
    return new Capabilities(
        limit(MAX_BYTES, Capabilities.DEFAULT.maxBytes()),
        limit(MAX_ELEMENTS, Capabilities.DEFAULT.maxElements()),
        !version.matches("(1.|2[0-4])\\..*"),
        !isSet(NULL_IN),
        ODD_AGGREGATES.stream().noneMatch(this::isSet),
        isSet(CHECK_DECIMALS));
  }

  private int limit(String name, int otherwise) {
    return isSet(name) ? (int) Double.parseDouble(values.getOrDefault(name, "")) : otherwise;
  }

  private boolean isSet(String name) {
    return !values.getOrDefault(name, "0").equals("0");
  }

  /** Says whether the setting now has the value. One that the server lacks is never sent. */
  private boolean change(String name, String value) {
    if (values.getOrDefault(name, value).equals(value)) {
      return true;
    }
    if (!changeable.contains(name)) {
      return false;
    }
    values.put(name, value);
    changes.put(name, value);
    return true;
  }

  /** The failure for a profile that cannot be kept from giving partial results. */
  static QueryException cutsResults(String setting) {
    return new QueryException(
        QueryException.Code.SOURCE_FAILED,
        "The ClickHouse user's profile fixes "
            + setting
            + ", which cuts results short without an error. Remove that, or let the user change it.");
  }
}
