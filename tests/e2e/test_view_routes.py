"""What the replay viewer is told of a match: frames, states, marks and clips."""

import http.client
import json
import shutil
from contextlib import closing
from urllib.parse import urlencode

from tests.e2e.test_revisions import CUT, WITHOUT, EarlierTest
from tests.support.e2e import json_lines, wait_until
from tests.support.logs import TICKS, line_of, place_of, scene
from tests.support.rules import ADA, BO, CRATE, MODULES, WALL, ask, event, fire, game

BUFFERED = {"jump_buffer_time": 0.1}


def presses(player, *ticks):
    return [{"tick": tick + up, "entity": player, "jump": not up} for tick in ticks for up in (0, 1)]


class Viewer:
    def __init__(self, test, *logs, **options):
        self.test = test
        self.server = test.serve(*logs, command="view", **options)

    def fetch(self, route, status=200, **query):
        with closing(http.client.HTTPConnection(self.server.address)) as connection:
            connection.request("GET", f"/{route}?{urlencode({'log': 0, **query})}")
            response = connection.getresponse()
            body = response.read()
        self.test.assertEqual(response.status, status, body[:200])
        return body

    def get(self, route, **query):
        return json.loads(self.fetch(route, **query))

    def read(self):
        """The first log's entry, once the program has stepped through it."""
        return wait_until(lambda: (log := self.get("info")["logs"][0])["is_read"] and log)

    def track(self, route, entity, first, last):
        answer = self.get(route, entity=entity, to=last, **{"from": first})
        self.test.assertNotIn("error", answer)
        return {sample["tick"]: sample for sample in answer["samples"]}

    def state(self, entity, tick):
        return self.track("states", entity, tick, tick)[tick]["state"]

    def marks(self, **query):
        self.read()
        return [(mark["tick"], mark["kind"], mark["text"]) for mark in self.get("marks", **query)["marks"]]

    def clip(self, first, last, status=200):
        return self.fetch("clip", status, to=last, **{"from": first})


class Frames(EarlierTest):
    def remarks(self, *script, ticks=TICKS, **settings):
        script = sorted(script, key=lambda entry: entry["tick"])
        self.record(scenario={**scene(), "script": script, **settings}, ticks=ticks)
        samples = Viewer(self, "a.log").track("frames", BO, 0, ticks)
        (self.dir / "a.log").unlink()
        return {tick: sample["remark"] for tick, sample in samples.items() if "remark" in sample}

    def test_a_third_jump(self):
        found = self.remarks(*presses("bo", 20, 25, 30), player=BUFFERED)
        self.assertEqual([found.pop(20), found.pop(25)],
                         ["jump pressed; first jump", "jump pressed; second jump"])
        self.assertRegex(found.pop(30), "no jump: both jumps were used.*; the press waits 6 ticks")
        self.assertEqual(found, {36: "the waiting press runs out unused"})

    def test_each_other_reason(self):
        def lift(height):
            return {"tick": 10, "command": "teleport", "entity": "bo", "position": [5, 60.5 + height, 0]}

        car = {"name": "car", "kind": "car", "position": [9, 60.8, 0]}
        for reason, script, settings in (
                ("off the ground too long", [lift(30)], {}),
                ("knocked down", [{"tick": 10, "command": "knock_down", "entity": "bo"}], {}),
                ("in a car", [{"tick": 10, "command": "seat", "entity": "bo", "car": "car"}],
                 {"entities": [*scene()["entities"], car]}),
                (r"jump_speeds\[0\] is 0", [], {"player": {"jump_speeds": [0, 5]}}),
                (r"jump_speeds\[1\] is 0", presses("bo", 20), {"player": {"jump_speeds": [9, 0]}}),
                ("second jump, but the player does not rise",
                 [*presses("bo", 15),
                  {"tick": 39, "command": "impulse", "entity": "bo", "impulse": [0, -900, 0]}],
                 {"player": {"jump_speeds": [9, 1]}})):
            with self.subTest(reason):
                self.assertRegex(self.remarks(*script, *presses("bo", 40), **settings)[40], reason)

    def test_a_press_just_before_landing_jumps_then(self):
        self.record("b.log", {**scene(), "script": presses("bo", 20, 25)}, ticks=400)
        samples = Viewer(self, "b.log").track("frames", BO, 30, 400)
        landing = next(tick for tick, sample in samples.items() if sample["footing"].get("grounded"))
        found = self.remarks(*presses("bo", 20, 25, landing - 2), ticks=400, player=BUFFERED)
        self.assertEqual(found[landing + 1], "the waiting press jumps")

    def test_runs_agree_however_they_are_asked_for(self):
        self.record(scenario=scene(*presses("ada", 29, 31, 60)))
        viewer = Viewer(self, "a.log")
        whole = viewer.track("frames", ADA, 0, 500)
        self.assertEqual(list(whole), list(range(TICKS + 1)))
        self.assertEqual(whole[29]["frame"], {"move": [0, 1], "jump": True})
        for first in 60, 31, 30, 32, 0, 66:
            self.assertEqual(viewer.track("frames", ADA, first, first + 1),
                             {tick: whole[tick] for tick in (first, first + 1)})
        self.assertEqual(viewer.track("frames", CRATE, 5, 5), {5: {"tick": 5}})

    def test_a_frame_that_a_command_gave_is_shown_while_it_holds(self):
        command = {"tick": 50, "command": "input", "entity": "bo", "jump": True}
        self.assertEqual(self.remarks(command), {50: "jump pressed; first jump"})

    def test_late_frames_of_a_served_match(self):
        server = self.serve("--record", "a.log")
        ada = self.join(server)
        ada.expect("snapshot", lambda snapshot: snapshot["tick"] > 5)
        frames = [{"type": "input", "seq": seq, "tick": seq, "jump": seq != 2} for seq in (1, 2, 3)]
        ada.socket.sendall("".join(json.dumps(frame) + "\n" for frame in frames).encode())
        ada.expect("snapshot", lambda snapshot: snapshot["ack"] == 3)
        server.stop()
        viewer = Viewer(self, "a.log")
        [(tick, kind, text)] = viewer.marks(text="lost")
        self.assertRegex(text, f"^ada: jump pressed; .*3 late, by up to {tick - 1} ticks; a second press")
        self.assertEqual(kind, "jump")
        self.assertEqual(viewer.track("frames", ada.welcome["entity"], tick, tick)[tick]["notes"],
                         {"late": 3, "held": True})
        self.assertIn("a second press of jump was lost",
                      self.orrery("info", "a.log", "--player", "ada").stdout)


class WithRules(EarlierTest):
    def setUp(self):
        super().setUp()
        shutil.copy(MODULES / "steward.wasm", self.dir / "game.wasm")
        scenario = game(fire(10, "ada", 5), ask(12, "bo", command="message", data={"text": "<b>é"}),
                        event(14, "fail", "bo", text="oops", amount=7),
                        {"tick": 16, "command": "set_data", "data": {"text": "é" * 500}},
                        {"tick": 40, "command": "knock_down", "entity": "bo"},
                        {"tick": 60, "command": "despawn", "entity": "crate"})
        self.orrery("run", self.write("game.json", scenario), "--ticks", TICKS, "--record", "a.log", status=1)
        self.viewer = Viewer(self, "a.log")

    def test_every_row_of_a_dump_is_in_some_entitys_state(self):
        [dump] = json_lines(self.orrery("replay", "a.log", "--dump", "--from", 45, "--to", 45).stdout)
        states = [self.viewer.state(id, 45) for id in [0, *(label["id"] for label in dump["labels"])]]
        for name, rows in dump["tables"].items():
            shown = [row for state in states for key, row in state.items() if key.split("[")[0] == name]
            for row in rows if name not in ("fields", "timers") else []:
                self.assertIn(row, shown)
        self.assertEqual(sum(key.startswith("bodies[") for key in states[BO]), 11)
        self.assertEqual((states[ADA]["fields"]["ammo"], states[ADA]["timers.reloaded"]), (2, 50))
        self.assertEqual((states[0]["fields"]["score"], states[0]["room"]["room_data"]["text"]),
                         (105, "é" * 500))
        self.assertEqual((states[ADA]["input"]["move"], states[ADA]["input"]["jump"]), ([0, 1], False))
        self.assertEqual(states[WALL]["labels"], {"id": WALL, "name": "wall"})
        self.assertIn("jump_speeds", states[ADA]["definitions"]["tuning"])
        self.assertEqual((self.viewer.state(CRATE, 60), self.viewer.state(999, 45)), ({}, {}))

    def test_marks_and_their_filters(self):
        marks = self.viewer.marks()
        for mark in ((10, "event", "ada: fire, amount 5, vector [0,70,9]"), (12, "message", "to bo: <b>é"),
                     (14, "print", "on_event: oops 7"), (60, "event", "crate: despawn")):
            self.assertIn(mark, marks)
        self.assertIn((14, "fault"), [mark[:2] for mark in marks])
        [long, _] = self.viewer.marks(text="ééé")
        self.assertRegex(long[2], '^set_data, data {"text":"é{100,160}…$')
        kinds = self.viewer.get("info")["mark_kinds"]
        only_commands = (1 << len(kinds)) - 1 - (1 << kinds.index("command"))
        self.assertEqual([tick for tick, _, _ in self.viewer.marks(hidden=only_commands, entity=BO)],
                         [12, 14, 40])
        self.assertEqual([tick for tick, _, _ in self.viewer.marks(text="BO: KNOCK_down")], [40, 40])
        near = self.viewer.get("marks", hidden=only_commands, tick=14)
        self.assertEqual((near["previous"]["tick"], near["next"]["tick"]), (12, 16))

    def test_bad_requests(self):
        good = {"entity": 1, "from": 5, "to": 6}
        for route in "frames", "states", "clip":
            for name, value in (("log", 1), ("log", ""), ("from", -1), ("from", "1e3"), ("from", " 5"),
                                ("to", 4), ("to", 1205), ("to", "9" * 30)):
                answer = self.viewer.fetch(route, 400, **{**good, name: value})
                self.assertIn(f"{name} must be", answer.decode())
            self.viewer.fetch(route, 400)
        for query in {"entity": 1 << 32}, {"hidden": 256}, {"page": "x"}, {"tick": -1}, {"text": "x" * 128}:
            self.viewer.fetch("marks", 400, **query)
        self.assertEqual(self.viewer.marks(text=b"\xff%"), [])
        self.assertEqual(self.viewer.track("states", ADA, 500, 501), {})
        self.assertEqual(self.viewer.server.stop(), 0)


class LongAndBrokenLogs(EarlierTest):
    def test_pages_cover_the_list_once(self):
        script = [{"tick": tick, "command": "set_data", "data": tick} for tick in range(1, 1300)]
        self.record(scenario=scene(*script), ticks=1300)
        viewer = Viewer(self, "a.log")
        pages = [viewer.marks(text="set_data", page=page) for page in range(1, 27)]
        self.assertEqual([tick for page in pages for tick, _, _ in page], list(range(1, 1300)))
        self.assertEqual(viewer.marks(text="set_data", page=999), pages[-1])
        self.assertEqual(viewer.marks(text="set_data", tick=120), pages[2])
        self.assertLessEqual(len(viewer.get("marks")["bar"]), 500)

    def test_what_lies_beyond_damage_is_shown(self):
        lines = self.recorded_lines()
        bad_keyframe = json.loads(json.dumps(lines))
        line_of(bad_keyframe, "keyframe", 30)["tables"]["players"][0]["position"][0] += 1
        torn_end = [*lines[:place_of(lines, "tick", 96)], '{"type":"tick","tick":96,"ha']
        lines[place_of(lines, "tick", 40)] = "{oops"
        for damaged, gap in (lines, (39, 61)), (bad_keyframe, (29, 61)), (torn_end, (95, 97)):
            viewer = Viewer(self, self.write_lines("b.log", damaged))
            [damage] = viewer.read()["damage"]
            self.assertEqual((damage["after"], damage["resumes"]), gap)
            self.assertEqual(viewer.marks(text="b.log"), [(gap[0] + 1, "fault", damage["why"])])
            self.assertEqual(viewer.get("frames", entity=ADA, to=99, **{"from": gap[0] + 1})["damage"],
                             damage)
            for tick in {gap[0], 61}:
                self.assertIn("players", viewer.state(ADA, tick))
        viewer = Viewer(self, self.write_lines("b.log", lines))
        self.assertIn("b.log, line", viewer.clip(35, 70, 400).decode())
        self.assertTrue(Viewer(self, "a.log", "b.log").get("info")["compared_in_part"])

    def test_a_cut_log_and_an_edited_hash_are_told(self):
        lines = self.recorded_lines()
        self.assertTrue(Viewer(self, "a.log").read()["complete"])
        line_of(lines, "tick", 50)["hash"] = "0" * 16
        log = Viewer(self, self.write_lines("b.log", lines[:place_of(lines, "tick", CUT)])).read()
        self.assertEqual((log["complete"], log["last_tick"], log["damage"]), (False, CUT - 1, []))
        self.assertIn("At tick 50", log["warnings"][0])

    def test_a_clip_verifies_and_a_long_one_is_refused(self):
        self.record("./-a b.log", {"planets": [{"radius": 9}]}, ticks=36002)
        viewer = Viewer(self, "./-a b.log")
        clip = self.write("c.log.zst", viewer.clip(41, 70))
        found = self.orrery_json("replay", clip)
        self.assertEqual((found["verified"], found["compared"], found["ticks"]), (True, 30, 70))
        self.assertIn("--from 1 --to 36002", viewer.clip(1, 36002, 400).decode())


class EarlierRevision(EarlierTest):
    def test_its_states_presses_and_clips_are_its_own(self):
        self.record_earlier("a.log", *presses("bo", 25, 31))
        viewer = Viewer(self, "a.log")
        [dump] = json_lines(self.first("replay", "a.log", "--dump", "--from", 44, "--to", 44).stdout)
        row = dump["tables"]["bodies"][0]
        self.assertEqual(viewer.track("states", CRATE, 40, 50)[44]["state"]["bodies"]["position"],
                         row["position"])
        self.assertIn("both jumps were used", viewer.track("frames", BO, 10, 40)[31]["remark"])
        self.assertEqual([mark[:2] for mark in viewer.marks(text="no jump")], [(31, "jump")])
        self.assertTrue(self.orrery_json("replay", self.write("c.log.zst", viewer.clip(41, 70)))["verified"])
        viewer = Viewer(self, "a.log", env=WITHOUT)
        self.assertTrue(viewer.read()["other_revision"])
        clip = self.write("d.log.zst", viewer.clip(41, 70))
        self.assertEqual(self.orrery_json("info", clip)["first_tick"], 30)

    def test_across_a_change_of_revision(self):
        lines = self.record_earlier("whole.log", *presses("bo", 73, 77))
        self.write_lines("a.log", lines[:place_of(lines, "tick", CUT + 1)])
        self.assertEqual(self.serve("--resume", "a.log", "--ticks", 20).wait(), 0)
        viewer = Viewer(self, "a.log")
        samples = viewer.track("frames", BO, 70, 200)
        self.assertEqual(list(samples), list(range(70, CUT + 21)))
        self.assertEqual([tick for tick in samples if "jump pressed" in samples[tick].get("remark", "")],
                         [73, 77])
        self.assertIn("two files", viewer.clip(70, 80, 400).decode())
        for first, last in (70, CUT), (CUT, 80):
            clip = self.write("c.zst", viewer.clip(first, last))
            self.assertTrue(self.orrery_json("replay", clip)["verified"])
