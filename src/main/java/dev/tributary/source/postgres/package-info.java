/** PostgreSQL: its sessions, its types, and what it computes exactly. */
@NullMarked
package dev.tributary.source.postgres;

import org.jspecify.annotations.NullMarked;
