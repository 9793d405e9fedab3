package dev.tributary.api;

import com.google.common.base.Suppliers;
import io.smallrye.common.annotation.NonBlocking;
import io.smallrye.mutiny.Uni;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;
import java.util.function.Supplier;
import org.eclipse.microprofile.config.inject.ConfigProperty;

/** The Model Context Protocol over HTTP. It has no sessions, so any replica takes any request. */
@Path("/")
@NonBlocking
public final class McpRoute {
  private final McpTools tools;
  private final ApiOptions options;
  private final Supplier<McpLibrary> library;

  McpRoute(
      McpTools tools,
      ApiOptions options,
      @ConfigProperty(name = "quarkus.application.version") String version) {
    this.tools = tools;
    this.options = options;
    this.library = Suppliers.memoize(() -> new McpLibrary(version));
  }

  @POST
  @Path("mcp")
  @Needs({})
  public Uni<Response> mcp(RoutingContext http) {
    return BodyReader.read(http, options)
        .chain(body -> new McpExchange(library.get(), tools, http).answer(body));
  }
}
