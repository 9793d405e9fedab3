package dev.tributary.source;

import dev.tributary.config.SourceDefinition;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.net.PemKeyCertOptions;
import io.vertx.core.net.PemTrustOptions;
import io.vertx.core.net.TCPSSLOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * The contents of a source's PEM files.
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

  /** The files of an HTTP source. */
  public static Tls of(SourceDefinition definition, Endpoint endpoint, Vertx vertx) {
    return of(definition, endpoint.secure(), "an https:// connection_string", vertx);
  }

  /**
   * Reads and checks the files that a definition's options name.
   *
   * @param secure whether the source uses TLS; if not, a file is refused, since it would be ignored
   * @param remedy what turns TLS on, to complete "needs …"
   */
  public static Tls of(SourceDefinition definition, boolean secure, String remedy, Vertx vertx) {
    for (String option : OPTIONS) {
      if (!secure && definition.options().containsKey(option)) {
        throw definition.refuse("options." + option, "needs " + remedy);
      }
    }
    Buffer authorities = read(definition, CA_FILE);
    Buffer certificate = read(definition, CERT_FILE);
    Buffer key = read(definition, KEY_FILE);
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
    return configure(
        new HttpClientOptions()
            .setDefaultHost(endpoint.host())
            .setDefaultPort(endpoint.port())
            .setSsl(endpoint.secure())
            .setVerifyHost(true));
  }

  /** Gives a Vert.x client these files. The caller turns on TLS and the check of host names. */
  public <T extends TCPSSLOptions> T configure(T options) {
    if (authorities != null) {
      options.setTrustOptions(trust(authorities));
    }
    if (certificate != null && key != null) {
      options.setKeyCertOptions(identity(certificate, key));
    }
    return options;
  }

  /** These files for a client that takes the JDK's context. It must check host names itself. */
  public SSLContext sslContext(Vertx vertx) {
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(
          certificate == null || key == null
              ? null
              : identity(certificate, key).getKeyManagerFactory(vertx).getKeyManagers(),
          authorities == null
              ? null
              : trust(authorities).getTrustManagerFactory(vertx).getTrustManagers(),
          null);
      return context;
    } catch (Exception e) {
      throw new IllegalStateException("The files were checked when they were read", e);
    }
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

  private static @Nullable Buffer read(SourceDefinition definition, String option) {
    String name = definition.options().get(option);
    if (name == null) {
      return null;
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
