package dev.tributary.source.clickhouse;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.buffer.Buffer;
import java.net.URLEncoder;
import java.util.List;
import java.util.UUID;

/**
 * What is posted for one statement.
 *
 * @param parameters what the URL must add, each after an ampersand
 */
record Body(Buffer bytes, String contentType, String parameters) {
  /** A statement with external tables is a form field, of which the server takes 128 KiB. */
  private static final int MAX_FIELD_BYTES = 127 << 10;

  static boolean hasRoomForTables(String sql) {
    return sql.getBytes(UTF_8).length <= MAX_FIELD_BYTES;
  }

  static Body of(String sql) {
    return new Body(Buffer.buffer(sql), "text/plain; charset=UTF-8", "");
  }

  /** It reads the tables' buffers, so it runs under the scope's guard. */
  static Body of(String sql, List<ExternalTable> tables) {
    String boundary = UUID.randomUUID().toString();
    String part = "--" + boundary + "\r\nContent-Disposition: form-data; name=";
    Buffer bytes = Buffer.buffer(part + "\"query\"\r\n\r\n" + sql + "\r\n");
    StringBuilder parameters = new StringBuilder();
    for (ExternalTable table : tables) {
      bytes.appendString(part + "\"%1$s\"; filename=\"%1$s\"\r\n\r\n".formatted(table.name()));
      table.write(bytes);
      bytes.appendString("\r\n");
      parameters.append(
          "&%1$s_format=RowBinary&%1$s_structure=%2$s"
              .formatted(table.name(), URLEncoder.encode(table.structure(), UTF_8)));
    }
    bytes.appendString("--" + boundary + "--\r\n");
    return new Body(bytes, "multipart/form-data; boundary=" + boundary, parameters.toString());
  }
}
