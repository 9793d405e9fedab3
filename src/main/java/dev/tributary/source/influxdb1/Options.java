package dev.tributary.source.influxdb1;

import dev.tributary.algebra.Plans;
import dev.tributary.config.SourceDefinition;
import dev.tributary.source.Endpoint;
import dev.tributary.source.Secret;
import dev.tributary.source.SourceServices;
import dev.tributary.source.Tls;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A checked definition.
 *
 * @param textFields the fields that are read as text, whatever their types
 */
record Options(
    Endpoint endpoint,
    Tls tls,
    @Nullable Login login,
    String database,
    @Nullable String retentionPolicy,
    String measurement,
    Set<String> textFields) {

  private static final List<String> OWN =
      Plans.concat(
          List.of("database", "retention_policy", "measurement", "table", "text_fields"),
          Secret.LOGIN_OPTIONS);

  record Login(Secret user, Secret password) {}

  static Options of(SourceDefinition definition, SourceServices services) {
    if (definition.writable()) {
      throw definition.refuse("access_mode", "must be read_only: InfluxDB sources cannot write");
    }
    if (definition.catalog()) {
      throw definition.refuse("hierarchy_level", "must be table: a source is one measurement");
    }
    Map<String, String> given = definition.options();
    definition.refuseOptionsOtherThan(Plans.concat(OWN, Tls.OPTIONS));
    Endpoint endpoint = Endpoint.of(definition);
    boolean table = given.containsKey("table") && !given.containsKey("measurement");
    return new Options(
        endpoint,
        Tls.of(definition, endpoint, services.vertx()),
        login(definition, services),
        name(definition, "database"),
        given.containsKey("retention_policy") ? name(definition, "retention_policy") : null,
        name(definition, table ? "table" : "measurement"),
        Set.copyOf(List.of(given.getOrDefault("text_fields", "").strip().split("\\s*,\\s*"))));
  }

  /** The measurement as InfluxQL names it. */
  String from() {
    return (retentionPolicy == null ? "" : Literals.name(retentionPolicy) + ".")
        + Literals.name(measurement);
  }

  private static String name(SourceDefinition definition, String option) {
    String value = definition.options().getOrDefault(option, "");
    if (value.isBlank()) {
      throw definition.refuse("options." + option, "needs a name");
    }
    return value;
  }

  private static @Nullable Login login(SourceDefinition definition, SourceServices services) {
    Secret user = Secret.named(definition, "user", services);
    Secret password = Secret.named(definition, "pass", services);
    if ((user == null) != (password == null)) {
      throw definition.refuse("options", "needs both a user and a password, or neither");
    }
    return user == null || password == null ? null : new Login(user, password);
  }
}
