"""Parquet files and an Iceberg table through Tributary, beside DuckDB and Trino."""

import contextlib
import shutil
import time

from . import report, sales
from .contenders import Trino
from .processes import CpuClock
from .section import Pace, Way
from .sources import DATABASE, Cache
from .workloads import bind

TITLE = "Parquet and Iceberg"
# Scans allow few requests a second, so the compiler is still at work after the usual warm-up.
PACE = Pace(seconds=1, warm=3)
PARQUET, ICEBERG = map(sales.table_of, ("parquet", "iceberg"))
_COLUMNS = """id bigint, sold timestamp, customer bigint, shop varchar, status varchar, amount double, price decimal(12, 2), email varchar,
  remark varchar, week bigint"""


def measure(section):
    rows, queries, iceberg = min(section.size.rows, 10**7), sales.SALES["parquet"], sales.SALES["iceberg"]
    names = {"parquet": queries, "iceberg": iceberg["queries"]}
    cases = section.chosen([sales.case(kind, name, queries[name]["sql"], rows) for kind in names for name in names[kind]])
    kinds = set(map(sales.kind_of, cases))
    cache = Cache(section.stack, "sales", (sales.select(rows), iceberg["deleted"]))
    files, warehouse = cache.directory / "parquet", cache.directory / "warehouse"
    cache.once("parquet", lambda: _write_parquet(files, rows))
    figures = {case.name: {} for case in cases}

    # Trino runs by itself, so that its compiler and collector slow nobody else.
    with contextlib.ExitStack() as stack:
        timed = "trino" in section.options.contenders
        trino = _trino(stack, section.work, files, warehouse) if timed or "iceberg" in kinds and not cache.has("iceberg") else None
        if "iceberg" in kinds:
            cache.once("iceberg", lambda: _write_iceberg(trino, iceberg["deleted"]))
        if timed:
            if "iceberg" in kinds:
                trino.run(f"CREATE VIEW {ICEBERG} AS SELECT * FROM iceberg.{DATABASE}.sales")
            section.timer.warm_alone(trino, cases, section.warm_seconds)
            for case in cases:
                figures[case.name] |= section.time({"trino": trino}, case, 3)

    definitions = [
        {"name": PARQUET, "type": "parquet", "path": str(files)},
        {"name": ICEBERG, "type": "iceberg", "path": str(warehouse), "options": {"namespace": DATABASE, "table": "sales"}},
    ]
    services = section.start_each([definition for definition in definitions if definition["type"] in kinds], cases)
    section.timer.warm_alone(services["tributary"], cases, section.warm_seconds)
    duckdb = _duckdb(section.work / "answer.json", files, iceberg["deleted"])
    for case in cases:
        figures[case.name] |= section.time({"duckdb": duckdb} | services, case)
        section.explain(services["tributary"], case)

    near = {name: ratio for name, ratio in sales.ratios(figures, "duckdb").items() if name.startswith("parquet")}
    ahead = sales.ratios(figures, "trino")
    verdicts = [
        report.every("Parquet within 1.5x of DuckDB's time", near, lambda name: near[name] <= 1.5, max),
        report.every("Less than Trino's time", ahead, lambda name: ahead[name] < 1, max),
    ]
    return [report.targets(verdicts), sales.table(figures, {"duckdb": "DuckDB", "trino": "Trino"})]


def _write_parquet(directory, rows):
    """A week at a time, since DuckDB's own partitioning does not keep the rows in order."""
    shutil.rmtree(directory, ignore_errors=True)
    for week in range(5):
        (directory / f"week={week}").mkdir(parents=True)
        part = f"{sales.select(rows)} WHERE i * 5 // {rows} = {week}"
        sales.duck().sql(part).write_parquet(str(directory / f"week={week}" / "sales.parquet"))


def _trino(stack, work, files, warehouse):
    trino = Trino(stack, work, ["hive", "iceberg", "memory"], warehouse=warehouse)
    trino.clocks = [CpuClock(trino.server.pid)]
    trino.run(f"CREATE SCHEMA hive.{DATABASE}")
    location = f"external_location = '{files.as_uri()}', format = 'PARQUET', partitioned_by = ARRAY['week']"
    trino.run(f"CREATE TABLE hive.{DATABASE}.sales ({_COLUMNS}) WITH ({location})")
    trino.run(f"CALL hive.system.sync_partition_metadata('{DATABASE}', 'sales', 'ADD')")
    trino.run(f"CREATE VIEW {PARQUET} AS SELECT * FROM hive.{DATABASE}.sales")
    return trino


def _write_iceberg(trino, deleted):
    table = f"iceberg.{DATABASE}.sales"
    trino.run(f"DROP SCHEMA IF EXISTS iceberg.{DATABASE} CASCADE")
    trino.run(f"CREATE SCHEMA iceberg.{DATABASE}")
    trino.run(f"CREATE TABLE {table} ({_COLUMNS.replace('timestamp', 'timestamp(6)')}) WITH (partitioning = ARRAY['week'])")
    for week in range(5):
        trino.run(f"INSERT INTO {table} SELECT * FROM {PARQUET} WHERE week = {week}")
    trino.run(f"DELETE FROM {table} WHERE {deleted}")


def _duckdb(answer, files, deleted):
    """It writes the JSON itself. For Iceberg it reads the Parquet files, and leaves the deleted rows out by their condition."""
    connection = sales.duck()
    connection.execute("SET parquet_metadata_cache = true")
    connection.execute(f"CREATE VIEW {PARQUET} AS FROM read_parquet('{files}/*/*.parquet', hive_partitioning = true)")
    connection.execute(f"CREATE VIEW {ICEBERG} AS FROM {PARQUET} WHERE NOT ({deleted})")

    def ask(case, parameters):
        connection.execute(f"COPY ({bind(case.sql, parameters)}) TO '{answer}' (FORMAT json, ARRAY true)")
        return answer.read_bytes()

    return Way(ask, [time.process_time])
