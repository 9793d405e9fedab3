"""Reads a Parquet file or directory with pyarrow, and prints its types and then its rows, as JSON.

Times are counts of their unit, floats are their bits, and decimals and bytes are text. It fails on
a wrong checksum, and on a row group whose statistics are not those of its values.
"""

import decimal
import json
import os
import struct
import sys

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq


def plain(value):
    match value:
        case pa.Scalar() if not value.is_valid:
            return None
        case pa.TimestampScalar() | pa.Date32Scalar():
            return value.value
        case pa.ListScalar():
            return [plain(element) for element in value.values]
        case pa.StructScalar():
            return [plain(value[i]) for i in range(len(value))]
        case pa.Scalar():
            return plain(value.as_py())
        case float():
            return struct.pack(">d", value).hex()
        case decimal.Decimal():
            return format(value, "f")
        case bytes():
            return value.hex()
    return value


def check_statistics(file):
    for index in range(file.num_row_groups):
        rows, group = file.read_row_group(index), file.metadata.row_group(index)
        for chunk in map(group.column, range(group.num_columns)):
            if chunk.path_in_schema not in rows.column_names:
                continue
            values, stated = rows[chunk.path_in_schema], chunk.statistics
            if pa.types.is_null(values.type):
                continue
            assert stated.null_count == values.null_count, chunk
            if stated.has_min_max:
                found = pc.min_max(values)
                least, greatest = found["min"], found["max"]
                if pa.types.is_temporal(values.type):
                    assert (stated.min_raw, stated.max_raw) == (least.value, greatest.value), chunk
                elif pa.types.is_decimal(values.type) and chunk.physical_type == "INT64":
                    unscaled = tuple(value.as_py().scaleb(values.type.scale) for value in (least, greatest))
                    assert (stated.min_raw, stated.max_raw) == unscaled, chunk
                else:
                    assert (stated.min, stated.max) == (least.as_py(), greatest.as_py()), chunk


path = sys.argv[1]
if os.path.isfile(path):
    check_statistics(pq.ParquetFile(path))
table = pq.read_table(path, page_checksum_verification=True)
print(json.dumps([str(field.type) for field in table.schema]))
for row in zip(*table.columns):
    print(json.dumps([plain(value) for value in row]))
