/**
 * InfluxDB 1.x, read with InfluxQL over HTTP. A table is a measurement with one row for each point,
 * whichever columns a query reads.
 */
@NullMarked
package dev.tributary.source.influxdb1;

import org.jspecify.annotations.NullMarked;
