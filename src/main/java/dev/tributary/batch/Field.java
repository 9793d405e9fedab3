package dev.tributary.batch;

/** A name and a type: a column of a result, or a member of a struct. */
public record Field(String name, Type type) {}
