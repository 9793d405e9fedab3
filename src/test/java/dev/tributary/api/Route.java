package dev.tributary.api;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import jakarta.ws.rs.HttpMethod;
import jakarta.ws.rs.Path;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One of the product's routes, found in its classes so that no test can miss a new one. */
record Route(String verb, String path, Method method) {
  private static final Pattern KNOWS_QUARKUS = Pattern.compile(".*/tributary/(api/.*|[^/]*)");

  static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .withImportOption(file -> file.matches(KNOWS_QUARKUS))
          .importPackages("dev.tributary");

  static List<Route> all() {
    return PRODUCT.stream()
        .filter(type -> type.isAnnotatedWith(Path.class))
        .flatMap(type -> Arrays.stream(type.reflect().getMethods()))
        .flatMap(Route::of)
        .toList();
  }

  private static Stream<Route> of(Method method) {
    Path own = method.getAnnotation(Path.class);
    String parent =
        method.getDeclaringClass().isAnnotationPresent(Path.class) ? parent(method) : "";
    String path = ("/" + parent + (own == null ? "" : "/" + own.value())).replaceAll("/+", "/");
    return Arrays.stream(method.getAnnotations())
        .map(annotation -> annotation.annotationType().getAnnotation(HttpMethod.class))
        .filter(verb -> verb != null)
        .map(verb -> new Route(verb.value(), path, method));
  }

  private static String parent(Method method) {
    return method.getDeclaringClass().getAnnotation(Path.class).value();
  }

  boolean isOpen() {
    return method.isAnnotationPresent(Open.class);
  }

  Needs needs() {
    return method.getAnnotation(Needs.class);
  }

  @Override
  public String toString() {
    return verb + " " + path;
  }
}
