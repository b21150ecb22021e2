"""A TCP relay on loopback that can be cut, and can alter the first message each way."""

import json
import socket
import threading
from contextlib import suppress


class Relay:
    """`on_hello` and `on_answer` are given each connection's first messages, and may change them."""

    def __init__(self, port, on_hello, on_answer):
        self.port = port
        self._edits = on_hello, on_answer
        self._lock = threading.Lock()
        self._sockets, self._is_cut = [], False
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = "127.0.0.1:%d" % self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        with self._lock:
            self._is_cut = True
            while self._sockets:
                hang_up(self._sockets.pop())

    def mend(self):
        self._is_cut = False

    def close(self):
        self.cut()
        hang_up(self._listener)

    def _accept(self):
        with suppress(OSError):
            while True:
                near = self._listener.accept()[0]
                with self._lock:
                    if self._is_cut:
                        near.close()
                    else:
                        self._join(near, socket.create_connection(("127.0.0.1", self.port)))

    def _join(self, near, far):
        self._sockets += near, far
        for source, sink, edit in zip((near, far), (far, near), self._edits):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=pass_on, args=(source, sink, edit), daemon=True).start()


def hang_up(end):
    with suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)
    end.close()


def pass_on(source, sink, edit):
    with suppress(OSError), source.makefile("rb") as reader:
        if line := reader.readline():
            message = json.loads(line)
            edit(message)
            sink.sendall(json.dumps(message, separators=(",", ":")).encode() + b"\n")
        while data := reader.read1():
            sink.sendall(data)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_WR)
