"""PostgreSQL, MySQL and MongoDB through Tributary, beside their own clients."""

import os
import tempfile
import time

from . import report, sales
from .client import Failure
from .clients import CLIENTS, ENVIRONMENT
from .processes import CpuClock, Server, free_port, tool
from .section import Pace, Way

TITLE = "Other databases"
PACE = Pace(seconds=0.4, warm=0.3)


def measure(section):
    rows = min(section.size.rows, 300_000)
    cases = section.chosen(
        [
            sales.case(kind, name, keys["sql"], rows, keys.get("mongo"))
            for kind in CLIENTS
            for name, keys in sales.SALES["databases"].items()
            if kind != "mongo" or "mongo" in keys
        ]
    )
    data = sales.duck().sql(sales.select(rows)).to_arrow_table()
    os.environ.update(ENVIRONMENT)
    clients, definitions = {}, []
    for kind in dict.fromkeys(map(sales.kind_of, cases)):
        print(f"Loading {kind}", flush=True)
        server = _start(section, kind)
        client = server.greeting
        definitions.append({"name": sales.table_of(kind), "type": kind} | client.load(sales.table_of(kind), data))
        clients[kind] = Way(client.ask, [time.process_time, CpuClock(server.pid)])
    services = section.start_each(definitions, cases)
    # The other queries keep the server busy, and give the compiler little to do.
    seconds = section.warm_seconds * len(clients)
    section.timer.warm_alone(services["tributary"], [case for case in cases if "large" in case.name], seconds / 3)
    section.timer.warm(services["tributary"], [case for case in cases if "lookup" in case.name], seconds * 2 / 3)
    figures = {}
    for case in cases:
        client = clients[sales.kind_of(case)]
        ours = {name: Way(service.ask, [*service.clocks, client.clocks[1]], service.rows) for name, service in services.items()}
        figures[case.name] = section.time({"source": client} | ours, case)
        section.explain(services["tributary"], case)

    def is_close(name):
        return report.is_close(figures[name]["tributary"], figures[name]["source"])

    verdict = report.every("Within 15% + 1 ms of the database's own client", sales.ratios(figures, "source"), is_close, max)
    return [report.targets([verdict]), sales.table(figures, {"source": "Own client"})]


def _start(section, kind):
    def connect(port):
        try:
            return CLIENTS[kind](port)
        except CLIENTS[kind].errors as error:
            raise Failure(str(error)) from None

    tool("scripts/backend", kind, "fetch")
    # Not below the run's own directory, which PostgreSQL's user may not enter.
    port, data = free_port(), section.stack.enter_context(tempfile.TemporaryDirectory(prefix=f"tributary-bench-{kind}."))
    command = ["scripts/backend", kind, "--port", port, "--data", data, *CLIENTS[kind].settings]
    return section.stack.enter_context(Server(section.work / f"{kind}.log", command, port, connect, tethered=True))
