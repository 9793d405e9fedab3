/** The dialect: Calcite's parser and validator, typed by our function table. */
@NullMarked
package dev.tributary.sql;

import org.jspecify.annotations.NullMarked;
