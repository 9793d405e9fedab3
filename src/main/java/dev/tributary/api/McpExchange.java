package dev.tributary.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Utf8;
import dev.tributary.api.McpLibrary.Outcome;
import io.modelcontextprotocol.modern.JsonRpc;
import io.modelcontextprotocol.modern.JsonRpc.JSONRPCRequest;
import io.modelcontextprotocol.modern.JsonRpc.JSONRPCResponse;
import io.modelcontextprotocol.modern.McpHttp.Headers;
import io.modelcontextprotocol.modern.McpSchema.ErrorCodes;
import io.modelcontextprotocol.modern.McpSchema.MetaKeys;
import io.modelcontextprotocol.modern.server.McpTransportResponse;
import io.smallrye.mutiny.Uni;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.RoutingContext;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** One JSON-RPC message at {@code /mcp}, and its answer as plain JSON. */
final class McpExchange {
  record Reply(int status, Buffer json) {}

  private static final Set<String> WITH_HANDSHAKE =
      Set.of("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25");

  private final McpLibrary library;
  private final McpTools tools;
  private final RoutingContext http;

  McpExchange(McpLibrary library, McpTools tools, RoutingContext http) {
    this.library = library;
    this.tools = tools;
    this.http = http;
  }

  Uni<Reply> answer(byte[] body) {
    try {
      if (!Utf8.isWellFormed(body)) {
        return refuse(null, ErrorCodes.PARSE_ERROR, "The body is not in UTF-8");
      }
      return library.read(new String(body, UTF_8)) instanceof JSONRPCRequest request
          ? answer(request)
          : Uni.createFrom().item(new Reply(202, Buffer.buffer()));
    } catch (JsonRpc.InvalidMessageException e) {
      return refuse(e.id(), ErrorCodes.INVALID_REQUEST, "The body is not one JSON-RPC message");
    } catch (NumberFormatException e) {
      return refuse(null, ErrorCodes.PARSE_ERROR, "A number's exponent is too large");
    } catch (IOException e) {
      return refuse(null, ErrorCodes.PARSE_ERROR, "The body is not one JSON object");
    }
  }

  private Uni<Reply> answer(JSONRPCRequest request) {
    Object name = member(request.params(), "name");
    boolean listing = request.method().equals("tools/list");
    List<McpTool> own = tools.of(http, tool -> listing || tool.equals(name));
    Object version = member(member(request.params(), "_meta"), MetaKeys.PROTOCOL_VERSION);
    String announced = http.request().getHeader(Headers.MCP_PROTOCOL_VERSION);
    if (version == null
        && (announced == null
            || WITH_HANDSHAKE.contains(announced)
            || request.method().equals("initialize"))) {
      return uni(library.answerAsIn2025(request, own, this::run)).map(it -> json(200, it));
    }
    // A gateway may have judged the request by these headers, so the body must agree with them.
    if (!mirrors(Headers.MCP_PROTOCOL_VERSION, version)
        || !mirrors(Headers.MCP_METHOD, request.method())
        || (request.method().equals("tools/call") && !mirrors(Headers.MCP_NAME, name))) {
      return refuse(
          request.id(),
          ErrorCodes.HEADER_MISMATCH,
          "MCP-Protocol-Version, Mcp-Method and Mcp-Name must each repeat what the body says");
    }
    return uni(library.answer(request, own, this::run))
        .map(
            answer ->
                switch (answer) {
                  case McpTransportResponse.Result result -> json(200, result.response());
                  case McpTransportResponse.Error error -> failure(error.response());
                  default -> throw new IllegalStateException("No tool streams its answer");
                });
  }

  private Mono<Outcome> run(McpTool tool, @Nullable Map<String, Object> given) {
    Map<String, Object> arguments = Objects.requireNonNullElse(given, Map.of());
    Uni<Outcome> outcome =
        Uni.createFrom()
            .deferred(
                () -> {
                  refuseUnknown(tool, arguments.keySet());
                  return tool.call().apply(JsonFields.parse(library.write(arguments)));
                })
            .map(result -> new Outcome(new String(result, UTF_8), false))
            .onFailure()
            .recoverWithItem(
                failure -> {
                  ApiError error = ApiError.of(failure, http);
                  return new Outcome(error.envelope(http).encode(), true);
                });
    return Mono.create(
        sink -> sink.onCancel(outcome.subscribe().with(sink::success, sink::error)::cancel));
  }

  /** Ignoring a misspelt filter would give a model the wrong rows, with nothing to tell it so. */
  private static void refuseUnknown(McpTool tool, Set<String> names) {
    JsonObject known = tool.input().getJsonObject("properties");
    if (known != null && !known.fieldNames().containsAll(names)) {
      List<String> unknown = names.stream().filter(name -> !known.containsKey(name)).toList();
      throw new ApiError(
          400,
          ApiError.INVALID_PARAMETER,
          "Unknown parameters: " + String.join(", ", unknown),
          Map.of("expected_parameters", List.copyOf(known.fieldNames())));
    }
  }

  private boolean mirrors(String header, @Nullable Object value) {
    return value != null && http.request().headers().getAll(header).equals(List.of(value));
  }

  private Uni<Reply> refuse(@Nullable Object id, int code, String message) {
    return Uni.createFrom()
        .item(failure(JSONRPCResponse.error(id, new JSONRPCResponse.JSONRPCError(code, message))));
  }

  private Reply failure(JSONRPCResponse response) {
    int code = response.error().code();
    return json(
        code == ErrorCodes.METHOD_NOT_FOUND ? 404 : code == ErrorCodes.INTERNAL_ERROR ? 500 : 400,
        response);
  }

  private Reply json(int status, Object message) {
    return new Reply(status, Buffer.buffer(library.write(message)));
  }

  private static @Nullable Object member(@Nullable Object object, String name) {
    return object instanceof Map<?, ?> map ? map.get(name) : null;
  }

  /** Cancelling it, as Quarkus does when the caller leaves, stops the query. */
  private static <T> Uni<T> uni(Mono<T> mono) {
    return Uni.createFrom()
        .emitter(out -> out.onTermination(mono.subscribe(out::complete, out::fail)::dispose));
  }
}
