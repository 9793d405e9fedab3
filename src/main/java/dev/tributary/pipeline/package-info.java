/**
 * The sources and pipelines being served, kept current, and each query's life from admission to
 * clean-up. Start at {@link dev.tributary.pipeline.Registry} and {@link
 * dev.tributary.pipeline.Queries}.
 */
@NullMarked
package dev.tributary.pipeline;

import org.jspecify.annotations.NullMarked;
