"""InfluxDB's write API, and the endpoints under /standin that a real server lacks."""

import dataclasses
import gzip
import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from . import bulk, line_protocol

REQUEST_BYTES = 10 << 20


class HttpService(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, host, port, storage, auth, history):
        super().__init__((host, port), _Handler)
        self.storage, self.auth, self.history = storage, auth, history


class _Refusal(Exception):
    """Its arguments are the status and the message."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def health(self, query, body):
        return 200, "OK"

    def create_database(self, query, body):
        name = json.loads(body)["db"]
        if name in self.server.storage.databases:
            raise _Refusal(409, "attempted to create a resource that already exists")
        self.server.storage.create(name)
        return 200, None

    def delete_database(self, query, body):
        self._existing(query)
        self.server.storage.databases.pop(query["db"], None)
        return 200, None

    def write(self, query, body):
        points = line_protocol.parse(body.decode(), query.get("precision", "auto"))
        self.server.storage.create(query["db"]).write(points)
        return 204, None

    def list_queries(self, query, body):
        return 200, self.server.history.list(query.get("db"))

    def set_behaviour(self, query, body):
        database = self._existing(query)
        changes = {key: int(value) for key, value in query.items() if key != "db"}
        database.behaviour = dataclasses.replace(database.behaviour, **changes)
        return 204, None

    def generate(self, query, body):
        database = self.server.storage.create(query["db"])
        rows = bulk.rows(body.decode(), int(query["points"]), query.get("tags", "").split(","))
        database.append({query["measurement"]: rows}, distinct=True)
        database.snapshot()
        return 204, None

    ROUTES = {
        ("GET", "/health"): health,
        ("POST", "/api/v3/configure/database"): create_database,
        ("DELETE", "/api/v3/configure/database"): delete_database,
        ("POST", "/api/v3/write_lp"): write,
        ("GET", "/standin/queries"): list_queries,
        ("POST", "/standin/behaviour"): set_behaviour,
        ("POST", "/standin/generate"): generate,
    }

    def _serve(self):
        url = urlsplit(self.path)
        try:
            body = self._body()
            if not self.server.auth.allows(self.headers.get("Authorization")):
                raise _Refusal(401, "the request was not authenticated")
            route = self.ROUTES.get((self.command, url.path))
            if not route:
                raise _Refusal(404, "not found")
            self._reply(*route(self, dict(parse_qsl(url.query)), body))
        except _Refusal as refusal:
            self._reply(refusal.args[0], {"error": refusal.args[1]})
        except KeyError as error:
            self._reply(400, {"error": f"missing field {error}"})
        except (ValueError, TypeError, gzip.BadGzipFile) as error:
            self._reply(400, {"error": str(error)})

    do_GET = do_POST = do_DELETE = _serve

    def _existing(self, query):
        database = self.server.storage.databases.get(query["db"])
        if database is None:
            raise _Refusal(404, "the requested resource was not found")
        return database

    def _body(self):
        if "Transfer-Encoding" in self.headers:
            self.close_connection = True
            raise _Refusal(411, "the stand-in needs a Content-Length")
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if len(body) > REQUEST_BYTES:
            raise _Refusal(413, f"max request size ({REQUEST_BYTES} bytes) exceeded")
        return gzip.decompress(body) if self.headers.get("Content-Encoding") == "gzip" else body

    def _reply(self, status, value):
        body = b"" if value is None else (value if isinstance(value, str) else json.dumps(value)).encode()
        self.send_response(status)
        if status != 204:
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
