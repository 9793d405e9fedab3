"""The table that the databases and the files hold, its queries, and Tributary's figures beside those of their other readers."""

import duckdb

from . import report
from .contenders import TITLES
from .section import Case, definition

SALES = definition("sales")


def duck():
    return duckdb.connect(config={"autoinstall_known_extensions": False})


def select(rows):
    return SALES["table"].format(rows=rows)


def case(kind, name, sql, rows, source=None):
    """Its table has the name of its kind of source."""
    many = min(rows // 3, 10**6)
    draw = {
        "id": lambda chance: chance.randrange(rows),
        "email": lambda chance: f"u{chance.randrange(rows)}@example.com",
        "least": lambda chance: chance.randrange(500),
        "week": lambda chance: chance.randrange(5),
        "door": lambda chance: f"%door {chance.randrange(100, 1000)}%",
        "first": lambda chance: chance.randrange(1000),
        "last": lambda chance: many + chance.randrange(1000),
    }
    return Case(f"{kind}-{name}", sql.replace("FROM sales", f"FROM {table_of(kind)}"), draw, source)


def table_of(kind):
    return f"{kind}_sales"


def kind_of(case):
    return case.name.partition("-")[0]


def ratios(figures, other):
    """By case, Tributary's median over that of another contender."""
    return {name: found["tributary"].median / found[other].median for name, found in figures.items() if {"tributary", other} <= found.keys()}


def table(figures, others):
    """`others` has the titles of the contenders that are not Tributary, and the first is the one to match."""
    titles = {name: TITLES[name] for name in ("tributary", "native") if any(name in found for found in figures.values())} | others
    reference = next(iter(others))
    against = ratios(figures, reference)
    rows = [
        [name, *(report.number(found[key].median) if key in found else "" for key in titles), f"{against[name]:.2f}x" if name in against else ""]
        for name, found in figures.items()
    ]
    return report.table(["Median milliseconds", *titles.values(), f"Tributary / {others[reference]}"], rows)
