/**
 * ClickHouse over its HTTP interface, with results as Arrow streams. Start at {@link
 * dev.tributary.source.clickhouse.ClickHouseSourceType}.
 */
@NullMarked
package dev.tributary.source.clickhouse;

import org.jspecify.annotations.NullMarked;
