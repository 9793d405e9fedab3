"""The queries that the stand-in has received, for tests to inspect."""

import itertools
from collections import deque
from dataclasses import asdict, dataclass

KEPT = 20_000


@dataclass
class Entry:
    id: int
    rpc: str
    database: str
    sql: str
    params: dict
    headers: dict
    state: str = "running"
    rows: int = 0


class History:
    def __init__(self):
        self._entries = deque(maxlen=KEPT)
        self._ids = itertools.count(1)

    def begin(self, rpc, database, sql, params, headers):
        entry = Entry(next(self._ids), rpc, database, sql, params, headers)
        self._entries.append(entry)
        return entry

    def list(self, database=None):
        return [asdict(entry) for entry in self._entries.copy() if database in (None, entry.database)]
