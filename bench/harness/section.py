"""What the sections of `--section` share. Each is a module with TITLE, PACE and `measure(section)`, which returns Markdown blocks."""

import json
import random
import tempfile
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from . import report
from .client import Failure
from .contenders import Contender, Service, jvm, native_binary
from .processes import CpuClock
from .timing import CHECKED_REQUESTS, Timer
from .workloads import BENCH, PLACEHOLDER, SIZES


def definition(name):
    return tomllib.loads((BENCH / f"{name}.toml").read_text())


@dataclass(frozen=True)
class Pace:
    """A section's shares of --seconds and --warm, and how many answers of each case are compared."""

    seconds: float
    warm: float
    checked_requests: int = CHECKED_REQUESTS


@dataclass(frozen=True, eq=False)
class Case:
    """A workload of a section. `draw` makes its parameters' values from a random generator."""

    name: str
    sql: str
    draw: dict[str, Callable]
    source: object = None  # what the source alone is asked, if not `sql`
    callers = 1

    def parameters(self, size, request):
        chance = random.Random(f"{self.name} {request}")
        return {name: self.draw[name](chance) for name in dict.fromkeys(PLACEHOLDER.findall(self.sql))}


class Way(Contender):
    """A contender that is made of functions."""

    def __init__(self, ask, clocks, rows=None, can_run=None):
        self.ask, self.clocks = ask, clocks
        self.rows, self.can_run = rows or self.rows, can_run or self.can_run


class Section:
    def __init__(self, options, stack, pace):
        self.options, self.stack, self.size = options, stack, SIZES[options.size]
        self.work = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="tributary-bench.")))
        self.timer = Timer(self.size, options.seconds * pace.seconds, pace.checked_requests)
        self.warm_seconds = options.warm * pace.warm
        self.failures = []

    def chosen(self, cases):
        if found := [case for case in cases if self.options.workloads.fullmatch(case.name)]:
            return found
        raise Failure(f"--workloads matches none of {', '.join(case.name for case in cases)}")

    def start(self, definitions, cases, jobs=None, source=None, program=None):
        """Tributary, with a pipeline for each case. Its clocks are its own and that of the server `source`."""
        pipelines = {case.name: {"query": case.sql} for case in cases}
        service = Service(self.stack, self.work, program or jvm(*self.options.jvm_option), definitions, pipelines, jobs or {})
        service.clocks = [CpuClock(server.pid) for server in (service.server, source) if server]
        return service

    def start_each(self, definitions, cases, jobs=None):
        """By contender: the jar, and the native binary if there is one."""
        services = {"tributary": self.start(definitions, cases, jobs)}
        if "native" in self.options.contenders and (binary := native_binary()):
            services["native"] = self.start(definitions, cases, jobs, program=[binary])
        return services

    def time_apart(self, contenders, case):
        """Not in turns: a server's work on a request can end after its answer, and would count towards the next contender's."""
        return {name: found for name in contenders for found in self.time({name: contenders[name]}, case, 3).values()}

    def time(self, contenders, case, least_requests=5):
        """The figures of those that answered. Any other fails the run at its end."""
        figures = self.timer.measure(contenders, case, least_requests)
        for name, found in figures.items():
            if found.failure:
                self.failures.append(f"{case.name} failed on {name}: {found.failure}")
            shown = found.failure or f"{report.number(found.median):>7} ms, CPU {' + '.join(map(report.number, found.cpu))}"
            print(f"{case.name:32} {name:18} {shown}", flush=True)
        return {name: found for name, found in figures.items() if not found.failure}

    def explain(self, service, case):
        if self.options.explain:
            plan = service.ask(case, case.parameters(self.size, 0), "explain?analyze=true")
            print(*(row["plan"][:2000] for row in json.loads(plan)["data"]), sep="\n")
