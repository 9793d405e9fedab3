/**
 * What ClickHouse computes exactly, and how it is spelled, whatever the user's settings. Start at
 * {@link dev.tributary.source.clickhouse.dialect.ClickHouseDialect}.
 */
@NullMarked
package dev.tributary.source.clickhouse.dialect;

import org.jspecify.annotations.NullMarked;
