/** Runs a plan as streams of batches: operators and expression kernels. */
@NullMarked
package dev.tributary.exec;

import org.jspecify.annotations.NullMarked;
