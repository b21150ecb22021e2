"""Released buttons, the camera in a button's event, and a game's analogue axes."""

import json

from tests.support.logs import RefereedLogTest
from tests.support.network import token

# On a planet's side.
WORLD = {"planets": [{"radius": 50}], "spawns": [{"position": [51, 0, 0]}], "buttons": ["fire", "duck"],
         "axes": ["lean", "zoom"]}


def step(player, **frame):
    seq = player.send_input(**frame)
    return player.expect("snapshot", lambda snapshot: snapshot["ack"] == seq)


def presses(events):
    return [(event["kind"], event["button"], event["tick"]) for event in events if "button" in event]


class Frames(RefereedLogTest):
    def setUp(self):
        super().setUp()
        self.server = self.start(self.write("world.json", WORLD), "--record", "m.log")

    def test_releases_come_in_order_to_those_who_ask_and_take_no_number(self):
        asker, ada = self.referee(self.server, releases=True), self.join(self.server)
        held = [["fire"], ["fire", "duck"], ["duck"], ["fire"], []]
        own = [event for buttons in held for event in step(ada, buttons=buttons)["events"]]
        self.assertEqual([event["seq"] for event in own], [1, 2, 3, 4, 5])
        self.assertNotIn("release", json.dumps(own))
        expected = [("button", "fire", 1), ("button", "duck", 2), ("release", "fire", 3),
                    ("button", "fire", 4),
                    ("release", "duck", 4), ("release", "fire", 5)]
        heard = [event for _ in held for event in asker.expect("events")["events"]]
        self.assertEqual(presses(heard), expected)
        self.assertEqual([event["seq"] for event in heard], [1, 2, 3, 4, 4, 5, 5, 5])
        back = self.referee(self.server, releases=True, since=4)
        self.assertEqual(presses(back.expect("events")["events"]), expected[2:])
        ada.send(type="view", releases=True)
        self.assertEqual(presses(step(ada, buttons=["duck"])["events"] + step(ada)["events"]),
                         [("button", "duck", 6), ("release", "duck", 7)])

    def test_an_event_has_the_camera_of_its_snapshot(self):
        ada = self.join(self.server, releases=True)
        for buttons in (["fire"], []):
            snapshot = step(ada, buttons=buttons, move=[0, 1], look=[0.4, -0.2])
            event, me = snapshot["events"][-1], snapshot["entities"][0]
            self.assertEqual((event["camera"], event["aim"]),
                             (me["camera"]["position"], me["camera"]["forward"]))
            self.assertNotEqual(event["camera"], event["position"])

    def test_axes_reach_referees_and_the_log(self):
        referee = self.join(self.server, role="referee", token=token(role="referee"), inputs=True)
        ada = self.join(self.server, inputs=True)
        self.assertEqual(ada.welcome["scenario"]["axes"], WORLD["axes"])
        cases = [({"zoom": 0.25, "lean": -0.5004}, {"lean": -0.5, "zoom": 0.25}), ([0, 7], {"zoom": 1}),
                 ([0, 0, 0.1], [0, 0, 0.1, 0, 0, 0, 0, 0])]
        for sent, seen in cases:
            self.assertNotIn("inputs", step(ada, axes=sent))
            self.assertEqual(referee.expect("snapshot")["inputs"],
                             [{"entity": ada.welcome["entity"], "axes": seen}])
        step(ada, axes={})
        self.assertEqual(referee.expect("snapshot")["inputs"], [])
        for bad, key in (({"roll": 1}, "axes.roll"), ({"lean": "far"}, "axes.lean"), (1, "axes"),
                         ([0] * 9, "axes")):
            ada.send(type="input", axes=bad)
            self.assertIn(key, ada.expect("error")["message"])
        self.server.stop()
        self.orrery("replay", "m.log")
        self.orrery("clip", "m.log", "copy.log")
        logged = [frame["axes"] for line in self.read_lines("copy.log") for frame in line.get("inputs", [])
                  if "axes" in frame]
        self.assertEqual(logged, [seen for _, seen in cases])

    def test_a_script_holds_axes_and_mistakes_name_their_key(self):
        def scene(*held, **more):
            script = [{"tick": 2 * i + 1, "entity": "bo", **fields} for i, fields in enumerate(held)]
            return {**WORLD, "entities": [{"name": "bo", "kind": "player"}], "script": script, **more}

        self.record(scenario=scene({"axes": {"lean": 0.5}}, {"jump": True}, {"axes": {}}), ticks=5)
        self.orrery("replay", "a.log")
        self.assertEqual([line["inputs"][0].get("axes") for line in self.read_lines() if line.get("inputs")],
                         [{"lean": 0.5}] * 4 + [None])
        for bad, key in ((scene({"axes": {"lean": 2}}), "axes.lean"),
                         (scene({"axes": {"roll": 1}}), "axes.roll"),
                         (scene(axes=["a", "a"]), "axes[1]"), (scene(axes=list("abcdefghi")), "axes")):
            self.assertIn(key, self.orrery("check", self.write("bad.json", bad), status=2).stderr)
