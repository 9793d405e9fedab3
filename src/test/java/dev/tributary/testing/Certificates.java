package dev.tributary.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/**
 * A private CA with one server and one client certificate, as PEM files that last until the JVM
 * exits. The server's is for {@code localhost} and 127.0.0.1. Keys are unencrypted PKCS #8.
 */
public final class Certificates {
  private static final String PASSWORD = "tributary";
  private static Certificates shared;

  private final Path directory = Cleanup.temporaryDirectory();
  private final Path storeFile = directory.resolve("keys.p12");
  private final KeyStore store;

  private Certificates(String serverNames)
      throws IOException, GeneralSecurityException, InterruptedException {
    generate("ca", "-ext", "bc:c");
    generate("server", "-signer", "ca", "-ext", "san=" + serverNames, "-ext", "eku=serverAuth");
    generate("client", "-signer", "ca", "-ext", "eku=clientAuth");
    store = KeyStore.getInstance(storeFile.toFile(), PASSWORD.toCharArray());
    for (String alias : List.of("ca", "server", "client")) {
      writePem(alias + ".pem", "CERTIFICATE", store.getCertificate(alias).getEncoded());
      byte[] key = store.getKey(alias, PASSWORD.toCharArray()).getEncoded();
      writePem(alias + "-key.pem", "PRIVATE KEY", key);
    }
  }

  public static synchronized Certificates shared() {
    if (shared == null) {
      shared = create("dns:localhost,ip:127.0.0.1");
    }
    return shared;
  }

  /** Another CA, whose server certificate has these names, such as {@code dns:other.test}. */
  public static Certificates create(String serverNames) {
    try {
      return new Certificates(serverNames);
    } catch (IOException | GeneralSecurityException e) {
      throw new IllegalStateException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }

  public Path ca() {
    return directory.resolve("ca.pem");
  }

  public Path serverCertificate() {
    return directory.resolve("server.pem");
  }

  public Path serverKey() {
    return directory.resolve("server-key.pem");
  }

  public Path clientCertificate() {
    return directory.resolve("client.pem");
  }

  public Path clientKey() {
    return directory.resolve("client-key.pem");
  }

  /** Trusts the CA and presents the client certificate. */
  public SSLContext clientContext() {
    return context("client");
  }

  /** Trusts the CA and presents the server certificate. */
  public SSLContext serverContext() {
    return context("server");
  }

  private SSLContext context(String alias) {
    try (InputStream pem = Files.newInputStream(ca())) {
      char[] password = PASSWORD.toCharArray();
      Certificate authority = CertificateFactory.getInstance("X.509").generateCertificate(pem);
      KeyStore own = KeyStore.getInstance("PKCS12");
      own.load(null, null);
      own.setKeyEntry(
          alias, store.getKey(alias, password), password, store.getCertificateChain(alias));
      KeyStore trusted = KeyStore.getInstance("PKCS12");
      trusted.load(null, null);
      trusted.setCertificateEntry("ca", authority);
      KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
      keys.init(own, password);
      TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
      trust.init(trusted);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
      return context;
    } catch (IOException | GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  private void generate(String alias, String... options) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
    command.addAll(List.of("-genkeypair", "-keyalg", "EC", "-groupname", "secp256r1"));
    command.addAll(List.of("-alias", alias, "-dname", "CN=Tributary test " + alias));
    command.addAll(List.of("-startdate", "-1d", "-validity", "7"));
    command.addAll(List.of("-keystore", storeFile.toString(), "-storepass", PASSWORD));
    command.addAll(List.of(options));
    Process keytool = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(keytool.getInputStream().readAllBytes(), UTF_8);
    if (keytool.waitFor() != 0) {
      throw new IOException("keytool failed: " + output);
    }
  }

  private void writePem(String file, String label, byte[] der) throws IOException {
    String body = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der);
    String pem = "-----BEGIN %s-----\n%s\n-----END %s-----\n".formatted(label, body, label);
    Files.writeString(directory.resolve(file), pem);
  }
}
