/**
 * The SQL corpus in {@code src/test/resources/sql}, and the means to put one set of tables into
 * every kind of source.
 */
package dev.tributary.corpus;
