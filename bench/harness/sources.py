"""Starts ClickHouse and the InfluxDB stand-in, and fills them and the CSV files."""

import fcntl
import os
import shutil
import zlib
from pathlib import Path

from .client import HOST, Client, Failure
from .processes import Server, free_port, tool
from .workloads import DATA, SOURCE_OF

DATABASE = "bench"


class Cache:
    """A directory for the data that is generated from a definition. One run uses it at a time."""

    def __init__(self, stack, name, definition):
        self.directory = Path(os.environ["TRIBUTARY_CACHE"], "bench", f"{name}-{zlib.crc32(repr(definition).encode()):08x}")
        self.directory.mkdir(parents=True, exist_ok=True)
        try:
            fcntl.flock(stack.enter_context((self.directory / "lock").open("w")), fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Failure(f"another run is using {self.directory}") from None

    def has(self, name):
        return (self.directory / f"{name}.complete").exists()

    def once(self, name, fill):
        if not self.has(name):
            print(f"Generating {name} in {self.directory}", flush=True)
            fill()
            (self.directory / f"{name}.complete").touch()


def start_clickhouse(stack, work, cache):
    tool("scripts/backend", "fetch")
    port = free_port()
    command = ["scripts/backend", "clickhouse", "--port", port, "--zone", "UTC", "--data", cache.directory / "clickhouse"]
    return stack.enter_context(Server(work / "clickhouse.log", command, port, "/ping", tethered=True))


def clickhouse_source(server, table):
    return {"name": table, "type": "clickhouse", "connection_string": f"http://{HOST}:{server.port}", "options": {"database": DATABASE, "table": table}}


class Sources:
    def __init__(self, stack, work, size, tables):
        """ClickHouse's tables and the files are made once for each size. The points are made in each run."""
        self.size, self.tables, self._work = size, tables, work
        cache = Cache(stack, size.name, DATA)
        self.directory = cache.directory
        self.clickhouse_port, self.flight_port = start_clickhouse(stack, work, cache).port, 0
        self._clickhouse = Client(self.clickhouse_port)
        cache.once("tables", self._fill)
        if tables & {*DATA["tpch"]["clickhouse"], *DATA["tpch"]["csv"]}:
            cache.once("tpch", self._fill_tpch)
        if self.of_kind("influxdb"):
            self.start_influxdb(stack, size.counts()["points"])

    def of_kind(self, kind):
        return sorted(table for table in self.tables if SOURCE_OF[table] == kind)

    def csv(self, table):
        return self.directory / f"{table}.csv"

    def clickhouse(self, sql):
        return self._clickhouse.call("/?wait_end_of_query=1", sql)

    def _create(self, table, definition):
        self.clickhouse(f"CREATE DATABASE IF NOT EXISTS {DATABASE}")
        self.clickhouse(f"CREATE OR REPLACE TABLE {DATABASE}.{table} {definition.format(**self.size.counts())}")

    def _settle(self, table):
        # Merges in the background would slow whoever is timed first.
        self.clickhouse(f"OPTIMIZE TABLE {DATABASE}.{table} FINAL")
        if SOURCE_OF[table] == "csv":
            self.csv(table).write_bytes(self.clickhouse(f"SELECT * FROM {DATABASE}.{table} FORMAT CSVWithNames"))

    def _fill(self):
        definitions = DATA["clickhouse"] | {table: f"ORDER BY () AS {sql}" for table, sql in DATA["csv"].items()}
        for table, definition in definitions.items():
            self._create(table, definition)
            self._settle(table)

    def _fill_tpch(self):
        files = self._work / "tpch"
        tables = DATA["tpch"]["clickhouse"] + DATA["tpch"]["csv"]
        tool("run_test_class", "dev.tributary.bench.TpchFiles", self.size.tpch_scale, files, *tables)
        for table in tables:
            self._create(table, (files / f"{table}.sql").read_text())
            with (files / f"{table}.csv").open("rb") as rows:
                insert = f"/?query=INSERT+INTO+{DATABASE}.{table}+FORMAT+CSVWithNames"
                self._clickhouse.call(insert, iter(lambda: rows.read(1 << 20), b""))
            self._settle(table)
        shutil.rmtree(files)

    def start_influxdb(self, stack, points):
        """A new stand-in, which takes the place of any earlier one."""
        port, self.flight_port = free_port(), free_port()
        command = ["scripts/backend", "influxdb", "--port", self.flight_port, "--http-port", port]
        self.influxdb = stack.enter_context(Server(self._work / f"influxdb-{port}.log", command, port, "/health", tethered=True))
        counts = self.size.counts() | {"points": points}
        for name, keys in DATA["influxdb"].items():
            path = f"/standin/generate?db={DATABASE}&measurement={name}&tags={keys['tags']}&points={counts['points']}"
            Client(port).call(path, keys["columns"].format(**counts))
