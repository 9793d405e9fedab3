/** Evaluates expressions over batches. */
@NullMarked
package dev.tributary.exec.kernel;

import org.jspecify.annotations.NullMarked;
