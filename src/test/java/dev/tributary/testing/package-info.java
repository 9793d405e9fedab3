/** Databases, sample data and network faults for tests. Everything started here is on loopback. */
package dev.tributary.testing;
