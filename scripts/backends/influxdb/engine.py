"""Plans SQL with DataFusion, configured as InfluxDB configures it."""

import re
import threading

import pyarrow as pa
from datafusion import SessionConfig, SessionContext, SQLOptions

_PLACEHOLDER = re.compile(r"""'[^']*'|"[^"]*"|--[^\n]*|/\*.*?\*/|(?<![\w$])\$(\w+)""", re.DOTALL)


class Snapshot:
    """A database between two writes."""

    def __init__(self, measurements):
        self.measurements = measurements
        config = SessionConfig().with_default_catalog_and_schema("public", "iox").with_information_schema(True)
        # The check compares field metadata too, and so refuses valid aggregates over unions.
        config = config.set("datafusion.execution.skip_physical_aggregate_schema_check", "true")
        self._context = SessionContext(config)
        self._lock = threading.Lock()
        for name, measurement in measurements.items():
            self._context.register_record_batches('"' + name.replace('"', '""') + '"', [measurement.batches])

    def plan(self, sql, params):
        read_only = SQLOptions().with_allow_ddl(False).with_allow_dml(False).with_allow_statements(False)
        # The Python binding lets one thread at a time into a context.
        with self._lock:
            return self._context.sql_with_options(_bind(sql, params), read_only)

    def wire_schema(self, frame):
        """The schema as it is sent, where a dictionary is its values."""
        columns = [c.with_type(c.type.value_type) if pa.types.is_dictionary(c.type) else c for c in frame.schema()]
        metadata = next((found.table.schema.metadata for found, _ in self.scans(frame.logical_plan())), None)
        return pa.schema(columns, metadata)

    def scans(self, plan, parent=None):
        """Each measurement that a logical plan reads, with the node above its scan."""
        for child in plan.inputs():
            yield from self.scans(child, plan)
        if plan.display().startswith("TableScan:"):
            _, schema, name = plan.to_variant().fqn()
            if schema in (None, "iox") and name in self.measurements:
                yield self.measurements[name], parent


def _bind(sql, params):
    """The Python binding takes no parameter values, so they go in as literals of the types that InfluxDB gives them."""
    if not params:
        return sql
    return _PLACEHOLDER.sub(lambda match: _literal(params[match[1]]) if match[1] in params else match[0], sql)


def _literal(value):
    if value is None:
        return "NULL"
    if isinstance(value, bool):
        return str(value)
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    if isinstance(value, int) and -(2**63) <= value < 2**64:
        return f"arrow_cast('{value}', '{'Int64' if value < 0 else 'UInt64'}')"
    return f"arrow_cast('{float(value)!r}', 'Float64')"
