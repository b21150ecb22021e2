"""A client that misbehaves as its seed says: split writes, stalls, resets, floods and reconnects."""

import contextlib
import json
import socket
import struct

from tests.support.e2e import TIMEOUT
from tests.support.network import token, upgrade_request, websocket_frame

ROOMS = ["main", "a", "b", "c"]
NUMBERS = [0, 1, -1, 0.3, 1e-320, 1e9, -1e308, 2 ** 53, 2 ** 64]


class Troublemaker:
    """One client, over TCP or WebSocket. It never waits for the server."""

    def __init__(self, port, dice):
        self.port, self.dice = port, dice
        self.socket, self.resume, self.abandoned = None, None, []
        self.reconnect()

    def reconnect(self):
        """Leaves the old socket looking alive."""
        self.abandoned.append(self.socket)
        self.socket = socket.create_connection(("127.0.0.1", self.port), TIMEOUT)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        self.socket.setblocking(False)
        self.websocket, self.stalled = self.dice.random() < 0.4, False
        if self.websocket:
            self.write(upgrade_request("127.0.0.1"))
        if self.resume and self.dice.random() < 0.7:
            self.send({"type": "hello", "protocol": 1, "room": self.room, "resume": self.resume, "since": 0})
            return
        self.room, role = self.dice.choice(ROOMS), self.dice.choice(["player"] * 4 + ["spectator", "referee"])
        wishes = {wish: self.dice.random() < 0.4 for wish in ("deltas", "image", "exact", "debug")}
        self.send({"type": "hello", "protocol": 1, "room": self.room, "token": token(role=role), **wishes})

    def write(self, data):
        cuts = sorted(self.dice.randrange(len(data)) for _ in range(self.dice.choice([0, 0, 1, 5])))
        with contextlib.suppress(OSError):
            for start, end in zip([0] + cuts, cuts + [len(data)]):
                self.socket.sendall(data[start:end])

    def send(self, message, times=1):
        text = json.dumps(message).encode()
        self.write((websocket_frame(text) if self.websocket else text + b"\n") * times)

    def read(self):
        with contextlib.suppress(OSError):
            while not self.stalled and (data := self.socket.recv(1 << 16)):
                if b'"resume":"' in data:
                    self.resume = data.split(b'"resume":"')[1][:32].decode(errors="replace")

    def numbers(self, count):
        return [self.dice.choice(NUMBERS) for _ in range(count)]

    def play(self):
        self.send({"type": "input", "move": [self.dice.uniform(-1, 1), 1], "jump": self.dice.random() < 0.2,
                   "interact": self.dice.random() < 0.2}, times=self.dice.randint(1, 40))

    def send_wild_numbers(self):
        command = self.dice.choice(["teleport", "impulse", "set_velocity", "knock_down", "kick"])
        self.send({"type": "input", "move": self.numbers(2), "look": self.numbers(2)})
        self.send({"type": "command", "id": 1, "command": command, "entity": self.dice.randint(1, 12),
                   "position": self.numbers(3), "impulse": self.numbers(3), "velocity": self.numbers(3)})

    def flood(self):
        self.send({"type": self.dice.choice(["input", "ping", "image", "nonsense"]), "id": 1}, times=5000)

    def babble(self):
        self.write(self.dice.randbytes(self.dice.choice([3, 300, 70000])))

    def stall(self):
        self.stalled = not self.stalled

    def reset(self):
        self.write(b'{"type":"inp')
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.socket.close()
        self.reconnect()

    def half_close(self):
        with contextlib.suppress(OSError):
            self.socket.shutdown(socket.SHUT_WR)
        self.reconnect()

    def leave(self):
        self.send({"type": "bye"})
        self.socket.close()
        self.reconnect()

    def churn(self):
        """Joins and drops, again and again."""
        for _ in range(5):
            self.socket.close()
            self.resume = None
            self.reconnect()

    def act(self):
        actions = [self.play] * 8 + [self.send_wild_numbers] * 4 + [
            self.flood, self.babble, self.stall, self.reset, self.half_close, self.leave, self.reconnect,
            self.churn]
        self.dice.choice(actions)()
        self.read()

    def close(self):
        for old in filter(None, self.abandoned + [self.socket]):
            old.close()
