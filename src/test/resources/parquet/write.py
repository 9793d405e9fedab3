"""Writes a table of every type and so many rows into a directory, once for each way in which pyarrow can store it."""

import decimal
import os
import random
import sys

import pyarrow as pa
import pyarrow.parquet as pq

directory, ROWS = sys.argv[1], int(sys.argv[2])
dice = random.Random(1)
decimal.getcontext().prec = 80


def integer(least, greatest):
    return lambda: dice.choice([least, greatest, 0, dice.randint(least, greatest), dice.randint(0, 99)])


def signed(bits):
    return integer(-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)


def number(digits, scale):
    return lambda: decimal.Decimal(integer(1 - 10**digits, 10**digits - 1)()).scaleb(-scale)


def real():
    return dice.choice([-0.0, float("inf"), float("-inf"), float("nan"), dice.uniform(-1e4, 1e4), dice.random()])


def text():
    return dice.choice(["", "é", "日本", "😀", "shared-prefix-"]) * dice.randint(0, 3) + str(dice.randint(0, 999))[1:]


def maybe(value):
    return lambda: None if dice.random() < 0.2 else value()


def several(value):
    return lambda: [value() for _ in range(dice.choice([0, 1, 2, 5]))]


def stretches(value):
    """Runs of one value, of values without NULLs, and of both mixed."""
    values = []
    while len(values) < ROWS:
        one = maybe(value)()
        make = dice.choice([lambda: one, value, maybe(value)])
        values += [make() for _ in range(dice.choice([1, 9, 70, 400]))]
    return values[:ROWS]


point = pa.struct([("x", pa.int32()), ("tags", pa.list_(pa.string()))])
columns = {
    "flag": (pa.bool_(), lambda: dice.random() < 0.5),
    **{f"i{bits}": (getattr(pa, f"int{bits}")(), signed(bits)) for bits in (8, 16, 32, 64)},
    **{f"u{bits}": (getattr(pa, f"uint{bits}")(), integer(0, 2**bits - 1)) for bits in (8, 16, 32, 64)},
    "f32": (pa.float32(), real),
    "f64": (pa.float64(), real),
    "d4": (pa.decimal128(4, 1), number(4, 1)),
    "d18": (pa.decimal128(18, 6), number(18, 6)),
    "d25": (pa.decimal128(25, 2), number(17, 2)),
    "d38": (pa.decimal128(38, 10), number(38, 10)),
    "d50": (pa.decimal256(50, 3), number(38, 3)),
    "text": (pa.string(), text),
    "bytes": (pa.binary(), lambda: dice.randbytes(dice.randint(0, 20))),
    "fixed": (pa.binary(5), lambda: dice.randbytes(5)),
    "day": (pa.date32(), signed(32)),
    "ms": (pa.timestamp("ms"), integer(-9223372036854, 9223372036854)),
    "us": (pa.timestamp("us", "UTC"), integer(-9223372036854775, 9223372036854775)),
    "ns": (pa.timestamp("ns"), integer(-(2**63) + 10**15, 2**63 - 1)),
    "clock": (pa.time32("s"), integer(0, 86399)),
    "nothing": (pa.null(), lambda: None),
    "list": (pa.list_(pa.int64()), several(maybe(signed(64)))),
    "lists": (pa.list_(pa.list_(pa.string())), several(maybe(several(maybe(text))))),
    "map": (pa.map_(pa.string(), pa.float64()), several(lambda: (text(), maybe(real)()))),
    "points": (pa.list_(point), several(maybe(lambda: {"x": maybe(signed(32))(), "tags": maybe(several(text))()}))),
    "point": (point, lambda: {"x": maybe(signed(32))(), "tags": maybe(several(text))()}),
}
table = pa.table({name: pa.array(stretches(value), kind) for name, (kind, value) in columns.items()})
table = table.append_column("f16", table["f32"].cast(pa.float16()))
table = table.append_column(pa.field("required", pa.int64(), False), pa.array(range(ROWS)))

integers = [name for name in columns if name[0] in "iu"] + ["day", "ms", "ns", "required"]
fixed = ["d4", "d18", "d38", "fixed"]
deltas = {name: "DELTA_BINARY_PACKED" for name in integers + ["list.list.element"]}
encodings = {
    "dictionary": {},
    "fallback": {"dictionary_pagesize_limit": 200},
    "plain": {"use_dictionary": False, "column_encoding": {"flag": "PLAIN"}},
    "delta": {
        "use_dictionary": False,
        "column_encoding": deltas | {"flag": "RLE"} | {name: "DELTA_BYTE_ARRAY" for name in fixed + ["text", "bytes"]},
    },
    "split": {
        "use_dictionary": False,
        "column_encoding": {name: "BYTE_STREAM_SPLIT" for name in integers + fixed + ["f32", "f64"]}
        | {name: "DELTA_LENGTH_BYTE_ARRAY" for name in ["text", "bytes"]},
    },
}
small = {"data_page_size": 600, "write_batch_size": 37, "row_group_size": 1100, "write_page_checksum": True}
forms = {
    f"{name}-v{version}-{size}": options | {"data_page_version": f"{version}.0"} | (small if size == "small" else {})
    for name, options in encodings.items()
    for version in (1, 2)
    for size in ("small", "whole")
}
forms |= {
    f"{codec}-v{version}": {"compression": codec, "data_page_version": f"{version}.0"}
    for codec in ("snappy", "gzip", "zstd", "lz4", "brotli")
    for version in (1, 2)
}
forms |= {
    "zstd-22": {"compression": "zstd", "compression_level": 22},
    "int96": {"use_deprecated_int96_timestamps": True},
    "integer-decimals": {"store_decimal_as_integer": True},
    "item-lists": {"use_compliant_nested_type": False},
    "no-statistics": {"write_statistics": False, "write_page_index": True},
}

for name, options in forms.items():
    codec = {"compression": "snappy" if "small" in name else "none"}
    pq.write_table(table, os.path.join(directory, name + ".parquet"), store_schema=False, **(codec | options))
