package dev.tributary.config;

/** A refusal of the user's files or settings: one message that names the place and the cause. */
public final class ConfigException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public ConfigException(String message) {
    super(message);
  }
}
