package dev.tributary.api;

import io.vertx.ext.web.RoutingContext;
import jakarta.inject.Singleton;
import jakarta.ws.rs.container.ResourceInfo;
import jakarta.ws.rs.core.UriInfo;
import java.lang.reflect.Method;
import java.util.function.UnaryOperator;
import org.jboss.resteasy.reactive.server.ServerRequestFilter;
import org.jspecify.annotations.Nullable;

/** Stands between the choice of a route and its code, and demands what the route {@link Needs}. */
@Singleton
final class Gate {
  @ServerRequestFilter
  void guard(ResourceInfo route, UriInfo uri, RoutingContext http) {
    // Quarkus keeps the routes' annotations in a native image because it finds this call here.
    check(
        route.getResourceMethod(), name -> uri.getPathParameters().getFirst(name), Caller.of(http));
  }

  static void check(Method route, UnaryOperator<@Nullable String> pathParameter, Caller caller) {
    Needs needs = route.getAnnotation(Needs.class);
    if (needs == null) {
      if (!route.isAnnotationPresent(Open.class)) {
        throw new IllegalStateException(route + " has neither @Needs nor @Open");
      }
      return;
    }
    for (Right right : needs.value()) {
      String name = right.isNamed() ? pathParameter.apply(needs.on()) : null;
      if (name != null) {
        caller.require(right, name);
      } else if (needs.on().equals(Needs.ANY)) {
        caller.requireAny(right);
      } else {
        caller.require(right);
      }
    }
    caller.requireSomeRight();
  }
}
