package dev.tributary.corpus;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Reads the corpus's files. The property {@code corpus.topic} narrows them to one. */
final class Corpus {
  static final JsonMapper JSON =
      JsonMapper.builder()
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build();

  private static final Path DIRECTORY = Path.of("src/test/resources/sql");
  private static final String DIRECTIVE = "(param|pushed|skipif|duckdb|dialect) .*";

  /** Lines between blank ones, less the comments. */
  private record Block(int line, List<String> lines) {}

  private Corpus() {}

  static List<TableData> tables() {
    return blocks(DIRECTORY.resolve("tables.txt")).stream()
        .map(block -> table(block.lines()))
        .toList();
  }

  static List<Example> examples() {
    String suffix = System.getProperty("corpus.topic", "") + ".slt";
    try (Stream<Path> files = Files.list(DIRECTORY)) {
      return files
          .filter(file -> file.toString().endsWith(suffix))
          .sorted()
          .flatMap(file -> blocks(file).stream().map(block -> example(file, block)))
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static JsonNode json(String text) {
    try {
      return JSON.readTree(text);
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException("Not JSON: " + text, e);
    }
  }

  private static TableData table(List<String> lines) {
    List<TableData.Column> columns =
        Stream.of(lines.get(1).split("; "))
            .map(text -> text.split(" ", 2))
            .map(parts -> new TableData.Column(parts[0], parts[1]))
            .toList();
    List<List<String>> rows =
        lines.stream()
            .skip(2)
            .map(
                line ->
                    json("[" + line + "]")
                        .valueStream()
                        .map(cell -> cell.isNull() ? null : cell.asText())
                        .toList())
            .toList();
    return new TableData(lines.getFirst(), columns, rows);
  }

  private static Example example(Path file, Block block) {
    String place = file.getFileName() + ":" + block.line();
    List<String> head = block.lines().stream().takeWhile(line -> !line.startsWith("----")).toList();
    if (head.size() == block.lines().size()) {
      throw new IllegalArgumentException(place + " has no ---- line");
    }
    List<String> directives = head.stream().takeWhile(line -> line.matches(DIRECTIVE)).toList();
    return new Example(
        place,
        directives,
        String.join("\n", head.subList(directives.size(), head.size())),
        block.lines().get(head.size()).equals("---- error"),
        block.lines().subList(head.size() + 1, block.lines().size()));
  }

  private static List<Block> blocks(Path file) {
    List<Block> blocks = new ArrayList<>();
    boolean open = false;
    int number = 0;
    try {
      for (String line : Files.readAllLines(file)) {
        number++;
        if (!line.isEmpty() && !line.startsWith("#")) {
          if (!open) {
            blocks.add(new Block(number, new ArrayList<>()));
          }
          blocks.getLast().lines().add(line);
          open = true;
        }
        open &= !line.isEmpty();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return blocks;
  }
}
