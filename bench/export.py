"""The script that an export is compared with: a Flight stream into one zstd Parquet file.

usage: export.py PORT DATABASE SQL FILE. It prints the seconds that the export itself took, on the clock and of CPU.
"""

import json
import os
import sys
import time

from pyarrow import Table, flight, parquet

ROW_GROUP_ROWS = 1 << 20

port, database, sql, path = sys.argv[1:]
start, cpu = time.perf_counter(), time.process_time()
ticket = flight.Ticket(json.dumps({"database": database, "sql_query": sql}).encode())
reader = flight.connect(f"grpc://127.0.0.1:{port}").do_get(ticket).to_reader()
with open(path, "wb") as file:
    with parquet.ParquetWriter(file, reader.schema, compression="zstd") as writer:
        # A row group for each small batch would be slower, and compress less.
        batches, rows = [], 0
        for batch in reader:
            batches.append(batch)
            rows += batch.num_rows
            if rows + batch.num_rows > ROW_GROUP_ROWS:
                writer.write_table(Table.from_batches(batches))
                batches, rows = [], 0
        if batches:
            writer.write_table(Table.from_batches(batches))
    file.flush()
    os.fsync(file.fileno())
print(time.perf_counter() - start, time.process_time() - cpu)
