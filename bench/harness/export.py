"""Exports a measurement to Parquet as a job in a small heap, and with a streaming pyarrow script."""

import contextlib
import math
import statistics
import sys
import time
from dataclasses import dataclass
from datetime import datetime

import pyarrow as pa
from pyarrow import compute, dataset

from .client import Failure
from .contenders import Tributary
from .processes import tool
from .sources import DATABASE
from .workloads import BENCH

SQL = "SELECT * FROM cpu"
ROUNDS = 5
# A run is timed by its own record, so asking seldom loses nothing and takes no CPU from it.
POLL_SECONDS = 0.25


@dataclass(frozen=True)
class Export:
    points: int
    first_seconds: float
    seconds: float
    cpu_seconds: float
    source_cpu_seconds: float
    bytes: int
    peak_bytes: int | None = None


def measure(work, sources, programs, warm_seconds):
    """By name, the exports of the script and of each program. They take turns, and must all hold the same points."""
    points = min(sources.size.rows, 10**7)
    with contextlib.ExitStack() as stack:
        sources.start_influxdb(stack, points)
        runners, servers = {"pyarrow": _script(sources)}, {}
        for name, program in programs.items():
            destination = {"path": str(work / "export" / name), "mode": "overwrite"}
            tributary = Tributary(stack, work, sources, [], program, {"query": SQL, "destination": destination})
            runners[name], servers[name] = _job(tributary), tributary.server

        def run(name):
            before = sources.influxdb.cpu_seconds()
            return *runners[name](work / "export" / name), sources.influxdb.cpu_seconds() - before

        # The stand-in prepares its measurement in the first query, which must not be anybody's first run.
        run("pyarrow")
        first = {name: run(name)[0] for name in runners}
        for name in programs.keys() - {"native"}:
            deadline = time.monotonic() + warm_seconds
            while time.monotonic() < deadline:
                run(name)
        rounds = [{name: run(name) for name in runners} for _ in range(ROUNDS)]
        peaks = {name: server.peak_bytes() for name, server in servers.items()}
    found = {name: dataset.dataset(work / "export" / name) for name in runners}
    _require_same(found, points)
    sizes = {name: sum(file.stat().st_size for file in (work / "export" / name).glob("*.parquet")) for name in runners}
    medians = {name: map(statistics.median, zip(*(taken[name] for taken in rounds))) for name in runners}
    return {name: Export(points, first[name], *medians[name], sizes[name], peaks.get(name)) for name in runners}


def _script(sources):
    def run(directory):
        directory.mkdir(parents=True, exist_ok=True)
        script = [sys.executable, "-B", "-P", "-s", BENCH / "export.py"]
        return map(float, tool(*script, sources.flight_port, DATABASE, SQL, directory / "cpu.parquet").split())

    return run


def _job(tributary):
    def run(_):
        before = tributary.server.cpu_seconds()
        state = tributary.run_job("export", {}, POLL_SECONDS)
        taken = datetime.fromisoformat(state["finished_at"]) - datetime.fromisoformat(state["created_at"])
        return taken.total_seconds(), tributary.server.cpu_seconds() - before

    return run


def _require_same(exports, points):
    def totals(files):
        table = files.to_table()
        table = table.append_column("ms", compute.divide(table["time"].cast(pa.int64()), 10**6))
        table = table.append_column("tags", compute.binary_join_element_wise(table["host"].cast(pa.string()), table["rack"].cast(pa.string()), " "))
        sums = table.group_by("tags").aggregate([([], "count_all"), *((name, "sum") for name in ("ms", "threads", "job", "busy"))])
        return sums.sort_by("tags").to_pydict()

    expected = totals(exports["pyarrow"])
    busy = expected.pop("busy_sum")
    for name, files in exports.items():
        found = totals(files)
        close = all(map(math.isclose, found.pop("busy_sum"), busy))
        if found != expected or not close or sum(found["count_all"]) != points:
            raise Failure(f"the export by {name} does not hold the same {points:,} points as the script's")
