"""A TCP relay on loopback that holds everything for a while each way, in order."""

import queue
import random
import socket
import threading
import time
from contextlib import suppress


class SlowLink:
    """Each way takes half the round trip, give or take the whole jitter, in seconds."""

    def __init__(self, port, round_trip=0.15, jitter=0.03):
        self._port, self._delay, self._jitter = port, round_trip / 2, jitter
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = "127.0.0.1:%d" % self._listener.getsockname()[1]
        start(self._accept)

    def close(self):
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                ends = self._listener.accept()[0], socket.create_connection(("127.0.0.1", self._port))
                for seed, (source, sink) in enumerate((ends, ends[::-1])):
                    sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    held = queue.Queue()
                    start(self._hold, source.dup(), held, random.Random(seed))
                    start(deliver, held, sink)

    def _hold(self, source, held, dice):
        with suppress(OSError), source:
            while data := source.recv(1 << 16):
                held.put((time.monotonic() + self._delay + dice.uniform(-self._jitter, self._jitter), data))
        held.put(None)


def start(function, *arguments):
    threading.Thread(target=function, args=arguments, daemon=True).start()


def deliver(held, sink):
    with suppress(OSError), sink:
        for due, data in iter(held.get, None):
            time.sleep(max(due - time.monotonic(), 0))
            sink.sendall(data)
        sink.shutdown(socket.SHUT_WR)
