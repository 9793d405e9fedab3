package dev.tributary.config;

import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.DumperOptions.ScalarStyle;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/** A YAML mapping whose scalars are text as written. Its refusals name keys and never values. */
public final class YamlMap {
  static final String NO_BREAK_SPACE = "a no-break space, as web pages have; type a plain space";

  private static final Logger LOG = Logger.getLogger(YamlMap.class.getName());
  private static final int MAX_MERGES = 100;

  private final String file;
  private final String prefix;
  private final MappingNode node;
  private final Map<String, NodeTuple> entries = new LinkedHashMap<>();

  YamlMap(String file, MappingNode node) {
    this(file, "", node);
  }

  private YamlMap(String file, String prefix, MappingNode node) {
    this.file = file;
    this.prefix = prefix;
    this.node = node;
    collect(node, Collections.newSetFromMap(new IdentityHashMap<>()));
  }

  /** A mapping's own keys win over merged ones, and earlier merges over later ones. */
  private void collect(MappingNode mapping, Set<Node> merged) {
    if (!merged.add(mapping)) {
      return;
    }
    if (merged.size() > MAX_MERGES) {
      throw refuse(line(node), "<<", "merges more than " + MAX_MERGES + " maps");
    }
    Set<String> own = new HashSet<>();
    List<Node> bases = List.of();
    for (NodeTuple entry : mapping.getValue()) {
      if (!(entry.getKeyNode() instanceof ScalarNode key)) {
        throw ConfigException.at(file, line(entry.getKeyNode()), prefix + "a key must be text");
      }
      if (key.getValue().indexOf(0xA0) >= 0) {
        throw ConfigException.at(file, line(key), prefix + NO_BREAK_SPACE);
      }
      if (!own.add(key.getValue())) {
        throw refuse(line(key), key.getValue(), "is given twice");
      }
      if (key.getTag().equals(Tag.MERGE)) {
        Node value = entry.getValueNode();
        bases = value instanceof SequenceNode list ? list.getValue() : List.of(value);
      } else {
        entries.putIfAbsent(key.getValue(), entry);
      }
    }
    for (Node base : bases) {
      collect(mapping(base, "<<"), merged);
    }
  }

  /** The same mapping, whose refusals start with what it describes. */
  YamlMap describing(String subject) {
    return new YamlMap(file, subject + ": ", node);
  }

  public Set<String> keys() {
    return entries.keySet();
  }

  /** Whether the key is there and has a value. */
  public boolean has(String key) {
    return value(key) != null;
  }

  public String text(String key) {
    String text = optionalText(key);
    if (text == null || text.isBlank()) {
      throw refuse(key, "is required");
    }
    return text;
  }

  public @Nullable String optionalText(String key) {
    Node value = value(key);
    return value == null ? null : scalar(value, key);
  }

  /** The values of a list, or one value as a list. It is empty if the key is absent. */
  public List<String> list(String key) {
    Node value = value(key);
    if (value instanceof SequenceNode list) {
      return list.getValue().stream().map(item -> scalar(item, key)).toList();
    }
    return value == null ? List.of() : List.of(scalar(value, key));
  }

  private String scalar(Node value, String key) {
    if (!(value instanceof ScalarNode scalar)) {
      throw refuse(key, "must be one value; put it in quotes if it starts with { or [");
    }
    if (!scalar.getTag().startsWith(Tag.PREFIX)) {
      throw refuse(key, "has a YAML tag; put a value that starts with ! in quotes");
    }
    return scalar.getValue();
  }

  /** Whether the value is {@code other} and not {@code usual}, which is the default. */
  public boolean chooses(String key, String usual, String other) {
    String text = optionalText(key);
    if (text != null && !text.equalsIgnoreCase(usual) && !text.equalsIgnoreCase(other)) {
      throw refuse(key, "must be '%s' or '%s'".formatted(usual, other));
    }
    return other.equalsIgnoreCase(text);
  }

  /** The mapping under a key. It is empty if the key is absent or has no value. */
  public YamlMap map(String key) {
    Node value = value(key);
    return new YamlMap(file, prefix + key + ".", value == null ? empty(key) : mapping(value, key));
  }

  public YamlMap requiredMap(String key) {
    if (!entries.containsKey(key)) {
      throw refuse(key, "is required");
    }
    return map(key);
  }

  List<YamlMap> maps(String key) {
    if (!(value(key) instanceof SequenceNode list)) {
      throw refuse(key, has(key) ? "must be a list, each entry after a '- '" : "is required");
    }
    return list.getValue().stream()
        .map(item -> new YamlMap(file, prefix + key + ".", mapping(item, key)))
        .toList();
  }

  /** Every entry as text, in the file's order. */
  public Map<String, String> texts() {
    Map<String, String> texts = new LinkedHashMap<>();
    for (String key : keys()) {
      String text = optionalText(key);
      if (text == null) {
        throw refuse(key, "has no value; put it in quotes if it is empty, null or starts with #");
      }
      texts.put(key, text);
    }
    return Collections.unmodifiableMap(texts);
  }

  /** Skardi ignores unknown keys, so they are no refusal; but most are typing mistakes. */
  public void warnOfKeysOtherThan(Set<String> known) {
    for (String key : keys()) {
      if (!known.contains(key)) {
        LOG.warning(refuse(key, "is not a known key and is ignored").getMessage());
      }
    }
  }

  /** For a mapping in which an ignored typing mistake could cost data. */
  public void refuseKeysOtherThan(List<String> known) {
    for (String key : keys()) {
      if (!known.contains(key)) {
        throw refuse(key, "is not a known key; the keys are " + String.join(", ", known));
      }
    }
  }

  /** The line of a key or, if it is absent, of this mapping. */
  int line(String key) {
    return line(place(key));
  }

  /** The line on which a value's text starts, which for a block is the one after its {@code |}. */
  int textLine(String key) {
    if (!(value(key) instanceof ScalarNode scalar)) {
      return line(key);
    }
    ScalarStyle style = scalar.getScalarStyle();
    return line(scalar) + (style == ScalarStyle.LITERAL || style == ScalarStyle.FOLDED ? 1 : 0);
  }

  public ConfigException refuse(String key, String reason) {
    return refuse(line(key), key, reason);
  }

  private ConfigException refuse(int line, String key, String reason) {
    return ConfigException.at(file, line, prefix + shown(key) + ": " + reason);
  }

  /** A missing space, as in {token:abc}, makes the value a part of the key. */
  static String shown(String key) {
    return key.replaceFirst("(?s)[:=\\s].*", "...");
  }

  static int line(Node node) {
    return node.getStartMark().getLine() + 1;
  }

  static boolean isNull(Node node) {
    return node.getTag().equals(Tag.NULL);
  }

  private Node place(String key) {
    NodeTuple entry = entries.get(key);
    return entry == null ? node : entry.getKeyNode();
  }

  /** The node under a key; null if the key is absent or has no value. */
  @Nullable Node value(String key) {
    NodeTuple entry = entries.get(key);
    return entry == null || isNull(entry.getValueNode()) ? null : entry.getValueNode();
  }

  private MappingNode mapping(Node value, String key) {
    if (value instanceof MappingNode mapping) {
      return mapping;
    }
    throw refuse(line(value), key, "must hold 'key: value' pairs");
  }

  private MappingNode empty(String key) {
    var mark = place(key).getStartMark();
    return new MappingNode(Tag.MAP, true, List.of(), mark, mark, node.getFlowStyle());
  }
}
