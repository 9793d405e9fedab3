/** MySQL and MariaDB: their sessions, their types, and what they compute exactly. */
@NullMarked
package dev.tributary.source.mysql;

import org.jspecify.annotations.NullMarked;
