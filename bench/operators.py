"""DataFusion's side of OperatorBench: the same workloads, tables, arguments and output."""

import re
import sys
import time
from pathlib import Path

import datafusion
import pyarrow as pa
import pyarrow.compute as pc

BATCH_ROWS = 8192
MIN_RUNS = 5
MIN_SECONDS = 2


def unsigned(number):
    return pa.scalar(number, pa.uint64())


def count(rows):
    return pa.array(range(rows), pa.int64())


def scrambled(rows, salt):
    """53 bits for each row, as OperatorTables.scrambled gives them."""
    word = pc.multiply(pc.add(count(rows), salt << 40).cast(pa.uint64()), unsigned(0x9E3779B97F4A7C15))
    word = pc.bit_wise_xor(word, pc.shift_right(word, unsigned(32)))
    return pc.shift_right(pc.multiply(word, unsigned(0xBF58476D1CE4E5B9)), unsigned(11)).cast(pa.int64())


def modulo(numbers, divisor):
    return pc.subtract(numbers, pc.multiply(pc.divide(numbers, divisor), divisor))


def fraction(numbers):
    return pc.divide(numbers.cast(pa.float64()), 2.0**53)


def text(prefix, numbers):
    return pc.binary_join_element_wise(prefix, numbers.cast(pa.string()), "")


def tables(rows):
    keys = rows // 10
    few = modulo(scrambled(rows, 1), 1000)
    many = modulo(scrambled(rows, 2), keys)
    return {
        "facts": {
            "id": count(rows),
            "few": few,
            "many": many,
            "value": fraction(scrambled(rows, 3)),
            "host": text("host-", few),
            "visitor": text("visitor-number-", many),
        },
        "dims": {"key": modulo(pc.multiply(count(keys), 7919), keys), "weight": fraction(scrambled(keys, 4))},
        "hosts": {"key": count(1000), "region": text("region-", modulo(count(1000), 10))},
    }


def timed(work):
    cpu, start = time.process_time(), time.perf_counter()
    work()
    return time.perf_counter() - start, time.process_time() - cpu


def least(work, seconds=0):
    """The least seconds, and the least seconds of CPU."""
    runs, end = [], time.perf_counter() + seconds
    while len(runs) < MIN_RUNS or time.perf_counter() < end:
        runs.append(timed(work))
    return [min(figures) for figures in zip(*runs)]


def measure(context, sql):
    """Like OperatorBench, this leaves planning out and drops each batch of the result, as EXPLAIN ANALYZE does."""
    whole = least(lambda: context.sql(f"EXPLAIN ANALYZE {sql}").collect(), MIN_SECONDS)
    planning = least(lambda: context.sql(sql).execution_plan())
    rows = sum(batch.num_rows for batch in context.sql(sql).collect())
    return whole[0] - planning[0], whole[1] - planning[1], rows


def main(rows="4000000", pattern=".*", threads=None):
    threads = int(threads or pa.cpu_count())
    context = datafusion.SessionContext(datafusion.SessionConfig().with_target_partitions(threads))
    for name, columns in tables(int(rows)).items():
        batches = pa.table(columns).to_batches(BATCH_ROWS)
        context.register_record_batches(name, [batches[i::threads] for i in range(min(threads, len(batches)))])
    for line in Path(__file__).with_name("operators.txt").read_text().splitlines():
        name, _, sql = line.partition(": ")
        if line.startswith("#") or not re.fullmatch(pattern, name):
            continue
        wall, cpu, count_of_rows = measure(context, sql)
        print(f"{name}\t{wall * 1000:.2f}\t{cpu * 1000:.2f}\t{count_of_rows}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
