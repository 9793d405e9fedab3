package dev.tributary.function;

import static dev.tributary.function.Definition.scalar;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;

/** Functions of the bytes and code points that make up a text. */
final class EncodingFunctions {
  private EncodingFunctions() {}

  static List<Definition> definitions() {
    return List.of(
        scalar(
            "octet_length",
            "text -> bigint; binary -> bigint",
            "The number of bytes, in UTF-8 for text.",
            row -> (long) bytes(row).length),
        scalar(
            "bit_length",
            "text -> bigint; binary -> bigint",
            "The number of bits.",
            row -> 8L * bytes(row).length),
        scalar(
            "ascii",
            "text -> bigint",
            "The first character's code point, or 0.",
            row -> (long) row.text(0).codePoints().findFirst().orElse(0)),
        scalar(
            "chr",
            "bigint -> text",
            "The character with a code point.",
            row -> character(row.integer(0))),
        scalar(
            "to_hex",
            "bigint -> text",
            "Hexadecimal digits, in two's complement.",
            row -> Long.toHexString(row.integer(0))),
        scalar(
            "md5",
            "text -> text; binary -> text",
            "The MD5 digest, in hexadecimal.",
            row -> HexFormat.of().formatHex(digest("MD5", row))),
        scalar(
            "sha256",
            "text -> binary; binary -> binary",
            "The SHA-256 digest.",
            row -> digest("SHA-256", row)),
        scalar(
                "encode",
                "text, text -> text; binary, text -> text",
                "The bytes as `'hex'` or unpadded `'base64'`.",
                row -> encode(bytes(row), row.text(1)))
            .refined(Calls.checking(1, format -> encode(new byte[0], format))));
  }

  private static byte[] bytes(Row row) {
    return row.value(0) instanceof String text ? text.getBytes(UTF_8) : (byte[]) row.value(0);
  }

  private static String character(long code) {
    boolean surrogate = code >= Character.MIN_SURROGATE && code <= Character.MAX_SURROGATE;
    if (code < 1 || code > Character.MAX_CODE_POINT || surrogate) {
      throw Errors.invalidValue(code + " is not the code point of a character");
    }
    return Character.toString((int) code);
  }

  private static byte[] digest(String algorithm, Row row) {
    try {
      return MessageDigest.getInstance(algorithm).digest(bytes(row));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  private static String encode(byte[] bytes, String format) {
    Text.checkLength(2L * bytes.length);
    return switch (format) {
      case "hex" -> HexFormat.of().formatHex(bytes);
      case "base64" -> Base64.getEncoder().withoutPadding().encodeToString(bytes);
      default ->
          throw Errors.invalidValue(
              "The encoding " + Errors.quote(format) + " is neither 'hex' nor 'base64'");
    };
  }
}
