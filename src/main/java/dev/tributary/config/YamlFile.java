package dev.tributary.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.composer.Composer;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.ReaderException;
import org.yaml.snakeyaml.reader.StreamReader;
import org.yaml.snakeyaml.reader.UnicodeReader;
import org.yaml.snakeyaml.resolver.Resolver;

/** Reads a file's one YAML document. The parser's messages quote the file, so none is passed on. */
final class YamlFile {
  private static final int MAX_BYTES = 2 << 20;
  private static final int MAX_ALIASES = 10_000;
  private static final int MAX_VALUES = 2_000_000;
  private static final int MAX_DEPTH = 50;

  /** Words of the parser's own messages, and what is said in their place. */
  private static final Map<String, String> HINTS =
      Map.of(
          "(TAB)", "indent with spaces, not tabs",
          "undefined alias", "an alias has no anchor; put a value that starts with * in quotes",
          "escape", "a backslash in double quotes starts an escape; use single quotes",
          "'`", "remove the ``` lines, and put a value that starts with ` in quotes",
          "end of stream", "a quote is not closed",
          "mapping values", "check the indentation, and put a value that holds ': ' in quotes");

  private YamlFile() {}

  /** The root of a file that must have this {@code kind}, and {@code specKey} under its spec. */
  static YamlMap read(Path file, String kind, String specKey) {
    YamlMap root = new YamlMap(file.toString(), parse(file));
    if (root.has(specKey) && !root.has("spec")) {
      throw root.refuse(
          specKey,
          "this is the older layout; the file needs 'kind: %s' and 'metadata', with '%s' under 'spec'"
              .formatted(kind, specKey));
    }
    if (!kind.equals(root.optionalText("kind"))) {
      throw root.refuse("kind", "must be '" + kind + "'");
    }
    return root;
  }

  static ConfigException unreadable(Path path, IOException cause) {
    String reason =
        switch (cause) {
          case NoSuchFileException _ -> "no such file or directory";
          case AccessDeniedException _ -> "permission denied";
          default -> "cannot be read: " + cause.getMessage();
        };
    return new ConfigException(path + ": " + reason);
  }

  private static MappingNode parse(Path file) {
    LoaderOptions options = new LoaderOptions();
    options.setMaxAliasesForCollections(MAX_ALIASES);
    options.setNestingDepthLimit(MAX_DEPTH);
    byte[] bytes = bytes(file);
    StreamReader reader = new StreamReader(new UnicodeReader(new ByteArrayInputStream(bytes)));
    String name = file.toString();
    Node root = null;
    try {
      Composer composer = new Composer(new ParserImpl(reader, options), new Resolver(), options);
      while (composer.checkNode()) {
        Node document = composer.getNode();
        if (YamlMap.isNull(document)) {
          continue;
        }
        if (root != null) {
          throw ConfigException.at(
              name, YamlMap.line(document), "a second YAML document; give each its own file");
        }
        root = document;
      }
    } catch (MarkedYAMLException e) {
      throw syntaxError(name, e, bytes);
    } catch (YAMLException | NumberFormatException e) {
      throw ConfigException.at(name, reader.getLine() + 1, describe(e));
    }
    if (root instanceof MappingNode mapping) {
      values(name, mapping, new IdentityHashMap<>());
      return mapping;
    }
    throw ConfigException.at(name, 1, "expected the keys 'kind', 'metadata' and 'spec'");
  }

  /**
   * How many values a node stands for. A few aliases of a long list would otherwise be billions.
   */
  private static long values(String file, Node node, Map<Node, Long> known) {
    if (node instanceof ScalarNode) {
      return 1;
    }
    Long earlier = known.putIfAbsent(node, 1L);
    if (earlier != null) {
      return earlier;
    }
    long count = 1;
    if (node instanceof SequenceNode list) {
      count += list.getValue().stream().mapToLong(item -> values(file, item, known)).sum();
    } else if (node instanceof MappingNode mapping) {
      for (NodeTuple entry : mapping.getValue()) {
        // Merged maps that share a base bring its keys only once.
        count +=
            entry.getKeyNode().getTag().equals(Tag.MERGE)
                    && entry.getValueNode() instanceof SequenceNode bases
                ? bases.getValue().stream()
                    .mapToLong(base -> values(file, base, known))
                    .max()
                    .orElse(0)
                : values(file, entry.getValueNode(), known);
      }
    }
    if (count > MAX_VALUES) {
      throw ConfigException.at(
          file,
          YamlMap.line(node),
          "with its aliases, this has more than " + MAX_VALUES + " values");
    }
    known.put(node, count);
    return count;
  }

  private static byte[] bytes(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw new ConfigException(file + ": larger than " + (MAX_BYTES >> 20) + " MiB");
      }
      return bytes;
    } catch (IOException e) {
      throw unreadable(file, e);
    }
  }

  private static ConfigException syntaxError(String file, MarkedYAMLException error, byte[] bytes) {
    List<String> lines = new String(bytes, UTF_8).lines().toList();
    for (int i = 0; i < lines.size() && i <= error.getProblemMark().getLine(); i++) {
      if (lines.get(i).matches("[- ]*(\\w+:)?\\u00A0.*")) {
        return ConfigException.at(file, i + 1, YamlMap.NO_BREAK_SPACE);
      }
    }
    // The scanner notices an open quote or a missing colon only lines after the mistake.
    boolean noticedLate = String.valueOf(error.getContext()).matches(".*(a quoted|simple key).*");
    var mark = noticedLate ? error.getContextMark() : error.getProblemMark();
    return ConfigException.at(
        file,
        mark.getLine() + 1,
        "not valid YAML at column " + (mark.getColumn() + 1) + ": " + hint(error.getProblem()));
  }

  private static String hint(@Nullable String problem) {
    return HINTS.entrySet().stream()
        .filter(hint -> problem != null && problem.contains(hint.getKey()))
        .map(Map.Entry::getValue)
        .findFirst()
        .orElse("check the indentation and colons, and put values with punctuation in quotes");
  }

  private static String describe(RuntimeException error) {
    if (error.getCause() instanceof CharacterCodingException) {
      return "the text from here on is not valid UTF-8; save the file as UTF-8";
    }
    if (error instanceof ReaderException) {
      return "the text from here on holds a control character; save the file as plain UTF-8";
    }
    return "not valid YAML, or more than %d aliases or %d levels".formatted(MAX_ALIASES, MAX_DEPTH);
  }
}
