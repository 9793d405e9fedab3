/** The connector contract. Each kind of source is a subpackage. */
@NullMarked
package dev.tributary.source;

import org.jspecify.annotations.NullMarked;
