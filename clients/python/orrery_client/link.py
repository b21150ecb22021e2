import json
import socket
import ssl
import time
from typing import NamedTuple, Optional

from .errors import OrreryError
from .messages import Json

PING_SECONDS = 1.0
SILENCE_SECONDS = 10.0
MAX_LINE_BYTES = 1 << 30  # a welcome carries all of the world's geometry


class Endpoint(NamedTuple):
    host: str
    port: int
    tls: Optional[ssl.SSLContext]


def read_address(address: str, tls: Optional[ssl.SSLContext] = None) -> Endpoint:
    if address.startswith("tls://"):
        tls = tls or ssl.create_default_context()
    host, _, port = address.removeprefix("tls://").rpartition(":")
    if not host or not port.isdecimal() or int(port) > 65535:
        raise ValueError(f"{address!r} is not HOST:PORT")
    return Endpoint(host.strip("[]"), int(port), tls)


class Link:
    """One connection that carries a JSON object a line. It raises OSError when it breaks or falls silent."""

    def __init__(self, address: Endpoint) -> None:
        self._socket = socket.create_connection((address.host, address.port), SILENCE_SECONDS)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if address.tls:
            self._socket = address.tls.wrap_socket(self._socket, server_hostname=address.host)
        self._buffer = bytearray()
        self._searched = 0
        self._next_ping = time.monotonic() + PING_SECONDS
        self._asked: Optional[float] = None  # when the first ping since the last bytes was sent

    def send(self, message: Json) -> None:
        line = json.dumps(message, separators=(",", ":"), allow_nan=False) + "\n"
        self._socket.settimeout(SILENCE_SECONDS)
        try:
            self._socket.sendall(line.encode())
        except (ssl.SSLEOFError, ssl.SSLZeroReturnError) as error:
            raise ConnectionError("the server closed the connection") from error

    def receive(self, deadline: float) -> Optional[Json]:
        """The next message, or None once `time.monotonic()` passes the deadline."""
        while (end := self._buffer.find(b"\n", self._searched)) < 0:
            self._searched = len(self._buffer)
            if self._searched > MAX_LINE_BYTES:
                raise OrreryError("bad_message", f"the server sent a line of over {MAX_LINE_BYTES} bytes")
            self._ping()
            if not self._read(min(deadline, self._next_ping)) and time.monotonic() >= deadline:
                return None
        line, self._searched = self._buffer[:end], 0
        del self._buffer[:end + 1]
        try:
            message = json.loads(line)
        except (ValueError, RecursionError):
            message = None
        if not isinstance(message, dict) or "type" not in message:
            raise OrreryError("bad_message", f"not a message of Orrery's: {bytes(line[:80])!r}")
        return message

    def close(self) -> None:
        self._socket.close()

    def _ping(self) -> None:
        now = time.monotonic()
        if now < self._next_ping:
            return
        self._next_ping = now + PING_SECONDS
        self._asked = self._asked or now
        try:
            self.send({"type": "ping", "id": 0})
        except ConnectionError:
            pass  # What is left to read may say why the server closed.

    def _read(self, deadline: float) -> bool:
        self._socket.settimeout(max(deadline - time.monotonic(), 0))
        try:
            data = self._socket.recv(1 << 16)
        except (socket.timeout, BlockingIOError, ssl.SSLWantReadError):
            if self._asked and time.monotonic() > self._asked + SILENCE_SECONDS:
                raise TimeoutError("the server is silent") from None
            return False
        if not data:
            raise ConnectionError("the server closed the connection")
        self._buffer += data
        self._asked = None
        return True
