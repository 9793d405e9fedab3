/** GROUP BY, and the aggregate functions that it shares with windows. */
@NullMarked
package dev.tributary.exec.aggregate;

import org.jspecify.annotations.NullMarked;
