"""Fails unless an Arrow stream is valid and has the rows of a Parquet file. Describes both as JSON."""

import json
import sys

import pyarrow as pa
import pyarrow.parquet as pq

reader, batches, last = pa.ipc.open_stream(pa.memory_map(sys.argv[1])), [], {}
for batch, metadata in reader.iter_batches_with_custom_metadata():
    batch.validate(full=True)
    batches.append(batch)
    last = dict(metadata or {})
stream, file = pa.Table.from_batches(batches, reader.schema), pq.read_table(sys.argv[2])

assert stream.column_names == file.column_names
for name, ours, theirs in zip(stream.column_names, stream.columns, file.columns):
    if ours.type == pa.month_day_nano_interval():
        assert ours.to_pylist() == [None if n is None else pa.MonthDayNano([n, 0, 0]) for n in theirs.to_pylist()], name
    else:
        assert ours.cast(theirs.type).equals(theirs), name

footer = pq.read_metadata(sys.argv[2]).metadata or {}
print(json.dumps({
    "types": [str(column.type) for column in stream.columns],
    "rows": stream.num_rows,
    "batches": len(batches),
    "truncated": [metadata.get(b"truncated") == b"true" for metadata in (last, footer)],
}))
