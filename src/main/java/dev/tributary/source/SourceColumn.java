package dev.tributary.source;

import dev.tributary.batch.Type;

/**
 * A table's column. While a table's columns stay equal, the plans made for it stay valid.
 *
 * @param arrowType the stored type as the API shows it, such as {@code UInt32}, {@code Utf8} or
 *     {@code Timestamp(Nanosecond, None)}
 * @param nativeType the source's own name for the type, which only its connector reads
 */
public record SourceColumn(
    String name, Type type, boolean nullable, String arrowType, String nativeType) {}
