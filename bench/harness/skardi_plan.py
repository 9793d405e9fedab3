"""A server that runs Skardi's plan: it fetches what Skardi's documents say it fetches, and finishes on DataFusion.

Its arguments: its port, ClickHouse's port, the Flight port, the database, a scratch directory, and CSV files.
"""

import json
import queue
import re
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pyarrow as pa
from datafusion import SessionContext
from pyarrow import flight

from .client import HOST, Client
from .workloads import SOURCE_OF, load

BATCH_ROWS = 8192
FEW_ROWS = 200


class Engine:
    def __init__(self, clickhouse_port, flight_port, database, scratch, *files):
        self._clickhouse = Client(int(clickhouse_port))
        self._flight = flight.connect(f"grpc://{HOST}:{flight_port}")
        self._database, self._scratch = database, Path(scratch)
        self._schemas = {Path(file): SessionContext().read_csv(file).schema() for file in files}
        self._workloads = {workload.name: (workload, workload.tables, _remainder(workload)) for workload in load()}
        self._fetchers = ThreadPoolExecutor(64)
        # The Python binding lets one thread at a time into a context.
        self._idle = queue.SimpleQueue()
        self.bytes_moved = 0

    def answer(self, name, literals):
        workload, tables, sql = self._workloads[name]
        remote = [table for table in tables if SOURCE_OF[table] != "csv"]
        fetch = map if len(remote) == 1 else self._fetchers.map
        fetched = list(fetch(lambda table: self._fetch(workload, table, literals), remote))
        self.bytes_moved += sum(rows.nbytes for rows in fetched)
        context = self._context()
        for table, rows in zip(remote, fetched):
            context.register_record_batches(table, _partitions(rows))
        result = self._json(context, context.sql(sql.format_map(literals)).collect())
        for table in remote:
            context.deregister_table(table)
        self._idle.put(context)
        return result

    def _context(self):
        try:
            return self._idle.get_nowait()
        except queue.Empty:
            context = SessionContext()
            for file, schema in self._schemas.items():
                context.register_csv(file.stem, str(file), schema)
            return context

    def _fetch(self, workload, table, literals):
        if SOURCE_OF[table] == "influxdb":
            ticket = json.dumps({"database": self._database, "sql_query": f'SELECT * FROM "{table}"'})
            return self._flight.do_get(flight.Ticket(ticket.encode())).read_all().replace_schema_metadata()
        path = f"/?database={self._database}&default_format=ArrowStream&output_format_arrow_compression_method=none"
        rows = self._clickhouse.call(path, workload.fetch[table].format_map(literals), _read_arrow)
        # ClickHouse sends a DateTime as its seconds.
        times = [pa.field(c.name, pa.timestamp("s"), False) if c.name == "ts" else c for c in rows.schema]
        wide = [c.with_type(pa.int64()) if c.type == pa.uint32() else c for c in rows.schema]
        return rows.cast(pa.schema(wide)).cast(pa.schema(times)) if "ts" in rows.schema.names else rows

    def _json(self, context, batches):
        if sum(batch.num_rows for batch in batches) <= FEW_ROWS:
            return json.dumps([row for batch in batches for row in batch.to_pylist()], default=_scalar).encode()
        # Only a file reaches DataFusion's own JSON writer from Python.
        file = self._scratch / f"{threading.get_ident()}.json"
        context.register_record_batches("result", [batches])
        context.table("result").write_json(str(file))
        context.deregister_table("result")
        lines = file.read_bytes()
        file.unlink()
        return b"[%b]" % memoryview(lines.replace(b"\n", b","))[:-1]


def _remainder(workload):
    """The workload's SQL without the conditions that ClickHouse has applied."""
    sql = workload.sql
    for fetch in workload.fetch.values():
        for condition in filter(None, fetch.partition(" WHERE ")[2].split(" AND ")):
            sql = re.sub(rf"\b(\w+\.)?{re.escape(condition)}", "TRUE", sql)
    return sql


def _scalar(value):
    return value.isoformat() if hasattr(value, "isoformat") else float(value)


def _read_arrow(response):
    rows = pa.ipc.open_stream(response).read_all()
    response.read()
    return rows


def _partitions(rows):
    batches = rows.to_batches(BATCH_ROWS) or [pa.RecordBatch.from_pylist([], rows.schema)]
    count = min(pa.cpu_count(), len(batches))
    return [batches[index::count] for index in range(count)]


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self._reply(200, b"%d" % self.server.engine.bytes_moved)

    def do_POST(self):
        literals = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        try:
            self._reply(200, self.server.engine.answer(self.path[1:], literals))
        except Exception as error:
            self._reply(500, repr(error).encode())

    def _reply(self, status, body):
        self.wfile.write(b"HTTP/1.1 %d \r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n" % (status, len(body)))
        self.wfile.write(body)


if __name__ == "__main__":
    ThreadingHTTPServer.request_queue_size = 128
    server = ThreadingHTTPServer((HOST, int(sys.argv[1])), Handler)
    server.engine = Engine(*sys.argv[2:])
    server.serve_forever()
