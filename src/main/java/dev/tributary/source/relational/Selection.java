package dev.tributary.source.relational;

import static java.util.stream.Collectors.joining;

import dev.tributary.algebra.Plans;
import dev.tributary.batch.Type;
import dev.tributary.config.SourceDefinition;
import dev.tributary.source.Secret;
import dev.tributary.source.Tls;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which of a database's tables a source exposes.
 *
 * @param table the one table; absent in catalog mode
 * @param schemas where to look; if empty, in all but the system's
 * @param numericScale the most fraction digits of a decimal whose own type is too wide
 */
public record Selection(
    String source, @Nullable String table, List<String> schemas, int numericScale) {
  private static final List<String> SHARED =
      Stream.of(
              Secret.LOGIN_OPTIONS,
              Tls.OPTIONS,
              List.of(SslMode.OPTION, CursorUse.OPTION, "numeric_scale", "receive_rows"))
          .flatMap(List::stream)
          .toList();

  static void checkKeys(SourceDefinition definition) {
    definition.refuseOptionsOtherThan(
        Plans.concat(
            definition.catalog() ? List.of("allowed_schemas") : List.of("table", "schema"),
            SHARED));
  }

  static Selection of(SourceDefinition definition, String defaultSchema) {
    Map<String, String> options = definition.options();
    String digits = options.getOrDefault("numeric_scale", "18");
    if (!digits.matches("[12]?[0-9]|30")) {
      throw definition.refuse("options.numeric_scale", "must be a whole number from 0 to 30");
    }
    int scale = Integer.parseInt(digits);
    if (!definition.catalog()) {
      String table = name(definition, "table", options.getOrDefault("table", ""));
      String schema = name(definition, "schema", options.getOrDefault("schema", defaultSchema));
      return new Selection(definition.name(), table, List.of(schema), scale);
    }
    String list = options.get("allowed_schemas");
    List<String> schemas =
        list == null
            ? List.of()
            : Stream.of(list.split(",", -1))
                .map(schema -> name(definition, "allowed_schemas", schema.strip()))
                .toList();
    return new Selection(definition.name(), null, schemas, scale);
  }

  private static String name(SourceDefinition definition, String option, String name) {
    if (name.isBlank() || name.indexOf(0) >= 0) {
      throw definition.refuse("options." + option, "needs a name");
    }
    return name;
  }

  /**
   * The condition that picks these tables from a listing.
   *
   * @param notSystem the condition on a schema where none is named
   */
  public String condition(
      String schemaColumn, String tableColumn, String notSystem, UnaryOperator<String> quote) {
    String names = schemas.stream().map(quote).collect(joining(", "));
    return (schemas.isEmpty() ? notSystem : schemaColumn + " IN (" + names + ")")
        + (table == null ? "" : " AND " + tableColumn + " = " + quote.apply(table));
  }

  /** The type of a decimal column that is declared with these digits. */
  public Type decimal(int precision, int scale) {
    return precision <= Type.MAX_PRECISION
        ? Type.decimal(precision, scale)
        : Type.decimal(Type.MAX_PRECISION, Math.min(scale, numericScale));
  }
}
