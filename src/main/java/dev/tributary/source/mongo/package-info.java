/**
 * MongoDB, through its reactive driver. A table is a collection, whose columns come from
 * declarations, its validator and a sample. A value that does not fit its column is a "misfit".
 */
@NullMarked
package dev.tributary.source.mongo;

import org.jspecify.annotations.NullMarked;
