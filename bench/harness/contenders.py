"""What is timed. `ask` returns once the whole answer has arrived; `rows` reads it afterwards, off the clock."""

import json
import re
import sys
from pathlib import Path

import pyarrow as pa
from pyarrow import flight

from .client import HOST, TIMEOUT_SECONDS, Client, Failure
from .processes import Server, free_port, tool, wait_until
from .sources import DATABASE
from .workloads import BENCH, bind, literal

TITLES = {"tributary": "Tributary", "native": "Native", "source": "Source alone", "skardi": "Skardi's plan", "trino": "Trino"}


class Contender:
    server = None

    def can_run(self, workload):
        return True

    def bytes_moved(self):
        """A running total of the decoded bytes that have come from the databases."""
        return 0

    def rows(self, answer):
        return [tuple(row.values()) for row in json.loads(answer)]


class Tributary(Contender):
    def __init__(self, stack, work, sources, workloads, program, job=None):
        port = free_port()
        directory = work / f"tributary-{port}"
        (directory / "pipelines").mkdir(parents=True)
        urls = {"clickhouse": f"http://{HOST}:{sources.clickhouse_port}", "influxdb": f"http://{HOST}:{sources.flight_port}"}
        self._databases = [table for kind in urls for table in sources.of_kind(kind)]
        definitions = [{"name": table, "type": "csv", "path": str(sources.csv(table))} for table in sources.of_kind("csv")]
        for kind, url in urls.items():
            for table in sources.of_kind(kind):
                options = {"database": DATABASE, "table": table}
                definitions.append({"name": table, "type": kind, "connection_string": url, "options": options})
        _write(directory / "context.yaml", "context", "bench", {"data_sources": definitions})
        for workload in workloads:
            _write(directory / "pipelines" / f"{workload.name}.yaml", "pipeline", workload.name, {"query": workload.sql} | workload.spec)
        command = [*program, "--ctx", directory / "context.yaml", "--port", port]
        if workloads:
            command += ["--pipeline", directory / "pipelines"]
        if job:
            _write(directory / "export.yaml", "job", "export", job)
            command += ["--jobs", directory / "export.yaml", "--jobs-db", directory / "jobs.db"]
        self.server = stack.enter_context(Server(directory / "tributary.log", command, port, "/health"))
        self.client = Client(port)

    def ask(self, workload, parameters, route="execute"):
        return self.client.call(f"/{workload.name}/{route}", json.dumps(parameters, default=lambda time: time.isoformat()))

    def rows(self, answer):
        return [tuple(row.values()) for row in json.loads(answer)["data"]]

    def bytes_moved(self):
        totals = re.findall(r'tributary_source_bytes_total\{source="(\w+)",?} (\S+)', self.client.call("/q/metrics").decode())
        return sum(float(total) for source, total in totals if source in self._databases)


def jvm(*flags):
    return [f"{tool('find_jdk')}/bin/java", *flags, "-jar", "target/quarkus-app/quarkus-run.jar"]


def _write(file, kind, name, spec):
    file.write_text(json.dumps({"kind": kind, "metadata": {"name": name, "version": "1"}, "spec": spec}))


class SourceAlone(Contender):
    _JSON_ARRAY = (
        f"/?database={DATABASE}&default_format=JSONEachRow&output_format_json_array_of_rows=1"
        "&output_format_json_quote_64bit_integers=0&date_time_output_format=iso"
    )

    def __init__(self, sources):
        self._clickhouse = Client(sources.clickhouse_port)
        self._flight = flight.connect(f"grpc://{HOST}:{sources.flight_port}")

    def can_run(self, workload):
        return not workload.crosses or bool(workload.source)

    def ask(self, workload, parameters):
        sql = bind(workload.source or workload.sql, parameters)
        if "clickhouse" in workload.sources:
            return self._clickhouse.call(self._JSON_ARRAY, sql)
        ticket = flight.Ticket(json.dumps({"database": DATABASE, "sql_query": sql}).encode())
        try:
            return self._flight.do_get(ticket, flight.FlightCallOptions(timeout=TIMEOUT_SECONDS)).read_all()
        except pa.ArrowException as error:
            raise Failure(str(error)) from None

    def rows(self, answer):
        return list(zip(*answer.to_pydict().values())) if isinstance(answer, pa.Table) else super().rows(answer)


class SkardiPlan(Contender):
    def __init__(self, stack, work, sources):
        port = free_port()
        command = [sys.executable, "-B", "-P", "-s", "-m", "harness.skardi_plan", port, sources.clickhouse_port]
        command += [sources.flight_port, DATABASE, work, *map(sources.csv, sources.of_kind("csv"))]
        self.server = stack.enter_context(Server(work / "skardi-plan.log", command, port, "/"))
        self._client = Client(port)

    def ask(self, workload, parameters):
        return self._client.call(f"/{workload.name}", json.dumps({name: literal(v) for name, v in parameters.items()}))

    def bytes_moved(self):
        return int(self._client.call("/"))


class Trino(Contender):
    """The CSV tables are copied into its memory connector. It has no connector for InfluxDB."""

    _NEXT = re.compile(rb'"nextUri":"http://[^/]+([^"]+)"')
    _MOST_PAGES = 10_000

    def __init__(self, stack, work, sources):
        prefix, port, home = Path(tool("conda_env", "trino", "trino-server=434")), free_port(), work / "trino"
        (home / "plugin").mkdir(parents=True)
        for plugin in ("clickhouse", "memory"):
            (home / "plugin" / plugin).symlink_to(prefix / "opt/trino-server/plugin" / plugin)
        for template in (BENCH / "trino").rglob("*.*"):
            file = home / template.relative_to(BENCH / "trino")
            file.parent.mkdir(exist_ok=True)
            file.write_text(template.read_text().format(home=home, port=port, clickhouse_port=sources.clickhouse_port))
        command = [prefix / "lib/jvm/bin/java", f"@{home}/jvm.config", "-cp", prefix / "opt/trino-server/lib/*"]
        self.server = stack.enter_context(Server(work / "trino.log", [*command, "io.trino.server.TrinoServer"], port, "/v1/info"))
        session = {"User": "bench", "Catalog": "memory", "Schema": "default", "Time-Zone": "UTC"}
        self._client = Client(port, {f"X-Trino-{key}": value for key, value in session.items()})
        self._bytes, self._uncounted = 0, []
        wait_until(lambda: self.run("SELECT count(*) FROM clickhouse.information_schema.schemata"))
        for kind, relation in (("clickhouse", "VIEW"), ("csv", "TABLE")):
            for table in sources.of_kind(kind):
                self.run(f"CREATE {relation} {table} AS SELECT * FROM clickhouse.{DATABASE}.{table}")

    def can_run(self, workload):
        return "influxdb" not in workload.sources

    def ask(self, workload, parameters):
        pages = self.run(bind(workload.sql, parameters))
        self._uncounted.append(pages[0])
        return pages

    def run(self, sql):
        pages = [self._client.call("/v1/statement", sql)]
        while following := self._NEXT.search(pages[-1], 0, 2000):
            if len(pages) > self._MOST_PAGES:
                raise Failure("Trino's answer does not end")
            pages.append(self._client.call(following[1].decode() + "?targetResultSize=16MB"))
        if b'"state":"FAILED"' in pages[-1]:
            raise Failure(json.loads(pages[-1])["error"]["message"])
        return pages

    def rows(self, answer):
        rows = []
        for page in map(json.loads, answer):
            decimals = [column["type"].startswith("decimal") for column in page.get("columns", [])]
            data = page.get("data", [])
            rows += ([float(v) if exact else v for v, exact in zip(row, decimals)] for row in data) if any(decimals) else data
        return rows

    def bytes_moved(self):
        # Only a query's details have its connector's bytes, so the last query stands for the others.
        if self._uncounted:
            details = json.loads(self._client.call(f"/v1/query/{json.loads(self._uncounted[-1])['id']}"))
            self._bytes += len(self._uncounted) * int(details["queryStats"]["processedInputDataSize"].rstrip("B"))
            self._uncounted.clear()
        return self._bytes
