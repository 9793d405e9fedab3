"""Computes many points at once, far faster than line protocol could be parsed."""

import pyarrow as pa
import pyarrow.compute as pc
from datafusion import SessionConfig, SessionContext

from .measurement import BATCH_ROWS, TYPES, field


def rows(select_list, count, tags):
    """Evaluates a SELECT list for each `n` below `count`. It must give `time`, and no series the same time twice."""
    if count < 1:
        raise ValueError("points must be positive")
    numbers = pa.table({"n": pc.cumulative_sum(pa.repeat(1, count), start=-1)})
    context = SessionContext(SessionConfig().with_target_partitions(1))
    context.register_record_batches("numbers", [numbers.to_batches(BATCH_ROWS)])
    try:
        table = context.sql(f"SELECT {select_list} FROM numbers").to_arrow_table()
    except Exception as error:
        raise ValueError(str(error)) from None
    if "time" not in table.schema.names:
        raise ValueError("the SELECT list has no column named time")
    return table.cast(pa.schema(field(column.name, _kind(column, tags)) for column in table.schema))


def _kind(column, tags):
    if column.name == "time":
        return "timestamp"
    if column.name in tags:
        return "tag"
    for kind in ("float", "integer", "uinteger", "string", "boolean"):
        if TYPES[kind] == column.type:
            return kind
    raise ValueError(f"a field cannot be of type {column.type}: {column.name}")
