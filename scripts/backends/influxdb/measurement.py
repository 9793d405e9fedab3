"""One measurement's points, as an immutable Arrow table."""

import functools

import pyarrow as pa
import pyarrow.compute as pc

BATCH_ROWS = 8192
FILE_NANOSECONDS = 600 * 10**9
TYPES = {
    "timestamp": pa.timestamp("ns"),
    "tag": pa.string(),
    "float": pa.float64(),
    "integer": pa.int64(),
    "uinteger": pa.uint64(),
    "string": pa.string(),
    "boolean": pa.bool_(),
}
_KIND_KEY = b"iox::column::type"


def field(name, kind):
    label = "iox::column_type::" + (kind if kind in ("tag", "timestamp") else f"field::{kind}")
    return pa.field(name, TYPES[kind], kind != "timestamp", {_KIND_KEY: label})


def kind_of(column):
    return column.metadata[_KIND_KEY].decode().rpartition("::")[2]


def table_of(points):
    """The points as rows, in the order of writing."""
    kinds, rows = {"time": "timestamp"}, []
    for point in points:
        row = {"time": point.time}
        for name, kind, value in point.values:
            _require_kind(name, kinds.setdefault(name, kind), kind)
            row[name] = value
        rows.append(row)
    return pa.Table.from_pylist(rows, pa.schema(field(name, kind) for name, kind in kinds.items()))


def _require_kind(name, expected, actual):
    if expected != actual:
        raise ValueError(f"invalid column type for column '{name}', expected {expected}, got {actual}")


class Measurement:
    def __init__(self, name, table=None):
        self.name = name
        self.table = table_of([]) if table is None else table

    def plus(self, rows, distinct=False):
        """With these rows written. `distinct` promises that no two of them share series and time."""
        kinds = {column.name: kind_of(column) for column in self.table.schema}
        for column in rows.schema:
            _require_kind(column.name, kinds.setdefault(column.name, kind_of(column)), kind_of(column))
        key = [name for name, kind in kinds.items() if kind == "tag"]
        metadata = {"iox::measurement::name": self.name, "iox::series::key": "/".join(key + ["time"])}
        schema = pa.schema([field(name, kinds[name]) for name in sorted(kinds)], metadata)
        old, new = _widen(self.table, schema), _widen(rows, schema)
        if old.num_rows or not distinct:
            touched = pc.is_in(old["time"], value_set=pc.unique(new["time"]))
            new = _latest_values(pa.concat_tables([old.filter(touched), new]), key + ["time"])
            old = old.filter(pc.invert(touched))
        return Measurement(self.name, pa.concat_tables([old, new]).combine_chunks())

    @functools.cached_property
    def batches(self):
        """As the query engine sees the rows: tags are dictionaries."""
        columns = [
            column.with_type(pa.dictionary(pa.int32(), pa.string())) if kind_of(column) == "tag" else column
            for column in self.table.schema
        ]
        # DataFusion 44 fails to plan a join of tables whose schema metadata differs.
        schema = pa.schema(columns)
        return [batch.cast(schema).replace_schema_metadata() for batch in self.table.to_batches(BATCH_ROWS)]

    @functools.cached_property
    def files(self):
        """The ordered numbers of the ten-minute spans that hold data. A real server has a file for each."""
        starts = pc.unique(pc.floor_temporal(self.table["time"], 10, "minute")).cast(pa.int64())
        return sorted(start // FILE_NANOSECONDS for start in starts.to_pylist())


def _widen(table, schema):
    columns = [table[c.name] if c.name in table.schema.names else pa.nulls(len(table), c.type) for c in schema]
    return pa.table(columns, schema=schema)


def _latest_values(table, key):
    """One row per key, in which each field has the last value that was written for it."""
    fields = [name for name in table.schema.names if name not in key]
    merged = table.group_by(key, use_threads=False).aggregate([(name, "last") for name in fields])
    return _widen(merged.rename_columns(key + fields), table.schema)
