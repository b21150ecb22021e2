"""Held inputs, passengers and carried bodies, as clients and logs have them."""

import math

from tests.support.logs import RefereedLogTest

# On a planet's side.
WORLD = {"planets": [{"radius": 50}], "spawns": [{"position": [50.51, 0, 0]}], "entities": [
    {"name": "bot", "kind": "player", "at": {"lat_deg": 20, "lon_deg": 90}},
    {"name": "flag", "kind": "body", "shape": {"sphere": 0.2}, "at": {"lat_deg": -20, "lon_deg": 90}},
    {"name": "bus", "kind": "car", "at": {"lon_deg": 70},
     "tuning": {"seats": [[-0.4, 0.4, 0], [0.4, 0.4, 0]]}}]}


def step(player, ticks):
    """Sends empty frames, and returns the entities by id."""
    for _ in range(ticks):
        seq = player.send_input()
        snapshot = player.expect("snapshot", lambda snapshot: snapshot["ack"] == seq)
    return {entity["id"]: entity for entity in snapshot["entities"]}


class Parts(RefereedLogTest):
    def setUp(self):
        super().setUp()
        self.server = self.start(self.write("world.json", WORLD), "--record", "m.log",
                                 "--keyframe-interval", "0.1")
        self.judge, self.ada = self.referee(self.server), self.join(self.server)
        self.me = self.ada.welcome["entity"]

    def verify(self):
        self.server.stop()
        self.orrery("replay", "m.log")
        self.orrery("clip", "m.log", "late.log", "--from", "10")
        self.orrery("replay", "late.log")

    def test_even_an_empty_frame_wins_over_a_held_input(self):
        self.command(self.judge,
                     *({"command": "input", "entity": who, "move": [0, 1]} for who in ("bot", self.me)))
        seen = step(self.ada, 20)
        self.assertGreater(math.hypot(*seen[1]["velocity"]), 3)
        self.assertLess(math.hypot(*seen[self.me]["velocity"]), 0.01)
        self.verify()

    def test_clients_see_seats_and_carriers(self):
        self.command(self.judge, {"command": "seat", "entity": "bot", "car": "bus"},
                     {"command": "seat", "entity": self.me, "car": "bus"},
                     {"command": "attach", "entity": "flag", "to": self.me, "offset": [0, 1, 0]})
        seen = step(self.ada, 15)
        self.assertEqual([(seen[who]["car"], seen[who]["seat"]) for who in (1, self.me)], [(3, 0), (3, 1)])
        self.assertEqual((seen[3]["driver"], seen[2]["carrier"], seen[2]["asleep"]), (1, self.me, False))
        self.assertAlmostEqual(math.dist(seen[2]["position"], seen[self.me]["position"]), 1, delta=0.005)
        self.command(self.judge, {"command": "detach", "entity": "flag"})
        self.assertNotIn("carrier", step(self.ada, 1)[2])
        self.verify()
