package dev.tributary.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The content of a keys file. Each key follows from its name. */
public final class Keys {
  private final Map<String, Map<String, ?>> entries = new LinkedHashMap<>();

  /** The API key of this name. */
  public static String of(String name) {
    return "secret-api-key-of-" + name;
  }

  public Keys add(String name, String... rights) {
    return add(name, Map.of(), rights);
  }

  public Keys add(String name, Map<String, ?> claims, String... rights) {
    String hash = Hashing.sha256().hashString(of(name), UTF_8).toString();
    entries.put(
        name,
        Map.of("name", name, "key_sha256", hash, "rights", List.of(rights), "claims", claims));
    return this;
  }

  public Keys remove(String name) {
    entries.remove(name);
    return this;
  }

  /** Writes or replaces the deployment's keys file, and gives its path. */
  public String writeTo(Deployment files) {
    Map<String, ?> root = Map.of("kind", "keys", "spec", Map.of("keys", entries.values()));
    return files.file("keys.yaml", Reply.JSON.valueToTree(root).toPrettyString()).toString();
  }
}
