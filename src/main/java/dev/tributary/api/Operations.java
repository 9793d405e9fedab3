package dev.tributary.api;

/** A bean that adds its routes to the OpenAPI document, which is built anew for each request. */
interface Operations {
  /** Adds only what the caller may use. It runs on a worker thread. */
  void describe(OpenApiDocument document, Caller caller);
}
