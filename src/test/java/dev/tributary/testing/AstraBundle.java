package dev.tributary.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.tributary.testing.CassandraServer.Protocol;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Base64;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** A secure bundle and its metadata service, which gives the test server as Astra's proxy. */
public final class AstraBundle implements AutoCloseable {
  /** For the account "token", as which an Astra token logs in. */
  public static final String TOKEN = "AstraCS:secret";

  private static final String PASSWORD = "bundle";

  private final Path file = Cleanup.temporaryDirectory().resolve("secure-connect.zip");
  private final HttpsServer service;

  public AstraBundle() throws IOException, GeneralSecurityException {
    CassandraServer server = CassandraServer.shared();
    server.execute(
        "CREATE ROLE IF NOT EXISTS 'token' WITH LOGIN = true AND SUPERUSER = true AND PASSWORD = '%s'"
            .formatted(TOKEN));
    byte[] metadata =
        """
        {"contact_info": {"local_dc": "datacenter1", "contact_points": ["%s"],
          "sni_proxy_address": "127.0.0.1:%d"}}
        """
            .formatted(
                server.execute("SELECT host_id FROM system.local").getFirst().getFirst(),
                server.port(Protocol.CASSANDRA))
            .getBytes(UTF_8);
    service = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    service.setHttpsConfigurator(new HttpsConfigurator(Certificates.shared().serverContext()));
    service.createContext(
        "/metadata",
        exchange -> {
          try (exchange) {
            exchange.sendResponseHeaders(200, metadata.length);
            exchange.getResponseBody().write(metadata);
          }
        });
    service.start();
    write(Certificates.shared());
  }

  public String path() {
    return file.toString();
  }

  private void write(Certificates pem) throws IOException, GeneralSecurityException {
    String key = Files.readString(pem.clientKey()).replaceAll("-----.*-----", "");
    KeyStore identity = emptyStore();
    identity.setKeyEntry(
        "client",
        KeyFactory.getInstance("EC")
            .generatePrivate(new PKCS8EncodedKeySpec(Base64.getMimeDecoder().decode(key))),
        PASSWORD.toCharArray(),
        new Certificate[] {certificate(pem.clientCertificate())});
    KeyStore trusted = emptyStore();
    trusted.setCertificateEntry("ca", certificate(pem.ca()));
    try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(file))) {
      zip.putNextEntry(new ZipEntry("config.json"));
      zip.write(
          """
          {"host": "127.0.0.1", "port": %d, "keyStorePassword": "%s", "trustStorePassword": "%<s"}
          """
              .formatted(service.getAddress().getPort(), PASSWORD)
              .getBytes(UTF_8));
      zip.putNextEntry(new ZipEntry("identity.jks"));
      identity.store(zip, PASSWORD.toCharArray());
      zip.putNextEntry(new ZipEntry("trustStore.jks"));
      trusted.store(zip, PASSWORD.toCharArray());
    }
  }

  private static KeyStore emptyStore() throws IOException, GeneralSecurityException {
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    return store;
  }

  private static Certificate certificate(Path pem) throws IOException, GeneralSecurityException {
    try (InputStream in = Files.newInputStream(pem)) {
      return CertificateFactory.getInstance("X.509").generateCertificate(in);
    }
  }

  @Override
  public void close() {
    service.stop(0);
  }
}
