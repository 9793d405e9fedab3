package dev.tributary.source.cassandra;

/**
 * A column, or a field of a struct.
 *
 * @param field how a statement names it: quoted for CQL, escaped for GraphQL
 */
record Member(String name, String field, CqlType type) {}
