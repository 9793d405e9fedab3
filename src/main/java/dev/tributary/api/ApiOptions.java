package dev.tributary.api;

import java.time.Duration;
import java.util.Set;

/**
 * The settings of the HTTP side.
 *
 * @param loopback whether the listener is reachable only from this machine
 * @param allowedHosts lower-case names that the listener answers to, besides its own
 * @param allowedOrigins the sites whose pages may call it
 * @param bodyTimeout how long a request's body may take to arrive
 * @param slowQuery queries that take longer are logged; zero logs none
 */
public record ApiOptions(
    boolean loopback,
    Set<String> allowedHosts,
    Set<String> allowedOrigins,
    AccessOptions access,
    long maxBodyBytes,
    int maxSqlLength,
    Duration bodyTimeout,
    Duration slowQuery,
    boolean tracing) {}
