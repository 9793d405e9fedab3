package dev.tributary.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.nodes.SequenceNode;

/** Reads the API keys. The file holds no key itself, and only their hashes stay in memory. */
public final class KeysFile {
  /**
   * What a key stands for.
   *
   * @param claims each a String or a List of them
   */
  public record Key(String name, List<String> rights, Map<String, Object> claims) {}

  private static final Pattern KEY = Pattern.compile("[!-~]{16,1024}");
  private static final Pattern HASH = Pattern.compile("[0-9a-fA-F]{64}");
  private static final List<String> FORMS = List.of("key_env", "key_file", "key_sha256");
  private static final List<String> FIELDS =
      List.of("name", "key_env", "key_file", "key_sha256", "rights", "claims");

  private final Path file;
  private final Map<String, String> environment;
  private final Consumer<String> checkRight;

  /** {@code checkRight} throws an IllegalArgumentException for a word that is no right. */
  public KeysFile(Path file, Map<String, String> environment, Consumer<String> checkRight) {
    this.file = file;
    this.environment = environment;
    this.checkRight = checkRight;
  }

  /** The hash to look a key up by; null if the text cannot be a key. */
  public static @Nullable String hash(String key) {
    return KEY.matcher(key).matches() ? Hashing.sha256().hashString(key, UTF_8).toString() : null;
  }

  /**
   * The keys by their hashes.
   *
   * @param unusable hears of each entry that is left out because its key cannot be had
   * @throws ConfigException if the file is refused
   */
  public Map<String, Key> load(Consumer<ConfigException> unusable) {
    YamlMap spec = YamlFile.read(file, "keys", "keys").requiredMap("spec");
    spec.refuseKeysOtherThan(List.of("keys"));
    Map<String, Key> keys = new HashMap<>();
    for (YamlMap unnamed : spec.maps("keys")) {
      String name = unnamed.text("name");
      YamlMap entry = unnamed.describing("key '" + name + "'");
      entry.refuseKeysOtherThan(FIELDS);
      Key key = new Key(name, rights(entry), claims(entry.map("claims")));
      List<String> forms = FORMS.stream().filter(entry::has).toList();
      if (forms.size() != 1) {
        throw entry.refuse("name", "needs exactly one of " + String.join(", ", FORMS));
      }
      String hash;
      try {
        hash = hashOf(entry, forms.getFirst());
      } catch (ConfigException e) {
        unusable.accept(e);
        continue;
      }
      Key earlier = keys.putIfAbsent(hash, key);
      if (earlier != null) {
        throw entry.refuse(forms.getFirst(), "is the same key as '" + earlier.name() + "' has");
      }
    }
    return Map.copyOf(keys);
  }

  private List<String> rights(YamlMap entry) {
    List<String> rights = entry.list("rights");
    if (rights.isEmpty()) {
      throw entry.refuse("rights", "is required, such as [\"pipeline:*\"]");
    }
    try {
      rights.forEach(checkRight);
    } catch (IllegalArgumentException e) {
      throw entry.refuse("rights", String.valueOf(e.getMessage()));
    }
    return rights;
  }

  private static Map<String, Object> claims(YamlMap map) {
    Map<String, Object> claims = new HashMap<>();
    for (String name : map.keys()) {
      claims.put(name, map.value(name) instanceof SequenceNode ? map.list(name) : map.text(name));
    }
    return Map.copyOf(claims);
  }

  /** The value may be the key itself, pasted in the wrong place, so no refusal shows it. */
  private String hashOf(YamlMap entry, String form) {
    String value = entry.text(form);
    if (form.equals("key_sha256")) {
      if (!HASH.matcher(value).matches()) {
        throw entry.refuse(form, "must be 64 hexadecimal digits");
      }
      return value.toLowerCase(Locale.ROOT);
    }
    String key = form.equals("key_env") ? environment.get(value) : read(entry, value);
    if (key == null) {
      throw entry.refuse(form, "the environment variable that it names is not set");
    }
    String hash = hash(key.strip());
    if (hash == null) {
      throw entry.refuse(form, "the key must be 16 to 1024 visible ASCII characters");
    }
    return hash;
  }

  private static String read(YamlMap entry, String path) {
    try {
      return Files.readString(Path.of(path));
    } catch (IOException | InvalidPathException e) {
      throw entry.refuse("key_file", "the file that it names cannot be read as text");
    }
  }
}
