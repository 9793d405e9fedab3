/** Orders rows, by radix sort over 64-bit words that keep the order of the values. */
@NullMarked
package dev.tributary.exec.sort;

import org.jspecify.annotations.NullMarked;
