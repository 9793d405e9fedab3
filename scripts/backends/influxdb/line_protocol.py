"""Parses line protocol into points."""

import math
import re
import time
from typing import NamedTuple

_NAME = r"(?:[^\\ ,=]|\\.)+"
_VALUE = r'"(?:[^"\\]|\\.)*"|[^ ,"\r\n]+'
_LINE = re.compile(
    rf"((?:[^\\ ,\n]|\\.)+)((?:,{_NAME}={_NAME})*) +({_NAME}=(?:{_VALUE})(?:,{_NAME}=(?:{_VALUE}))*)"
    r"(?: +(-?\d+))? *\r?(?:\n|\Z)"
)
_BLANK = re.compile(r"(?:\s+|#.*)*")
_TAG = re.compile(f"({_NAME})=({_NAME})")
_FIELD = re.compile(f"({_NAME})=({_VALUE}),?")
_FLOAT = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_BOOLEANS = dict.fromkeys("t T true True TRUE".split(), True) | dict.fromkeys("f F false False FALSE".split(), False)
_INTEGERS = {"i": ("integer", -(2**63), 2**63), "u": ("uinteger", 0, 2**64)}
_NANOSECONDS = {"second": 10**9, "millisecond": 10**6, "microsecond": 10**3, "nanosecond": 1}


class Point(NamedTuple):
    measurement: str
    time: int
    values: list  # of (column, kind, value), where kind is "tag" or the type of a field


def parse(text, precision):
    if precision != "auto" and precision not in _NANOSECONDS:
        raise ValueError(f"unknown precision '{precision}'")
    now = time.time_ns()
    position = 0
    while (position := _BLANK.match(text, position).end()) < len(text):
        line = _LINE.match(text, position)
        if not line:
            raise ValueError("cannot parse line: " + text[position : position + 200].partition("\n")[0])
        measurement, tags, fields, stamp = line.groups()
        values = [(_unescape(key), "tag", _unescape(value)) for key, value in _TAG.findall(tags)]
        values += [(_unescape(key), *_field(value)) for key, value in _FIELD.findall(fields)]
        yield Point(_unescape(measurement), _nanoseconds(int(stamp), precision) if stamp else now, values)
        position = line.end()


def _unescape(name):
    return re.sub(r"\\([ ,=\\])", r"\1", name) if "\\" in name else name


def _field(text):
    if text[0] == '"':
        return "string", re.sub(r'\\(["\\])', r"\1", text[1:-1])
    if text in _BOOLEANS:
        return "boolean", _BOOLEANS[text]
    if text[-1] in _INTEGERS:
        kind, low, high = _INTEGERS[text[-1]]
        if low <= (value := int(text[:-1])) < high:
            return kind, value
    elif _FLOAT.fullmatch(text) and math.isfinite(value := float(text)):
        return "float", value
    raise ValueError(f"invalid field value: {text}")


def _nanoseconds(stamp, precision):
    if precision == "auto":
        # The coarsest unit that puts the point before the year 2128.
        unit = next((unit for unit in _NANOSECONDS.values() if abs(stamp) * unit < 5 * 10**18), 1)
    else:
        unit = _NANOSECONDS[precision]
    if not -(2**63) <= stamp * unit < 2**63:
        raise ValueError(f"timestamp out of range: {stamp}")
    return stamp * unit
