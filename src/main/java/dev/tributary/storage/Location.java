package dev.tributary.storage;

import com.google.common.base.CharMatcher;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.net.URI;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A directory, or a prefix in a bucket. Its text is fit to show. */
public sealed interface Location {
  /** It touches nothing yet. */
  Store open(S3Options s3, Vertx vertx);

  /**
   * Reads {@code s3://bucket/prefix}, where Spark's {@code s3a} will do too, or a path.
   *
   * @throws IllegalArgumentException with a reason that does not repeat the text
   */
  static Location parse(String text) {
    Matcher url = Pattern.compile("(?s)([A-Za-z][A-Za-z0-9+.-]+):/+([^/]*)/?(.*?)/?").matcher(text);
    if (!url.matches()) {
      try {
        return new Directory(Path.of(text).toAbsolutePath());
      } catch (InvalidPathException e) {
        throw new IllegalArgumentException("is not a path: " + e.getReason(), e);
      }
    }
    if (!url.group(1).matches("(?i)s3a?")) {
      throw new IllegalArgumentException("must be a directory or s3://bucket/prefix");
    }
    if (!url.group(2).matches("[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]")) {
      throw new IllegalArgumentException(
          "must name a bucket of 3 to 63 lower-case letters, digits, dots and hyphens");
    }
    String prefix = url.group(3);
    if (!prefix.isEmpty() && !Names.isPlain(prefix)) {
      throw new IllegalArgumentException("must not have an empty part, a . or a .. in its prefix");
    }
    return new Bucket(url.group(2), prefix.isEmpty() ? "" : prefix + "/");
  }

  /** Why an operation on files failed. The JDK names some causes only by their class. */
  static String reason(IOException failure) {
    String message = String.valueOf(failure.getMessage());
    return switch (failure) {
      case AccessDeniedException _ -> message + ": Permission denied";
      case NoSuchFileException _ -> message + ": No such file or directory";
      case FileAlreadyExistsException _ -> message + ": A file is in the way";
      default -> message;
    };
  }

  /** A directory, which need not exist. */
  record Directory(Path path) implements Location {
    @Override
    public Store open(S3Options s3, Vertx vertx) {
      return new LocalStore(path);
    }

    /** Where the file of this name lies. By way of a URI it is UTF-8 on disk in every locale. */
    public Path resolve(String name) {
      return CharMatcher.ascii().matchesAllOf(name)
          ? path.resolve(name)
          : Path.of(
              URI.create(path.toUri().toString().replaceFirst("/?$", "/") + Names.escape(name)));
    }

    @Override
    public String toString() {
      return path.toString();
    }
  }

  /** The keys that start with {@code prefix}, which is empty or ends in a slash. */
  record Bucket(String name, String prefix) implements Location {
    @Override
    public Store open(S3Options s3, Vertx vertx) {
      return new S3Store(new S3Client(name, s3, vertx), prefix);
    }

    @Override
    public String toString() {
      return "s3://" + name + "/" + prefix;
    }
  }
}
