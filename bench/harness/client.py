"""The one HTTP client."""

import http.client
import threading

HOST = "127.0.0.1"
TIMEOUT_SECONDS = 120


class Failure(Exception):
    """A server refused a request, or did not answer."""


class Client(threading.local):
    """Keeps one connection for each thread."""

    def __init__(self, port, headers=None):
        self.port = port
        self._headers = {"Content-Type": "application/json"} | (headers or {})
        self._connection = http.client.HTTPConnection(HOST, port, timeout=TIMEOUT_SECONDS)

    def call(self, path, body=None, read=http.client.HTTPResponse.read):
        """A POST, or a GET if there is no body."""
        body = body.encode() if isinstance(body, str) else body
        try:
            response = self._send(path, body)
            if response.status >= 300:
                raise Failure(f"{response.status} {response.read().decode(errors='replace')[:600]}")
            return read(response)
        except (OSError, http.client.HTTPException) as error:
            self._connection.close()
            raise Failure(f"port {self.port}: {error!r}") from None

    def _send(self, path, body):
        # A server may have closed the connection while it was idle.
        for may_retry in (self._connection.sock is not None, False):
            try:
                self._connection.request("GET" if body is None else "POST", path, body, self._headers)
                return self._connection.getresponse()
            except ConnectionError:
                self._connection.close()
                if not may_retry:
                    raise
