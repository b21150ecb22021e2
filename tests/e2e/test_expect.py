"""`expect`: each kind of check can hold and can fail, and a failure gives the value."""

from tests.support.e2e import OrreryTest

BOX = {"box": [1, 1, 1]}
WORLD = {
    "planets": [{"name": "home", "center": [0, -1e6, 0], "radius": 1e6},
                {"name": "moon", "center": [0, 900, 0], "radius": 5}],
    "ticks": 120,
    "entities": [
        {"name": "ada", "kind": "player", "position": [0, 0.505, 0]},
        {"name": "kerb", "kind": "static", "shape": {"box": [4, 0.2, 20]}, "position": [0, 0.1, -12]},
        {"name": "gate", "kind": "zone", "shape": {"box": [4, 4, 2]}, "position": [0, 0, -5]},
        {"name": "lava", "kind": "zone", "shape": BOX, "position": [50, 0, 0]},
        {"name": "crate", "kind": "body", "shape": BOX, "position": [9, 2.5, 0]},
        {"name": "buggy", "kind": "car", "position": [20, 1, 0]},
        {"name": "top", "kind": "platform", "shape": BOX, "position": [30, 9, 0],
         "angular_velocity": [0, -4, 0]},
        {"name": "plane", "kind": "platform", "shape": BOX, "position": [40, 9, 0], "velocity": [3, 0, -4],
         "rotation_deg": [20, 0, 0]},
        {"name": "banked", "kind": "static", "shape": BOX, "position": [60, 9, 0],
         "rotation_deg": [0, 0, -15]}],
    "script": [{"tick": 1, "entity": "ada", "move": [0, 1]},
               {"tick": 110, "command": "despawn", "entity": "banked"}]}


def near(value, within=0.02):
    return {"near": value, "within": within}


class Expect(OrreryTest):
    def run_with(self, entries, *flags, status):
        return self.orrery_json("run", self.write("s.json", {**WORLD, "expect": entries}), *flags,
                                status=status)["expect"]

    def test_true_statements_hold_and_their_opposites_fail(self):
        facts = [
            ("ada", 120,
             {"height": near(0.2), "on": "kerb", "grounded": True, "mode": "walking", "planet": "home"}),
            ("ada", 60, {"inside": "gate", "speed": near(5), "forward_speed": near(5), "drift": near(0)}),
            ("ada", 120, {"event": "zone_exit", "other": "gate", "count": 1}),
            ("ada", 120, {"since": 60, "travelled": near(5), "distance": near(5)}),
            ("crate", 12, {"vertical_speed": near(-4.8), "asleep": False}),
            ("crate", 120, {"asleep": True, "x": near(9), "y": near(0.5), "z": near(0)}),
            ("crate", 120, {"distance": near(5), "to": [12, 0.5, 4]}),
            ("buggy", 120, {"wheels_down": 4, "grounded": True}),
            ("top", 120, {"turn_deg": near(458.4, 1), "distance": near(16 + 0.125, 0.1), "to": [14, 7, 0]}),
            ("plane", 60,
             {"pitch_deg": near(20), "tilt_deg": near(20), "sideways_speed": near(3), "drift": near(3),
              "slip_deg": near(36.87), "height": near(9)}),
            ("banked", 1, {"roll_deg": near(15), "distance": near(30), "to": "top"}),
            ("banked", 110, {"exists": False, "event": "despawn"})]
        held = [{"entity": entity, "at": tick, **fact} for entity, tick, fact in facts]
        self.assertEqual(self.run_with(held, status=0),
                         {"failures": [], "held": len(facts), "failed": 0, "undecided": 0})
        denied = [{"entity": entity, "never": [tick, tick], **fact} for entity, tick, fact in facts]
        self.assertEqual(self.run_with(denied, status=1)["failed"], len(facts))

    def test_each_timing_holds(self):
        entries = [{"entity": "ada", "by": 60, "height": {"above": 0.15}}, {"never": True, "inside": "lava"},
                   {"entity": "ada", "always": [20, 120], "speed": {"above": 4, "below": 6}},
                   {"entity": "ada", "never": [90, 120], "inside": "gate"},
                   {"entity": "crate", "by": [10, 40], "event": "hit"}]
        self.assertEqual(self.run_with(entries, status=0)["held"], 5)

    def test_a_failure_says_what_was_wanted_and_what_was_found(self):
        cases = [
            ({"name": "flies", "entity": "ada", "by": 100, "height": {"above": 1}},
             r'expect\[0\] "flies": wanted ada height above 1 by tick 100; '
             r'at its nearest, tick \d+, height was 0.2'),
            ({"never": True, "inside": "gate"},
             r"wanted inside gate at no tick; at tick 5\d, it was inside gate \(ada\)"),
            ({"entity": "ada", "always": [1, 9], "grounded": True, "speed": {"below": 1.2}},
             r"at every tick from 1 to 9; at tick 3, speed was 1.5\d*$"),
            ({"entity": "ada", "at": 5, "mode": "driving", "planet": "moon"},
             "mode was walking and planet was home"),
            ({"entity": "ada", "by": 90, "event": "car_enter", "other": "buggy"},
             "with buggy .* it did not happen"),
            ({"entity": "banked", "always": True, "y": 9}, "at tick 110, there was no y to measure")]
        failures = self.run_with([entry for entry, _ in cases], status=1)["failures"]
        self.assertEqual(len(failures), len(cases))
        for failure, (_, pattern) in zip(failures, cases):
            self.assertRegex(failure, pattern)
        self.assertIn("FAILED " + failures[0], self.orrery("run", "s.json", status=1).stdout)
        self.assertNotIn("FAILED", self.orrery("run", "s.json", "--trace", status=1).stdout)

    def test_a_run_that_ends_early_says_what_it_left_undecided(self):
        entries = [{"entity": "ada", "by": 100, "on": "kerb"},
                   {"entity": "ada", "always": [1, 50], "exists": True}]
        self.assertEqual(self.run_with(entries, "--ticks", 5, status=0)["undecided"], 2)
        self.assertIn("the run ended at tick 5", self.orrery("run", "s.json", "--ticks", 5).stderr)
