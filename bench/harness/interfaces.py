"""The CPU time of each interface and format, over rows of several shapes and results of three sizes."""

import json
from dataclasses import dataclass
from statistics import geometric_mean

import pyarrow as pa
from pyarrow import dataset

from . import report, tables
from .client import Client, Failure
from .processes import CpuClock
from .section import Case, Pace, Way, definition
from .serving import FORMATS
from .sources import DATABASE, Cache, clickhouse_source, start_clickhouse
from .workloads import bind

TITLE = "Interfaces and formats"
PACE = Pace(seconds=0.05, warm=0.6, checked_requests=1)
FEW_ROWS = 10
# The large result is so many times the middle one, which fits MCP's limits.
STEP = 16
# Each way, and the one that it is held against.
SIBLINGS = {name: f"source {name}" for name in FORMATS} | {"gzip": "source gzip", "query": "json", "mcp": "json", "job": "parquet"}
_SOURCE = f"/?database={DATABASE}&date_time_output_format=iso&output_format_json_quote_64bit_integers=0&default_format="


@dataclass(frozen=True, eq=False)
class Result(Case):
    shape: str = ""
    schema: pa.Schema = None
    fits_mcp: bool = True


def measure(section):
    shapes = definition("shapes")
    cache = Cache(section.stack, "shapes", shapes)
    clickhouse = start_clickhouse(section.stack, section.work, cache)
    client = Client(clickhouse.port)
    cache.once("tables", lambda: _fill(client, shapes))
    cases = section.chosen([case for shape, keys in shapes.items() for case in _cases(client, shape, keys["rows"], section.size)])
    jobs = {case.name: {"query": case.sql, "destination": {"path": str(section.work / case.name), "mode": "overwrite"}} for case in cases}
    service = section.start([clickhouse_source(clickhouse, _table_of(shape)) for shape in shapes], cases, jobs)
    ours, theirs = _our_ways(service, section.work), _source_ways(clickhouse)
    for way in ours.values():
        section.timer.warm(way, cases, section.warm_seconds / len(ours))
    ratios = {}
    for case in cases:
        # The source comes first, so that its Arrow is what the others are compared with.
        figures = section.time_apart({"source arrow": theirs["source arrow"]} | theirs | ours, case)
        cpu = {name: found.cpu[0] for name, found in figures.items()}
        ratios[case] = {name: cpu[name] / cpu[sibling] for name, sibling in SIBLINGS.items() if {name, sibling} <= cpu.keys()}
    return [
        f"Tributary's CPU time for {FEW_ROWS} rows / for about 1 MB of JSON / for {STEP} times as much. A format's is divided by "
        "ClickHouse's for sending that format itself. Those of `query` and MCP are divided by that of `execute`, and a job's by that of Parquet.",
        _table(ratios),
    ]


def _fill(client, shapes):
    client.call("/", f"CREATE DATABASE IF NOT EXISTS {DATABASE}")
    for shape, keys in shapes.items():
        columns = ", ".join(keys["columns"].replace("{i}", str(i)) for i in range(keys.get("times", 1)))
        rows = f"SELECT toInt64(number) AS id, {columns} FROM numbers({keys['rows'] + 1000})".replace("h(", "cityHash64(number, ")
        client.call("/?wait_end_of_query=1", f"CREATE OR REPLACE TABLE {DATABASE}.{_table_of(shape)} ORDER BY id SETTINGS index_granularity = 256 AS {rows}")


def _table_of(shape):
    return shape.replace("-", "_")


def _cases(client, shape, most, size):
    middle = most // STEP
    schema = tables.arrow(client.call(_SOURCE + "ArrowStream", f"SELECT * FROM {_table_of(shape)} LIMIT 1"), None).schema
    # ClickHouse sends a DateTime as a count of seconds.
    schema = pa.schema((field.name, pa.timestamp("s", "UTC") if field.type == pa.uint32() else tables.nullable(field.type)) for field in schema)
    for name, rows in (("few", FEW_ROWS), ("middle", middle), ("large", min(most, size.rows * most // 400_000))):
        sql = f"SELECT * FROM {_table_of(shape)} WHERE id >= {{first}} AND id < {{first}} + {rows}"
        draw = {"first": lambda chance: chance.randrange(1000)}
        yield Result(f"{shape}-{name}", sql, draw, shape=shape, schema=schema, fits_mcp=rows <= middle)


def _way(send, read, clocks, can_run=None):
    """Its answer is compared a column at a time."""

    def rows(answer):
        case, body = answer
        table = tables.conform(read(body, case.schema), case.schema).sort_by("id")
        return list(zip(table.column_names, table.columns))

    return Way(lambda case, parameters: (case, send(case, parameters)), clocks, rows, can_run)


def _our_ways(service, work):
    compressed = Client(service.server.port, {"Accept-Encoding": "gzip"})
    agent = Client(service.server.port, {"Accept": "application/json, text/event-stream"})

    def query(case, parameters):
        return service.client.call("/query", json.dumps({"sql": bind(case.sql, parameters), "max_rows": 10**7}))

    def mcp(case, parameters):
        call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": case.name, "arguments": parameters}}
        return agent.call("/mcp", json.dumps(call))

    def tool_result(body, schema):
        result = json.loads(body)["result"]
        if result["isError"]:
            raise Failure(result["content"][0]["text"])
        return tables.envelope(result["content"][0]["text"].encode(), schema)

    def job(case, parameters):
        service.run_job(case.name, parameters, 0.02)
        return work / case.name

    def execute(name):
        return lambda case, parameters: service.ask(case, parameters, f"execute?format={name}")

    clocks = service.clocks
    return {name: _way(execute(name), tables.READERS[name], clocks) for name in FORMATS} | {
        "gzip": _way(lambda case, values: compressed.call(f"/{case.name}/execute?format=ndjson", json.dumps(values)), tables.gzipped, clocks),
        "query": _way(query, tables.envelope, clocks),
        "mcp": _way(mcp, tool_result, clocks, lambda case: case.fits_mcp),
        "job": _way(job, lambda directory, _: dataset.dataset(directory).to_table(), clocks),
    }


def _source_ways(clickhouse):
    plain, compressed, clocks = Client(clickhouse.port), Client(clickhouse.port, {"Accept-Encoding": "gzip"}), [CpuClock(clickhouse.pid)]

    def send(client, format):
        return lambda case, parameters: client.call(_SOURCE + format, bind(case.sql, parameters))

    readers = tables.READERS | {"json": lambda body, schema: tables.envelope(b'{"data":%b}' % body, schema)}
    ways = {f"source {name}": _way(send(plain, theirs[-1]), readers[name], clocks) for name, theirs in FORMATS.items()}
    # It spreads a tuple over several cells of CSV, and writes an array as SQL.
    ways["source csv"].can_run = lambda case: not any(pa.types.is_nested(field.type) for field in case.schema)
    return ways | {"source gzip": _way(send(compressed, "JSONEachRow&enable_http_compression=1"), tables.gzipped, clocks)}


def _table(ratios):
    def cell(shape, name):
        return " / ".join(f"{found[name]:.1f}" for case, found in ratios.items() if case.shape == shape and name in found)

    def mean(name):
        values = [found[name] for found in ratios.values() if name in found]
        return f"{geometric_mean(values):.1f}" if values else ""

    rows = [[shape, *(cell(shape, name) for name in SIBLINGS)] for shape in dict.fromkeys(case.shape for case in ratios)]
    return report.table(["Rows", *SIBLINGS], [*rows, ["**Geometric mean**", *map(mean, SIBLINGS)]])
