"""Exports a measurement to Parquet as a job in a small heap, and with a streaming pyarrow script."""

import contextlib
import json
import math
import statistics
import sys
import time
from dataclasses import dataclass

import pyarrow as pa
from pyarrow import compute, dataset

from .client import Failure
from .contenders import Tributary
from .processes import tool
from .sources import DATABASE
from .workloads import BENCH

SQL = "SELECT * FROM cpu"
ROUNDS = 5


@dataclass(frozen=True)
class Export:
    points: int
    first_seconds: float
    seconds: float
    bytes: int
    peak_bytes: int | None = None


def measure(work, sources, programs):
    """By name, the exports of the script and of each program. They take turns, and must all hold the same points."""
    points = min(sources.size.rows, 10**7)
    with contextlib.ExitStack() as stack:
        sources.start_influxdb(stack, points)
        runners, servers = {"pyarrow": _script(sources)}, {}
        for name, program in programs.items():
            destination = {"path": str(work / "export" / name), "mode": "overwrite"}
            tributary = Tributary(stack, work, sources, [], program, {"query": SQL, "destination": destination})
            runners[name], servers[name] = _job(tributary.client), tributary.server
        seconds = {name: [] for name in runners}
        for _ in range(ROUNDS):
            for name, run in runners.items():
                seconds[name].append(run(work / "export" / name))
        peaks = {name: server.peak_bytes() for name, server in servers.items()}
    found = {name: dataset.dataset(work / "export" / name) for name in runners}
    _require_same(found, points)
    sizes = {name: sum(file.stat().st_size for file in (work / "export" / name).glob("*.parquet")) for name in runners}
    return {name: Export(points, times[0], statistics.median(times), sizes[name], peaks.get(name)) for name, times in seconds.items()}


def _script(sources):
    def run(directory):
        directory.mkdir(parents=True, exist_ok=True)
        script = [sys.executable, "-B", "-P", "-s", BENCH / "export.py"]
        return float(tool(*script, sources.flight_port, DATABASE, SQL, directory / "cpu.parquet"))

    return run


def _job(client):
    def run(_):
        start = time.perf_counter()
        path = "/jobs/runs/" + json.loads(client.call("/jobs/export/run", "{}"))["run_id"]
        while not (state := json.loads(client.call(path)))["finished_at"]:
            time.sleep(0.02)
        if state["status"] != "succeeded":
            raise Failure(f"the export failed: {state['error']}")
        return time.perf_counter() - start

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
