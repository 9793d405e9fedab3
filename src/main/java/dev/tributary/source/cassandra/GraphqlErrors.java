package dev.tributary.source.cassandra;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tributary.source.cassandra.Fault.Reach;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the errors that come with status 200. They have no code but a word in their text. */
final class GraphqlErrors {
  private static final Pattern FETCHING =
      Pattern.compile("^Exception while fetching data \\([^)]*\\) : ");

  /** The first such word counts, since what follows it may quote a row. */
  private static final Pattern STATUS =
      Pattern.compile(
          "\\b(INVALID_ARGUMENT|PERMISSION_DENIED|UNAUTHENTICATED|UNAVAILABLE|DEADLINE_EXCEEDED"
              + "|RESOURCE_EXHAUSTED)\\b");

  private GraphqlErrors() {}

  /** The message without its path, so that rows which fail alike have one reason. */
  static String message(JsonNode error) {
    return FETCHING.matcher(error.path("message").asText("no reason given")).replaceFirst("");
  }

  /** What the status of a field's error means, or {@code otherwise} if it names none. */
  static Reach reach(JsonNode error, Reach otherwise) {
    Matcher status = STATUS.matcher(message(error));
    return !status.find()
        ? otherwise
        : switch (status.group()) {
          case "INVALID_ARGUMENT" -> Reach.REFUSED;
          case "PERMISSION_DENIED", "UNAUTHENTICATED" -> Reach.SETUP;
          case "RESOURCE_EXHAUSTED" -> Reach.SERVER;
          default -> Reach.STATEMENT;
        };
  }

  /** Whether the request did not fit the schema, so that nothing ran. */
  static boolean isValidation(JsonNode error) {
    return error.at("/extensions/classification").asText().matches("ValidationError|InvalidSyntax");
  }
}
