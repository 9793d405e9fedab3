package dev.tributary.storage;

import static com.github.davidmoten.aws.lw.client.HttpMethod.DELETE;
import static com.github.davidmoten.aws.lw.client.HttpMethod.GET;
import static com.github.davidmoten.aws.lw.client.HttpMethod.PUT;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tributary.storage.Transport.Answer;
import java.io.EOFException;
import java.io.IOException;
import java.net.URLDecoder;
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
  private final S3Client client;
  private final String prefix;
  private final AtomicLong heapInParts = new AtomicLong();

  S3Store(S3Client client, String prefix) {
    this.client = client;
    this.prefix = prefix;
  }

  @Override
  public List<Entry> list() throws IOException {
    List<Entry> entries = new ArrayList<>();
    Map<String, String> query = Map.of("list-type", "2", "prefix", prefix, "encoding-type", "url");
    for (Xml object :
        all(query, "Contents", Map.of("continuation-token", "NextContinuationToken"))) {
      String key = URLDecoder.decode(object.text("Key"), UTF_8);
      // Consoles show an empty directory by a key that ends in a slash.
      if (!key.endsWith("/")) {
        entries.add(new Entry(key.substring(prefix.length()), Long.parseLong(object.text("Size"))));
      }
    }
    return entries;
  }

  /** The items of all pages. {@code markers} maps a parameter to the element that gives it. */
  private List<Xml> all(Map<String, String> first, String item, Map<String, String> markers)
      throws IOException {
    List<Xml> items = new ArrayList<>();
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
      items.addAll(page.children(item));
      if (!page.text("IsTruncated").equals("true")) {
        return items;
      }
      markers.forEach((parameter, element) -> query.put(parameter, page.text(element)));
    }
  }

  @Override
  public byte[] read(String name, long offset, int length) throws IOException {
    if (length == 0) {
      return new byte[0];
    }
    String range = "bytes=" + offset + "-" + (offset + length - 1);
    Answer answer = client.send(GET, prefix + name, request -> request.header("Range", range));
    if (answer.status() == 416
        || client.require(answer, "read " + name).body().length() != length) {
      throw new EOFException(name + " ends before byte " + (offset + length));
    }
    return answer.body().getBytes();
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
        client.send(
            PUT,
            prefix + name,
            request ->
                version == null
                    ? request.requestBody(content).header("If-None-Match", "*")
                    : request.requestBody(content).header("If-Match", version));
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
    for (Xml upload : all(Map.of("uploads", ""), "Upload", markers)) {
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
