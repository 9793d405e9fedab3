"""A stand-in for InfluxDB 3 Core: Flight and the write API over DataFusion 44, with the data in memory."""

import argparse
import os
import sys
import threading
from pathlib import Path

import lifetime

lifetime.hold_signals()

from .auth import Auth
from .flight_service import FlightService
from .history import History
from .http_service import HttpService
from .storage import Behaviour, Storage


def parse_options():
    parser = argparse.ArgumentParser(prog="scripts/backend influxdb", description=__doc__)
    parser.add_argument("--port", type=int, required=True, help="Flight port")
    parser.add_argument("--http-port", type=int, required=True, help="port of the write API")
    parser.add_argument("--data", type=Path, help="directory that keeps the points between runs")
    parser.add_argument("--token", help="the token that requests must carry (default: none is needed)")
    parser.add_argument("--file-limit", type=int, default=Behaviour.file_limit, help="default %(default)s")
    parser.add_argument("--tls-cert", type=Path, help="PEM certificate chain for the Flight port")
    parser.add_argument("--tls-key", type=Path, help="its PEM private key")
    options = parser.parse_args()
    if bool(options.tls_cert) != bool(options.tls_key):
        parser.error("--tls-cert and --tls-key go together")
    return options


def main():
    options = parse_options()
    lifetime.require_free(options.port, options.http_port)
    storage = Storage(Behaviour(file_limit=options.file_limit))
    if options.data:
        storage.load(options.data)
    auth, history = Auth(options.token), History()
    tls = options.tls_cert and (options.tls_cert.read_bytes(), options.tls_key.read_bytes())
    flight = FlightService(lifetime.HOST, options.port, tls, storage, auth, history)
    http = HttpService(lifetime.HOST, options.http_port, storage, auth, history)
    for serve in (flight.serve, http.serve_forever):
        threading.Thread(target=serve, daemon=True).start()
    lifetime.wait_for_end()
    if options.data:
        storage.save(options.data)
    sys.stdout.flush()
    # An orderly shutdown would wait for every open stream.
    os._exit(0)


main()
