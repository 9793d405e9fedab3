/** YAML to validated records, with the file and line in every error. */
@NullMarked
package dev.tributary.config;

import org.jspecify.annotations.NullMarked;
