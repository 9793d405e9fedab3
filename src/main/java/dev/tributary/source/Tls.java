package dev.tributary.source;

import dev.tributary.config.SourceDefinition;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.net.PemKeyCertOptions;
import io.vertx.core.net.PemTrustOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * The contents of a source's PEM files. Host names are always verified.
 *
 * @param authorities the only certificates trusted; absent for the JVM's own
 * @param certificate the client's chain, present exactly when its key is
 */
public record Tls(
    @Nullable Buffer authorities, @Nullable Buffer certificate, @Nullable Buffer key) {
  private static final String CA_FILE = "ca_file";
  private static final String CERT_FILE = "cert_file";
  private static final String KEY_FILE = "key_file";

  public static final List<String> OPTIONS = List.of(CA_FILE, CERT_FILE, KEY_FILE);

  /** Reads and checks the files that a definition's options name. */
  public static Tls of(SourceDefinition definition, Endpoint endpoint, Vertx vertx) {
    Buffer authorities = read(definition, endpoint, CA_FILE);
    Buffer certificate = read(definition, endpoint, CERT_FILE);
    Buffer key = read(definition, endpoint, KEY_FILE);
    if ((certificate == null) != (key == null)) {
      throw definition.refuse(
          "options." + (key == null ? CERT_FILE : KEY_FILE), "cert_file and key_file go together");
    }
    if (authorities != null) {
      check(definition, CA_FILE, "a PEM certificate", () -> trust(authorities).loadKeyStore(vertx));
    }
    if (certificate != null && key != null) {
      check(
          definition, CERT_FILE, "a PEM certificate", () -> trust(certificate).loadKeyStore(vertx));
      check(
          definition,
          KEY_FILE,
          "an unencrypted PEM private key for the certificate",
          () -> identity(certificate, key).loadKeyStore(vertx));
    }
    return new Tls(authorities, certificate, key);
  }

  /** The files that a definition's options name. */
  public static List<Path> files(SourceDefinition definition) {
    List<Path> files = new ArrayList<>();
    for (String option : OPTIONS) {
      String name = definition.options().get(option);
      if (name != null) {
        try {
          files.add(Path.of(name));
        } catch (InvalidPathException ignored) {
          // Opening the source refuses it.
        }
      }
    }
    return files;
  }

  /** New options for a client of {@code endpoint}. */
  public HttpClientOptions clientOptions(Endpoint endpoint) {
    HttpClientOptions options =
        new HttpClientOptions()
            .setDefaultHost(endpoint.host())
            .setDefaultPort(endpoint.port())
            .setSsl(endpoint.secure())
            .setVerifyHost(true);
    if (authorities != null) {
      options.setTrustOptions(trust(authorities));
    }
    if (certificate != null && key != null) {
      options.setKeyCertOptions(identity(certificate, key));
    }
    return options;
  }

  @Override
  public String toString() {
    return "Tls";
  }

  private static PemTrustOptions trust(Buffer certificates) {
    return new PemTrustOptions().addCertValue(certificates);
  }

  private static PemKeyCertOptions identity(Buffer certificate, Buffer key) {
    return new PemKeyCertOptions().setCertValue(certificate).setKeyValue(key);
  }

  private static @Nullable Buffer read(
      SourceDefinition definition, Endpoint endpoint, String option) {
    String name = definition.options().get(option);
    if (name == null) {
      return null;
    }
    if (!endpoint.secure()) {
      throw definition.refuse("options." + option, "needs an https:// connection_string");
    }
    try {
      return Buffer.buffer(Files.readAllBytes(Path.of(name)));
    } catch (IOException | InvalidPathException e) {
      throw definition.refuse("options." + option, "the file that it names cannot be read");
    }
  }

  private static void check(
      SourceDefinition definition, String option, String expected, Callable<?> load) {
    try {
      load.call();
    } catch (Exception e) {
      // The parser's message can quote the file.
      throw definition.refuse("options." + option, "the file does not hold " + expected);
    }
  }
}
