"""Each database's server and its own client: a driver written in C, whose rows orjson writes as an array of objects."""

import json
import re

import MySQLdb
import orjson
import psycopg
import pyarrow.csv
import pymongo
from MySQLdb.constants import FIELD_TYPE
from MySQLdb.converters import conversions
from MySQLdb.cursors import DictCursor
from psycopg.rows import dict_row

from .client import HOST, TIMEOUT_SECONDS
from .sources import DATABASE
from .workloads import PLACEHOLDER

# The administrator that scripts/backend makes.
LOGIN = "admin"
ENVIRONMENT = {"BENCH_LOGIN": LOGIN}
_CREDENTIALS = {"user_env": "BENCH_LOGIN", "pass_env": "BENCH_LOGIN"}
_COLUMNS = """id bigint PRIMARY KEY, sold {} NOT NULL, customer bigint NOT NULL, shop varchar(20) NOT NULL, status varchar(20) NOT NULL,
  amount double precision NOT NULL, price decimal(12, 2) NOT NULL, email varchar(50) NOT NULL, remark varchar(100)"""
_INDEXED = ("customer", "email")


def _csv(rows):
    file = pyarrow.BufferOutputStream()
    pyarrow.csv.write_csv(rows, file, pyarrow.csv.WriteOptions(include_header=False))
    return file.getvalue().to_pybytes()


def _with_markers(sql):
    return PLACEHOLDER.sub(r"%(\1)s", sql)


class Postgres:
    settings = ["-c", "shared_buffers=256MB"]
    errors = psycopg.Error

    def __init__(self, port):
        self._url = f"postgresql://{HOST}:{port}/postgres"
        self._connection = psycopg.connect(self._url, user=LOGIN, password=LOGIN, autocommit=True, prepare_threshold=0)

    def load(self, table, rows):
        self._connection.execute(f"CREATE TABLE {table} ({_COLUMNS.format('timestamp')})")
        with self._connection.cursor().copy(f"COPY {table} FROM STDIN (FORMAT csv)") as copy:
            copy.write(_csv(rows))
        for column in _INDEXED:
            self._connection.execute(f"CREATE INDEX ON {table} ({column})")
        self._connection.execute(f"VACUUM ANALYZE {table}")
        self._cursor = self._connection.cursor(binary=True, row_factory=dict_row)
        return {"connection_string": self._url, "options": {"table": table} | _CREDENTIALS}

    def ask(self, case, parameters):
        rows = self._cursor.execute(_with_markers(case.sql), parameters).fetchall()
        return orjson.dumps(rows, default=lambda decimal: orjson.Fragment(str(decimal)))


class MySql:
    settings = ["--innodb-buffer-pool-size=256M", "--innodb-redo-log-capacity=256M"]
    errors = MySQLdb.Error

    def __init__(self, port):
        self._url = f"mysql://{HOST}:{port}/{DATABASE}"
        # The driver's own conversions of these two are written in Python.
        quick = conversions | {FIELD_TYPE.DATETIME: str, FIELD_TYPE.NEWDECIMAL: orjson.Fragment}
        self._connection = MySQLdb.connect(HOST, LOGIN, LOGIN, port=port, conv=quick, autocommit=True, sql_mode="TRADITIONAL")
        self._cursor = self._connection.cursor(DictCursor)

    def load(self, table, rows):
        for sql in (f"CREATE DATABASE {DATABASE}", f"USE {DATABASE}", f"CREATE TABLE {table} ({_COLUMNS.format('datetime')})"):
            self._cursor.execute(sql)
        self._cursor.executemany(f"INSERT INTO {table} VALUES ({', '.join(['%s'] * rows.num_columns)})", list(zip(*rows.to_pydict().values())))
        self._cursor.execute(f"ALTER TABLE {table} {', '.join(f'ADD INDEX ({column})' for column in _INDEXED)}")
        self._cursor.execute(f"ANALYZE TABLE {table}")
        return {"connection_string": self._url, "options": {"table": table} | _CREDENTIALS}

    def ask(self, case, parameters):
        self._cursor.execute(_with_markers(case.sql), parameters)
        return orjson.dumps(self._cursor.fetchall())


class Mongo:
    settings = []
    errors = pymongo.errors.PyMongoError

    def __init__(self, port):
        self._url = f"mongodb://{HOST}:{port}"
        self._database = pymongo.MongoClient(self._url, serverSelectionTimeoutMS=TIMEOUT_SECONDS * 1000)[DATABASE]
        self._database.command("ping")

    def load(self, table, rows):
        self._collection = self._database[table]
        self._collection.insert_many(rows.drop_columns("price").to_pylist())
        self._collection.create_indexes([pymongo.IndexModel(column) for column in ("id", *_INDEXED)])
        return {"connection_string": self._url, "options": {"database": DATABASE, "collection": table}}

    def ask(self, case, parameters):
        condition = json.loads(PLACEHOLDER.sub(lambda match: json.dumps(parameters[match[1]]), case.source))
        fields = dict.fromkeys(re.match("SELECT (.*) FROM", case.sql)[1].split(", "), True)
        return orjson.dumps(self._collection.find(condition, fields | {"_id": False}).to_list())


CLIENTS = {"postgres": Postgres, "mysql": MySql, "mongo": Mongo}
