"""A UDP relay on loopback. It holds each datagram for half a round trip, give or take the jitter."""

import queue
import random
import socket
import threading
import time
from contextlib import suppress

from tests.clients.relay import hang_up


def in_background(work, *arguments):
    def quietly():
        with suppress(OSError):
            work(*arguments)
    threading.Thread(target=quietly, daemon=True).start()


class Lane:
    """Runs actions after the delay, in order."""

    def __init__(self, round_trip, jitter):
        self._waiting, self._dice = queue.Queue(), random.Random(1)
        self._range = round_trip / 2 - jitter, round_trip / 2 + jitter
        in_background(self._deliver)

    def later(self, action, *arguments):
        self._waiting.put((time.monotonic() + self._dice.uniform(*self._range), action, arguments))

    def _deliver(self):
        while True:
            when, action, arguments = self._waiting.get()
            time.sleep(max(when - time.monotonic(), 0))
            with suppress(OSError):
                action(*arguments)


class DatagramRelay:
    """Carries UDP to `server_port`, from a socket for each of the client's. Give the server its `flags`."""

    def __init__(self, round_trip=0, jitter=0):
        self.server_port, self.is_blocked = None, False
        self._up, self._down = Lane(round_trip, jitter), Lane(round_trip, jitter)
        self._sockets, self._routes = [], {}
        self._near = self._open()
        self.flags = ["--datagrams", "--datagram-address", ":%d" % self._near.getsockname()[1]]
        in_background(self._carry_up)

    def block(self):
        self.is_blocked = True

    def unblock(self):
        self.is_blocked = False

    def readdress(self):
        """As when a NAT forgets its mapping."""
        self._routes = {}

    def close(self):
        for end in self._sockets:
            hang_up(end)

    def _open(self):
        self._sockets.append(socket.socket(type=socket.SOCK_DGRAM))
        self._sockets[-1].bind(("127.0.0.1", 0))
        return self._sockets[-1]

    def _carry_up(self):
        while (arrival := self._near.recvfrom(1 << 16))[0]:
            data, client = arrival
            if not (far := self._routes.get(client)):
                far = self._routes[client] = self._open()
                in_background(self._carry_down, far, client)
            if not self.is_blocked:
                self._up.later(far.sendto, data, ("127.0.0.1", self.server_port))

    def _carry_down(self, far, client):
        while data := far.recv(1 << 16):
            if not self.is_blocked and self._routes.get(client) is far:
                self._down.later(self._near.sendto, data, client)
