"""The Flight calls that a query makes: Handshake, GetFlightInfo and DoGet."""

import traceback

from pyarrow import flight

from . import file_limit, requests, result_stream
from .auth import token_of
from .errors import status_of


class FlightService(flight.FlightServerBase):
    def __init__(self, host, port, tls, storage, auth, history):
        # pyarrow appends what this returns to the message of every INVALID_ARGUMENT.
        traceback.format_exception = lambda *_, **__: []
        super().__init__(
            f"{'grpc+tls' if tls else 'grpc'}://{host}:{port}",
            auth_handler=_EchoHandshake(),
            tls_certificates=[tls] if tls else None,
            middleware={"call": _CallFactory(auth)},
        )
        self._storage = storage
        self._history = history

    def get_flight_info(self, context, descriptor):
        if descriptor.descriptor_type != flight.DescriptorType.CMD:
            raise NotImplementedError("FlightInfo with a path descriptor")
        headers = context.get_middleware("call").headers
        name, sql = requests.read_database_header(headers), requests.read_statement(descriptor.command)
        entry = self._history.begin("GetFlightInfo", name, sql, {}, headers)
        try:
            snapshot = self._database(name).snapshot()
            schema = snapshot.wire_schema(snapshot.plan(sql, {}))
        except Exception as error:
            entry.state = "failed"
            raise status_of(error) from None
        entry.state = "finished"
        endpoint = flight.FlightEndpoint(requests.write_ticket(name, sql), [])
        return flight.FlightInfo(schema, descriptor, [endpoint], -1, -1)

    def do_get(self, context, ticket):
        call = context.get_middleware("call")
        name, sql, params = requests.read_ticket(ticket.ticket)
        call.entry = entry = self._history.begin("DoGet", name, sql, params, call.headers)
        try:
            database = self._database(name)
            snapshot, behaviour = database.snapshot(), database.behaviour
            frame = snapshot.plan(sql, params)
            for measurement, parent in snapshot.scans(frame.optimized_logical_plan()):
                file_limit.check(measurement, parent, behaviour.file_limit)
            schema = snapshot.wire_schema(frame)
        except Exception as error:
            entry.state = "failed"
            raise status_of(error) from None
        batches = result_stream.batches(frame, schema, behaviour, entry, context.is_cancelled)
        return flight.GeneratorStream(schema, batches)

    def _database(self, name):
        database = self._storage.databases.get(name)
        if database is None:
            raise flight.FlightInternalError(f"Cannot retrieve database: External error: database not found: {name}")
        return database


class _CallFactory(flight.ServerMiddlewareFactory):
    def __init__(self, auth):
        super().__init__()
        self._auth = auth

    def start_call(self, info, headers):
        headers = {key: values[0] for key, values in headers.items() if isinstance(values[0], str)}
        authorization = headers.pop("authorization", None)
        if info.method == flight.FlightMethod.HANDSHAKE:
            token = token_of(authorization)
            return _Call(headers, {"authorization": f"Bearer {token}"} if token else {})
        if not self._auth.allows(authorization):
            raise flight.FlightUnauthenticatedError("Unauthenticated")
        return _Call(headers, {})


class _Call(flight.ServerMiddleware):
    def __init__(self, headers, reply):
        super().__init__()
        self.headers = headers
        self.entry = None
        self._reply = reply

    def sending_headers(self):
        return self._reply

    def call_completed(self, exception):
        # A caller can leave before its stream is first read.
        if self.entry and self.entry.state == "running":
            self.entry.state = "cancelled"


class _EchoHandshake(flight.ServerAuthHandler):
    """Like InfluxDB's handshake, it validates nothing."""

    def authenticate(self, outgoing, incoming):
        try:
            outgoing.write(incoming.read())
        except OSError:
            pass  # The caller sent headers and no payload.

    def is_valid(self, token):
        return b""
