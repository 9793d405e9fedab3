/**
 * Arrow IPC to batches, pushed a chunk at a time. {@link dev.tributary.source.ipc.ArrowStream}
 * reads a byte stream; Flight, which has its own framing, uses {@link
 * dev.tributary.source.ipc.IpcDecoder}.
 */
@NullMarked
package dev.tributary.source.ipc;

import org.jspecify.annotations.NullMarked;
