/**
 * Optimises a query once with Calcite, then binds each request's values and decides what each
 * source runs.
 */
@NullMarked
package dev.tributary.plan;

import org.jspecify.annotations.NullMarked;
