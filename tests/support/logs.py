"""What the tests of logs share: a small recorded match, and ways to tamper with its lines."""

import contextlib
import json
import os
import select
import threading

from tests.support.e2e import OrreryTest, json_lines
from tests.support.network import SMALL_WORLD, WITH_SECRET, token

TICKS = 100
KEYFRAME_TICKS = 30


def scene(*script, **settings):
    return {
        "planets": [{"radius": 60}],
        "entities": [
            {"name": "ada", "kind": "player", "position": [0, 60.6, 0]},
            {"name": "bo", "kind": "player", "position": [5, 60.6, 0]},
            {"name": "crate", "kind": "body", "shape": {"box": [1, 1, 1]}, "position": [0, 60.5, -2]},
            {"name": "wall", "kind": "static", "shape": {"box": [4, 2, 1]}, "position": [5, 60.5, -4]},
        ],
        "script": sorted([
            {"tick": 1, "entity": "ada", "move": [0, 1]},
            {"tick": 5, "entity": "bo", "move": [0.3, 0.8], "look": [0.01, 0]},
            {"tick": 20, "entity": "bo", "jump": True},
            {"tick": 22, "entity": "bo", "jump": False},
            *script,
        ], key=lambda entry: entry["tick"]),
        **settings,
    }


def place_of(lines, kind, tick):
    """The index of a line, which is one less than its number."""
    return next(i for i, line in enumerate(lines) if line["type"] == kind and line.get("tick") == tick)


def line_of(lines, kind, tick):
    return lines[place_of(lines, kind, tick)]


def play(player, ticks):
    """Steps a lockstep room, and returns the last snapshot."""
    for _ in range(ticks):
        player.send_input()
    return player.expect("snapshot", lambda snapshot: snapshot["ack"] == player.seq)


def read_events(referee):
    """Up to the welcome's newest."""
    events = []
    while not events or events[-1]["seq"] < referee.welcome["event_seq"]:
        events += referee.expect("events")["events"]
    return events


class BlockableLog:
    """A named pipe that is read at once, except while it is blocked. It is then full, as a hung disk is."""

    FILLER = b"\xff"  # never in a plain log

    def __init__(self, path):
        os.mkfifo(path)
        self.pipe = os.open(path, os.O_RDWR | os.O_NONBLOCK)
        self.chunks, self.lock, self.blocked, self.closing = [], threading.Lock(), False, False
        self.thread = threading.Thread(target=self.keep_reading)
        self.thread.start()

    def read(self):
        with self.lock, contextlib.suppress(BlockingIOError):
            while not self.blocked:
                self.chunks.append(os.read(self.pipe, 1 << 16).replace(self.FILLER, b""))

    def keep_reading(self):
        while not self.closing:
            select.select([] if self.blocked else [self.pipe], [], [], 0.01)
            self.read()

    def block(self):
        with self.lock, contextlib.suppress(BlockingIOError):
            self.blocked = True
            while True:
                os.write(self.pipe, self.FILLER * (1 << 20))

    def unblock(self):
        self.blocked = False

    def contents(self):
        self.read()
        return b"".join(self.chunks)

    def close(self):
        self.closing = True
        self.thread.join()
        os.close(self.pipe)


class LogTest(OrreryTest):
    def record(self, name="a.log", scenario=None, ticks=TICKS):
        """Returns the run's summary. The scenario's file is gone afterwards: a log needs no other."""
        path = self.write("scene.json", scenario or scene())
        summary = self.orrery_json("run", path, "--ticks", ticks, "--record", name,
                                   "--keyframe-interval", KEYFRAME_TICKS / 60)
        path.unlink()
        return summary

    def read_lines(self, name="a.log"):
        return json_lines((self.dir / name).read_text())

    def write_lines(self, name, lines):
        """Each line is an object, or text to be written as it is."""
        texts = (line if isinstance(line, str) else json.dumps(line) for line in lines)
        return self.write(name, "".join(text + "\n" for text in texts))

    def recorded_lines(self):
        self.record()
        return self.read_lines()


class RefereedLogTest(LogTest):
    """For lockstep servers with a referee and frequent keyframes."""

    def start(self, *flags):
        return self.serve(*flags, "--lockstep", "--allow-guests", "--keyframe-interval", 0.1, env=WITH_SECRET)

    def start_or_resume(self, log):
        return self.start(self.write("small.json", SMALL_WORLD), "--record", log, "--resume-or-start")

    def referee(self, server, **hello):
        return self.join(server, role="referee", token=token(role="referee"), snapshots=False, **hello)

    def command(self, referee, *commands):
        """Returns once the server has them."""
        for command in commands:
            referee.send(type="command", **command)
        referee.send(type="ping")
        referee.expect("pong")
