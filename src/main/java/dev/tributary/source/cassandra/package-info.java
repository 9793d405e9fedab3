/**
 * Cassandra tables, read and written over CQL or over Stargate's GraphQL. Only a {@link
 * dev.tributary.source.cassandra.Backend} knows which; the planning and the writer are shared.
 */
@NullMarked
package dev.tributary.source.cassandra;

import org.jspecify.annotations.NullMarked;
