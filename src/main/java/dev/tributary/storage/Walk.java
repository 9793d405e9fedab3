package dev.tributary.storage;

import dev.tributary.storage.Store.Entry;
import java.io.IOException;
import java.nio.file.FileSystemLoopException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.EnumSet;
import java.util.List;
import java.util.function.Predicate;

/** One listing of a directory for a reader, to whom a file that is missed means lost rows. */
final class Walk {
  private final String prefix;
  private final Predicate<String> entered;
  private final Listing entries = new Listing();

  Walk(String prefix, Predicate<String> entered) {
    this.prefix = prefix;
    this.entered = entered;
  }

  /** The files below a directory, whose names start with {@code base}. */
  List<Entry> from(Path start, String base) throws IOException {
    Files.walkFileTree(
        start,
        EnumSet.of(FileVisitOption.FOLLOW_LINKS),
        Integer.MAX_VALUE,
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult preVisitDirectory(Path directory, BasicFileAttributes it) {
            return isEntered(directory) ? FileVisitResult.CONTINUE : FileVisitResult.SKIP_SUBTREE;
          }

          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes it) throws IOException {
            if (it.isRegularFile() && !file.equals(start) && name(file).startsWith(prefix)) {
              entries.add(LocalStore.entry(name(file), file, it));
            }
            return FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFileFailed(Path file, IOException e) throws IOException {
            if (e instanceof FileSystemLoopException) {
              throw new IOException(name(file) + " is a link to a directory above it", e);
            }
            // The top of a volume has a lost+found that only root may read.
            return e instanceof NoSuchFileException
                    || file.endsWith("lost+found")
                    || !isEntered(file)
                ? FileVisitResult.CONTINUE
                : super.visitFileFailed(file, e);
          }

          private boolean isEntered(Path directory) {
            return directory.equals(start)
                || (name(directory).startsWith(prefix) && entered.test(name(directory)));
          }

          // Only by way of a URI is a name read as UTF-8 in every locale, but that is slow.
          private String name(Path file) {
            String name = start.relativize(file).toString();
            return base
                + (name.chars().allMatch(c -> c < 0x7f && c != '?')
                    ? name
                    : start.toUri().relativize(file.toUri()).getPath().replaceFirst("/$", ""));
          }
        });
    return entries.sorted();
  }
}
