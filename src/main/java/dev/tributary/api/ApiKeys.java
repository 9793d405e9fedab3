package dev.tributary.api;

import dev.tributary.config.ConfigException;
import dev.tributary.config.KeysFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** The callers behind the API keys, kept in step with the keys file. */
final class ApiKeys {
  private static final Logger LOG = Logger.getLogger(ApiKeys.class);

  /** One reading of the file. {@code keys} is null if it was refused as a whole. */
  private record Reading(@Nullable Map<String, KeysFile.Key> keys, List<String> problems) {}

  private final KeysFile file;
  private final Rights common;
  private Reading seen;
  private volatile Reading applied;
  private volatile Map<String, Caller> callers = Map.of();

  /** Throws a ConfigException for any fault in the file. Each key also gets {@code common}. */
  ApiKeys(Path path, Map<String, String> environment, Rights common) {
    this.file = new KeysFile(path, environment, word -> Rights.parse(List.of(word)));
    this.common = common;
    this.seen = read();
    if (!seen.problems().isEmpty()) {
      throw new ConfigException(seen.problems().getFirst());
    }
    this.applied = seen;
    apply(seen);
  }

  /** Hashes are compared, so the time that a look-up takes tells nothing about a key. */
  @Nullable Caller find(String key) {
    String hash = KeysFile.hash(key);
    return hash == null ? null : callers.get(hash);
  }

  boolean isFailing() {
    return !applied.problems().isEmpty();
  }

  /** Takes a change once two polls agree, since a half-written claim may well be another's. */
  synchronized void poll() {
    Reading now = read();
    boolean settled = now.equals(seen);
    seen = now;
    if (!settled || now.equals(applied)) {
      return;
    }
    apply(now);
    applied = now;
    if (now.keys() == null) {
      LOG.error(
          "The keys file is refused, and the previous keys stay: " + now.problems().getLast());
    } else {
      now.problems().forEach(problem -> LOG.error("A key is switched off: " + problem));
      LOG.info("Reloaded the API keys");
    }
  }

  private Reading read() {
    List<String> problems = new ArrayList<>();
    try {
      return new Reading(file.load(e -> problems.add(String.valueOf(e.getMessage()))), problems);
    } catch (ConfigException e) {
      problems.add(String.valueOf(e.getMessage()));
      return new Reading(null, problems);
    }
  }

  private void apply(Reading reading) {
    if (reading.keys() != null) {
      Map<String, Caller> next = new HashMap<>();
      reading.keys().forEach((hash, key) -> next.put(hash, caller(key)));
      callers = next;
    }
  }

  private Caller caller(KeysFile.Key key) {
    return new Caller(key.name(), Rights.parse(key.rights()).and(common), key.claims());
  }
}
