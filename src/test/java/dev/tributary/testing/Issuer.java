package dev.tributary.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.security.interfaces.RSAPublicKey;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/** An OpenID Connect issuer on loopback: discovery, a key set, and tokens signed by the JDK. */
public final class Issuer implements AutoCloseable {
  public static final String AUDIENCE = "tributary";

  private final HttpServer server;
  private final List<String> requests = new CopyOnWriteArrayList<>();
  private final List<KeyPair> keys = new CopyOnWriteArrayList<>();
  private volatile boolean up = true;

  public Issuer() throws IOException {
    rotate();
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::answer);
    server.start();
    Cleanup.atExit(this);
  }

  public String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  /** The paths that it has been asked for. */
  public List<String> requests() {
    return requests;
  }

  public void setUp(boolean value) {
    up = value;
  }

  /** Signs with a new key from now on, and publishes it beside the old ones. */
  public void rotate() {
    try {
      KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
      generator.initialize(2048);
      keys.add(generator.generateKeyPair());
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  public String publicKeyPem() {
    String body = Base64.getMimeEncoder().encodeToString(keys.getLast().getPublic().getEncoded());
    return "-----BEGIN PUBLIC KEY-----\n" + body + "\n-----END PUBLIC KEY-----\n";
  }

  /** A token that is valid for an hour, unless these claims replace or, with "", drop its own. */
  public String token(Map<String, ?> more) {
    long now = Instant.now().getEpochSecond();
    ObjectNode claims =
        Reply.JSON
            .createObjectNode()
            .put("iss", url())
            .put("aud", AUDIENCE)
            .put("sub", "ada")
            .put("iat", now)
            .put("exp", now + 3600);
    more.forEach(
        (name, value) -> {
          if ("".equals(value)) {
            claims.remove(name);
          } else {
            claims.putPOJO(name, value);
          }
        });
    String header = "{\"alg\":\"RS256\",\"typ\":\"JWT\",\"kid\":\"%d\"}".formatted(keys.size() - 1);
    String content = encode(header) + "." + encode(claims.toString());
    try {
      Signature signature = Signature.getInstance("SHA256withRSA");
      signature.initSign(keys.getLast().getPrivate());
      signature.update(content.getBytes(UTF_8));
      return content + "." + encode(signature.sign());
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  public static String encode(String text) {
    return encode(text.getBytes(UTF_8));
  }

  private static String encode(byte[] bytes) {
    return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
  }

  private static String encode(BigInteger number) {
    return encode(number.toByteArray());
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      String path = exchange.getRequestURI().getPath();
      requests.add(path);
      byte[] body = (path.equals("/keys") ? keySet() : discovery()).toString().getBytes(UTF_8);
      exchange.getResponseHeaders().set("Content-Type", "application/json");
      exchange.sendResponseHeaders(up ? 200 : 503, body.length);
      exchange.getResponseBody().write(body);
    }
  }

  private ObjectNode discovery() {
    return Reply.JSON
        .createObjectNode()
        .put("issuer", url())
        .put("jwks_uri", url() + "/keys")
        .put("introspection_endpoint", url() + "/introspect");
  }

  private ObjectNode keySet() {
    ObjectNode set = Reply.JSON.createObjectNode();
    for (int i = 0; i < keys.size(); i++) {
      RSAPublicKey key = (RSAPublicKey) keys.get(i).getPublic();
      set.withArray("keys")
          .addObject()
          .put("kty", "RSA")
          .put("use", "sig")
          .put("kid", Integer.toString(i))
          .put("n", encode(key.getModulus()))
          .put("e", encode(key.getPublicExponent()));
    }
    return set;
  }
}
