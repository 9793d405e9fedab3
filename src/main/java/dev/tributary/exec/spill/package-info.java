/**
 * Moves rows to disk when an operator's state outgrows its memory: runs of batches, and hash
 * partitions on which the operator's own in-memory stage then runs again.
 */
@NullMarked
package dev.tributary.exec.spill;

import org.jspecify.annotations.NullMarked;
