"""A relay of TCP or WebSocket on loopback that can be cut, and can alter the first message each way."""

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


def edited(text, edit):
    message = json.loads(text)
    edit(message)
    return json.dumps(message, separators=(",", ":")).encode()


def pass_websocket_start(line, reader, sink, edit):
    """The HTTP head, and the first frame. A client's is masked anew, with zeros."""
    while line.strip():
        sink.sendall(line)
        line = reader.readline()
    sink.sendall(line)
    if len(head := reader.read(2)) < 2:
        return
    size, masked = head[1] & 0x7F, head[1] & 0x80
    if size >= 126:
        size = int.from_bytes(reader.read(2 if size == 126 else 8), "big")
    mask = reader.read(4) if masked else bytes(4)
    text = edited(bytes(byte ^ mask[i % 4] for i, byte in enumerate(reader.read(size))), edit).ljust(126)
    new_head = bytes([head[0], masked | 126]) + len(text).to_bytes(2, "big")
    sink.sendall(new_head + bytes(4 if masked else 0) + text)


def pass_on(source, sink, edit):
    with suppress(OSError), source.makefile("rb") as reader:
        line = reader.readline()
        if line.startswith((b"GET ", b"HTTP/")):
            pass_websocket_start(line, reader, sink, edit)
        elif line:
            sink.sendall(edited(line, edit) + b"\n")
        while data := reader.read1():
            sink.sendall(data)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_WR)
