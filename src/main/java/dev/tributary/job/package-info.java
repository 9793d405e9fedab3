/**
 * Jobs: queries whose rows go to a {@link dev.tributary.job.Destination}, their runs, and the
 * ledger of those. Each kind of destination is a subpackage.
 */
@NullMarked
package dev.tributary.job;

import org.jspecify.annotations.NullMarked;
