"""What diff, replay, info, expectations and images say of the rules."""

import hashlib
import shutil

from tests.support.logs import line_of
from tests.support.rules import ADA, MODULES, RulesTest, fire, game


class Tools(RulesTest):
    def test_diff_names_fields_and_timers(self) -> None:
        paint = {"tick": 10, "command": "set_field", "entity": "crate", "fields": {"home": [0, 4, 0]}}
        side = {"tick": 10, "command": "set_field", "entity": "bo", "fields": {"side": "red"}}
        self.record("a.log", game())
        self.record("b.log", game(fire(10, "ada", 1), paint, side))
        found = {(each.get("entity"), each["part"], each["field"]): each["values"]
                 for each in self.orrery_json("diff", "a.log", "b.log", status=1)["fields"]}
        for place, values in [(("ada", "fields", "ammo"), ["3", "2"]),
                              ((None, "fields", "score"), ["100", "101"]),
                              (("bo", "fields", "side"), ['"none"', '"red"']),
                              (("crate", "fields", "home[1]"), ["0", "4"]),
                              (("ada", "timers", "reloaded"), ["(absent)", "50"])]:
            self.assertEqual(found[place], values)
        self.assertNotIn(("crate", "fields", "home[0]"), found)

    def test_replay_names_the_field_that_a_changed_log_gives_otherwise(self) -> None:
        self.record(scenario=game(fire(10, "ada", 1)))
        lines = self.read_lines()
        line_of(lines, "tick", 10)["actions"][0]["apply"]["amount"] = 2
        self.write_lines("b.log", lines)
        found = self.orrery_json("replay", "b.log", status=1)
        self.assertEqual((found["tick"], found["field"]), (10, "score"))

    def test_info_and_diff_tell_modules_apart(self) -> None:
        digest = hashlib.sha256((MODULES / "steward.wasm").read_bytes()).hexdigest()
        self.record("a.log", game())
        shutil.copy(MODULES / "probe.wasm", self.dir / "game.wasm")
        self.record("b.log", game())
        self.assertEqual(self.orrery_json("info", "a.log")["rules"]["sha256"], digest)
        self.assertIn(digest[:16], self.orrery("info", "a.log").stdout)
        told = self.orrery("diff", "a.log", "b.log", status=1).stdout
        self.assertIn("The rules' modules differ.", told)
        self.assertIn(digest[:16], told)

    def test_a_failed_expectation_says_what_a_field_was(self) -> None:
        expect = [{"at": 5, "entity": "ada",
                   "fields": {"ammo": {"below": 3}, "side": "red", "rivals[1]": "bo"}},
                  {"never": True, "event": "reloaded"}, {"by": 20, "fields": {"crate": None}}]
        ran = self.orrery_json("run", self.write("s.json", game(fire(10, "ada", 1), expect=expect)),
                               "--ticks", 60, status=1)
        self.assertEqual(ran["expect"]["failures"], [
            "expect[0]: wanted ada ammo below 3, side red, rivals[1] bo at tick 5; at tick 5, ammo was 3 and "
            "side was none and rivals[1] was nobody",
            "expect[1]: wanted event reloaded at no tick; at tick 50, it happened (ada)",
            "expect[2]: wanted crate nobody by tick 20; at its nearest, tick 20, crate was entity 3"])
        for wanted, cause in [({"fields": {"ammo": 1}}, 'needs an "entity"'), ({"event": "fier"}, '"fire"?'),
                              ({"entity": "crate", "fields": {"ammo": 1}}, "a body has no field"),
                              ({"entity": "ada", "fields": {"home[3]": 1}}, "last index is 2")]:
            self.assertIn(cause, self.refusal(game(expect=[{"at": 1, **wanted}])))

    def test_a_profile_shows_each_hook(self) -> None:
        self.write("s.json", game(fire(10, ADA, 1)))
        ran = self.orrery_json("run", "s.json", "--ticks", 60, "--profile")
        self.assertLessEqual({"on_start", "on_frame", "on_event"}, set(ran["profile"]))

    def test_a_match_goes_on_from_an_image_with_its_rules(self) -> None:
        self.write("s.json", {**game(), "script": [fire(10, "ada", 1)]})
        whole = self.orrery_json("run", "s.json", "--ticks", 80)
        self.orrery("run", "s.json", "--ticks", 20, "--save-image", "w.img")
        self.orrery("run", "w.img", "--ticks", 60, "--record", "a.log")
        self.assertEqual(self.orrery_json("replay", "a.log")["hash"], whole["hash"])
