package dev.tributary.storage;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The files under one {@link Location}. A name is relative, with {@code /} between its parts, and
 * one that would lead outside is refused. No reader ever sees a part of a file.
 *
 * <p>It is safe on any thread but an event loop, since its methods block. No exception holds a
 * secret.
 */
public interface Store extends AutoCloseable {
  /** The directory for what is not data. Readers of Hive's layout skip it. */
  String PRIVATE = "_tributary/";

  /**
   * A file, as it was seen.
   *
   * @param version differs once the file is written again; empty for a file that never is
   * @param settled false if it is so fresh that another write might keep the version
   */
  record Entry(String name, long bytes, String version, boolean settled) {
    /** A file that never changes. */
    public Entry(String name, long bytes) {
      this(name, bytes, "", true);
    }
  }

  /** A file's content, and what {@link #replace} knows it by. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Versioned(byte[] content, String version) {}

  /** Every file, at any depth, but for those in directories that may not be read. */
  List<Entry> list() throws IOException;

  /**
   * The files whose names start with the prefix, in the order of their names. Links are followed,
   * and a directory that may not be read is an error.
   *
   * @param entered whether a directory's files may be wanted; those of the others may be left out
   */
  List<Entry> list(String prefix, Predicate<String> entered) throws IOException;

  /** The file of this name, or null if there is none. */
  @Nullable Entry find(String name) throws IOException;

  /**
   * Fills what remains of the target with a file's bytes.
   *
   * @throws ChangedException if the file is gone, or no longer has the entry's version
   */
  void read(Entry file, long offset, ByteBuffer target) throws IOException;

  /** Exactly these bytes of a file. */
  default byte[] read(Entry file, long offset, int length) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(length);
    read(file, offset, bytes);
    return bytes.array();
  }

  /** A small file, or null if there is none. */
  @Nullable Versioned read(String name) throws IOException;

  /**
   * Writes a small file if it still has this version, or for null if it does not exist. When it is
   * durable, so is all that was published or deleted before. After an exception it may have been
   * written or not.
   *
   * @return the new version, or null if the condition did not hold
   */
  @Nullable String replace(String name, byte[] content, @Nullable String version)
      throws IOException;

  /** Starts a file of any size, under a name that is not in use. */
  Upload create(String name) throws IOException;

  /**
   * Drops the uploads that any process has left unpublished. In a bucket, where others upload too,
   * it drops only those whose names pass the test.
   */
  void discardUploads(Predicate<String> ours) throws IOException;

  /** Whether a file can have two names here. */
  default boolean canLink() {
    return false;
  }

  /**
   * Gives a file a second name, unless that is in use.
   *
   * @param replaced a file beside the second name, which goes in the step in which this one comes
   */
  default void link(String name, String second, @Nullable String replaced) throws IOException {
    throw new IOException(name + " cannot be given a second name here");
  }

  /** Deletes a file, if it is there. */
  void delete(String name) throws IOException;

  /**
   * Becomes the one writer, or gives null if another is at work.
   *
   * @param timeout how long a holder must be silent to count as dead, where only that tells
   * @param check called while waiting, and may throw to give up
   */
  @Nullable Lease lease(Duration timeout, Runnable check) throws IOException;

  /** From now on, calls give up soon on a server that does not answer, and do not try again. */
  default void hurry() {}

  @Override
  default void close() {}
}
