package dev.tributary.source.ipc;

import dev.tributary.batch.Column;

/** Reads one column from the next nodes and buffers of a body. */
@FunctionalInterface
interface ColumnReader {
  Column read(Body body);
}
