package dev.tributary.storage;

import static com.github.davidmoten.aws.lw.client.HttpMethod.DELETE;
import static com.github.davidmoten.aws.lw.client.HttpMethod.HEAD;
import static com.github.davidmoten.aws.lw.client.HttpMethod.POST;

import com.google.common.xml.XmlEscapers;
import dev.tributary.storage.Transport.Answer;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A multipart upload. Each part's hash is signed, so S3 refuses one that was damaged. */
final class S3Upload extends Upload {
  /** The least that S3 allows for any part but the last. */
  private static final int PART_BYTES = 5 << 20;

  private final S3Client client;
  private final String key;
  private final PartBuffer buffer;
  private final StringBuilder receipts = new StringBuilder();
  private int parts;

  /** Null before the first part, and after the upload has ended. */
  private @Nullable String id;

  S3Upload(S3Client client, String key, PartBuffer buffer) {
    this.client = client;
    this.key = key;
    this.buffer = buffer;
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    for (int done = 0; done < length; ) {
      int count = Math.min(length - done, PART_BYTES - buffer.size());
      buffer.write(bytes, offset + done, count);
      done += count;
      if (buffer.size() == PART_BYTES) {
        sendPart();
      }
    }
  }

  private void sendPart() throws IOException {
    if (id == null) {
      Answer answer = client.send(POST, key, request -> request.query("uploads", ""));
      id = Xml.of(client.require(answer, "start " + key)).text("UploadId");
    }
    byte[] part = buffer.take();
    String number = Integer.toString(++parts);
    Answer answer =
        client.put(key, part, request -> request.query("partNumber", number).query("uploadId", id));
    String etag = S3Store.etag(client.require(answer, "take a part of " + key));
    receipts.append(
        "<Part><PartNumber>%s</PartNumber><ETag>%s</ETag></Part>"
            .formatted(number, XmlEscapers.xmlContentEscaper().escape(etag)));
  }

  @Override
  public void seal() throws IOException {
    if (buffer.size() > 0 || parts == 0) {
      sendPart();
    }
  }

  @Override
  public void publish() throws IOException {
    String list = "<CompleteMultipartUpload>" + receipts + "</CompleteMultipartUpload>";
    Answer answer =
        client.send(POST, key, request -> request.query("uploadId", id).requestBody(list));
    // An attempt whose answer was lost has used the upload up.
    if (answer.status() != 404 || client.send(HEAD, key, request -> request).status() != 200) {
      client.require(answer, "complete " + key);
    }
    id = null;
  }

  @Override
  public void close() {
    buffer.clear();
  }

  @Override
  public void discard() throws IOException {
    close();
    if (id != null) {
      abort(client, key, id);
      id = null;
    }
  }

  static void abort(S3Client client, String key, String id) throws IOException {
    Answer answer = client.send(DELETE, key, request -> request.query("uploadId", id));
    if (answer.status() != 404) {
      client.require(answer, "abort " + key);
    }
  }
}
