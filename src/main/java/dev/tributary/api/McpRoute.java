package dev.tributary.api;

import com.google.common.base.Suppliers;
import io.smallrye.common.annotation.NonBlocking;
import io.smallrye.mutiny.Uni;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import java.util.function.Supplier;
import org.eclipse.microprofile.config.inject.ConfigProperty;

/** The Model Context Protocol over HTTP. It has no sessions, so any replica takes any request. */
@Path("/")
@NonBlocking
public final class McpRoute {
  private final McpTools tools;
  private final ApiOptions options;
  private final RequestMemory memory;
  private final Supplier<McpLibrary> library;

  McpRoute(
      McpTools tools,
      ApiOptions options,
      RequestMemory memory,
      @ConfigProperty(name = "quarkus.application.version") String version) {
    this.tools = tools;
    this.options = options;
    this.memory = memory;
    this.library = Suppliers.memoize(() -> new McpLibrary(version));
  }

  @POST
  @Path("mcp")
  @Needs({})
  public Uni<Void> mcp(RoutingContext http) {
    RequestMemory.Hold hold = memory.open();
    return BodyReader.read(http, options, hold)
        .chain(body -> new McpExchange(library.get(), tools, http).answer(body))
        .chain(reply -> send(reply, http, hold))
        .eventually(hold::close);
  }

  /** The answer has outlived its query, and so the limits on queries. */
  private Uni<Void> send(McpExchange.Reply reply, RoutingContext http, RequestMemory.Hold hold) {
    hold.grow(reply.json().length());
    HttpServerResponse response = http.response().setStatusCode(reply.status());
    if (reply.json().length() > 0) {
      response.putHeader(HttpHeaders.CONTENT_TYPE, "application/json");
    }
    Uni<Void> written =
        Uni.createFrom()
            .completionStage(response.end(reply.json()).otherwiseEmpty().toCompletionStage());
    return ResponseWriter.within(options.bodyTimeout(), http, written);
  }
}
