package dev.tributary.config;

/** A refusal of the user's files or settings: one message that names the place and the cause. */
public final class ConfigException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public ConfigException(String message) {
    super(message);
  }

  /** A refusal on one line of text, whatever line breaks the names in it hold. */
  static ConfigException at(String file, int line, String reason) {
    return new ConfigException((file + ":" + line + ": " + reason).replaceAll("\\R", " "));
  }
}
