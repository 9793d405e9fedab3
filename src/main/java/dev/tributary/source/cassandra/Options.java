package dev.tributary.source.cassandra;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Ints;
import dev.tributary.batch.Type;
import dev.tributary.config.SourceDefinition;
import dev.tributary.source.Secret;
import dev.tributary.source.SourceServices;
import dev.tributary.source.Tls;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The options that both types of source have.
 *
 * @param ttl in seconds, where 0 is for ever; null leaves it to the table
 * @param timeout of one request
 */
record Options(
    String table,
    String consistency,
    @Nullable Integer ttl,
    int pageSize,
    int decimalScale,
    Duration timeout,
    Writer.Limits writing) {
  private static final int USUAL_TTL = 33_696_000;

  /** Cassandra's limit of 20 years. */
  private static final int MAX_TTL = 630_720_000;

  /** Each row is 22 of the 15,000 tokens at which Stargate's parser stops. */
  private static final int MAX_BATCH = 500;

  private static final List<String> SHARED =
      List.of(
          "table",
          "token_env",
          "token_file",
          "consistency",
          "ttl",
          "page_size",
          "decimal_scale",
          "timeout_ms",
          "batch_size",
          "linger_ms",
          "max_in_flight",
          "max_attempts",
          "queue_rows");

  /**
   * Checks the shared options, and that there are no others but the type's own.
   *
   * @param consistencies the levels that the protocol has
   */
  static Options of(SourceDefinition definition, List<String> own, List<String> consistencies) {
    if (definition.catalog()) {
      throw definition.refuse("hierarchy_level", "must be table: a source is one table");
    }
    List<String> known = Stream.of(SHARED, own, Tls.OPTIONS).flatMap(List::stream).toList();
    definition.refuseOptionsOtherThan(known);
    Map<String, String> given = definition.options();
    if (given.getOrDefault("table", "").isBlank()) {
      throw definition.refuse("options.table", "is required");
    }
    String consistency = given.getOrDefault("consistency", "LOCAL_QUORUM").toUpperCase(Locale.ROOT);
    if (!consistencies.contains(consistency)) {
      throw definition.refuse(
          "options.consistency", "must be one of " + String.join(", ", consistencies));
    }
    Duration timeout = Duration.ofMillis(number(definition, "timeout_ms", 30_000, 1, 3_600_000));
    return new Options(
        given.getOrDefault("table", ""),
        consistency,
        "table".equals(given.get("ttl")) ? null : number(definition, "ttl", USUAL_TTL, 0, MAX_TTL),
        number(definition, "page_size", 5000, 1, 100_000),
        number(definition, "decimal_scale", 10, 0, Type.MAX_PRECISION),
        timeout,
        new Writer.Limits(
            number(definition, "batch_size", 250, 1, MAX_BATCH),
            Duration.ofMillis(number(definition, "linger_ms", 5, 0, 3_600_000)),
            number(definition, "max_in_flight", 8, 1, 64),
            number(definition, "max_attempts", 10, 1, 100),
            timeout,
            number(definition, "queue_rows", 50_000, 1, 10_000_000)));
  }

  /** The token that an option names, or else the one in {@code DATASTAX_TOKEN}. */
  static Secret token(SourceDefinition definition, SourceServices services) {
    Secret named = Secret.named(definition, "token", services);
    return named != null
        ? named
        : requireNonNull(
            Secret.named(definition.withOption("token_env", "DATASTAX_TOKEN"), "token", services));
  }

  private static int number(
      SourceDefinition definition, String option, int usual, int least, int most) {
    String text = definition.options().get(option);
    Integer value = text == null ? Integer.valueOf(usual) : Ints.tryParse(text);
    if (value == null || value < least || value > most) {
      throw definition.refuse(
          "options." + option, "must be a whole number from %d to %d".formatted(least, most));
    }
    return value;
  }
}
