"""Two measurements that are not workloads: streaming in little memory, and the local operators."""

import contextlib
import re
import sys
import time

from .client import Failure
from .contenders import Tributary, jvm
from .processes import tool
from .sources import DATABASE
from .workloads import BENCH, DATA, Workload

# Network buffers and Arrow's memory are the two kinds of off-heap memory that Tributary allocates.
LITTLE_MEMORY = ["-Xmx256m", "-XX:MaxDirectMemorySize=128m", "-Dtributary.memory.arrow=128M"]


def streaming(work, sources):
    """Reads a result of up to 10M rows, and returns the rows wanted and seen, its bytes, seconds and peak memory."""
    wanted = min(sources.size.rows, 10**7)
    workload = Workload("stream", f"SELECT id, ts, user_id, host, amount FROM events WHERE id < {wanted}")

    def count(response):
        size, rows, tail = 0, -1, b""
        while chunk := response.read(1 << 20):
            size, rows, tail = size + len(chunk), rows + chunk.count(b"{"), (tail + chunk[-200:])[-200:]
        if b'"rows":%d,' % rows not in tail:
            raise Failure(f"the stream ends after {rows} rows in {tail}")
        return rows, size

    with contextlib.ExitStack() as stack:
        tributary = Tributary(stack, work, sources, [workload], jvm(*LITTLE_MEMORY))
        start = time.perf_counter()
        rows, size = tributary.client.call("/stream/execute", "{}", count)
        return wanted, rows, size, time.perf_counter() - start, tributary.server.peak_bytes()


def operator_rows(size):
    return min(size.rows, 4_000_000)


def operators(size):
    """For Tributary and for DataFusion, each operator's least milliseconds."""
    outputs = {
        "Tributary": tool("run_test_class", "dev.tributary.bench.OperatorBench", operator_rows(size)),
        "DataFusion": tool(sys.executable, "-B", "-P", "-s", BENCH / "operators.py", operator_rows(size)),
    }
    lines = {engine: re.findall(r"^(\S+)\t(\S+)\t\S+\t(\d+)$", output, re.M) for engine, output in outputs.items()}
    counts = [{(name, rows) for name, _, rows in found} for found in lines.values()]
    if counts[0] != counts[1]:
        raise Failure(f"the operators' row counts differ: {counts[0] ^ counts[1]}")
    return {engine: {name: float(millis) for name, millis, _ in found} for engine, found in lines.items()}


def trino_operators(trino, sources):
    """EXPLAIN ANALYZE runs a query and discards its rows, as the other two do."""
    rows = operator_rows(sources.size)
    sources.clickhouse(DATA["operators"]["scrambled"])
    for table, sql in DATA["operators"]["tables"].items():
        sources.clickhouse(f"CREATE OR REPLACE VIEW {DATABASE}.operand_{table} AS {sql.format(rows=rows, keys=rows // 10)}")
        trino.run(f"DROP TABLE IF EXISTS {table}")
        trino.run(f"CREATE TABLE {table} AS SELECT * FROM clickhouse.{DATABASE}.operand_{table}")

    def least_millis(sql):
        times = []
        while len(times) < 2 or len(times) < 5 and sum(times) < 2:
            start = time.perf_counter()
            trino.run(f"EXPLAIN ANALYZE {sql}")
            times.append(time.perf_counter() - start)
        return min(times) * 1000

    return {name: least_millis(sql) for name, sql in re.findall(r"^([\w-]+): (.*)", (BENCH / "operators.txt").read_text(), re.M)}
