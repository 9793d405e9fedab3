package dev.tributary.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tributary.storage.Store.Entry;
import dev.tributary.testing.MinioServer;
import io.vertx.core.Vertx;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** What a directory and a real S3 server have in common. */
@ParameterizedClass
@ValueSource(strings = {"directory", "s3"})
class StoreTest {
  @AutoClose private static final Vertx VERTX = Vertx.vertx();

  @Parameter String kind;
  @TempDir Path directory;
  @AutoClose Store store;
  private Location location;

  @BeforeEach
  void openStore() {
    location =
        Location.parse(
            kind.equals("s3")
                ? "s3://" + MinioServer.shared().createBucket() + "/a b/c"
                : directory + "/a b/c");
    store = open();
  }

  private Store open() {
    return location.open(
        new S3Options(MinioServer.environment(MinioServer.shared().url()), null), VERTX);
  }

  @Test
  void aFileOfSeveralPartsAppearsOnlyWhenPublishedAndIsReadInRanges() throws IOException {
    String name = "k=日本 +%2F&<?#/f.bin";
    byte[] content = new byte[11 << 20];
    new Random(1).nextBytes(content);
    Upload upload = store.create(name);
    upload.write(content, 0, 100);
    upload.write(content, 100, content.length - 100);
    upload.seal();
    assertThat(visible()).isEmpty();

    upload.publish();
    upload.discard();

    assertThat(visible()).containsExactly(new Entry(name, content.length));
    int across = (5 << 20) - 10;
    assertThat(store.read(store.find(name), across, 20))
        .isEqualTo(Arrays.copyOfRange(content, across, across + 20));
    assertThatThrownBy(() -> store.read(store.find(name), content.length - 1, 2))
        .isInstanceOf(EOFException.class);
    store.delete(name);
    store.delete(name);
    assertThat(store.list()).isEmpty();
  }

  @Test
  void uploadsThatTogetherOutgrowTheHeapKeepTheirOwnBytes() throws IOException {
    List<Upload> uploads = new ArrayList<>();
    byte[] content = new byte[4 << 20];
    new Random(2).nextBytes(content);
    for (int i = 0; i < 6; i++) {
      uploads.add(store.create("f" + i));
      uploads.get(i).write(i);
    }
    for (Upload upload : uploads) {
      upload.write(content);
    }
    for (int i = 0; i < uploads.size(); i++) {
      uploads.get(i).seal();
      uploads.get(i).publish();
      assertThat(store.read(store.find("f" + i), 0, 1)).containsExactly(i);
      assertThat(Arrays.mismatch(store.read(store.find("f" + i), 1, content.length), content))
          .isEqualTo(-1);
    }
  }

  @Test
  void anotherProcessesUploadCannotBePublishedOnceDiscarded() throws IOException {
    Upload upload = store.create("f");
    upload.seal();

    try (Store other = open()) {
      other.discardUploads("f"::equals);
    }

    assertThatThrownBy(upload::publish).isInstanceOf(IOException.class);
    assertThat(store.list()).isEmpty();
  }

  @Test
  void aWriteNeedsTheCurrentVersion() throws IOException {
    assertThat(store.read("m")).isNull();
    String first = store.replace("m", bytes("one"), null);
    assertThat(store.replace("m", bytes("lost"), null)).isNull();
    String second = store.replace("m", bytes("two"), first);
    assertThat(store.replace("m", bytes("lost"), first)).isNull();

    assertThat(store.read("m").version()).isEqualTo(second);
    assertThat(store.read("m").content()).isEqualTo(bytes("two"));
  }

  @Test
  void ofManyWritersOfOneVersionExactlyOneWins() throws Exception {
    String version = store.replace("m", bytes("start"), null);
    List<Callable<String>> writers =
        IntStream.range(0, 8)
            .<Callable<String>>mapToObj(i -> () -> store.replace("m", bytes("w" + i), version))
            .toList();

    try (ExecutorService threads = Executors.newCachedThreadPool()) {
      assertThat(threads.invokeAll(writers))
          .map(Future::resultNow)
          .filteredOn(written -> written != null)
          .containsExactly(store.read("m").version());
    }
  }

  @Test
  void theLeaseHasOneHolderAtATime() throws IOException {
    try (Store other = open()) {
      try (Lease held = store.lease(Duration.ofSeconds(1), () -> {})) {
        assertThat(held).isNotNull();
        assertThat(other.lease(Duration.ofSeconds(18), () -> {})).isNull();
      }
      try (Lease next = other.lease(Duration.ofHours(1), () -> {})) {
        assertThat(next.isLost()).isFalse();
      }
    }
  }

  @Test
  void aDirectoryThatMayNotBeReadIsLeftOutOfAListing() throws IOException {
    store.replace("m", bytes("one"), null);
    Path closed = Files.createDirectories(directory.resolve("a b/c/lost+found"));
    Files.setPosixFilePermissions(closed, Set.of());

    assertThat(visible()).containsExactly(new Entry("m", 3));
  }

  @Test
  void noNameLeadsOutside() {
    for (String name : List.of("../x", "a/../../x", "/x", "a//b", ".", "a\\..\\x", "a\0")) {
      assertThatThrownBy(() -> store.read(name)).as(name).hasMessageContaining("inside");
      assertThatThrownBy(() -> store.delete(name)).as(name).hasMessageContaining("inside");
      assertThatThrownBy(() -> store.create(name).seal()).as(name).hasMessageContaining("inside");
    }
  }

  private List<Entry> visible() throws IOException {
    return store.list().stream()
        .filter(file -> !file.name().startsWith(Store.PRIVATE))
        .map(file -> new Entry(file.name(), file.bytes()))
        .toList();
  }

  private static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }
}
