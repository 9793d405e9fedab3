"""The workloads, their tables and their parameters."""

import random
import re
import tomllib
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from pathlib import Path

BENCH = Path(__file__).parent.parent
DATA = tomllib.loads((BENCH / "data.toml").read_text())
SOURCE_OF = {table: kind for kind in ("clickhouse", "csv", "influxdb") for table in [*DATA[kind], *DATA["tpch"].get(kind, [])]}
PLACEHOLDER = re.compile(r"\{(\w+)}")


@dataclass(frozen=True)
class Size:
    name: str
    rows: int
    tpch_scale: float

    def counts(self):
        return {"rows": self.rows, "points": self.rows // 2, "users": self.rows // 10, "jobs": self.rows // 100}


SIZES = {size.name: size for size in (Size("small", 10**5, 0.01), Size("usual", 10**7, 1), Size("large", 10**8, 1))}


@dataclass(frozen=True)
class Workload:
    name: str
    sql: str
    source: str = ""
    fetch: dict = field(default_factory=dict)
    callers: int = 1
    spec: dict = field(default_factory=dict)  # further keys of its pipeline

    @property
    def tables(self):
        return SOURCE_OF.keys() & re.findall(r"\w+", self.sql)

    @property
    def sources(self):
        return {SOURCE_OF[table] for table in self.tables}

    @property
    def crosses(self):
        return len(self.sources) > 1

    def parameters(self, size, request):
        """The values for the request of this number, which are the same for every contender."""
        values = _values(size, random.Random(f"{self.name} {request}"))
        return {name: values[name] for name in PLACEHOLDER.findall(self.sql)}


def load():
    return [Workload(name, **keys) for name, keys in tomllib.loads((BENCH / "workloads.toml").read_text()).items()]


def bind(sql, parameters):
    return PLACEHOLDER.sub(lambda match: literal(parameters[match[1]]), sql)


def literal(value):
    if isinstance(value, int):
        return str(value)
    if isinstance(value, list):
        return ", ".join(f"({literal(item)})" if isinstance(item, list) else literal(item) for item in value)
    return {datetime: "TIMESTAMP ", date: "DATE ", str: ""}[type(value)] + f"'{value}'"


def _values(size, chance):
    below = chance.randrange
    start = datetime(2026, 1, 1)
    since = start + timedelta(minutes=below(42 * 60))
    result_rows = min(size.rows // 10, 10**6)
    first = below(size.rows - result_rows)
    day = date(1993, 1, 1) + timedelta(below(730))
    return {
        "id": below(size.rows),
        "user": below(size.counts()["users"]),
        "least": below(50),
        "host": f"host-{below(1000)}",
        "owner": f"owner-{below(10)}",
        "country": f"country-{below(20)}",
        "recently": start + timedelta(days=1, seconds=below(3600)),
        "since": since,
        "until": since + timedelta(hours=6),
        "first": first,
        "last": first + result_rows,
        "late_1998": date(1998, 12, 1) - timedelta(60 + below(60)),
        "march_1995": date(1995, 3, 1 + below(31)),
        "segment": chance.choice(["AUTOMOBILE", "BUILDING", "FURNITURE", "HOUSEHOLD", "MACHINERY"]),
        "continent": chance.choice(["AFRICA", "AMERICA", "ASIA", "EUROPE", "MIDDLE EAST"]),
        "day": day,
        "month_later": day + timedelta(30),
        "quarter_later": day + timedelta(91),
        "year_later": day + timedelta(365),
        "ceiling": 1000 + below(9000),
    }
