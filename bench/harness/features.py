"""The CPU time of SQL's features, over ClickHouse and over a file, beside ClickHouse's for the same answer."""

import re
from dataclasses import replace
from statistics import geometric_mean

from . import report
from .client import Client
from .contenders import JSON_ARRAY
from .section import Case, Pace, Way, definition
from .sources import DATABASE, Cache, clickhouse_source, start_clickhouse
from .workloads import bind

TITLE = "Features"
PACE = Pace(seconds=0.05, warm=0.8, checked_requests=2)
FEW_ROWS = 1000
LIST_LENGTH = 5000
SHOWN = 6
PLACES = ("clickhouse", "csv")


def measure(section):
    features = definition("features")
    counts = {"few": FEW_ROWS, "many": min(section.size.rows, 300_000)}
    cache = Cache(section.stack, "features", (features["visits"], counts))
    clickhouse = start_clickhouse(section.stack, section.work, cache)
    client = Client(clickhouse.port)
    cache.once("tables", lambda: _fill(client, features["visits"], counts, cache.directory))
    definitions = []
    for size in counts:
        definitions.append(clickhouse_source(clickhouse, f"clickhouse_{size}"))
        definitions.append({"name": f"csv_{size}", "type": "csv", "path": str(cache.directory / f"{size}.csv")})
    queries = features["queries"].items()
    cases = section.chosen([Case(f"{name}-{size}", draw=_draws(rows), **keys) for name, keys in queries for size, rows in counts.items()])
    service = section.start(definitions, [_placed(case, place) for case in cases for place in PLACES], source=clickhouse)

    def ours(place):
        return Way(lambda case, parameters: service.ask(_placed(case, place), parameters), service.clocks, service.rows)

    def alone(case, parameters):
        return client.call(JSON_ARRAY, bind(_placed(replace(case, sql=case.source or case.sql), "clickhouse").sql, parameters))

    ways = {"source": Way(alone, service.clocks[1:])} | {place: ours(place) for place in PLACES}
    for place in PLACES:
        section.timer.warm(ways[place], cases, section.warm_seconds / len(PLACES))
    ratios = {}
    for case in cases:
        figures = section.time_apart(ways, case)
        name, _, size = case.name.rpartition("-")
        for place in PLACES:
            if {place, "source"} <= figures.keys():
                ratios.setdefault((place, counts[size]), {})[name] = sum(figures[place].cpu) / figures["source"].cpu[0]
                section.explain(service, _placed(case, place))
    return [
        "The CPU time of Tributary and its source together, divided by that of ClickHouse alone for the same answer.",
        report.table(["Table", "Rows", "Geometric mean", "The worst"], [_row(*key, found) for key, found in sorted(ratios.items())], numeric=False),
    ]


def _fill(client, visits, counts, directory):
    client.call("/", f"CREATE DATABASE IF NOT EXISTS {DATABASE}")
    for size, rows in counts.items():
        table, select = f"{DATABASE}.clickhouse_{size}", re.sub(r"\bh\(", "cityHash64(number, ", visits.format(rows=rows))
        client.call("/?wait_end_of_query=1", f"CREATE OR REPLACE TABLE {table} ORDER BY id AS {select}")
        file = client.call("/?format_csv_null_representation=&date_time_output_format=iso", f"SELECT * FROM {table} FORMAT CSVWithNames")
        (directory / f"{size}.csv").write_bytes(file)


def _draws(rows):
    def keys(chance):
        return chance.sample(range(max(rows, 2 * LIST_LENGTH)), LIST_LENGTH)

    return {
        "customers": keys,
        "sensors": lambda chance: [f"sensor-{key}" for key in [chance.randrange(20), *keys(chance)]],
        "weights": lambda chance: [[key, key % 7] for key in keys(chance)],
    }


def _placed(case, place):
    return replace(case, name=f"{case.name}-{place}", sql=case.sql.replace("visits", f"{place}_{case.name.rpartition('-')[2]}"))


def _row(place, rows, ratios):
    worst = ", ".join(f"{name} {ratios[name]:.1f}x" for name in sorted(ratios, key=ratios.get, reverse=True)[:SHOWN])
    return [place, f"{rows:,}", f"{report.number(geometric_mean(ratios.values()))}x over {len(ratios)}", worst]
