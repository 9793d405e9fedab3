/** Generates queries and awkward data from a seed, and compares every placement with DuckDB. */
package dev.tributary.differential;
