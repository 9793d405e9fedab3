package dev.tributary.storage;

/** The names in an export on which the job that writes it and the source that reads it agree. */
public final class ExportNames {
  public static final String MANIFEST = Store.PRIVATE + "manifest.json";
  public static final int FORMAT_VERSION = 1;
  public static final String NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__";

  private static final String PREFIX = Store.PRIVATE + "incoming/";
  private static final String SUFFIX = ".tmp";

  private ExportNames() {}

  /**
   * The name of a file that is committed, but which no listing is to pick up. It keeps the
   * partition's directories, from which readers take columns.
   */
  public static String hidden(String path) {
    return PREFIX + path + SUFFIX;
  }

  public static boolean isHidden(String path) {
    return path.startsWith(PREFIX) && path.endsWith(SUFFIX);
  }

  /** The real name of a file, hidden or not. */
  public static String shown(String path) {
    return isHidden(path) ? path.substring(PREFIX.length(), path.length() - SUFFIX.length()) : path;
  }
}
