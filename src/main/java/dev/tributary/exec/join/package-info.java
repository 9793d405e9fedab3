/** Joins that hold the right side in memory and stream the left. */
@NullMarked
package dev.tributary.exec.join;

import org.jspecify.annotations.NullMarked;
