"""The lobby's routes. Each function returns a room, whose `name` is the `room` of a Client."""

import json
import ssl
from contextlib import closing
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import Any, Optional

from .errors import OrreryError
from .link import read_address
from .messages import Json

_TIMEOUT_SECONDS = 10


def create_room(address: str, token: Optional[str] = None, *, tls: Optional[ssl.SSLContext] = None,
                **settings: Any) -> Json:
    """Opens a new room."""
    return _post(address, "/lobby/create", token, tls, settings)


def find_room(address: str, token: Optional[str] = None, *, tls: Optional[ssl.SSLContext] = None,
              **settings: Any) -> Json:
    """Holds a seat for a few seconds in a room that has one, or else in a new room."""
    return _post(address, "/lobby/find", token, tls, settings)


def _post(address: str, path: str, token: Optional[str], tls: Optional[ssl.SSLContext], body: Json) -> Json:
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    host, port, tls = read_address(address, tls)
    try:
        with closing(HTTPSConnection(host, port, timeout=_TIMEOUT_SECONDS, context=tls) if tls else
                     HTTPConnection(host, port, timeout=_TIMEOUT_SECONDS)) as connection:
            connection.request("POST", path, json.dumps(body), headers)
            response = connection.getresponse()
            text = response.read().decode(errors="replace")
    except (OSError, HTTPException) as error:
        raise OrreryError("disconnected", f"{address}: {error}") from None
    if response.getheader("Content-Type") != "application/json":
        raise OrreryError("bad_message", f"HTTP {response.status}: {text.strip()}")
    answer: Json = json.loads(text)
    if response.status >= 400:
        raise OrreryError(answer["code"], answer["message"])
    return answer
