"""What clients are told of a game's rules, and what they are not. The game is tests/rules/herald.c."""

import base64
import json
import random
import re
import shutil
import signal
import struct
from itertools import takewhile

from tests.support.e2e import ROOT, wait_until
from tests.support.logs import RefereedLogTest
from tests.support.network import SMALL_WORLD, token
from tests.support.python_client import Client
from tests.support.rules import MODULES

WALL, GATE, CAR = 1, 2, 3
HIDDEN = range(777001, 777012)
SPEAK, MEND = {"buttons": ["speak"]}, {"buttons": ["mend"]}


def fields_of(snapshot, id):
    return next(entity.get("fields") for entity in snapshot["entities"] if entity["id"] == id)


def said(client):
    """The rules' events until a player next presses `mend`."""
    messages = takewhile(lambda one: one.get("button") != "mend", iter(lambda: client.receive(10), None))
    return [message for message in messages if message.get("kind") in ("game", "print", "trap", "request")]


def names(events):
    return [event.get("event", event["kind"]) for event in events]


class Heralded(RefereedLogTest):
    flags = ()

    def setUp(self):
        super().setUp()
        shutil.copy(MODULES / "herald.wasm", self.dir)
        shutil.copy(ROOT / "tests/rules/herald.json", self.dir)
        self.server = self.restart()
        self.ada, self.bo = self.client(name="ada"), self.client(name="bo")

    def restart(self):
        return self.start("herald.json", "--record", "m.log", "--resume-or-start", *self.flags)

    def client(self, **hello):
        client = Client(self.server.address, patience=0, **hello)
        self.addCleanup(client.close)
        return client

    def judge(self, **hello):
        return self.client(role="referee", token=token(role="referee"), **hello)

    def step(self, *frames):
        """Ada plays each frame, and then lets go."""
        for frame in (*frames, {}):
            self.bo.input({})
            self.ada.step(frame)
            self.bo.wait()

    def newest(self, watcher):
        while not watcher.snapshot or watcher.snapshot["tick"] < self.ada.snapshot["tick"]:
            self.assertIsNotNone(watcher.receive(10))
        return watcher.snapshot


class Fields(Heralded):
    def test_the_welcome_describes_the_rules(self):
        rules = self.ada.welcome["rules"]
        fields = {field.pop("name"): field for field in rules["fields"]}
        self.assertEqual(fields["score"],
                         {"type": "int", "kinds": ["room"], "audience": "all", "count": 2, "initial": [0, 0]})
        self.assertEqual(fields["team"], {"type": "choice", "kinds": ["player"], "audience": "all",
                                          "choices": ["<b>red", "blue"], "initial": "<b>red"})
        self.assertEqual(fields["damage"]["kinds"], ["car", "static", "zone"])
        self.assertEqual(rules["events"][1], {"name": "hint", "audience": "owner"})
        self.assertEqual(rules["history_ticks"], 10)

    def test_each_audience_gets_its_own(self):
        referee, id = self.judge(), self.ada.welcome["entity"]
        self.step({})
        self.assertNotIn("statics", self.bo.snapshot)
        self.step(SPEAK)
        room = {"score": [0, 1], "<i>leader": id}
        public = {"team": "<b>red", "ready": True, "home": [1, 0.1, -3]}
        seen, judged = self.bo.snapshot, self.newest(referee)
        self.assertEqual(seen["fields"], room)
        self.assertEqual(judged["fields"], {**room, "wall": WALL, "gate": GATE, "plan": 777003})
        self.assertEqual(fields_of(seen, id), public)
        self.assertEqual(self.ada.me["fields"], {**public, "hand": 4, "lag": 0})
        self.assertEqual(fields_of(judged, id), {**self.ada.me["fields"], "rank": 777001})
        self.assertEqual(seen["statics"], [{"id": WALL, "fields": {"damage": 0.25}}])
        self.assertEqual(fields_of(seen, GATE), {"damage": 0.5})

    def test_a_car_is_owned_by_whoever_is_in_it(self):
        self.step({}, {"interact": True}, SPEAK)
        self.assertEqual(fields_of(self.ada.snapshot, CAR), {"tank": 0.5, "damage": 0})
        self.assertEqual(fields_of(self.bo.snapshot, CAR), {"damage": 0})
        self.step(MEND)
        self.assertEqual((names(said(self.ada)), names(said(self.bo))), (["cheer", "hint"], ["cheer"]))
        self.step({"interact": True})
        self.assertEqual((self.ada.me["mode"], fields_of(self.ada.snapshot, CAR)), ("walking", {"damage": 0}))

    def test_a_passenger_owns_it_too(self):
        self.step({}, {"interact": True})
        self.bo.close()
        self.bo, self.ada = self.ada, self.client()
        self.step({}, {"interact": True}, SPEAK, MEND)
        self.assertEqual((self.ada.me["seat"], fields_of(self.ada.snapshot, CAR)["tank"]), (1, 0.5))
        self.assertEqual([names(said(client)) for client in (self.ada, self.bo)], [["cheer", "hint"]] * 2)

    def test_deltas_rebuild_every_snapshot(self):
        view = {"follow": self.ada.welcome["entity"], "view_radius": 4}
        pairs = [[join(deltas=deltas, **view) for deltas in (True, False)]
                 for join in (self.judge, lambda **hello: self.client(role="spectator", **hello))]
        referee, dice, views = pairs[0][0], random.Random(1), set()
        for turn in range(80):
            if turn == 30:
                referee.command("reset")
            if turn == 60:
                referee.command("despawn", entity="wall")
            frame = {"move": [0, dice.choice([-1, 1, 1])], "interact": dice.random() < 0.1,
                     "buttons": dice.sample(["speak", "mend", "crouch"], dice.randrange(3))}
            self.step(frame, frame, frame)
            for rebuilt, whole in pairs:
                self.assertEqual(*({**self.newest(client), "events": []} for client in (rebuilt, whole)))
            views.add((len(whole.snapshot["entities"]), "statics" in whole.snapshot))
        self.assertGreaterEqual(len(views), 4)

    def test_a_delta_has_only_what_changed(self):
        raw, id = self.join(self.server, role="spectator", deltas=True), self.ada.welcome["entity"]
        self.step(SPEAK, {}, SPEAK, {}, MEND)
        deltas = [raw.expect("delta") for _ in range(6)]
        self.assertIn([id, {"team": "<b>red", "ready": True, "home": [1, 0.1, -3]}], deltas[0]["set"])
        self.assertEqual([(delta.get("set"), delta.get("unset")) for delta in deltas[1:]], [
            (None, None), ([[0, {"score": [0, 2]}], [WALL, {"damage": 0.5}], [GATE, {"damage": 1}]], None),
            (None, None), (None, [WALL]), (None, None)])

    def test_nothing_hidden_is_in_any_message(self):
        self.step(SPEAK, {"interact": True}, SPEAK)
        for hello in ({}, {"deltas": True, "have_level": "", "have_image": ""}):
            eve = self.join(self.server, image=True, exact=True, debug=True, since=0, **hello)
            messages = [eve.welcome]
            for frame in (SPEAK, {}, SPEAK):
                eve.send_input(**frame)
            self.step(SPEAK, {})
            while not (any(message.get("ack") == 3 for message in messages)
                       and any(message["type"] == ("scenery" if hello else "image") for message in messages)):
                messages.append(eve.receive())
            eve.send(type="bye")
            self.assertIsNone(re.search(r"(?<![\w.])7770\d\d\b", json.dumps(messages)))
            states = b"".join(base64.b64decode(message.get(key, ""))
                              for key in ("data", "exact") for message in messages)
            before, module, after = states.partition((self.dir / "herald.wasm").read_bytes())
            self.assertTrue(module)
            self.assertEqual([n for n in (*HIDDEN, 0.1) if struct.pack("<d", n) in before + after], [0.1])

    def test_a_room_with_no_rules_says_nothing_of_them(self):
        with Client(self.start(self.write("small.json", SMALL_WORLD)).address) as cy:
            snapshot = cy.step({"seen": 1})
            self.assertEqual({"rules", "fields", "statics"} & {*cy.welcome, *snapshot, *cy.me}, set())

    def test_what_a_frame_saw_becomes_its_lag_within_the_history(self):
        self.step(*[{}] * 20)
        for ticks_ago, lag in ((1, 1), (4, 4), (15, 10), (0, 0), (-50, 0)):
            self.bo.input({})
            self.ada.step({"seen": self.ada.snapshot["tick"] + 1 - ticks_ago})
            self.bo.wait()
            self.assertEqual(self.ada.me["fields"]["lag"], lag)
        self.server.stop()
        self.orrery("replay", "m.log")


class Events(Heralded):
    def test_each_audience_gets_its_own_once_and_in_order_after_a_crash_too(self):
        referee, near = self.judge(snapshots=False), self.client(role="spectator", far_events=False)
        self.step(SPEAK, {"buttons": ["fail"]}, *[{}] * 8, SPEAK, MEND)
        heard = [said(client) for client in (self.ada, self.bo, referee, near)]
        told = ["cheer", "hint", "report", "print"]
        self.assertEqual([names(events) for events in heard],
                         [["cheer", "hint"] * 2, ["cheer"] * 2, [*told, "trap", *told], ["cheer"] * 2])
        cheer = {"entity": self.ada.welcome["entity"], "name": "ada", "other": WALL, "other_name": "wall",
                 "amount": 2.5, "vector": [1, 2, 3], "text": "<b>Hurrah"}
        printed = {"hook": "on_frame", "text": "said", "numbers": [777007]}
        self.assertLessEqual(cheer.items(), heard[1][0].items())
        self.assertLessEqual(printed.items(), heard[2][3].items())
        self.server.stop(signal.SIGKILL)
        self.server = self.restart()
        again = [self.client(resume=client.welcome["resume"], since=0) for client in (self.ada, self.bo)]
        self.ada, self.bo = again
        self.step()
        again.append(self.judge(since=0, snapshots=False))
        self.assertEqual([said(client) for client in again], heard[:3])


class Swap(Heralded):
    flags = ("--watch",)

    def test_clients_get_the_new_description_fields_and_image(self):
        raw = self.join(self.server, role="spectator", image=True, have_image="")
        first = raw.expect("image")
        self.step(SPEAK)
        module = (self.dir / "herald.wasm").read_bytes().replace(b"hand\0", b"deck\0")
        (self.dir / "draft").write_bytes(module)
        (self.dir / "draft").replace(self.dir / "herald.wasm")
        wait_until(lambda: self.step() or "deck" in self.ada.me["fields"])
        self.assertEqual(self.ada.me["fields"],
                         {"team": "<b>red", "ready": True, "home": [1, 0.1, -3], "deck": 3, "lag": 0})
        self.assertEqual(self.ada.snapshot["statics"], [{"id": WALL, "fields": {"damage": 0.25}}])
        self.assertIn("deck", [field["name"] for field in raw.expect("welcome")["rules"]["fields"]])
        second = raw.expect("image")
        self.assertNotEqual(second["level"], first["level"])
        self.assertIn(module, base64.b64decode(second["data"]))
