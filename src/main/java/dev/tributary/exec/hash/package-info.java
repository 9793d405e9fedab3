/** Numbers distinct keys densely, for grouping, joining and DISTINCT. */
@NullMarked
package dev.tributary.exec.hash;

import org.jspecify.annotations.NullMarked;
