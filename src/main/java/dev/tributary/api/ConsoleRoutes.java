package dev.tributary.api;

import io.smallrye.common.annotation.NonBlocking;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.NotFoundException;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.core.Response;
import java.io.IOException;
import java.io.InputStream;

/** The console's files, which hold no data, and the route that tells it who is asking. */
@Path("/")
public final class ConsoleRoutes {
  /** Only its own files run, nothing is loaded from elsewhere, and no other page may frame it. */
  private static final String POLICY =
      "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
          + " require-trusted-types-for 'script'";

  @GET
  @Open
  public Response page() throws IOException {
    return file("index.html");
  }

  @GET
  @Path("console/{file:[a-z]+\\.(?:js|css|svg)}")
  @Open
  public Response file(@PathParam("file") String name) throws IOException {
    try (InputStream content = ConsoleRoutes.class.getResourceAsStream("/console/" + name)) {
      if (content == null) {
        throw new NotFoundException();
      }
      return Response.ok(content.readAllBytes(), type(name))
          .header("Content-Security-Policy", POLICY)
          .header("Cache-Control", "no-cache")
          .build();
    }
  }

  @GET
  @Path("caller")
  @NonBlocking
  @Needs({})
  public JsonObject caller(RoutingContext http) {
    Caller caller = Caller.of(http);
    return Envelope.success(
        JsonObject.of("name", caller.name(), "rights", caller.rights().words()));
  }

  private static String type(String name) {
    return switch (name.substring(name.indexOf('.'))) {
      case ".js" -> "text/javascript; charset=utf-8";
      case ".css" -> "text/css; charset=utf-8";
      case ".svg" -> "image/svg+xml";
      default -> "text/html; charset=utf-8";
    };
  }
}
