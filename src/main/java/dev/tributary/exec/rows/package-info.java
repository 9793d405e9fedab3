/** What the operators share: held rows, positions of rows, and expressions over them. */
@NullMarked
package dev.tributary.exec.rows;

import org.jspecify.annotations.NullMarked;
