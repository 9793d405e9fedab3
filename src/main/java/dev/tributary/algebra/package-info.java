/**
 * Typed expressions and relational plans as immutable records: what the planner, the operators and
 * the connectors say to each other.
 */
@NullMarked
package dev.tributary.algebra;

import org.jspecify.annotations.NullMarked;
