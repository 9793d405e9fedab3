/** The one table of SQL functions: their names, their types, and what they compute for one row. */
@NullMarked
package dev.tributary.function;

import org.jspecify.annotations.NullMarked;
