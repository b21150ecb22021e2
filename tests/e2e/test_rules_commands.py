"""Events, fields and requests between the rules and a script, a referee and clients."""

import json
import shutil
import signal
import urllib.request
from typing import Any

from tests.support.e2e import Client, wait_until
from tests.support.logs import line_of, play
from tests.support.network import metrics
from tests.support.rules import BO, CRATE, MODULES, RulesTest, ask, event, fire, game


class Scripted(RulesTest):
    def check(self, *script: Any, expect: list[Any], **settings: Any) -> list[Any]:
        """Runs it, replays it from each keyframe, and returns the log's lines."""
        ran = self.record(scenario=game(*script, expect=expect, **settings))
        self.assertEqual(ran["expect"]["held"], len(expect))
        for first in (0, 30, 60, 90):
            self.assertEqual(self.orrery_json("replay", "a.log", "--from", first)["hash"], ran["hash"])
        return list(self.read_lines())

    def test_events_fields_and_lag_reach_the_rules(self) -> None:
        self.check(
            fire(10, "ada", 2), {"tick": 12, "entity": "bo", "lag": 7},
            {"tick": 20, "command": "set_field", "entity": "bo",
             "fields": {"side": "red", "rivals": [None, "ada"], "home": [1, 2, 3]}},
            {"tick": 21, "command": "set_field", "fields": {"score": -1, "crate": "wall"}},
            {"tick": 40, "command": "spawn", "entity": {"kind": "player", "fields": {"ammo": 11}}},
            expect=[{"at": 9, "entity": "ada", "fields": {"score": 100, "ammo": 3, "crate": "crate"}},
                    {"at": 10, "entity": "ada", "event": "fire", "fields": {"score": 102, "ammo": 2}},
                    {"at": 10, "entity": 5, "exists": True},
                    {"at": 50, "entity": "ada", "event": "reloaded", "count": 1, "fields": {"ammo": 3}},
                    {"always": [12, 100], "entity": "bo", "fields": {"lag": 7}},
                    {"at": 20, "entity": "bo",
                     "fields": {"side": "red", "rivals": [None, "ada"], "home[1]": {"above": 1.5}}},
                    {"at": 21, "fields": {"score": -1, "crate": "wall"}},
                    {"at": 40, "fields": {"seen": 11}}])

    def test_requests_are_carried_out_and_not_logged(self) -> None:
        lines = self.check(ask(10, "bo", command="set_looks", color="#0f0"),
                           ask(10, None, command="set_data", data={"round": 2}),
                           ask(10, "bo", command="set_team", team="red"),
                           ask(10, "bo", command="kick"),
                           expect=[{"at": 10, "entity": "bo", "event": "retune", "exists": True}])
        self.assertEqual({action["apply"]["command"] for action in line_of(lines, "tick", 10)["actions"]},
                         {"event"})
        keyframe = line_of(lines, "keyframe", 30)
        self.assertEqual((keyframe["room_data"], keyframe["labels"][1]),
                         ({"round": 2},
                          {"id": BO, "name": "bo", "looks": {"color": "#00ff00"}, "team": "red"}))

    def test_a_requested_reset_starts_the_rules_and_the_script_again(self) -> None:
        self.check(fire(10, "ada", 2), {"tick": 15, "command": "set_field", "fields": {"crate": None}},
                   ask(45, None, command="reset"), fields={"score": 5},
                   expect=[{"at": 44, "entity": "ada", "fields": {"score": 107, "ammo": 2, "crate": None}},
                           {"at": 45, "entity": "ada", "fields": {"score": 5, "ammo": 3, "crate": "crate"}},
                           {"always": [46, 54], "fields": {"score": 105}},
                           {"at": 55, "event": "fire"}])

    def test_a_trap_or_a_bad_request_is_shown_as_text_and_fails_the_run(self) -> None:
        scenario = game(event(3, "fail", "ada", text="\x1b[2J\nammo", amount=1.5),
                        event(4, "ask", text="{"), ask(5, "ada", command="despawn"),
                        ask(6, "ada", command="set_looks", color="red"))
        done = self.orrery("run", self.write("s.json", scenario), "--ticks", 9, "--record", "a.log", status=1)
        for line in [r"tick 3, on_event: \?\[2J\?ammo 1.5\n", r"tick 3, TRAP in on_event: function .*ammo",
                     r"tick 4, TRAP in request: \{ was refused", r"tick 5, TRAP in request: .*set_looks",
                     r"tick 6, TRAP in request: .*must be a colour", "trapped 4 times"]:
            self.assertRegex(done.stderr, line)
        self.orrery("replay", "a.log")

    def test_mistakes_are_named(self) -> None:
        for entry, cause in [
            (event(1, "fier"), 'the rules declare no event "fier"; did you mean "fire"?'),
            (event(1, "fire", other="cy"), 'no entity is named "cy"'),
            ({"tick": 1, "command": "set_field", "entity": "crate", "fields": {"ammo": 1}}, "a body has no"),
            ({"tick": 1, "command": "set_field", "entity": "bo", "fields": {"score": 1}}, "of the room"),
            ({"tick": 1, "command": "set_field", "fields": {}}, "names no field"),
            ({"tick": 1, "entity": "ada", "lag": 1001}, "lag"),
        ]:
            with self.subTest(cause):
                self.assertIn(cause, self.refusal(game(entry)))


class Served(RulesTest):
    def open(self, *flags: str) -> None:
        self.server = self.start(self.write("s.json", game()), "--record", "m.log", *flags)
        self.player: Client = self.join(self.server, "cy")
        self.judge: Client = self.referee(self.server)
        self.me = self.player.welcome["entity"]

    def order(self, command: dict[str, Any]) -> Any:
        self.judge.send(type="command", **{key: value for key, value in command.items() if key != "tick"})
        return self.judge.expect("result")

    def test_the_rules_message_reset_and_kick(self) -> None:
        self.open()
        self.order(ask(0, self.me, command="message", data={"hint": 1}))
        self.player.send_input()
        self.assertEqual(self.player.expect("message"), {"type": "message", "tick": 1, "data": {"hint": 1}})
        self.order(fire(0, self.me, 1))
        self.order(ask(0, None, command="reset"))
        self.assertIn("reset", [told["kind"] for told in play(self.player, 1)["events"]])
        self.assertEqual(len(play(self.player, 8)["entities"]), 4)
        self.order(ask(0, self.me, command="kick", reason="offside"))
        self.player.send_input()
        error = self.player.expect("error")
        self.assertEqual((error["code"], error["message"]), ("kicked", "offside"))
        self.server.stop()
        for first in (0, 2, 6):
            self.assertEqual(self.orrery_json("replay", "m.log", "--from", first)["ticks"], 11)

    def test_the_rules_may_remove_a_player_as_it_joins(self) -> None:
        self.open()
        play(self.player, 1)
        self.order({"command": "set_field", "fields": {"score": -7}})
        late = self.connect(self.server)
        late.send(type="hello", protocol=1, name="di", image=True)
        late.expect("welcome")
        self.order({"command": "spawn", "entity": {"kind": "car", "name": "van", "driver": "ada"}})
        late.send_input()
        shown = play(self.player, 3)
        self.assertEqual(late.expect("error")["code"], "kicked")
        self.assertEqual(len(shown["entities"]), 4)
        self.server.stop()
        self.assertEqual(self.orrery_json("replay", "m.log")["hash"], shown["hash"])

    def test_a_referee_is_told_what_is_wrong(self) -> None:
        self.open()
        for command, code in [(event(0, "fier"), "invalid"), (event(0, "fire", 99), "no_entity"),
                              ({"command": "set_field", "entity": CRATE, "fields": {"ammo": 1}},
                               "wrong_kind"),
                              ({"command": "set_rules", "scenario": {}}, "invalid")]:
            self.assertIn(f'"{code}"', json.dumps(self.order(command)))

    def test_traps_are_all_counted_and_a_few_logged(self) -> None:
        self.open()
        for _ in range(25):
            self.order(event(0, "fail", self.me, text="a\nb"))
        play(self.player, 60)
        self.assertEqual(metrics(self.server.port)["orrery_rule_traps_total"], 25)
        self.server.stop()
        self.assertEqual([self.server.stderr.count(word) for word in ("rules_trap", "rules_print", "a?b")],
                         [20, 20, 20])
        self.assertIn("prints=5 traps=5", self.server.stderr)

    def swap(self, module: str, saves: int) -> None:
        shutil.copy(MODULES / module, self.dir / "draft")
        (self.dir / "draft").replace(self.dir / "game.wasm")
        wait_until(lambda: self.server.stderr.count("scenario_reloaded") == saves)
        while True:
            self.player.send_input()
            while (message := self.player.receive())["type"] not in ("welcome", "snapshot"):
                pass
            if message["type"] == "welcome":
                return

    def test_a_requested_reset_outlasts_a_swap_in_its_tick(self) -> None:
        self.open("--watch")
        self.order({"command": "despawn", "entity": "wall"})
        play(self.player, 2)
        self.order(ask(0, None, command="reset"))
        self.swap("probe.wasm", 1)
        last = play(self.player, 6)
        self.assertTrue(self.order({"command": "despawn", "entity": "wall"})["ok"])
        self.server.stop()
        for first in range(last["tick"]):
            found = self.orrery_json("replay", "m.log", "--from", first, "--to", last["tick"])
            self.assertEqual(found["hash"], last["hash"])

    def test_a_rebuilt_module_is_swapped_in_with_the_fields_kept(self) -> None:
        self.open("--watch")
        self.order({"command": "set_field", "entity": self.me, "fields": {"ammo": 8}})
        self.order({"command": "despawn", "entity": "wall"})
        play(self.player, 10)
        self.swap("probe.wasm", 1)
        play(self.player, 10)
        self.swap("steward.wasm", 2)
        last = play(self.player, 10)
        self.server.stop(signal.SIGKILL)
        (self.dir / "game.wasm").unlink()

        commands = [action["apply"]["command"] for line in self.read_lines("m.log")
                    for action in line.get("actions", []) if "apply" in action]
        self.assertEqual(commands, ["set_field", "despawn", "set_rules", "set_rules"])
        for first in range(0, last["tick"], 5):
            self.assertEqual(self.orrery_json("replay", "m.log", "--from", first)["hash"], last["hash"])
        state = json.loads(self.orrery("replay", "m.log", "--dump", "--from", last["tick"]).stdout)
        names = {field["slot"]: field["name"] for field in state["declared"]["fields"]}
        values = {(row["entity"], names.get(row["slot"])): row["value"] for row in state["tables"]["fields"]}
        self.assertEqual((values[self.me, "ammo"], values[0, "crate"], state["tables"]["statics"]),
                         (8, CRATE, []))

        viewer = self.serve("m.log", command="view")
        hashes = {line["tick"]: line["hash"] for line in self.read_lines("m.log") if line["type"] == "tick"}
        for tick in (last["tick"], 17, 3, 17, last["tick"] - 1, 8):
            query = f"log=0&from={tick}&shots=1&every=1&debug=1&world=1"
            with urllib.request.urlopen(f"http://{viewer.address}/segment?{query}") as answer:
                segment = json.load(answer)
            self.assertNotIn("error", segment)
            self.assertIn(hashes[tick], json.dumps(segment))

        server = self.start("--resume", "m.log")
        ended = play(self.join(server, resume=self.player.welcome["resume"]), 5)
        server.stop()
        self.assertEqual(self.orrery_json("replay", "m.log")["hash"], ended["hash"])
