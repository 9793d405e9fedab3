package dev.tributary.api;

import io.smallrye.mutiny.Uni;
import io.vertx.core.json.JsonObject;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A tool as one caller has it, in no particular revision of the protocol.
 *
 * @param input the JSON Schema of its arguments
 * @param output the JSON Schema of the JSON that {@code call} gives, if that is fixed
 */
record McpTool(
    String name,
    String title,
    String description,
    JsonObject input,
    @Nullable JsonObject output,
    Function<JsonFields, Uni<byte[]>> call) {}
