package dev.tributary.api;

import java.time.Duration;
import java.util.Set;

/**
 * The settings of the HTTP side.
 *
 * @param loopback whether the listener is reachable only from this machine
 * @param allowedHosts lower-case names that a loopback listener answers to, besides its own
 * @param adHoc whether {@code /query} is served
 * @param admin whether {@code /queries} and {@code /{name}/explain} are served
 * @param bodyTimeout how long a request's body may take to arrive
 * @param slowQuery queries that take longer are logged; zero logs none
 */
public record ApiOptions(
    boolean loopback,
    Set<String> allowedHosts,
    boolean adHoc,
    boolean admin,
    long maxBodyBytes,
    int maxSqlLength,
    Duration bodyTimeout,
    Duration slowQuery,
    boolean tracing) {}
