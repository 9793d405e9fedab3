"""The databases and their measurements."""

import dataclasses
import re
import shutil
import threading
from collections import defaultdict

import pyarrow as pa

from .engine import Snapshot
from .measurement import Measurement, table_of


@dataclasses.dataclass(frozen=True)
class Behaviour:
    file_limit: int = 432
    keep_alive_ms: int = 5000
    delay_ms: int = 0  # before a query runs, as when a real server has no free permit
    fail_after_rows: int = -1  # when not negative, a stream fails once it has sent this many


class Database:
    def __init__(self, behaviour):
        self.behaviour = behaviour
        self.measurements = {}
        self._lock = threading.Lock()
        self._snapshot = None

    def write(self, points):
        grouped = defaultdict(list)
        for point in points:
            grouped[point.measurement].append(point)
        self.append({name: table_of(group) for name, group in grouped.items()})

    def append(self, tables, distinct=False):
        """Adds all of the rows or none."""
        with self._lock:
            self.measurements = self.measurements | {
                name: self.measurements.get(name, Measurement(name)).plus(rows, distinct)
                for name, rows in tables.items()
            }
            self._snapshot = None

    def snapshot(self):
        with self._lock:
            self._snapshot = self._snapshot or Snapshot(self.measurements)
            return self._snapshot


class Storage:
    def __init__(self, behaviour):
        self._behaviour = behaviour
        self.databases = {}

    def create(self, name):
        """The database of this name, made if it is new."""
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_/-]{0,63}", name):
            raise ValueError(f"invalid database name: {name}")
        return self.databases.setdefault(name, Database(self._behaviour))

    def save(self, directory):
        draft, final = directory / "points.new", directory / "points"
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        for name, database in self.databases.copy().items():
            folder = draft / name.encode().hex()
            folder.mkdir()
            for number, measurement in enumerate(database.measurements.values()):
                with pa.ipc.new_file(str(folder / f"{number}.arrow"), measurement.table.schema) as writer:
                    writer.write(measurement.table)
        shutil.rmtree(final, ignore_errors=True)
        draft.rename(final)

    def load(self, directory):
        for folder in directory.glob("points/*"):
            database = self.create(bytes.fromhex(folder.name).decode())
            for file in folder.iterdir():
                table = pa.ipc.open_file(pa.OSFile(str(file))).read_all()
                name = table.schema.metadata[b"iox::measurement::name"].decode()
                database.measurements[name] = Measurement(name, table)
