/** Start-up: the command line, the settings, and the wiring of the other packages. */
@NullMarked
package dev.tributary;

import org.jspecify.annotations.NullMarked;
