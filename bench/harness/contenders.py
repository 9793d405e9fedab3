"""What is timed. `ask` returns once the whole answer has arrived; `rows` reads it afterwards, off the clock."""

import json
import re
import sys
import time
from pathlib import Path

import pyarrow as pa
from pyarrow import flight

from .client import HOST, TIMEOUT_SECONDS, Client, Failure
from .processes import Server, free_port, tool, wait_until
from .sources import DATABASE
from .workloads import BENCH, bind, literal

TITLES = {"tributary": "Tributary", "native": "Native", "source": "Source alone", "skardi": "Skardi's plan", "trino": "Trino"}
JSON_ARRAY = (
    f"/?database={DATABASE}&default_format=JSONEachRow&output_format_json_array_of_rows=1"
    "&output_format_json_quote_64bit_integers=0&date_time_output_format=iso"
)


class Contender:
    server = None
    clocks = ()  # of the processes that work for a request: its own, then its source's

    def can_run(self, workload):
        return True

    def bytes_moved(self):
        """A running total of the decoded bytes that have come from the databases."""
        return 0

    def rows(self, answer):
        return [tuple(row.values()) for row in json.loads(answer)]


class Service(Contender):
    """Tributary, with these data sources, and with pipelines and jobs given as their specs by name."""

    def __init__(self, stack, work, program, definitions, pipelines, jobs):
        port = free_port()
        directory = work / f"tributary-{port}"
        _write(directory / "context.yaml", "context", "bench", {"data_sources": definitions})
        command = [*program, "--ctx", directory / "context.yaml", "--port", port]
        for kind, specs in (("pipeline", pipelines), ("job", jobs)):
            for name, spec in specs.items():
                _write(directory / kind / f"{name}.yaml", kind, name, spec)
        if pipelines:
            command += ["--pipeline", directory / "pipeline"]
        if jobs:
            command += ["--jobs", directory / "job", "--jobs-db", directory / "jobs.db"]
        self.server = stack.enter_context(Server(directory / "tributary.log", command, port, "/health"))
        self.client = Client(port)

    def ask(self, workload, parameters, route="execute"):
        return self.client.call(f"/{workload.name}/{route}", json.dumps(parameters, default=lambda instant: instant.isoformat()))

    def rows(self, answer):
        return [tuple(row.values()) for row in json.loads(answer)["data"]]

    def run_job(self, name, parameters, pause_seconds):
        """The run's record, once it has succeeded."""
        path = "/jobs/runs/" + json.loads(self.client.call(f"/jobs/{name}/run", json.dumps(parameters)))["run_id"]
        while not (state := json.loads(self.client.call(path)))["finished_at"]:
            time.sleep(pause_seconds)
        if state["status"] != "succeeded":
            raise Failure(f"the job {name} failed: {state['error']}")
        return state


class Tributary(Service):
    """Over the tables of data.toml."""

    def __init__(self, stack, work, sources, workloads, program, job=None):
        urls = {"clickhouse": f"http://{HOST}:{sources.clickhouse_port}", "influxdb": f"http://{HOST}:{sources.flight_port}"}
        self._databases = [table for kind in urls for table in sources.of_kind(kind)]
        definitions = [{"name": table, "type": "csv", "path": str(sources.csv(table))} for table in sources.of_kind("csv")]
        for kind, url in urls.items():
            for table in sources.of_kind(kind):
                options = {"database": DATABASE, "table": table}
                definitions.append({"name": table, "type": kind, "connection_string": url, "options": options})
        pipelines = {workload.name: {"query": workload.sql} | workload.spec for workload in workloads}
        super().__init__(stack, work, program, definitions, pipelines, {"export": job} if job else {})

    def bytes_moved(self):
        totals = re.findall(r'tributary_source_bytes_total\{source="(\w+)",?} (\S+)', self.client.call("/q/metrics").decode())
        return sum(float(total) for source, total in totals if source in self._databases)


def jvm(*flags):
    return [f"{tool('find_jdk')}/bin/java", *flags, "-jar", "target/quarkus-app/quarkus-run.jar"]


def native_binary():
    try:
        return tool("find_binary")
    except Failure:
        print("No native binary is built from the current sources, so it is left out.")
        return None


def _write(file, kind, name, spec):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps({"kind": kind, "metadata": {"name": name, "version": "1"}, "spec": spec}))


class SourceAlone(Contender):
    def __init__(self, sources):
        self._clickhouse = Client(sources.clickhouse_port)
        self._flight = flight.connect(f"grpc://{HOST}:{sources.flight_port}")

    def can_run(self, workload):
        return not workload.crosses or bool(workload.source)

    def ask(self, workload, parameters):
        sql = bind(workload.source or workload.sql, parameters)
        if "clickhouse" in workload.sources:
            return self._clickhouse.call(JSON_ARRAY, sql)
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
    """One node with these catalogs of bench/trino, whose files get the values."""

    _NEXT = re.compile(rb'"nextUri":"http://[^/]+([^"]+)"')
    _MOST_PAGES = 10_000

    def __init__(self, stack, work, catalogs, **values):
        prefix, port, home = Path(tool("conda_env", "trino", "trino-server=434")), free_port(), work / "trino"
        (home / "plugin").mkdir(parents=True)
        for plugin in catalogs:
            (home / "plugin" / plugin).symlink_to(prefix / "opt/trino-server/plugin" / plugin)
        for template in [*(BENCH / "trino").glob("*.*"), *(BENCH / f"trino/catalog/{name}.properties" for name in catalogs)]:
            file = home / template.relative_to(BENCH / "trino")
            file.parent.mkdir(exist_ok=True)
            file.write_text(template.read_text().format(home=home, port=port, **values))
        command = [prefix / "lib/jvm/bin/java", f"@{home}/jvm.config", "-cp", prefix / "opt/trino-server/lib/*"]
        self.server = stack.enter_context(Server(work / "trino.log", [*command, "io.trino.server.TrinoServer"], port, "/v1/info"))
        session = {"User": "bench", "Catalog": "memory", "Schema": "default", "Time-Zone": "UTC"}
        self._client = Client(port, {f"X-Trino-{key}": value for key, value in session.items()})
        self._bytes, self._uncounted = 0, []
        wait_until(lambda: self.run(f"SELECT count(*) FROM {catalogs[0]}.information_schema.schemata"))

    def ask(self, workload, parameters):
        pages = self.run(bind(workload.sql, parameters))
        self._uncounted.append(pages[0])
        return pages

    def run(self, sql, patience=30):
        pages = [self._client.call("/v1/statement", sql)]
        while following := self._NEXT.search(pages[-1], 0, 2000):
            if len(pages) > self._MOST_PAGES:
                raise Failure("Trino's answer does not end")
            pages.append(self._client.call(following[1].decode() + "?targetResultSize=16MB"))
        if b'"state":"FAILED"' in pages[-1]:
            error = json.loads(pages[-1])["error"]
            # A new server answers from its catalogs some seconds before it offers itself as a worker.
            if error["errorName"] == "NO_NODES_AVAILABLE" and patience:
                time.sleep(1)
                return self.run(sql, patience - 1)
            raise Failure(error["message"])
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


class TrinoOverClickHouse(Trino):
    """The CSV tables are copied into its memory connector. It has no connector for InfluxDB."""

    def __init__(self, stack, work, sources):
        super().__init__(stack, work, ["clickhouse", "memory"], clickhouse_port=sources.clickhouse_port)
        for kind, relation in (("clickhouse", "VIEW"), ("csv", "TABLE")):
            for table in sources.of_kind(kind):
                self.run(f"CREATE {relation} {table} AS SELECT * FROM clickhouse.{DATABASE}.{table}")

    def can_run(self, workload):
        return "influxdb" not in workload.sources
