"""Seeded misbehaviour against a recording server: split writes, stalls, resets, floods and reconnects.

FAULT_SEEDS (such as "1-50") and FAULT_STEPS make a longer run. A seed fixes what the clients do, but not
how it interleaves with the server's threads.
"""

import contextlib
import json
import os
import random
import socket
import struct

from tests.support.e2e import TIMEOUT, OrreryTest, wait_until
from tests.support.network import WITH_SECRET, metrics, request, token, upgrade_request, websocket_frame

FIRST_SEED, _, LAST_SEED = os.environ.get("FAULT_SEEDS", "1-2").partition("-")
STEPS = int(os.environ.get("FAULT_STEPS", 600))
ROOMS = ["main", "a", "b", "c"]
NUMBERS = [0, 1, -1, 0.3, 1e-320, 1e9, -1e308, 2 ** 53, 2 ** 64]
WORLD = {"planets": [{"radius": 20}], "entities": [
    {"name": "crate", "kind": "body", "shape": {"box": [1, 1, 1]}, "position": [2, 21, 0]},
    {"name": "buggy", "kind": "car", "position": [-4, 21, 0]}]}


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

    def act(self):
        actions = [self.play] * 8 + [self.send_wild_numbers] * 4 + [
            self.flood, self.babble, self.stall, self.reset, self.half_close, self.leave, self.reconnect]
        self.dice.choice(actions)()
        self.read()

    def close(self):
        for old in filter(None, self.abandoned + [self.socket]):
            old.close()


class FaultTest(OrreryTest):
    def make_trouble(self, server, dice):
        """Returns the hashes that a well-behaved spectator saw meanwhile."""
        witness, seen = self.join(server, role="spectator"), {}
        crowd = [Troublemaker(server.port, random.Random(dice.random())) for _ in range(12)]
        for step in range(STEPS):
            dice.choice(crowd).act()
            if step % 20 == 0:
                witness.send(type="ping", id=step)
                witness.expect("pong")
                snapshot = witness.expect("snapshot")
                seen[snapshot["tick"]] = snapshot["hash"]
            if dice.random() < 0.01:
                request(server.port, "DELETE", f"/rooms/{dice.choice(ROOMS[1:])}", bearer=token(role="admin"))
        for troublemaker in crowd:
            troublemaker.close()
        witness.close()
        return seen

    def run_seed(self, seed):
        logs = self.dir / f"logs{seed}"
        logs.mkdir()
        server = self.serve(self.write("world.json", WORLD), "--record", logs / "main.log", "--allow-guests",
                            "--snapshot-rate", 60, "--room-threads", 3, "--threads", 2, "--grace", 0.2,
                            "--empty-room-timeout", 0, env=WITH_SECRET)
        seen = self.make_trouble(server, random.Random(seed))
        at_rest = {"orrery_connections": 1, "orrery_rooms": 1, 'orrery_clients{role="player"}': 0,
                   "orrery_dropped_players": 0}
        wait_until(lambda: metrics(server.port).items() >= at_rest.items(), "all to be let go")
        self.assertGreater(metrics(server.port)["orrery_frames_total"], STEPS)
        self.assertEqual(server.stop(), 0, server.stderr[-2000:])

        for log in logs.iterdir():
            self.assertTrue(self.orrery_json("replay", log)["complete"])
        trace = self.orrery("replay", logs / "main.log", "--trace").stdout
        hashes = {state["tick"]: state["hash"] for state in map(json.loads, trace.splitlines())}
        self.assertEqual({tick: hashes[tick] for tick in seen}, seen)
        self.assertNotRegex(trace, r"[\[,]null[,\]]", "a number is not finite")

    def test_the_server_outlasts_them_and_every_log_replays(self):
        for seed in range(int(FIRST_SEED), int(LAST_SEED or FIRST_SEED) + 1):
            with self.subTest(seed=seed):
                self.run_seed(seed)
