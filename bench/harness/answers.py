"""Compares the contenders' answers."""

import math
import re
from datetime import UTC, date, datetime

FEW_ROWS = 5000
TOLERANCE = 1e-9
_INSTANT = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:")


def digest(rows):
    """A few rows as they are, in order. Many rows as their count and checksums, in which order does not matter."""
    columns = [_plain(column) for column in zip(*rows)]
    if len(rows) <= FEW_ROWS:
        return list(zip(*columns))
    inexact = [any(isinstance(value, float) for value in column) for column in columns]
    hashes = list(map(hash, zip(*(column for column, rough in zip(columns, inexact) if not rough)))) or [0] * len(rows)
    # The weights tie each float to the rest of its row.
    weights = [1 + value % 1000 for value in hashes]
    return [(len(rows), sum(hashes), *(math.sumprod(weights, c) for c, rough in zip(columns, inexact) if rough))]


def difference(ours, theirs):
    """The first difference between two digests, in words, or None."""
    if len(ours) != len(theirs):
        return f"{len(ours)} rows, not {len(theirs)}"
    for left, right in zip(ours, theirs):
        if len(left) != len(right) or not all(map(_same, left, right)):
            return f"{left}, not {right}"
    return None


def _same(left, right):
    kinds = {type(left), type(right)}
    return math.isclose(left, right, rel_tol=TOLERANCE) if float in kinds and kinds <= {int, float} else left == right


def _plain(column):
    sample = str(next((value for value in column if value is not None), ""))
    if not _INSTANT.match(sample):
        return [str(value) for value in column] if isinstance(column[0], date) else column
    instants = {value: _instant(value) for value in set(column) if value is not None}
    return [instants.get(value) for value in column]


def _instant(value):
    instant = datetime.fromisoformat(str(value))
    return instant.replace(tzinfo=instant.tzinfo or UTC).astimezone(UTC).isoformat()
