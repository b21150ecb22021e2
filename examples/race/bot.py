"""A racer that steers for whatever gate the referee points it to. Usage: bot.py HOST:PORT NAME [FILE]

FILE keeps its resume secret, so that the next bot takes over the same player.
"""

import math
import os
import sys
from pathlib import Path
from typing import Sequence

from orrery_client import Client, Frame

CRUISING_SPEED = 17  # m/s, so that a person can win
STUCK_SECONDS = 5


def dot(a: Sequence[float], b: Sequence[float]) -> float:
    return sum(x * y for x, y in zip(a, b))


def right_and_forward(rotation: Sequence[float]) -> tuple[list[float], list[float]]:
    x, y, z, w = rotation
    return ([1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)],
            [-2 * (x * z + y * w), -2 * (y * z - x * w), 2 * (x * x + y * y) - 1])


class Bot:
    def __init__(self, client: Client) -> None:
        self.client = client
        self.last_moved = client.welcome["tick"]

    def decide(self) -> Frame:
        snapshot, definitions = self.client.snapshot, self.client.world.definitions
        me = self.client.welcome["entity"]
        if not snapshot or me not in definitions:
            return {}
        target = (definitions[me].get("data") or {}).get("target")
        gate = next((gate for gate in definitions.values()
                     if gate["kind"] == "zone" and gate.get("name") == target), None)
        car = next((car for car in snapshot["entities"] if car.get("driver") == me), None)
        speed = math.hypot(*car["velocity"]) if car else 0
        if not gate or speed > 2:
            self.last_moved = snapshot["tick"]
        elif snapshot["tick"] > self.last_moved + STUCK_SECONDS * self.client.welcome["tick_rate"]:
            self.last_moved = snapshot["tick"]
            return {"buttons": ["reset"]}
        if not gate or not car:
            return {"move": [0, 0.3]}  # clear of the finish line
        way = [there - here for there, here in zip(gate["position"], car["position"])]
        right, forward = right_and_forward(car["rotation"])
        bearing = math.atan2(dot(way, right), dot(way, forward))
        wanted = CRUISING_SPEED if abs(bearing) < 0.6 else CRUISING_SPEED / 2
        return {"move": [2 * bearing, (wanted - speed) / 2]}  # the server clamps both


def main(address: str, name: str, file: str = os.devnull) -> None:
    secret = Path(file)
    resume = secret.read_text() if secret.exists() else ""
    # Its own car is always in view. It never says goodbye, which would take it out of the race.
    client, bot = Client(address, name=name, view_limit=1, resume=resume, rejoin=True), None
    while True:
        if not bot or client.welcome["resume"] != resume:
            bot, resume = Bot(client), client.welcome["resume"]
            secret.write_text(resume)
        client.step(bot.decide())


if __name__ == "__main__":
    main(*sys.argv[1:])
