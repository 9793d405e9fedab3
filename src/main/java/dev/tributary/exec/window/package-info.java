/** Operators over ordered partitions: window functions and gap filling. */
@NullMarked
package dev.tributary.exec.window;

import org.jspecify.annotations.NullMarked;
