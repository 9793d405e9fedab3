/** Runs whose rows are upserted into a source's table. */
@NullMarked
package dev.tributary.job.table;

import org.jspecify.annotations.NullMarked;
