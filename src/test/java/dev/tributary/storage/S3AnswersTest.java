package dev.tributary.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.tributary.testing.MinioServer;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Answers that S3 and its imitators may give, and MinIO does not. */
class S3AnswersTest {
  private static final String STARTED =
      "<InitiateMultipartUploadResult><UploadId>1</UploadId></InitiateMultipartUploadResult>";

  @AutoClose private static final Vertx VERTX = Vertx.vertx();

  /** A store whose server starts any upload, and gives this body to all other requests. */
  private static Store answering(String body) {
    int port =
        VERTX
            .createHttpServer()
            .requestHandler(
                request ->
                    request
                        .response()
                        .putHeader("ETag", "\"1\"")
                        .end(request.params().contains("uploads") ? STARTED : body))
            .listen(0, "127.0.0.1")
            .toCompletionStage()
            .toCompletableFuture()
            .join()
            .actualPort();
    Map<String, String> variables =
        new HashMap<>(MinioServer.environment("http://127.0.0.1:" + port));
    variables.put(S3Options.MAX_ATTEMPTS, "2");
    return Location.parse("s3://bucket").open(new S3Options(variables, null), VERTX);
  }

  @ParameterizedTest
  @ValueSource(strings = {"   ", "<Error xmlns='urn:s3'><Code>InternalError</Code></Error>"})
  void aCompletionWithoutItsResultIsAFailure(String body) throws IOException {
    try (Store store = answering(body);
        Upload upload = store.create("f")) {
      upload.seal();
      assertThatIOException().isThrownBy(upload::publish);
    }
  }

  @Test
  void keysAreDecodedOnlyIfTheListingSaysThatTheyAreEncoded() throws IOException {
    String listing =
        "<L><IsTruncated>false</IsTruncated>%s<Contents><Key>k=a%%2Fb+c</Key><Size>1</Size></Contents></L>";
    try (Store plain = answering(listing.formatted(""));
        Store encoded = answering(listing.formatted("<EncodingType>url</EncodingType>"))) {
      assertThat(plain.list().getFirst().name()).isEqualTo("k=a%2Fb+c");
      assertThat(encoded.list().getFirst().name()).isEqualTo("k=a/b c");
    }
  }

  @Test
  void aCutListingWithoutANextPageIsAnErrorAndNoLoop() throws IOException {
    try (Store store = answering("<L><IsTruncated>true</IsTruncated></L>")) {
      assertThatIOException().isThrownBy(store::list).withMessageContaining("names no next page");
    }
  }
}
