"""Core's limit on the number of files that one table scan may open."""

import bisect
import math

from pyarrow import flight

from .measurement import FILE_NANOSECONDS

_MIRRORED = {"=": "=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}


def check(measurement, parent, limit):
    """Refuses a scan that a real server would refuse. `parent` is the node above it in the optimised plan."""
    first, last = -math.inf, math.inf
    if parent and parent.display().startswith("Filter:"):
        first, last = _bounds(parent.to_variant().predicate())
    if first > last:
        raise flight.FlightInternalError(
            "External error: provided filters on time column did not produce a valid set of boundaries"
        )
    files = measurement.files
    start = bisect.bisect_left(files, first, key=lambda file: (file + 1) * FILE_NANOSECONDS - 1)
    end = bisect.bisect_right(files, last, key=lambda file: file * FILE_NANOSECONDS)
    if end - start > limit:
        raise flight.FlightInternalError(
            f"External error: Query would exceed file limit of {limit} parquet files. Narrow its time range."
        )


def _bounds(predicate):
    """The first and last instant that ANDed comparisons of `time` with a constant allow."""
    unbounded = -math.inf, math.inf
    if predicate.variant_name() != "BinaryExpr":
        return unbounded
    binary = predicate.to_variant()
    left, operator, right = binary.left(), binary.op(), binary.right()
    if operator == "AND":
        firsts, lasts = zip(_bounds(left), _bounds(right))
        return max(firsts), min(lasts)
    if operator not in _MIRRORED:
        return unbounded
    if left.variant_name() == "Literal":
        left, operator, right = right, _MIRRORED[operator], left
    if (left.variant_name(), right.variant_name()) != ("Column", "Literal") or left.to_variant().name() != "time":
        return unbounded
    instant, _ = right.to_variant().value_timestamp()
    if instant is None:
        return unbounded
    return {
        "=": (instant, instant),
        "<": (-math.inf, instant - 1),
        "<=": (-math.inf, instant),
        ">": (instant + 1, math.inf),
        ">=": (instant, math.inf),
    }[operator]
