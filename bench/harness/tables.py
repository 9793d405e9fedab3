"""Reads an answer in any format as an Arrow table, given the schema that it should have."""

import gzip
import json

import pyarrow as pa
import pyarrow.csv
import pyarrow.json
import pyarrow.parquet


def conform(table, schema):
    def column(field):
        values = table[field.name]
        if pa.types.is_timestamp(field.type) and pa.types.is_integer(values.type):
            values = values.cast(pa.int64())
        return values.cast(field.type)

    return pa.table(list(map(column, schema)), schema=schema)


def nullable(type):
    """Arrow does not cast a struct to one whose fields may not be null."""
    return pa.struct((field.name, field.type) for field in type) if pa.types.is_struct(type) else type


def _in_json(schema):
    """The JSON reader takes a date for a number of days."""
    return [(field.name, pa.string() if pa.types.is_date(field.type) else field.type) for field in schema]


def _objects(body, fields):
    parsing = pyarrow.json.ParseOptions(pa.schema(fields), newlines_in_values=True, unexpected_field_behavior="ignore")
    return pyarrow.json.read_json(pa.BufferReader(body), pyarrow.json.ReadOptions(block_size=len(body) + 1), parsing)


def envelope(body, schema):
    return pa.Table.from_struct_array(_objects(body, [("data", pa.list_(pa.struct(_in_json(schema))))])["data"][0].values)


def ndjson(body, schema):
    return _objects(body, _in_json(schema))


def gzipped(body, schema):
    """NDJSON. A short body may come uncompressed."""
    return ndjson(body if body.startswith(b"{") else gzip.decompress(body), schema)


def csv(body, schema):
    nested = [field for field in schema if pa.types.is_nested(field.type)]
    types = {field.name: pa.string() if field in nested else field.type for field in schema}
    converting = pyarrow.csv.ConvertOptions(column_types=types, null_values=["", "\\N"], strings_can_be_null=True)
    table = pyarrow.csv.read_csv(pa.BufferReader(body), None, pyarrow.csv.ParseOptions(newlines_in_values=True), converting)
    for field in nested:
        values = pa.array(map(json.loads, table[field.name].to_pylist()), field.type)
        table = table.drop_columns(field.name).append_column(field.name, values)
    return table


def arrow(body, schema):
    return pa.ipc.open_stream(body).read_all()


def parquet(body, schema):
    return pyarrow.parquet.read_table(pa.BufferReader(body))


READERS = {"json": envelope, "ndjson": ndjson, "csv": csv, "arrow": arrow, "parquet": parquet}
