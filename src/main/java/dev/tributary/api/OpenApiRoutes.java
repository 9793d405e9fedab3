package dev.tributary.api;

import com.google.common.io.Resources;
import io.quarkus.arc.All;
import io.quarkus.runtime.annotations.RegisterResources;
import io.smallrye.common.annotation.Blocking;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.NotFoundException;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.core.Response;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.eclipse.microprofile.config.inject.ConfigProperty;

/** The OpenAPI document, as this caller sees the service now, and Swagger UI. */
@Path("/")
@Blocking
@RegisterResources(globs = "swagger-ui/*")
public final class OpenApiRoutes {
  private static final String SCRIPT = "text/javascript; charset=utf-8";
  private static final Map<String, String> FILES =
      Map.of(
          "index.html",
          "text/html; charset=utf-8",
          "start.js",
          SCRIPT,
          "swagger-ui-bundle.js",
          SCRIPT,
          "swagger-ui.css",
          "text/css; charset=utf-8");

  /** Swagger UI sets styles on its elements. Nothing may come from another origin. */
  private static final String POLICY =
      "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline';"
          + " frame-ancestors 'none'; form-action 'none'; base-uri 'none'";

  private final List<Operations> contributors;
  private final String version;

  OpenApiRoutes(
      @All List<Operations> contributors,
      @ConfigProperty(name = "quarkus.application.version") String version) {
    // Where names collide the first keeps its own, so the order must not change between builds.
    this.contributors =
        contributors.stream()
            .sorted(Comparator.comparing(it -> !(it instanceof PipelineOperations)))
            .toList();
    this.version = version;
  }

  @GET
  @Path("q/openapi")
  @Needs({})
  public Response document(RoutingContext http) {
    OpenApiDocument document = new OpenApiDocument();
    contributors.forEach(operations -> operations.describe(document, Caller.of(http)));
    byte[] json = document.toJson(version).encodePrettily().getBytes(StandardCharsets.UTF_8);
    return Response.ok(json, "application/json").header("Cache-Control", "no-store").build();
  }

  @GET
  @Path("q/swagger-ui")
  @Open
  public Response page() throws IOException {
    return file("index.html");
  }

  @GET
  @Path("q/swagger-ui/{file}")
  @Open
  public Response file(@PathParam("file") String file) throws IOException {
    String type = FILES.get(file);
    if (type == null) {
      throw new NotFoundException();
    }
    byte[] content = Resources.toByteArray(Resources.getResource("swagger-ui/" + file));
    return Response.ok(content, type)
        .header("Content-Security-Policy", POLICY)
        .header("Cache-Control", "max-age=3600")
        .build();
  }
}
