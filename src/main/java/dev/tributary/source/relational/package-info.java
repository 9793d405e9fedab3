/**
 * What PostgreSQL and MySQL share: options, connections, the catalog, and results as batches. A
 * {@link dev.tributary.source.relational.Product} supplies the rest.
 */
@NullMarked
package dev.tributary.source.relational;

import org.jspecify.annotations.NullMarked;
