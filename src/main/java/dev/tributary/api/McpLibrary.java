package dev.tributary.api;

import static io.modelcontextprotocol.spec.McpSchema.ErrorCodes.INVALID_PARAMS;

import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.util.RawValue;
import io.modelcontextprotocol.common.McpTransportContext;
import io.modelcontextprotocol.json.McpJsonMapper;
import io.modelcontextprotocol.json.jackson2.JacksonMcpJsonMapper;
import io.modelcontextprotocol.json.schema.JsonSchemaValidator;
import io.modelcontextprotocol.modern.JsonRpc;
import io.modelcontextprotocol.modern.McpSchema;
import io.modelcontextprotocol.modern.server.McpAsyncResponse;
import io.modelcontextprotocol.modern.server.McpRequestContext;
import io.modelcontextprotocol.modern.server.McpServer;
import io.modelcontextprotocol.modern.server.McpTransportResponse;
import io.modelcontextprotocol.modern.server.feature.McpAsyncTool;
import io.modelcontextprotocol.modern.server.feature.McpAsyncToolRepository;
import io.modelcontextprotocol.modern.server.feature.ToolsFeature;
import io.modelcontextprotocol.modern.server.feature.ToolsPage;
import io.modelcontextprotocol.server.McpStatelessServerHandler;
import io.modelcontextprotocol.spec.McpSchema.CallToolRequest;
import io.modelcontextprotocol.spec.McpSchema.CallToolResult;
import io.modelcontextprotocol.spec.McpSchema.InitializeRequest;
import io.modelcontextprotocol.spec.McpSchema.JSONRPCRequest;
import io.modelcontextprotocol.spec.McpSchema.JSONRPCResponse;
import io.modelcontextprotocol.spec.McpSchema.ServerCapabilities;
import io.modelcontextprotocol.spec.McpSchema.Tool;
import io.modelcontextprotocol.spec.McpStatelessServerTransport;
import io.quarkus.runtime.annotations.RegisterForReflection;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * The official SDK's two servers: for the protocol's revisions of 2025, which start with a
 * handshake, and for the later ones. Each request gets its own, which knows only its caller's
 * tools.
 */
@RegisterForReflection(
    targets = {JsonRpc.class, McpSchema.class, io.modelcontextprotocol.spec.McpSchema.class})
final class McpLibrary {
  /** The JSON that a call gave: its result, or the error envelope. */
  record Outcome(String json, boolean failed) {
    /** Raw, so that the rows are not parsed again. */
    @Nullable Object structured() {
      return failed ? null : new RawValue(json);
    }
  }

  interface Runner extends BiFunction<McpTool, @Nullable Map<String, Object>, Mono<Outcome>> {}

  private static final String NAME = "tributary";

  /** A pipeline checks its own arguments, and its schema of rows comes from the plan. */
  private static final JsonSchemaValidator UNCHECKED =
      (_, _) -> JsonSchemaValidator.ValidationResponse.asValid("");

  private final String version;
  private final McpJsonMapper json =
      new JacksonMcpJsonMapper(
          JsonMapper.builder()
              .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
              .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
              .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
              .build());

  McpLibrary(String version) {
    this.version = version;
  }

  JsonRpc.JSONRPCMessage read(String message) throws IOException {
    return JsonRpc.deserializeMessage(json, message);
  }

  byte[] write(Object value) {
    try {
      return json.writeValueAsBytes(value);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Mono<McpTransportResponse> answer(
      JsonRpc.JSONRPCRequest request, List<McpTool> tools, Runner runner) {
    List<McpAsyncTool> own = tools.stream().map(tool -> adapt(tool, runner)).toList();
    McpAsyncToolRepository repository =
        new McpAsyncToolRepository() {
          @Override
          public Mono<ToolsPage> list(McpRequestContext context, String cursor) {
            return Mono.just(ToolsPage.of(own.stream().map(McpAsyncTool::definition).toList()));
          }

          @Override
          public Mono<McpAsyncTool> find(McpRequestContext context, String name) {
            return Mono.justOrEmpty(
                own.stream().filter(tool -> tool.definition().name().equals(name)).findAny());
          }
        };
    return McpServer.builder()
        .serverInfo(McpSchema.Implementation.builder(NAME, version).build())
        .jsonMapper(json)
        .feature(ToolsFeature.ofAsync(repository, json, UNCHECKED, 0, McpSchema.CacheScope.PRIVATE))
        .build()
        .handle(McpTransportContext.EMPTY, request);
  }

  private McpAsyncTool adapt(McpTool tool, Runner runner) {
    return McpAsyncTool.of(
        describe(tool, McpSchema.Tool.class),
        (_, call) ->
            runner
                .apply(tool, call.arguments())
                .map(
                    outcome ->
                        McpAsyncResponse.<McpSchema.CallToolOutcome>result(
                            McpSchema.CallToolResult.builder()
                                .addContent(McpSchema.TextContent.builder(outcome.json()).build())
                                .structuredContent(outcome.structured())
                                .isError(outcome.failed())
                                .build())));
  }

  Mono<JSONRPCResponse> answerAsIn2025(
      JsonRpc.JSONRPCRequest request, List<McpTool> tools, Runner runner) {
    if (!hasItsParams(request)) {
      var error = new JSONRPCResponse.JSONRPCError(INVALID_PARAMS, "Invalid params", null);
      return Mono.just(JSONRPCResponse.error(request.id(), error));
    }
    Transport transport = new Transport();
    var server =
        io.modelcontextprotocol.server.McpServer.async(transport)
            .serverInfo(NAME, version)
            .jsonMapper(json)
            .jsonSchemaValidator(UNCHECKED)
            .capabilities(ServerCapabilities.builder().tools(false).build());
    for (McpTool tool : tools) {
      server.toolCall(
          describe(tool, Tool.class),
          (_, call) -> runner.apply(tool, call.arguments()).map(McpLibrary::resultAsIn2025));
    }
    server.build();
    return Objects.requireNonNull(transport.handler)
        .handleRequest(
            McpTransportContext.EMPTY,
            new JSONRPCRequest(request.method(), request.id(), request.params()));
  }

  /** That server takes a malformed request for a fault of its own. */
  private boolean hasItsParams(JsonRpc.JSONRPCRequest request) {
    try {
      return switch (request.method()) {
        case "initialize" -> json.convertValue(request.params(), InitializeRequest.class) != null;
        case "tools/call" -> json.convertValue(request.params(), CallToolRequest.class) != null;
        default -> true;
      };
    } catch (IllegalArgumentException e) {
      return false;
    }
  }

  private static CallToolResult resultAsIn2025(Outcome outcome) {
    var result = CallToolResult.builder().addTextContent(outcome.json()).isError(outcome.failed());
    return (outcome.failed() ? result : result.structuredContent(outcome.structured())).build();
  }

  /** A tool's JSON is the same in every revision. */
  private <T> T describe(McpTool tool, Class<T> type) {
    JsonObject description =
        new JsonObject()
            .put("name", tool.name())
            .put("title", tool.title())
            .put("description", tool.description())
            .put("inputSchema", tool.input())
            .put("outputSchema", tool.output())
            .put("annotations", JsonObject.of("readOnlyHint", true, "openWorldHint", false));
    try {
      return json.readValue(description.encode(), type);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The SDK gives its handler only to a transport. */
  private static final class Transport implements McpStatelessServerTransport {
    private @Nullable McpStatelessServerHandler handler;

    @Override
    public void setMcpHandler(McpStatelessServerHandler value) {
      handler = value;
    }

    @Override
    public Mono<Void> closeGracefully() {
      return Mono.empty();
    }
  }
}
