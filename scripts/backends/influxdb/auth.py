"""InfluxDB's three ways of carrying a token."""

import base64


def token_of(authorization):
    scheme, _, value = (authorization or "").partition(" ")
    if scheme in ("Bearer", "Token"):
        return value
    if scheme == "Basic":
        try:
            return base64.b64decode(value).decode().partition(":")[2]
        except ValueError:
            return None
    return None


class Auth:
    def __init__(self, token):
        self._token = token

    def allows(self, authorization):
        return not self._token or token_of(authorization) == self._token
