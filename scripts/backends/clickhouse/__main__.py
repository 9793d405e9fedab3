"""The ClickHouse engine of libchdb behind its own HTTP handler."""

import argparse
import ctypes
import os
import shutil
import sys
import threading
import time
from pathlib import Path

import lifetime

HERE = Path(__file__).parent
STOP_SECONDS = 5


class Result(ctypes.Structure):
    _fields_ = [("unused", ctypes.c_uint64 * 6), ("error", ctypes.c_char_p)]


def parse_options():
    parser = argparse.ArgumentParser(prog="scripts/backend clickhouse", description=__doc__)
    parser.add_argument("--port", type=int, required=True, help="HTTP port")
    parser.add_argument("--data", type=Path, required=True, help="directory that keeps the tables")
    parser.add_argument("--tcp-port", type=int, help="native port, which two_shards, a cluster of this server twice, uses")
    parser.add_argument("--zone", default="America/St_Johns", help="the server's time zone (%(default)s)")
    return parser.parse_args()


def prepare(data, tcp_port):
    data.mkdir(parents=True, exist_ok=True)
    # The engine does not attach an earlier run's query_log, and makes no new one in its place.
    shutil.rmtree(data / "data" / "system", ignore_errors=True)
    for name in ("config.xml", "users.xml"):
        shutil.copy(HERE / name, data)
    shutil.copytree(HERE / "users.d", data / "users.d", dirs_exist_ok=True)
    shutil.rmtree(data / "config.d", ignore_errors=True)
    listen = "SYSTEM START LISTEN HTTP;\n"
    if tcp_port:
        listen = "SYSTEM START LISTEN TCP;\n" + listen
        shutil.copytree(HERE / "config.d", data / "config.d")
        os.environ["TRIBUTARY_TCP_PORT"] = str(tcp_port)
    (data / "listen.sql").write_text(listen)


def run_engine(arguments):
    """Runs clickhouse-local, and ends the process when it returns."""
    query = ctypes.CDLL(os.environ["TRIBUTARY_LIBCHDB"]).query_stable_v2
    query.restype = ctypes.POINTER(Result)
    argv = (ctypes.c_char_p * len(arguments))(*map(os.fsencode, arguments))
    result = query(len(arguments), argv)
    if result and result.contents.error:
        print("error:", result.contents.error.decode(errors="replace"), file=sys.stderr, flush=True)
        os._exit(1)
    os._exit(0)


def main():
    options = parse_options()
    lifetime.hold_signals()
    lifetime.require_free(options.port, options.tcp_port or 0)
    data = options.data.resolve()
    prepare(data, options.tcp_port)
    os.environ["TZ"] = options.zone
    arguments = [
        "clickhouse",
        f"--config-file={data}/config.xml",
        f"--path={data}",
        f"--listen_host={lifetime.HOST}",
        f"--http_port={options.port}",
        f"--tcp_port={options.tcp_port or 0}",
        "--implicit_select=0",
        "--output_format_arrow_use_native_writer=1",
        f"--queries-file={data}/listen.sql",
        # The engine serves for as long as it waits at its prompt. Without one, it would also abort
        # whenever a connection breaks under one of its threads, as when a shard's query is cancelled.
        "--interactive",
        "--disable_suggestion",
        f"--history_file={data}/history",
    ]
    keyboard, terminal = os.openpty()
    os.dup2(terminal, 0)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    threading.stack_size(16 << 20)
    threading.Thread(target=run_engine, args=(arguments,), daemon=True).start()
    lifetime.wait_for_end()
    os.write(keyboard, b"exit\r")
    time.sleep(STOP_SECONDS)
    os._exit(0)


main()
