package dev.tributary.storage;

import static com.github.davidmoten.aws.lw.client.HttpMethod.DELETE;
import static com.github.davidmoten.aws.lw.client.HttpMethod.GET;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Longs;
import dev.tributary.storage.Store.Entry;
import dev.tributary.storage.Store.Versioned;
import dev.tributary.storage.Transport.Answer;
import io.vertx.core.buffer.Buffer;
import java.io.EOFException;
import java.io.IOException;
import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A prefix in a bucket. A file is a multipart upload, which is completed to publish it. */
final class S3Store implements Store {
  /** An answer lies on the heap until it is whole. */
  private static final int RANGE_BYTES = 4 << 20;

  private final S3Client client;
  private final String prefix;
  private final AtomicLong heapInParts = new AtomicLong();

  S3Store(S3Client client, String prefix) {
    this.client = client;
    this.prefix = prefix;
  }

  @Override
  public List<Entry> list() throws IOException {
    return list("", new Listing(Long.MAX_VALUE));
  }

  @Override
  public List<Entry> list(String start, Predicate<String> entered) throws IOException {
    return list(start, new Listing());
  }

  private List<Entry> list(String start, Listing entries) throws IOException {
    forEachPage(
        Map.of("list-type", "2", "prefix", prefix + start, "encoding-type", "url"),
        Map.of("continuation-token", "NextContinuationToken"),
        page -> {
          // A server that ignores encoding-type does not echo it.
          boolean encoded = page.text("EncodingType").equals("url");
          for (Xml object : page.children("Contents")) {
            String key =
                encoded ? URLDecoder.decode(object.text("Key"), UTF_8) : object.text("Key");
            // Consoles show an empty directory by a key that ends in a slash.
            if (!key.endsWith("/")) {
              long size = Long.parseLong(object.text("Size"));
              entries.add(
                  new Entry(key.substring(prefix.length()), size, object.text("ETag"), true));
            }
          }
        });
    return entries.sorted();
  }

  /** Asks for one byte, since the answer to a HEAD does not say why it is a refusal. */
  @Override
  public @Nullable Entry find(String name) throws IOException {
    Answer answer =
        client.send(GET, prefix + name, request -> request.header("Range", "bytes=0-0"));
    if (isAbsent(answer)) {
      return null;
    }
    if (answer.status() == 416) {
      return new Entry(name, 0, "empty", true);
    }
    String range = client.require(answer, "read " + name).headers().get("Content-Range");
    Long size = range == null ? null : Longs.tryParse(range.substring(range.indexOf('/') + 1));
    return new Entry(name, size == null ? answer.body().length() : size, etag(answer), true);
  }

  private interface Action {
    void accept(Xml page) throws IOException;
  }

  /** {@code markers} maps a parameter to the element that gives it. */
  private void forEachPage(Map<String, String> first, Map<String, String> markers, Action action)
      throws IOException {
    Map<String, String> query = new HashMap<>(first);
    while (true) {
      Answer answer =
          client.send(
              GET,
              "",
              request -> {
                query.forEach(request::query);
                return request;
              });
      Xml page = Xml.of(client.require(answer, "list the bucket"));
      if (page.text("IsTruncated").isEmpty()) {
        throw new IOException("the server's answer is not a listing; is the endpoint that of S3?");
      }
      action.accept(page);
      if (!page.text("IsTruncated").equals("true")) {
        return;
      }
      Map<String, String> asked = Map.copyOf(query);
      markers.forEach((parameter, element) -> query.put(parameter, page.text(element)));
      if (query.equals(asked)) {
        throw new IOException("the server's listing is cut short, and names no next page");
      }
    }
  }

  @Override
  @SuppressWarnings("deprecation") // No other way reaches a direct buffer with one copy.
  public void read(Entry file, long offset, ByteBuffer target) throws IOException {
    while (target.hasRemaining()) {
      int length = Math.min(target.remaining(), RANGE_BYTES);
      readRange(file, offset, length).getByteBuf().readBytes(target.slice().limit(length));
      target.position(target.position() + length);
      offset += length;
    }
  }

  private Buffer readRange(Entry file, long offset, int length) throws IOException {
    String range = "bytes=" + offset + "-" + (offset + length - 1);
    Answer answer =
        client.send(GET, prefix + file.name(), request -> request.header("Range", range));
    if (isAbsent(answer)) {
      throw new ChangedException(file.name());
    }
    if (answer.status() != 416) {
      client.require(answer, "read " + file.name());
      if (!file.version().isEmpty() && !bare(etag(answer)).equals(bare(file.version()))) {
        throw new ChangedException(file.name());
      }
      if (answer.body().length() == length && (answer.status() == 206 || offset == 0)) {
        return answer.body();
      }
    } else if (!file.version().isEmpty() && offset < file.bytes()) {
      throw new ChangedException(file.name());
    }
    throw new EOFException(file.name() + " ends before byte " + (offset + length));
  }

  /** Some servers quote an ETag in a header and not in a listing. */
  private static String bare(String etag) {
    return etag.replace("\"", "");
  }

  @Override
  public @Nullable Versioned read(String name) throws IOException {
    Answer answer = client.send(GET, prefix + name, request -> request);
    if (isAbsent(answer)) {
      return null;
    }
    client.require(answer, "read " + name);
    return new Versioned(answer.body().getBytes(), etag(answer));
  }

  private static boolean isAbsent(Answer answer) {
    return answer.status() == 404 && Xml.refusal(answer).text("Code").equals("NoSuchKey");
  }

  static String etag(Answer answer) throws IOException {
    String etag = answer.headers().get("ETag");
    if (etag == null) {
      throw new IOException("the server's answer has no ETag; is the endpoint that of S3?");
    }
    return etag;
  }

  @Override
  public @Nullable String replace(String name, byte[] content, @Nullable String version)
      throws IOException {
    Answer answer =
        client.put(
            prefix + name,
            content,
            request ->
                version == null
                    ? request.header("If-None-Match", "*")
                    : request.header("If-Match", version));
    if (answer.status() != 412 && !isAbsent(answer)) {
      return etag(client.require(answer, "write " + name));
    }
    // An attempt whose answer was lost makes the next one fail its condition.
    Versioned current = read(name);
    return current != null && Arrays.equals(current.content(), content) ? current.version() : null;
  }

  @Override
  public Upload create(String name) throws IOException {
    return new S3Upload(client, prefix + name, new PartBuffer(heapInParts));
  }

  @Override
  public void discardUploads(Predicate<String> ours) throws IOException {
    // MinIO takes a prefix here for a whole key, so the bucket's uploads are listed.
    Map<String, String> markers =
        Map.of("key-marker", "NextKeyMarker", "upload-id-marker", "NextUploadIdMarker");
    List<Xml> uploads = new ArrayList<>();
    forEachPage(Map.of("uploads", ""), markers, page -> uploads.addAll(page.children("Upload")));
    for (Xml upload : uploads) {
      String key = upload.text("Key");
      if (key.startsWith(prefix) && ours.test(key.substring(prefix.length()))) {
        S3Upload.abort(client, key, upload.text("UploadId"));
      }
    }
  }

  @Override
  public void delete(String name) throws IOException {
    Answer answer = client.send(DELETE, prefix + name, request -> request);
    if (!isAbsent(answer)) {
      client.require(answer, "delete " + name);
    }
  }

  @Override
  public @Nullable Lease lease(Duration timeout, Runnable check) throws IOException {
    return RenewedLease.take(this, timeout, check);
  }

  @Override
  public void hurry() {
    client.hurry();
  }

  @Override
  public void close() {
    client.close();
  }
}
