package dev.tributary.api;

import com.google.common.primitives.Doubles;
import dev.tributary.format.Format;
import dev.tributary.format.Style;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpVersion;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The form in which a caller wants a result.
 *
 * @param chunked whether the caller can tell a streamed body that broke off from a whole one, as
 *     HTTP/1.0 cannot
 * @param trailers whether the caller reads the fields that follow a streamed body
 */
record Representation(Format format, Style style, boolean gzip, boolean chunked, boolean trailers) {
  static final String VARY = "Accept, Accept-Encoding";
  static final List<String> FORMATS = Arrays.stream(Format.values()).map(Format::word).toList();
  static final List<String> NUMBERS = List.of("safe", "plain");
  static final List<String> OPTIONS = List.of("format", "numbers", "raw");

  /**
   * Reads the headers and the query string's options.
   *
   * @param typed whether the route is one of those that OpenAPI describes
   * @param taken whether a name in the query string is a parameter's, and so no option
   */
  static Representation of(
      HttpServerRequest request, QueryString query, boolean typed, Predicate<String> taken) {
    String named = taken.test("format") ? null : query.choice("format", FORMATS);
    String numbers = taken.test("numbers") ? null : query.choice("numbers", NUMBERS);
    boolean raw = !taken.test("raw") && query.flag("raw");
    MultiMap headers = request.headers();
    Format format =
        named == null
            ? accepted(weights(headers, HttpHeaders.ACCEPT))
            : Format.valueOf(named.toUpperCase(Locale.ROOT));
    Map<String, Double> codings = weights(headers, HttpHeaders.ACCEPT_ENCODING);
    boolean chunked = request.version() != HttpVersion.HTTP_1_0;
    return new Representation(
        format,
        new Style(typed, numbers == null ? typed : numbers.equals("safe"), raw),
        format.isCompressible() && codings.getOrDefault("gzip", codings.getOrDefault("*", 0.0)) > 0,
        chunked,
        chunked && weights(headers, "TE").containsKey("trailers"));
  }

  /** JSON unless another format is preferred: Skardi's clients may accept anything at all. */
  private static Format accepted(Map<String, Double> weights) {
    Format best = Format.JSON;
    double most = 0;
    for (Map.Entry<String, Double> entry : weights.entrySet()) {
      for (Format format : Format.values()) {
        if (format.mediaType().equals(entry.getKey()) && entry.getValue() > most) {
          best = format;
          most = entry.getValue();
        }
      }
    }
    boolean anyIsBetter =
        !weights.containsKey(Format.JSON.mediaType()) && weights.getOrDefault("*/*", 0.0) > most;
    return anyIsBetter ? Format.JSON : best;
  }

  /** Each item of a header's list, in order, with its {@code q}. */
  private static Map<String, Double> weights(MultiMap headers, CharSequence name) {
    Map<String, Double> weights = new LinkedHashMap<>();
    for (String line : headers.getAll(name)) {
      for (String item : line.toLowerCase(Locale.ROOT).split(",", -1)) {
        String[] parts = item.split(";", -1);
        Double weight = 1.0;
        for (String part : parts) {
          if (part.strip().startsWith("q=")) {
            weight = Doubles.tryParse(part.strip().substring(2));
          }
        }
        weights.putIfAbsent(parts[0].strip(), Objects.requireNonNullElse(weight, 0.0));
      }
    }
    return weights;
  }

  /** The same content, as a cache keeps it. */
  Representation whole() {
    return new Representation(format, style, false, true, true);
  }

  /** Whether a body must be complete before its headers can be sent. */
  boolean needsWholeBody(boolean capped) {
    return !chunked || (capped && !trailers && !format.tellsOfCut());
  }

  /** Puts the headers of a successful response. A file's {@code name} has no extension yet. */
  void describe(MultiMap headers, String name, boolean compressed, @Nullable Boolean truncated) {
    headers.set(
        HttpHeaders.CONTENT_TYPE,
        format == Format.CSV ? "text/csv; charset=utf-8" : format.mediaType());
    headers.add(HttpHeaders.VARY, VARY);
    if (compressed) {
      headers.set(HttpHeaders.CONTENT_ENCODING, "gzip");
    }
    if (truncated != null) {
      headers.set(ResponseWriter.TRUNCATED, truncated.toString());
    }
    if (format != Format.JSON && format != Format.NDJSON) {
      String file = name.replaceAll("[^A-Za-z0-9_-]+", "_");
      String extension = format == Format.ARROW ? "arrows" : format.word();
      headers.set(
          HttpHeaders.CONTENT_DISPOSITION,
          "attachment; filename=\"" + file + "." + extension + '"');
    }
  }
}
