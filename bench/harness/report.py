"""Writes a run's figures as Markdown."""

import re
from dataclasses import dataclass, field
from statistics import geometric_mean

from .contenders import TITLES
from .serving import Serving

PEERS = ("skardi", "trino")


@dataclass
class Results:
    workloads: list
    heading: str = ""
    figures: dict = field(default_factory=dict)  # by workload's name, then contender
    streaming: tuple | None = None
    serving: Serving | None = None
    operators: dict = field(default_factory=dict)  # by engine, then operator
    exports: dict = field(default_factory=dict)  # by program

    def of(self, workload, contender):
        figures = self.figures.get(workload.name, {}).get(contender)
        return None if not figures or figures.failure else figures

    def contenders(self):
        return [name for name in TITLES if any(name in found for found in self.figures.values())]

    def ratios(self, others, keep=lambda workload: True):
        """By workload, the least median of `others` over Tributary's."""
        ratios = {}
        for workload in filter(keep, self.workloads):
            medians = [figures.median for name in others if (figures := self.of(workload, name))]
            if medians and (ours := self.of(workload, "tributary")):
                ratios[workload.name] = min(medians) / ours.median
        return ratios


def markdown(results, chart=None):
    parts = [results.heading, targets(_verdicts(results))]
    if chart:
        parts.append(f"![The median time of each workload and contender]({chart})")
    if results.figures:
        parts += ["Median milliseconds. † The source alone is Flight from the InfluxDB stand-in, with no JSON.", _medians(results)]
        parts += ["p99 in milliseconds (of so many requests) / MB from the databases per request / peak resident MB.", _details(results)]
    if results.serving:
        parts += [f"{results.serving.rows:,} rows in each format, median milliseconds.", table(*results.serving.table())]
    if results.operators:
        rows = [[name, *(number(times[name]) for times in results.operators.values())] for name in results.operators["Tributary"]]
        parts += ["Local operators with pushdown off, least milliseconds.", table(["Operator", *results.operators], rows)]
    if results.exports:
        parts += ["The export of a measurement from the InfluxDB stand-in to zstd Parquet.", _exports(results.exports)]
    return "\n\n".join(parts) + "\n"


def rewrite(page, name, title, text):
    section = re.compile(rf"(?<=<!-- {name} -->\n).*?(?=<!-- /{name} -->)", re.DOTALL)
    old = page.read_text()
    if not section.search(old):
        old = old.replace("\n## Method\n", f"\n## {title}\n\n<!-- {name} -->\n<!-- /{name} -->\n\n## Method\n")
    page.write_text(section.sub(lambda _: text, old))


def number(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"


def table(header, rows, numeric=True):
    rule = ["---"] + ["--:" if numeric else "---"] * (len(header) - 1)
    return "\n".join("| " + " | ".join(row) + " |" for row in [header, rule, *rows])


def targets(verdicts):
    return table(["Target", "Measured", "Verdict"], verdicts, numeric=False)


def _cells(results, workload, show):
    found = results.figures.get(workload.name, {})
    return ["" if name not in found else "failed" if found[name].failure else show(found[name]) for name in results.contenders()]


def _medians(results):
    def times(ratios, scale):
        return f"{number(scale(geometric_mean(ratios.values())))}x" if ratios else ""

    def ratios(keep):
        return [times(results.ratios(PEERS, keep), float), times(results.ratios(["source"], keep), lambda ratio: 1 / ratio)]

    rows = []
    for crosses, group in ((False, "one source"), (True, "across sources")):
        for workload in (workload for workload in results.workloads if workload.crosses == crosses):
            name = workload.name + " †" * (workload.sources == {"influxdb"})
            rows.append([name, *_cells(results, workload, lambda f: number(f.median)), *ratios(lambda other: other is workload)])
        blanks = [""] * len(results.contenders())
        rows.append([f"**Geometric mean, {group}**", *blanks, *ratios(lambda other: other.crosses == crosses)])
    return table(["Workload", *map(TITLES.get, results.contenders()), "Best peer / Tributary", "Tributary / source"], rows)


def _details(results):
    def show(figures):
        text = f"{number(figures.p99)} ({len(figures.seconds)})"
        return f"{text} / {number(figures.bytes_moved / 1e6)} / {figures.peak_bytes / 1e6:,.0f}" if figures.peak_bytes else text

    rows = [[workload.name, *_cells(results, workload, show)] for workload in results.workloads]
    return table(["Workload", *map(TITLES.get, results.contenders())], rows)


def _exports(exports):
    def row(name, export):
        peak = f"{export.peak_bytes / 1e6:,.0f}" if export.peak_bytes else ""
        figures = export.seconds, export.first_seconds, export.points / export.seconds / 1e6
        figures += export.cpu_seconds, export.source_cpu_seconds, export.bytes / 1e6
        return [(TITLES | {"serial": "Tributary, serial collector"}).get(name, name), *map(number, figures), peak]

    header = ["Program", "Median seconds", "First run", "M points a second", "CPU seconds", "The stand-in's CPU seconds", "MB of files", "Peak resident MB"]
    return table(header, [row(*export) for export in exports.items()])


def mean(target, ratios, holds):
    if not ratios:
        return [target, "", "not measured"]
    value = geometric_mean(ratios.values())
    return [target, f"{number(value)}x over {len(ratios)}", "met" if holds(value) else "**missed**"]


def every(target, ratios, holds, worst=min):
    if not ratios:
        return [target, "", "not measured"]
    misses = [name for name in ratios if not holds(name)]
    shown = ", ".join(f"{name} {number(ratios[name])}x" for name in misses or [worst(ratios, key=ratios.get)])
    held = f"{len(ratios) - len(misses)} of {len(ratios)}; {'not' if misses else 'the worst is'} {shown}"
    return [target, held, "**missed**" if misses else "met"]


def is_close(ours, source):
    return ours.median <= source.median * 1.15 + 1


def _verdicts(results):
    def close_to_source(name):
        return is_close(results.figures[name]["tributary"], results.figures[name]["source"])

    def operators(engine):
        return {name: millis / max(results.operators["Tributary"][name], 0.1) for name, millis in results.operators.get(engine, {}).items()}

    across = results.ratios(PEERS, lambda workload: workload.crosses)
    overhead = {name: 1 / ratio for name, ratio in results.ratios(["source"], lambda workload: workload.callers == 1).items()}
    datafusion = operators("DataFusion")
    yield mean("5x the best peer, geometric mean", results.ratios(PEERS), lambda value: value >= 5)
    yield mean("The same, across sources only", across, lambda value: value >= 5)
    yield every("Behind neither peer across sources", across, lambda name: across[name] >= 1)
    yield every("Within 15% + 1 ms of the source alone", overhead, close_to_source, max)
    for workload in results.workloads:
        if workload.callers > 1 and (ours := results.of(workload, "tributary")) and (source := results.of(workload, "source")):
            rates = f"{ours.rate / source.rate:.0%}: {ours.rate:,.0f} and {source.rate:,.0f} requests a second"
            yield [f"70% of the source's rate under {workload.callers} callers", rates, "met" if ours.rate >= 0.7 * source.rate else "**missed**"]
    yield mean("Native takes at most 1.5x the JVM's time, geometric mean", results.ratios(["native"]), lambda value: value <= 1.5)
    yield mean("Operators as fast as DataFusion, geometric mean", datafusion, lambda value: value >= 1)
    yield every("No operator under half of DataFusion's speed", datafusion, lambda name: datafusion[name] >= 0.5)
    yield mean("Operators twice as fast as Trino, geometric mean", operators("Trino"), lambda value: value >= 2)
    if results.serving:
        yield from results.serving.verdicts()
    if results.streaming:
        wanted, rows, size, seconds, peak = results.streaming
        measured = f"{rows:,} rows, {size / 1e6:,.0f} MB in {seconds:.1f} s" + (f", peak resident {peak / 1e6:.0f} MB" if peak else "")
        yield [f"{wanted:,} rows stream in a 256 MB heap and 256 MB off-heap", measured, "met" if rows == wanted else "**missed**"]
    if results.exports:
        ours, script = results.exports["tributary"], results.exports["pyarrow"]
        ratio = script.seconds / ours.seconds
        measured = f"{number(ratio)}x: {number(ours.seconds)} s and {number(script.seconds)} s"
        yield [f"{ours.points:,} points are exported in a 256 MB heap, as fast as by a pyarrow script", measured, "met" if ratio >= 1 else "**missed**"]
        yield ["The same, twice as fast", measured, "met" if ratio >= 2 else "**missed**"]
