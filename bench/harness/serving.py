"""Times each response format beside ClickHouse's own, and hits of the cache."""

import contextlib
import selectors
import socket
import statistics
import time
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.parquet as pq

from .client import HOST, TIMEOUT_SECONDS, Client, Failure
from .contenders import Tributary
from .sources import DATABASE
from .workloads import Workload

ROUNDS = 5
CONNECTIONS = 32
_SINK = bytearray(1 << 20)

# By our name, ClickHouse's ways to send the same, its default first. The fastest counts.
FORMATS = {
    "json": ["JSONEachRow&output_format_json_array_of_rows=1"],
    "ndjson": ["JSONEachRow"],
    "csv": ["CSVWithNames"],
    "arrow": ["ArrowStream", "ArrowStream&output_format_arrow_compression_method=none"],
    "parquet": ["Parquet"],
}


@dataclass
class Serving:
    rows: int
    formats: dict  # by format: our bytes, our seconds, and the source's seconds in its fastest way and its default
    hits_per_second: float
    seconds_per_hit: float

    def verdicts(self):
        _, ours, source, default = self.formats["arrow"]
        rates = f"{source / ours:.0%}: {self.rows / ours / 1e6:.1f}M and {self.rows / source / 1e6:.1f}M rows a second"
        rates += f"; {default / ours:.0%} of its rate in LZ4, its default"
        yield ["Arrow at 80% of the source's own rate", rates, "met" if source / ours >= 0.8 else "**missed**"]
        cost = f", {self.seconds_per_hit * 1e6:.0f} µs of the server's CPU each" if self.seconds_per_hit else ""
        hits = f"{self.hits_per_second:,.0f} on {CONNECTIONS} connections{cost}"
        yield ["20,000 cache hits a second", hits, "met" if self.hits_per_second >= 20_000 else "**missed**"]

    def table(self):
        rows = [
            [name, f"{size / 1e6:,.1f}", f"{ours * 1000:,.0f}", f"{source * 1000:,.0f}", f"{source / ours:.0%}"]
            for name, (size, ours, source, _) in self.formats.items()
        ]
        return ["Format", "MB", "Tributary", "Source alone", "Share of the source's rate"], rows


def measure(work, sources, program, seconds, warm_seconds):
    rows = min(sources.size.rows, 5 * 10**6)
    export = Workload("export", f"SELECT id, ts, user_id, host, amount FROM events WHERE id < {rows}")
    top = "SELECT host, count(*) AS events, sum(amount) AS amount FROM events WHERE country = {country} GROUP BY 1 ORDER BY 1 LIMIT 10"
    cached = Workload("cached", top, spec={"cache": {"ttl": "1h"}})
    with contextlib.ExitStack() as stack:
        tributary = Tributary(stack, work, sources, [export, cached], program)
        clickhouse = Client(sources.clickhouse_port)
        for name in FORMATS:
            # The same time for each, since in turns the slow formats would take it all.
            deadline = time.monotonic() + warm_seconds / 2
            while time.monotonic() < deadline:
                tributary.client.call(f"/export/execute?format={name}", None, _drain)
        formats = {name: _format(name, tributary.client, clickhouse, export.sql, rows) for name in FORMATS}
        path = "/cached/execute?country=country-1"
        tributary.client.call(path)
        _hits(tributary.server.port, path, warm_seconds)
        before = tributary.server.cpu_seconds()
        hits, elapsed = _hits(tributary.server.port, path, 3 * seconds)
        cost = (tributary.server.cpu_seconds() - before) / hits
        return Serving(rows, formats, hits / elapsed, cost)


def _format(name, tributary, clickhouse, sql, rows):
    """The callers take turns. The first round has its rows counted, and is not timed."""
    calls = [(tributary, f"/export/execute?format={name}", None)]
    calls += [(clickhouse, f"/?database={DATABASE}&default_format={theirs}", sql) for theirs in FORMATS[name]]
    answer = tributary.call(calls[0][1])
    if (found := _count(name, answer)) != rows:
        raise Failure(f"{name} has {found} rows instead of {rows}")
    times = [[] for _ in calls]
    for _ in range(1 + ROUNDS):
        for (client, path, body), taken in zip(calls, times):
            start = time.perf_counter()
            client.call(path, body, _drain)
            taken.append(time.perf_counter() - start)
    ours, *theirs = (statistics.median(taken[1:]) for taken in times)
    return len(answer), ours, min(theirs), theirs[0]


def _drain(response):
    """Into one buffer. With a new one for each read, this client would be slower than ClickHouse."""
    while response.readinto(_SINK):
        pass


def _count(name, answer):
    match name:
        case "arrow":
            return pa.ipc.open_stream(answer).read_all().num_rows
        case "parquet":
            return pq.read_table(pa.BufferReader(answer)).num_rows
        case "json":
            return answer.count(b"{") - 1
    return answer.count(b"\n") - (name == "csv")


def _hits(port, path, seconds):
    """Each connection has one request in flight. http.client would take more CPU than the server does."""
    request = f"GET {path} HTTP/1.1\r\nHost: {HOST}\r\n\r\n".encode()
    with contextlib.ExitStack() as stack, selectors.DefaultSelector() as ready:
        for _ in range(CONNECTIONS):
            connection = stack.enter_context(socket.create_connection((HOST, port)))
            ready.register(connection, selectors.EVENT_READ)
            connection.sendall(request)
        hits, start = 0, time.perf_counter()
        while (elapsed := time.perf_counter() - start) < seconds or not hits:
            for key, _ in ready.select(TIMEOUT_SECONDS) or _fail("no answer"):
                answer = key.fileobj.recv(1 << 16)
                while not answer.endswith(b'Z"}') and answer.startswith(b"HTTP/1.1 200"):
                    answer += key.fileobj.recv(1 << 16) or _fail("the connection closed")
                if b"X-Cache: HIT" not in answer:
                    _fail(answer)
                hits += 1
                key.fileobj.sendall(request)
        return hits, elapsed


def _fail(reason):
    raise Failure(f"a request was no cache hit: {reason}")
