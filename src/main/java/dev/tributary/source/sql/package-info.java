/**
 * The one writer of SQL for all SQL sources. A source supplies a {@link
 * dev.tributary.source.sql.Dialect} and calls {@link dev.tributary.source.sql.SqlWriter#offer}.
 */
@NullMarked
package dev.tributary.source.sql;

import org.jspecify.annotations.NullMarked;
