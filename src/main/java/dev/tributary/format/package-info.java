/** Batches to the bytes of a response, written straight from the vectors. */
@NullMarked
package dev.tributary.format;

import org.jspecify.annotations.NullMarked;
