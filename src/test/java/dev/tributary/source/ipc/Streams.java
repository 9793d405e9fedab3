package dev.tributary.source.ipc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.batch.Batch;
import dev.tributary.batch.Field;
import dev.tributary.batch.Memory;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.Scope;
import dev.tributary.batch.Type;
import dev.tributary.testing.ClickHouseServer;
import dev.tributary.testing.Rows;
import io.smallrye.mutiny.Multi;
import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.net.URI;
import java.net.URLConnection;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Decodes whole streams, as columns named c0, c1 and so on. */
final class Streams {
  private Streams() {}

  static byte[] fromClickHouse(String sql, String codec) throws IOException {
    ClickHouseServer server = ClickHouseServer.shared();
    String options = "/?default_format=ArrowStream&output_format_arrow_compression_method=";
    URLConnection connection = URI.create(server.url() + options + codec).toURL().openConnection();
    connection.setRequestProperty("X-ClickHouse-User", server.user().name());
    connection.setRequestProperty("X-ClickHouse-Key", server.user().password());
    connection.setDoOutput(true);
    connection.getOutputStream().write(sql.getBytes(UTF_8));
    try (var body = connection.getInputStream()) {
      return body.readAllBytes();
    }
  }

  static List<Buffer> chunks(byte[] stream, int most, Random random) {
    List<Buffer> chunks = new ArrayList<>();
    for (int at = 0, end; at < stream.length; at = end) {
      end = Math.min(stream.length, at + random.nextInt(most + 1));
      chunks.add(Buffer.buffer(Arrays.copyOfRange(stream, at, end)));
    }
    return chunks;
  }

  static List<List<@Nullable Object>> decode(byte[] stream, Type... types) {
    return decode(Multi.createFrom().item(Buffer.buffer(stream)), types);
  }

  static List<List<@Nullable Object>> decode(Multi<Buffer> bytes, Type... types) {
    try (Memory memory = new Memory(32 << 20, 32 << 20, Runnable::run);
        Scope scope = memory.open("test")) {
      return Rows.collect(ArrowStream.read(scope, bytes, fields(types), Streams::broken), scope);
    }
  }

  /** Reads the first and the last rows of each batch, which may claim millions at no cost. */
  static void drain(byte[] stream, Type... types) {
    try (Memory memory = new Memory(4 << 20, 4 << 20, Runnable::run);
        Scope scope = memory.open("test")) {
      Multi<Buffer> bytes = Multi.createFrom().item(Buffer.buffer(stream));
      for (Batch batch :
          ArrowStream.read(scope, bytes, fields(types), Streams::broken)
              .collect()
              .asList()
              .await()
              .indefinitely()) {
        batch.columns().forEach(column -> IntStream.of(0, batch.rows() - 1).forEach(column::get));
      }
    }
  }

  /** Under assertions, which tests run with, a read outside a buffer is an AssertionError. */
  static void assertDamageIsContained(byte[] stream, Type... types) {
    Random random = new Random(3);
    int refused = 0;
    for (int at = 0; at < stream.length; at++) {
      byte[] damaged = stream.clone();
      damaged[at] ^= (byte) (1 + random.nextInt(255));
      try {
        decode(damaged, types);
      } catch (QueryException e) {
        refused++;
      }
    }
    assertThat(refused).isGreaterThan(stream.length / 4);
  }

  static List<Field> fields(Type... types) {
    List<Field> fields = new ArrayList<>();
    for (Type type : types) {
      fields.add(new Field("c" + fields.size(), type));
    }
    return fields;
  }

  static QueryException broken(String tail, @Nullable Throwable cause) {
    return new QueryException(QueryException.Code.SOURCE_FAILED, "broken: " + tail, cause);
  }
}
