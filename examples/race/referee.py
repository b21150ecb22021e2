"""The rules of a checkpoint race. Usage: ORRERY_TOKEN=... referee.py HOST:PORT"""

import math
import os
import sys
from typing import Any

from orrery_client import Client, Event

COLORS = ["#d9483b", "#3b7dd9", "#f2c230", "#8e6fd8", "#4fc3c7", "#f08a3c"]
COUNTDOWN, CATCH_UP, RESULTS = 3, 30, 6  # seconds
HINT = "Reset (1): back to the last gate"
Racer = dict[str, Any]


class Race:
    """All that it knows is kept in the room's game data, so a new referee carries on from the last."""

    def __init__(self, client: Client) -> None:
        self.client, self.rate = client, client.welcome["tick_rate"]
        self.state: dict[str, Any] = {"racers": [], "count": 0, "start": 0, "end": None, "seq": 0}
        self.state.update(client.world.data)
        self.gates, self.laps = self.state["gates"], self.state["laps"]
        self.torque = client.welcome["scenario"]["car"]["drive_torque"]

    def command(self, command: str, **fields: Any) -> None:
        self.client.send({"type": "command", "command": command, **fields})

    def on_tick(self, tick: int) -> None:
        state, racers = self.state, self.state["racers"]
        players = {id: entity.get("name", f"player {id}")
                   for id, entity in self.client.world.definitions.items() if entity["kind"] == "player"}
        for racer in [racer for racer in racers if racer["id"] not in players]:
            self.command("despawn", entity=racer["car"])
            racers.remove(racer)
            self.publish()
        for racer in [racer for racer in racers if racer["name"] != players[racer["id"]]]:
            racer["name"] = players[racer["id"]]
            self.publish()
        if len(players) > len(racers) or racers and state["end"] and tick >= state["end"]:
            self.line_up(players, tick)
        count = max(math.ceil((state["start"] - tick) / self.rate), 0)
        if count != state["count"]:
            state["count"] = count
            self.command("message", data={"text": str(count or "Go!"), "banner": True})
            for racer in [] if count else state["racers"]:
                self.command("retune", entity=racer["car"], tuning={"drive_torque": self.torque})
            self.publish()

    def line_up(self, players: dict[int, str], tick: int) -> None:
        for racer in self.state["racers"]:
            self.command("despawn", entity=racer["car"])
        self.state.update(racers=[], count=0, start=tick + COUNTDOWN * self.rate, end=None)
        for slot, (id, name) in enumerate(players.items()):
            racer = {"id": id, "name": name, "car": f"car{id}", "passed": 0, "time": 0}
            at = {"lat_deg": 4 * (slot % 3 - 1), "lon_deg": -6 - 6 * (slot // 3), "heading_deg": 90}
            self.command("spawn", entity={"kind": "car", "name": racer["car"], "at": at,
                                          "color": COLORS[id % len(COLORS)], "tuning": {"drive_torque": 0}})
            self.command("seat", entity=id, car=racer["car"])
            self.state["racers"].append(racer)

    def next_gate(self, racer: Racer) -> Any:
        return self.gates[racer["passed"] % len(self.gates)] if self.lap(racer) <= self.laps else None

    def lap(self, racer: Racer) -> int:
        return int(racer["passed"]) // len(self.gates) + 1

    def on_event(self, event: Event) -> None:
        racer = next((racer for racer in self.state["racers"] if racer["id"] == event["entity"]), None)
        if not racer or event["tick"] < self.state["start"] or event["seq"] <= self.state["seq"]:
            return
        self.state["seq"] = event["seq"]
        if event["kind"] == "zone_enter" and event.get("zone_name", "") == self.next_gate(racer):
            racer.update(passed=racer["passed"] + 1, time=(event["tick"] - self.state["start"]) / self.rate)
            if not self.next_gate(racer):
                self.finish(racer, event["tick"])
            self.publish()
        elif event["kind"] == "button" and event["button"] == "reset":
            last = self.gates[racer["passed"] % len(self.gates) - 1]
            gate = next(gate for gate in self.client.world.definitions.values() if gate.get("name") == last)
            self.command("teleport", entity=racer["car"], position=gate["position"],
                         rotation=gate["rotation"])
            self.command("seat", entity=racer["id"], car=racer["car"])
            self.publish()

    def finish(self, racer: Racer, tick: int) -> None:
        self.command("message", data={"text": f"{racer['name']} finished in {racer['time']:.2f} s"})
        if not any(self.next_gate(other) for other in self.state["racers"]):
            self.state["end"] = tick + RESULTS * self.rate
        elif not self.state["end"]:
            self.state["end"] = tick + CATCH_UP * self.rate

    def publish(self) -> None:
        self.state["racers"].sort(key=lambda racer: (-racer["passed"], racer["time"]))
        lines = []
        for place, racer in enumerate(self.state["racers"], 1):
            gate = self.next_gate(racer)
            progress = f"lap {self.lap(racer)}/{self.laps}" if gate else "finished"
            lines.append(f"{place:2} {racer['name']:12.12} {progress:8} {racer['time']:6.2f}")
            own = {"text": f"Place {place} · {progress}", "target": gate}
            self.command("set_data", entity=racer["id"], data=own)
        self.command("set_data", data={**self.state, "text": "\n".join([*lines, "", HINT])})


def judge(client: Client) -> None:
    """Returns when the connection has been lost and made again."""
    race, welcome = Race(client), client.welcome
    for message in client:
        if client.welcome is not welcome:
            return
        if message["type"] == "snapshot":
            race.on_tick(message["tick"])
        elif message["type"] == "event":
            race.on_event(message)
        elif message["type"] == "result" and not message["ok"]:
            print("refused:", message["message"], file=sys.stderr)


def main() -> None:
    # Snapshots serve only as a clock. `since` brings the gates that were passed with no referee, and those
    # whose commands were lost with the server, so each connection starts afresh.
    while True:
        with Client(sys.argv[1], token=os.environ["ORRERY_TOKEN"], view_limit=1, since=0) as client:
            judge(client)


if __name__ == "__main__":
    main()
