"""When a backend ends: as its stdin closes, which also covers a parent that was killed, or on a signal."""

import os
import signal
import socket
import sys
import threading

HOST = "127.0.0.1"
_SIGNALS = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}
_INPUT = os.dup(0)  # A backend may put something else in the place of stdin.


def hold_signals():
    """Call before any thread starts, so that only wait_for_end receives the signals."""
    signal.pthread_sigmask(signal.SIG_BLOCK, _SIGNALS)


def wait_for_end():
    threading.Thread(target=_signal_at_end_of_input, daemon=True).start()
    signal.sigwait(_SIGNALS)


def require_free(*ports):
    for port in ports:
        try:
            socket.create_server((HOST, port)).close()
        except (OSError, OverflowError) as error:
            sys.exit(f"error: cannot listen on {HOST}:{port}: {error}")


def _signal_at_end_of_input():
    try:
        while os.read(_INPUT, 4096):
            pass
    finally:
        os.kill(os.getpid(), signal.SIGTERM)
