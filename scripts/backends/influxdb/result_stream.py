"""Turns a running query into the batches of a DoGet response."""

import asyncio
import time

import pyarrow as pa
from pyarrow import flight

from .errors import status_of
from .measurement import BATCH_ROWS

MESSAGE_BYTES = 2 << 20
POLL_SECONDS = 0.02


def batches(frame, schema, behaviour, entry, is_cancelled):
    """Yields the rows, and an empty batch after each silence. Records in `entry` how the stream ended."""
    source = _poll(frame, behaviour.delay_ms / 1000)
    last_sent = time.monotonic()
    state = "cancelled"
    try:
        for batch in source:
            if is_cancelled():
                return
            if batch is not None and batch.num_rows:
                for piece in _split(batch.cast(schema)):
                    _fail_if_asked(behaviour, entry)
                    entry.rows += piece.num_rows
                    yield piece
                last_sent = time.monotonic()
            elif time.monotonic() - last_sent >= behaviour.keep_alive_ms / 1000:
                yield pa.RecordBatch.from_pylist([], schema)
                last_sent = time.monotonic()
        _fail_if_asked(behaviour, entry)
        state = "finished"
    except Exception as error:
        state = "failed"
        raise status_of(error) from None
    finally:
        source.close()
        entry.state = state


def _fail_if_asked(behaviour, entry):
    if 0 <= behaviour.fail_after_rows <= entry.rows:
        raise flight.FlightInternalError("External error: the stand-in was told to fail here")


def _split(batch):
    rows = max(1, min(BATCH_ROWS, batch.num_rows * MESSAGE_BYTES // max(1, batch.nbytes)))
    return (batch.slice(start, rows) for start in range(0, batch.num_rows, rows))


def _poll(frame, delay):
    """Yields DataFusion's batches, and None now and then while there is none. Closing it stops the query."""
    start = time.monotonic() + delay
    while time.monotonic() < start:
        time.sleep(POLL_SECONDS)
        yield None
    stream = frame.execute_stream()
    loop = asyncio.new_event_loop()
    pending = None
    try:
        while True:
            pending = loop.create_task(anext(stream, None))
            while not loop.run_until_complete(asyncio.wait([pending], timeout=POLL_SECONDS))[0]:
                yield None
            if pending.result() is None:
                return
            yield pending.result().to_pyarrow()
    finally:
        if pending and pending.cancel():
            loop.run_until_complete(asyncio.wait([pending]))
        loop.close()
