"""Writes readings to one Cassandra through Tributary, by GraphQL and by CQL, and as snsary does."""

import csv
import itertools
import json
import os
from datetime import UTC, datetime, timedelta

from . import report
from .client import HOST, Client, Failure
from .processes import CpuClock, Server, free_port, tool
from .section import Case, Pace, Way
from .sources import DATABASE
from .workloads import literal

TITLE = "Writing readings"
PACE = Pace(seconds=1, warm=1, checked_requests=2)
# The login of scripts/backend's Cassandra, and the token of its GraphQL front.
LOGIN, TOKEN = "cassandra", "test-token"
TTL = 33_696_000
SNSARY_BATCH = 100
SENSORS = [f"sensor-{number}" for number in range(10)]
METRICS = ["temperature", "humidity", "pm25--max/minute", "pressure"]
PROTOCOLS = {"datastax": "GraphQL", "cassandra": "CQL"}
INTERFACES = {"array": "a JSON array", "lines": "NDJSON", "job": "a job"}
# In a body, it stands for the host, which is new in each request.
_HOST = "HOST"


def measure(section):
    counts = {"one": 1, "many": min(section.size.rows // 50, 10_000)}
    readings = list(itertools.islice(_readings(), counts["many"]))
    cases = section.chosen([Case(name, "", {}, readings[:count]) for name, count in counts.items()])
    cassandra, front = _start_servers(section)
    service = _start_tributary(section, cassandra.port, front.port, readings)
    hosts = (f"pi-{number}" for number in itertools.count())

    def way(send, clocks):
        def ask(case, _):
            send(case, host := next(hosts))
            return host

        return Way(ask, [*clocks, CpuClock(front.pid), CpuClock(cassandra.pid)], lambda host: _read_back(front.port, host))

    ways = {"snsary": way(_as_snsary(front.port, cases), [])}
    for kind in PROTOCOLS:
        ways |= {f"{kind} {name}": way(send, service.clocks) for name, send in _through(service, kind, cases).items()}
    for contender in ways.values():
        section.timer.warm_alone(contender, cases, section.warm_seconds / len(ways))
    figures = {case: section.time(ways, case, 3) for case in cases}
    return _report(figures)


def _readings():
    """As a poller takes them: each metric of each sensor, once a second."""
    for second in itertools.count():
        instant = (datetime(2026, 1, 1, tzinfo=UTC) + timedelta(seconds=second)).isoformat()
        for number, (sensor, metric) in enumerate(itertools.product(SENSORS, METRICS)):
            yield {"host": _HOST, "sensor": sensor, "metric": metric, "timestamp": instant, "value": (second * 37 + number) % 1000 / 8}


def _start_servers(section):
    """The front answers once Cassandra does."""
    port, front_port = free_port(), free_port()
    servers = []
    for name, own_port, arguments, health in (
        ("cassandra", port, ["--data", section.work / "cassandra"], lambda _: None),
        ("stargate", front_port, ["--cassandra", port], lambda _: _cql(front_port, "SELECT release_version FROM system.local")),
    ):
        tool("scripts/backend", name, "fetch")
        command = ["scripts/backend", name, "--port", own_port, *arguments, "--bench"]
        servers.append(section.stack.enter_context(Server(section.work / f"{name}.log", command, own_port, health, tethered=True)))
    _cql(front_port, f"CREATE KEYSPACE {DATABASE} WITH replication = {{'class': 'SimpleStrategy', 'replication_factor': 1}}")
    columns = "host text, sensor text, metric text, timestamp timestamp, value double, PRIMARY KEY ((host, sensor, metric), timestamp)"
    _cql(front_port, f"CREATE TABLE {DATABASE}.reading ({columns}) WITH CLUSTERING ORDER BY (timestamp DESC)")
    return servers


def _cql(front_port, statement):
    return json.loads(Client(front_port).call("/standin/cql", statement))


def _start_tributary(section, cassandra_port, front_port, readings):
    file = section.work / "readings.csv"
    with file.open("w") as text:
        csv.writer(text).writerows([["place", *readings[0]], *([place, *reading.values()] for place, reading in enumerate(readings))])
    os.environ.update(BENCH_LOGIN=LOGIN, DATASTAX_TOKEN=TOKEN)
    urls = {"datastax": f"http://{HOST}:{front_port}/graphql/{DATABASE}", "cassandra": f"cassandra://{HOST}:{cassandra_port}/{DATABASE}"}
    options = {"datastax": {}, "cassandra": {"user_env": "BENCH_LOGIN", "pass_env": "BENCH_LOGIN"}}
    definitions = [
        {"name": kind, "type": kind, "connection_string": url, "access_mode": "read_write", "options": {"table": "reading"} | options[kind]}
        for kind, url in urls.items()
    ]
    query = "SELECT CAST({host} AS VARCHAR) AS host, sensor, metric, timestamp, value FROM readings WHERE place < {count}"
    jobs = {kind: {"query": query, "destination": {"table": kind}} for kind in urls}
    return section.start([*definitions, {"name": "readings", "type": "csv", "path": str(file)}], [], jobs)


def _as_snsary(port, cases):
    """The documents are made beforehand, so the time that snsary takes to build them does not count."""
    client = Client(port, {"X-Cassandra-Token": TOKEN})

    def document(batch):
        values = (", ".join(f"{key}: {json.dumps(value)}" for key, value in reading.items()) for reading in batch)
        fields = (f"r{i}: insertreading(options: {{ttl: {TTL}}}, value: {{{value}}}) {{value {{metric}}}}" for i, value in enumerate(values))
        return json.dumps({"query": f"mutation {{{' '.join(fields)}}}"})

    documents = {case: list(map(document, itertools.batched(case.source, SNSARY_BATCH))) for case in cases}

    def send(case, host):
        for body in documents[case]:
            if b'"errors"' in (answer := client.call(f"/graphql/{DATABASE}", body.replace(_HOST, host))):
                raise Failure(answer[:600].decode())

    return send


def _through(service, kind, cases):
    def post(media_type, write):
        client, bodies = Client(service.server.port, {"Content-Type": media_type}), {case: write(case.source) for case in cases}
        return lambda case, host: client.call(f"/outputs/{kind}", bodies[case].replace(_HOST, host))

    return {
        "array": post("application/json", json.dumps),
        "lines": post("application/x-ndjson", lambda readings: "\n".join(map(json.dumps, readings))),
        "job": lambda case, host: service.run_job(kind, {"host": host, "count": len(case.source)}, 0.01),
    }


def _read_back(front_port, host):
    """With each reading's time to live in whole days."""
    keys = f"host = '{host}' AND sensor IN ({literal(SENSORS)}) AND metric IN ({literal(METRICS)})"
    rows = _cql(front_port, f"SELECT sensor, metric, timestamp, value, ttl(value) FROM {DATABASE}.reading WHERE {keys}")
    if not rows:
        raise Failure("no reading was written")
    return [(*row[:4], round(int(row[4]) / 86_400)) for row in rows]


def _report(figures):
    titles = {"snsary": "As snsary does"}
    titles |= {f"{kind} {name}": f"{protocol}, from {interface}" for kind, protocol in PROTOCOLS.items() for name, interface in INTERFACES.items()}
    largest = max(figures, key=lambda case: len(case.source))
    most = figures[largest]
    speed = {titles[name]: most["snsary"].median / found.median for name, found in most.items() if name != "snsary" and "snsary" in most}

    def row(name, title):
        times = (report.number(found[name].median) if name in found else "" for found in figures.values())
        return [title, *times, f"{report.number(speed[title])}x" if title in speed else "", report.number(most[name].cpu[0]) if title in speed else ""]

    header = ["Median milliseconds", *(f"Writing {len(case.source):,}" for case in figures), "Times snsary's rate", "Tributary's CPU"]
    verdict = report.every(f"Twice snsary's rate, for {len(largest.source):,} readings", speed, lambda title: speed[title] >= 2)
    return [report.targets([verdict]), report.table(header, [row(*way) for way in titles.items()])]
