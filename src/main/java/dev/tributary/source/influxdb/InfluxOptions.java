package dev.tributary.source.influxdb;

import dev.tributary.config.SourceDefinition;
import dev.tributary.source.Endpoint;
import dev.tributary.source.Secret;
import dev.tributary.source.SourceServices;
import dev.tributary.source.Tls;
import dev.tributary.source.Transport;
import java.lang.System.Logger.Level;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A checked definition. A {@code flight.sql.*} option wins over the plain one that it repeats. */
record InfluxOptions(Endpoint endpoint, Tls tls, Identity identity, Relation relation) {
  private static final System.Logger LOG = System.getLogger(InfluxOptions.class.getName());

  private static final String HEADER = "flight.sql.header.";
  private static final String USERNAME = "flight.sql.username";
  private static final String PASSWORD = "flight.sql.password";
  private static final List<String> QUERIES = List.of("flight.sql.query", "query");
  private static final List<String> MEASUREMENTS = List.of("measurement", "table");
  private static final Set<String> OTHERS =
      Set.of("database", "token", "token_env", "token_file", USERNAME, PASSWORD);

  private static final Pattern HEADER_NAME = Pattern.compile("[a-z0-9_.-]+");
  private static final Pattern RESERVED_HEADER =
      Pattern.compile(
          "grpc-.*|content-.*|te|host|connection|keep-alive|proxy-connection|transfer-encoding|upgrade");

  static InfluxOptions of(SourceDefinition definition, SourceServices services) {
    if (definition.writable()) {
      throw definition.refuse(
          "access_mode", "InfluxDB sources are read-only; write through its line protocol API");
    }
    if (definition.catalog()) {
      throw definition.refuse(
          "hierarchy_level", "InfluxDB has no catalog mode; declare one source per measurement");
    }
    Endpoint endpoint = Endpoint.of(definition);
    InfluxOptions options =
        new InfluxOptions(
            endpoint,
            Tls.of(definition, endpoint, services.vertx()),
            identity(definition, services),
            relation(definition));
    definition.options().keySet().stream()
        .filter(option -> !isKnown(option))
        .forEach(option -> warn(definition, option, "is not an InfluxDB option, and is ignored"));
    return options;
  }

  private static Relation relation(SourceDefinition definition) {
    String query = firstGiven(definition, QUERIES);
    if (query != null) {
      try {
        return Relation.query(required(definition, query));
      } catch (IllegalArgumentException e) {
        throw definition.refuse("options." + query, String.valueOf(e.getMessage()));
      }
    }
    String measurement = firstGiven(definition, MEASUREMENTS);
    if (measurement == null) {
      throw definition.refuse("options", "needs measurement (or table), or query");
    }
    return Relation.measurement(required(definition, measurement));
  }

  private static Identity identity(SourceDefinition definition, SourceServices services) {
    Map<String, String> headers = new HashMap<>();
    for (String option : definition.options().keySet()) {
      if (option.startsWith(HEADER)) {
        headers.put(headerName(definition, option), headerValue(definition, option));
      }
    }
    if (!headers.containsKey(Identity.DATABASE)) {
      headers.put(Identity.DATABASE, headerValue(definition, "database"));
    }
    Secret token = token(definition, services);
    String username = definition.options().get(USERNAME);
    if (username != null || definition.options().containsKey(PASSWORD)) {
      String login =
          Transport.basic(username == null ? "" : username, required(definition, PASSWORD));
      headers.putIfAbsent(Identity.AUTHORIZATION, login);
    }
    return new Identity(
        Map.copyOf(headers), headers.containsKey(Identity.AUTHORIZATION) ? null : token);
  }

  private static @Nullable Secret token(SourceDefinition definition, SourceServices services) {
    Map<String, String> options = definition.options();
    if (options.containsKey("token_env") && options.containsKey("token_file")) {
      throw definition.refuse("options.token_file", "give token_env or token_file, not both");
    }
    if (options.containsKey("token")) {
      warn(definition, "token", "keeps a secret in the file; use token_env or token_file");
    }
    String option = firstGiven(definition, List.of("token_env", "token_file", "token"));
    Secret token =
        switch (option) {
          case null -> null;
          case "token_env" -> Secret.fromEnvironment(definition, option, services);
          case "token_file" -> Secret.fromFile(definition, option, services);
          default -> Secret.inline(definition, option);
        };
    if (token != null && !Identity.fitsHeader(token.current().strip())) {
      throw definition.refuse("options." + option, "the token must be printable ASCII on one line");
    }
    return token;
  }

  private static String headerName(SourceDefinition definition, String option) {
    String name = option.substring(HEADER.length()).toLowerCase(Locale.ROOT);
    if (!HEADER_NAME.matcher(name).matches() || RESERVED_HEADER.matcher(name).matches()) {
      throw definition.refuse("options." + option, "is not a header that a gRPC call may set");
    }
    return name;
  }

  private static String headerValue(SourceDefinition definition, String option) {
    String value = required(definition, option).strip();
    if (!Identity.fitsHeader(value)) {
      throw definition.refuse("options." + option, "must be printable ASCII on one line");
    }
    return value;
  }

  private static String required(SourceDefinition definition, String option) {
    String value = definition.options().get(option);
    if (value == null || value.isBlank()) {
      throw definition.refuse("options." + option, value == null ? "is required" : "is blank");
    }
    return value;
  }

  private static @Nullable String firstGiven(SourceDefinition definition, List<String> options) {
    return options.stream().filter(definition.options()::containsKey).findFirst().orElse(null);
  }

  private static boolean isKnown(String option) {
    return option.startsWith(HEADER)
        || OTHERS.contains(option)
        || QUERIES.contains(option)
        || MEASUREMENTS.contains(option)
        || Tls.OPTIONS.contains(option);
  }

  private static void warn(SourceDefinition definition, String option, String reason) {
    LOG.log(Level.WARNING, definition.refuse("options." + option, reason).getMessage());
  }
}
