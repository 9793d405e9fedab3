/** What the operators share: held rows, their stages, and expressions over them. */
@NullMarked
package dev.tributary.exec.rows;

import org.jspecify.annotations.NullMarked;
