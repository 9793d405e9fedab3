/**
 * InfluxDB 3 over Arrow Flight, read-only. Start at {@link
 * dev.tributary.source.influxdb.InfluxSourceType}.
 */
@NullMarked
package dev.tributary.source.influxdb;

import org.jspecify.annotations.NullMarked;
