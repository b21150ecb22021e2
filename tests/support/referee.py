"""A referee whose seeded commands wear a match: debris, retunes, deep messages and piles."""

import collections
import json

from tests.support.e2e import Client
from tests.support.network import token

RADIUS = 20
WORLD = {"planets": [{"radius": RADIUS}], "entities": [
    {"name": "crate", "kind": "body", "shape": {"box": [1, 1, 1]}, "position": [2, 21, 0]},
    {"name": "buggy", "kind": "car", "position": [-4, 21, 0]}]}
DEEPEST_DATA = 31  # its command is the last level that the wire takes


class Referee(Client):
    """`accepted` counts the commands that were answered with `ok`, and `tick` is the latest of theirs."""

    def __init__(self, port, dice):
        super().__init__(port)
        self.dice, self.accepted = dice, collections.Counter()
        self.hello("referee", role="referee", token=token(role="referee"), snapshots=False)
        self.tick = self.welcome["tick"]

    def run(self, commands):
        """Returns their results, which must all be `ok`."""
        lines = (json.dumps({"type": "command", "id": i, **command}) for i, command in enumerate(commands))
        self.socket.sendall("".join(line + "\n" for line in lines).encode())
        results = [self.expect("result") for _ in commands]
        for result in results:
            if not result["ok"]:
                raise AssertionError(f"{commands[result['id']]} was answered with {result}")
            self.accepted[commands[result["id"]]["command"]] += 1
            self.tick = max(self.tick, result["tick"])
        return results

    def shape(self):
        sizes = [self.dice.uniform(0.1, 0.6) for _ in range(3)]
        return self.dice.choice([{"sphere": sizes[0]}, {"box": sizes}])

    def scatter_debris(self, count=16):
        """No two pieces share a definition."""
        uniform = self.dice.uniform
        self.run([{"command": "spawn", "entity": {
            "kind": "body", "shape": self.shape(), "mass": uniform(1, 9), "lifetime": uniform(0.1, 0.4),
            "position": [uniform(-5, 5), RADIUS + uniform(0.6, 1), uniform(-5, 5)]}} for _ in range(count)])

    def retune(self):
        self.run([{"command": "retune", "entity": "crate", "shape": self.shape()},
                  {"command": "retune", "entity": "buggy", "tuning": {"mass": self.dice.uniform(800, 1600)}}])

    def send_deep_messages(self):
        self.run([{"command": "message", "data": json.loads("[" * depth + "0" + "]" * depth)}
                  for depth in (self.dice.randint(20, DEEPEST_DATA), DEEPEST_DATA)])

    def pile_up(self):
        """Puts many things at one point for a few ticks."""
        kinds = [{"kind": "player"}] * 3 + [{"kind": "body", "shape": self.shape()}] * 3 + [{"kind": "car"}]
        spawns = [{"command": "spawn", "entity": {**self.dice.choice(kinds), "position": [0, RADIUS + 1, 0]}}
                  for _ in range(40)]
        pile = [result["entity"] for result in self.run(spawns)]
        self.retune()
        self.run([{"command": "despawn", "entity": entity} for entity in pile])
