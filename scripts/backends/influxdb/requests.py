"""Reads the two forms in which a query arrives: a JSON ticket, and a Flight SQL command."""

import json

from .errors import InvalidArgument

_STATEMENT_QUERY = b"type.googleapis.com/arrow.flight.protocol.sql.CommandStatementQuery"
_DATABASE_KEYS = ("database", "namespace_name", "bucket", "bucket-name")
_DATABASE_HEADERS = ("database", "bucket", "bucket-name", "iox-namespace-name")


def read_ticket(data):
    """The database, SQL and parameters."""
    try:
        ticket = json.loads(data.decode())
        (database,) = (ticket[key] for key in _DATABASE_KEYS if key in ticket)
        sql, params, language = ticket["sql_query"], ticket.get("params", {}), ticket.get("query_type", "sql")
        valid = (
            isinstance(database, str)
            and isinstance(sql, str)
            and language in ("sql", "influxql")
            and not any(isinstance(value, (list, dict)) for value in params.values())
        )
    except (ValueError, KeyError, TypeError, AttributeError):
        valid = False
    if not valid:
        raise InvalidArgument("Invalid ticket. Error: Invalid ticket")
    if language != "sql":
        raise InvalidArgument("the stand-in does not run InfluxQL")
    return database, sql, params


def write_ticket(database, sql):
    return json.dumps({"database": database, "sql_query": sql}).encode()


def read_database_header(headers):
    names = {headers[key] for key in _DATABASE_HEADERS if key in headers}
    if not names:
        raise InvalidArgument("no 'database' header in request")
    if len(names) > 1:
        raise InvalidArgument("More than one headers are found in request, with different database names")
    return names.pop()


def read_statement(command):
    """The SQL of a CommandStatementQuery inside a protobuf Any."""
    try:
        envelope = _length_delimited_fields(command)
        if envelope.get(1) == _STATEMENT_QUERY:
            return _length_delimited_fields(envelope.get(2, b"")).get(1, b"").decode()
    except (IndexError, ValueError):
        pass
    raise InvalidArgument("Unsupported FlightSQL message type: the stand-in takes only CommandStatementQuery")


def _length_delimited_fields(data):
    fields, position = {}, 0
    while position < len(data):
        tag, position = _varint(data, position)
        length, position = _varint(data, position)
        if tag & 7 != 2 or position + length > len(data):
            raise ValueError("malformed protobuf")
        fields[tag >> 3] = data[position : position + length]
        position += length
    return fields


def _varint(data, position):
    value = shift = 0
    while True:
        byte = data[position]
        position += 1
        value |= (byte & 0x7F) << shift
        shift += 7
        if byte < 0x80:
            return value, position
