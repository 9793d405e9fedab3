/**
 * HTTP: routes, envelopes, health, metrics and traces. Start at {@link
 * dev.tributary.api.QueryRoutes}.
 */
@NullMarked
package dev.tributary.api;

import org.jspecify.annotations.NullMarked;
