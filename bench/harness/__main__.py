"""Times Tributary beside its peers and the sources alone, and checks that their answers agree."""

import argparse
import contextlib
import json
import os
import platform
import re
import shlex
import signal
import sys
import tempfile
import time
from pathlib import Path

from . import chart, databases, export, extras, features, files, interfaces, readings, report, serving, workloads
from .client import Failure
from .contenders import TITLES, SkardiPlan, SourceAlone, Tributary, TrinoOverClickHouse, jvm, native_binary
from .processes import tool
from .section import Section
from .sources import Sources
from .timing import Timer

PAGE = Path("docs/performance.md")
EXTRAS = ("streaming", "serving", "operators", "export")
SECTIONS = {"interfaces": interfaces, "features": features, "databases": databases, "files": files, "readings": readings}


def parse_options():
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    add = parser.add_argument
    add("--size", choices=workloads.SIZES, default="usual", help="100,000, 10M or 100M rows (default: %(default)s)")
    add("--section", choices=SECTIONS, nargs="+", default=[], help="runs these in place of the workloads; --workloads then picks among their rows")
    add("--workloads", type=re.compile, default=".*", help=f"a pattern for whole names in bench/workloads.toml, and {EXTRAS}")
    add("--contenders", default=",".join(TITLES), help="default: %(default)s; `operators` needs skardi or trino")
    add("--seconds", type=float, default=1.5, help="for timing each workload on each contender (default: %(default)s)")
    add("--warm", type=float, default=30, help="seconds for warming each JVM up (default: %(default)s)")
    add("--minutes", type=int, default=30, help="ends the run after this long (default: %(default)s)")
    add("--jvm-option", action="append", default=[], help="for Tributary, as in --jvm-option=-XX:StartFlightRecording=filename=a.jfr")
    add("--no-build", action="store_true", help="uses the jar in target/ as it is")
    add("--explain", action="store_true", help="prints Tributary's analysed plan after each workload")
    add("--write", action="store_true", help="rewrites the figures of this size, or of these sections, in docs/performance.md")
    options = parser.parse_args()
    options.contenders = set(options.contenders.split(","))
    if unknown := options.contenders - TITLES.keys():
        parser.error(f"no such contender: {', '.join(unknown)}")
    if options.section:
        if "tributary" not in options.contenders:
            parser.error("--section needs the contender tributary")
        return options
    options.extras = [name for name in EXTRAS if options.workloads.fullmatch(name) and "tributary" in options.contenders]
    options.workloads = [workload for workload in workloads.load() if options.workloads.fullmatch(workload.name)]
    if not options.workloads and (options.write or not options.extras):
        parser.error("--workloads matches no workload")
    return options


class Run:
    def __init__(self, options, stack):
        self._options, self._size = options, workloads.SIZES[options.size]
        self._work = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="tributary-bench.")))
        tables = {"events"}.union(["cpu"] * ("export" in options.extras), *(workload.tables for workload in options.workloads))
        self._sources = Sources(stack, self._work, self._size, tables)
        self.timer = Timer(self._size, options.seconds)
        self.results = report.Results(options.workloads)
        self._binary = native_binary() if "native" in options.contenders else None

    def everything(self):
        """Each peer runs by itself, so that its compiler and collector slow nobody else."""
        options, place = self._options, (self._work, self._sources)
        if options.workloads:
            with contextlib.ExitStack() as stack:
                self._ours(stack)
        if "streaming" in options.extras:
            self.results.streaming = extras.streaming(*place)
        if "serving" in options.extras:
            print("Timing the formats and the cache", flush=True)
            self.results.serving = serving.measure(*place, jvm(*options.jvm_option), options.seconds, options.warm / 2)
        operators = "operators" in options.extras and options.contenders & set(report.PEERS)
        if operators:
            print("Timing the operators", flush=True)
            self.results.operators = extras.operators(self._size)
        if "skardi" in options.contenders:
            with contextlib.ExitStack() as stack:
                self._time({"skardi": SkardiPlan(stack, *place)}, 3)
        if "trino" in options.contenders:
            with contextlib.ExitStack() as stack:
                trino = TrinoOverClickHouse(stack, *place)
                self.timer.warm(trino, options.workloads, options.warm)
                self._time({"trino": trino}, 3)
                if operators:
                    self.results.operators["Trino"] = extras.trino_operators(trino, self._sources)
        if "export" in options.extras:
            print("Timing the export", flush=True)
            programs = {"tributary": jvm(*extras.LITTLE_MEMORY, *options.jvm_option)}
            # The collector that the JVM chooses by itself in a pod as small as those of k8s/.
            programs["serial"] = jvm("-XX:+UseSerialGC", *extras.LITTLE_MEMORY)
            if self._binary:
                programs["native"] = [self._binary, *extras.LITTLE_MEMORY]
            self.results.exports = export.measure(*place, programs, options.warm / 2)

    def _ours(self, stack):
        options, contenders = self._options, {}
        start = (stack, self._work, self._sources, options.workloads)
        if self._binary:
            contenders["native"] = Tributary(*start, [self._binary])
        if "source" in options.contenders:
            contenders["source"] = SourceAlone(self._sources)
        if "tributary" in options.contenders:
            contenders["tributary"] = Tributary(*start, jvm(*options.jvm_option))
            self.timer.warm(contenders["tributary"], options.workloads, options.warm)
        self._time(contenders, 5)

    def _time(self, contenders, least_requests):
        for workload in self._options.workloads:
            figures = self.timer.measure(contenders, workload, least_requests)
            self.results.figures.setdefault(workload.name, {}).update(figures)
            for name, found in figures.items():
                print(f"{workload.name:28} {name:10}", found.failure or f"{report.number(found.median):>7} ms", flush=True)
            if self._options.explain and self.results.of(workload, "tributary") and "tributary" in contenders:
                plan = contenders["tributary"].ask(workload, workload.parameters(self._size, 0), "explain?analyze=true")
                print(*(row["plan"] for row in json.loads(plan)["data"]), sep="\n")

    def faults(self):
        """A peer may fail, as when the data outgrows its memory. Tributary may not, and nobody may disagree."""
        return self.timer.disagreements + [
            f"{workload} failed on {name}: {figures.failure}"
            for workload, found in self.results.figures.items()
            for name, figures in found.items()
            if figures.failure and name not in report.PEERS
        ]


def machine():
    cpu = Path("/proc/cpuinfo")
    model = cpu.exists() and re.search(r"model name\s*: (.*)", cpu.read_text())
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    processor = model[1] if model else platform.machine()
    return f"{os.cpu_count()} cores ({processor}) and {memory:.0f} GiB, with a load average of {os.getloadavg()[0]:.1f} before the run"


def heading(hardware, start, timer):
    return (
        f"`{shlex.join(['scripts/bench', *sys.argv[1:]])}` on {hardware}. It took {(time.monotonic() - start) / 60:.1f} minutes. "
        f"Of {timer.compared:,} answers compared with another contender's, {len(timer.disagreements)} differed."
    )


def run_workloads(options, start, hardware):
    with contextlib.ExitStack() as stack:
        run = Run(options, stack)
        run.everything()
    run.results.heading = heading(hardware, start, run.timer)
    print("\n" + report.markdown(run.results))
    if faults := run.faults():
        raise Failure("\n".join(faults))
    if options.write:
        picture = f"performance-{options.size}.svg"
        Path("docs", picture).write_text(chart.svg(run.results))
        report.rewrite(PAGE, options.size, f"At the {options.size} size", report.markdown(run.results, picture))


def run_section(name, options):
    module, start, hardware = SECTIONS[name], time.monotonic(), machine()
    with contextlib.ExitStack() as stack:
        section = Section(options, stack, module.PACE)
        parts = module.measure(section)
    text = "\n\n".join([heading(hardware, start, section.timer), *parts]) + "\n"
    print("\n" + text)
    if faults := section.timer.disagreements + section.failures:
        raise Failure("\n".join(faults))
    if options.write:
        report.rewrite(PAGE, name, module.TITLE, text)


def main():
    options, start, hardware = parse_options(), time.monotonic(), machine()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, _: sys.exit(128 + received))
    signal.signal(signal.SIGALRM, lambda *_: sys.exit(f"error: the run took more than --minutes {options.minutes}"))
    signal.alarm(options.minutes * 60)
    if "tributary" in options.contenders and not options.no_build:
        print("Building", flush=True)
        tool("maven", "--quiet", "package", "-Dmaven.test.skip")
    for name in options.section:
        run_section(name, options)
    if not options.section:
        run_workloads(options, start, hardware)


try:
    main()
except Failure as failure:
    sys.exit(f"error: {failure}")
