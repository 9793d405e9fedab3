/**
 * What the native image builder must be told. Nothing here runs on the JVM or is called by other
 * packages: {@code META-INF/native-image} names the feature, and the builder finds the
 * substitutions.
 */
@NullMarked
package dev.tributary.image;

import org.jspecify.annotations.NullMarked;
