/**
 * Columns in Arrow's layout and memory, their types, and who owns them. Start at {@link
 * dev.tributary.batch.Scope}.
 */
@NullMarked
package dev.tributary.batch;

import org.jspecify.annotations.NullMarked;
