/** Numbers distinct keys densely, for grouping, joining and DISTINCT. */
@NullMarked
package dev.tributary.batch.hash;

import org.jspecify.annotations.NullMarked;
