"""Prints the rows of a Parquet file as pyarrow reads them, as JSON.

Timestamps are nanoseconds, floats are their bits, and decimals, bytes and times of day are text.
"""

import decimal
import json
import struct
import sys
import uuid

import pyarrow as pa
import pyarrow.parquet as pq

NANOS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}


def plain(value):
    match value:
        case pa.Scalar() if not value.is_valid:
            return None
        case pa.TimestampScalar():
            return value.value * NANOS[value.type.unit]
        case pa.Date32Scalar():
            return value.value
        case pa.Time32Scalar() | pa.Time64Scalar():
            return value.as_py().isoformat()
        case pa.UInt64Scalar():
            return str(value.as_py())
        case pa.ListScalar():
            return [plain(element) for element in value.values]
        case pa.StructScalar():
            return [plain(value[i]) for i in range(len(value))]
        case pa.Scalar():
            return plain(value.as_py())
        case float():
            return "7ff8000000000000" if value != value else struct.pack(">d", value).hex()
        case decimal.Decimal():
            return format(value, "f")
        case bytes():
            return value.hex()
    return value


def column(values, is_uuid):
    if is_uuid:
        return [None if value is None else str(uuid.UUID(bytes=value)) for value in values.to_pylist()]
    return [plain(value) for value in (values.cast(pa.float32()) if values.type == pa.float16() else values)]


file = pq.ParquetFile(sys.argv[1])
uuids = {leaf.path for leaf in file.schema if leaf.logical_type.type == "UUID"}
table = file.read()
print(json.dumps(list(zip(*(column(table[name], name in uuids) for name in table.column_names)))))
