package dev.tributary.source.relational;

import dev.tributary.config.SourceDefinition;
import dev.tributary.source.ServerUrl;
import dev.tributary.source.Tls;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Whether a connection is encrypted, and what is checked of the server's certificate. */
public enum SslMode {
  DISABLED("disabled", "disable"),
  PREFERRED("preferred", "prefer"),
  REQUIRED("required", "require"),
  VERIFY_CA("verify_ca", "verify_ca"),
  VERIFY_FULL("verify_identity", "verify_full");

  static final String OPTION = "ssl_mode";

  /** The name in PostgreSQL's URLs, and those in MySQL's. */
  static final List<String> PARAMETERS = List.of("sslmode", "ssl-mode", "sslMode");

  private final String inMySql;
  private final String inPostgres;

  SslMode(String inMySql, String inPostgres) {
    this.inMySql = inMySql;
    this.inPostgres = inPostgres;
  }

  /** A source that names an authority always checks the server against it. */
  static SslMode of(SourceDefinition definition, ServerUrl url) {
    List<String> given = new ArrayList<>(url.parameters().values());
    String key = "connection_string";
    if (definition.options().containsKey(OPTION)) {
      given.add(definition.options().get(OPTION));
      key = "options." + OPTION;
    }
    if (given.size() > 1) {
      throw definition.refuse(key, "the TLS mode is given twice");
    }
    boolean authority = definition.options().containsKey("ca_file");
    if (given.isEmpty()) {
      return Tls.files(definition).isEmpty() ? PREFERRED : VERIFY_FULL;
    }
    String name = given.getFirst().toLowerCase(Locale.ROOT).replace('-', '_');
    for (SslMode mode : values()) {
      if (name.equals(mode.inMySql) || name.equals(mode.inPostgres)) {
        return mode == REQUIRED && authority ? VERIFY_CA : mode;
      }
    }
    throw definition.refuse(
        key, "the TLS mode must be disabled, preferred, required, verify_ca or verify_full");
  }

  boolean isAtLeast(SslMode other) {
    return compareTo(other) >= 0;
  }
}
