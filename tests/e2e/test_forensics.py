"""diff, clip, info and selftest."""

import math

from tests.support.e2e import json_lines
from tests.support.logs import TICKS, LogTest, line_of, scene


def teleport(x):
    return scene({"tick": 50, "command": "teleport", "entity": "crate", "position": [x, 65, 0]})


class DiffOfLogs(LogTest):
    def test_inputs_that_part_first_are_named_with_the_state_that_follows(self):
        self.record()
        self.record("b.log.zst", scene({"tick": 45, "entity": "ada", "look": [0.04, 0]}))
        found = self.orrery_json("diff", "a.log", "b.log.zst", status=1)
        self.assertEqual([found[key] for key in ("tick", "cause", "entity", "field", "compared", "complete")],
                         [45, "inputs", "ada", "look[0]", 45, [True, True]])
        self.assertEqual(found["inputs"][0]["values"], ["0", "0.04"])
        self.assertEqual((found["fields_tick"], found["fields"][0]["entity"]), (45, "ada"))

    def test_one_bit_of_a_command(self):
        self.record("a.log", teleport(3.0))
        self.record("b.log", teleport(math.nextafter(3.0, 4)))
        found = self.orrery_json("diff", "a.log", "b.log", status=1)
        self.assertEqual((found["tick"], found["entity"], found["field"]), (50, "crate", "position[0]"))
        self.assertEqual(found["inputs"][0]["ulps"], 1)

    def test_state_that_parts_first_is_shown_beside_the_scenarios(self):
        self.record()
        self.record("b.log", scene(player={"jump_speeds": [9.9, 7.5]}))
        found = self.orrery_json("diff", "a.log", "b.log", status=1)
        self.assertEqual((found["tick"], found["cause"], found["entity"], found["fields_tick"]),
                         (20, "state", "bo", 20))
        text = self.orrery("diff", "a.log", "b.log", status=1).stdout
        self.assertIn("scenario.player.jump_speeds[0]", text)

    def test_a_log_that_this_build_cannot_reproduce_is_compared_at_the_next_keyframe(self):
        header = self.recorded_lines()[0]
        self.record("b.log", scene(player={"jump_speeds": [9.9, 7.5]}))
        header["build"]["compiler"] = "odd\x1bcc 1.0"
        self.write_lines("c.log", [header] + self.read_lines("b.log")[1:])
        text = self.orrery("diff", "a.log", "c.log", status=1).stdout
        for words in ("at tick 20, with the same inputs", "the next keyframe, tick 30", "B  odd?cc 1.0",
                      "agrees with A", "differs from B", "orrery replay c.log --dump --from 20 --to 20"):
            self.assertIn(words, text)

    def test_builds_scenarios_and_notes_decide_nothing(self):
        lines = self.recorded_lines()
        lines[0]["build"]["target"] = "s390x-linux-gnu"
        lines[0]["scenario"]["car"]["mass"] = 900
        lines[10]["wall_ms"] = lines[10]["inputs"][0]["seq"] = 7
        text = self.orrery("diff", "a.log", self.write_lines("b.log", lines)).stdout
        for words in "s390x", "scenario.car.mass", "Identical: 100 ticks":
            self.assertIn(words, text)

    def test_unequal_lengths_differ_unless_only_the_overlap_counts(self):
        lines = self.recorded_lines()
        self.write_lines("cut.log", lines[:13])
        found = self.orrery_json("diff", "a.log", "cut.log", status=1)
        self.assertEqual(found, {"identical": False, "tick": 11, "cause": "length", "compared": 10,
                                 "complete": [True, False]})
        self.assertEqual(self.orrery_json("diff", "cut.log", "a.log", "--overlap"),
                         {"identical": True, "compared": 10, "complete": [False, True]})
        self.orrery("clip", "a.log", "late.log", "--from", 50)
        done = self.orrery("diff", "cut.log", "late.log", "--overlap", status=2)
        self.assertIn("no tick in common", done.stderr)


class DiffOfDumps(LogTest):
    def dump(self, name, scenario, *flags):
        done = self.orrery("run", self.write("scene.json", scenario), "--ticks", 60, "--dump", *flags)
        return self.write(name, done.stdout)

    def test_one_wrong_bit_is_shown_with_its_bits_and_distance(self):
        self.dump("a", teleport(3.0))
        self.dump("b", teleport(math.nextafter(3.0, 4)), "--json")
        found = self.orrery_json("diff", "a", "b", status=1)
        self.assertEqual((found["tick"], found["entity"], found["field"]), (50, "crate", "position[0]"))
        self.assertRegex(self.orrery("diff", "a", "b", status=1).stdout,
                         r"crate \(id 3\): bodies\.position\[0\]\n +A +2\.99\d+ +0x4007f\w+\n.* 1 ULP apart")

    def test_hidden_state_counts_even_under_the_same_hash(self):
        lines = json_lines(self.dump("a", scene()).read_text())
        contacts = line_of(lines, "dump", 8)["tables"]["contacts"]
        field = list(contacts[0])[-1]
        contacts[0][field] = "changed"
        found = self.orrery_json("diff", "a", self.write_lines("b", lines), status=1)
        self.assertEqual((found["tick"], found["parts"], found["field"]), (8, ["contacts"], field))

    def test_sparser_dumps_overlap(self):
        self.dump("a", scene())
        self.dump("b", scene(), "--every", 20)
        self.assertEqual(self.orrery_json("diff", "a", "b", status=1)["tick"], 1)
        self.assertEqual(self.orrery_json("diff", "a", "b", "--overlap")["compared"], 3)

    def test_damaged_dumps(self):
        texts = self.dump("a", scene()).read_text().splitlines()
        for lines in texts[:9] + texts[10:], texts[:9] + texts[8:], texts[:9] + ["{"] + texts[10:]:
            self.write_lines("b", lines)
            self.assertIn("b, line 10: ", self.orrery("diff", "a", "b", status=2).stderr)
        self.write("b", "\n".join(texts)[:-9])
        self.assertEqual(self.orrery_json("diff", "a", "b", "--overlap")["complete"], [True, False])

    def test_a_log_and_a_dump_are_not_compared(self):
        self.record()
        done = self.orrery("diff", self.dump("b", scene()), "a.log", status=2)
        self.assertRegex(done.stderr, "a.log is a log and .*b is a dump")


class Clip(LogTest):
    def test_a_clip_stands_alone_and_overlaps_its_source(self):
        self.record()
        whole = self.orrery("replay", "a.log", "--dump").stdout.splitlines()
        for first, last in (0, 10), (17, 17), (30, 60), (41, 95), (90, TICKS), (TICKS, TICKS):
            with self.subTest(first=first, last=last):
                self.orrery("clip", "a.log", "c.log.zst", "--from", first, "--to", last, "--overwrite")
                done = self.orrery("replay", "c.log.zst", "--dump")
                self.assertEqual((done.stdout.splitlines(), done.stderr), (whole[first:last + 1], ""))
                self.assertEqual(self.orrery_json("diff", "a.log", "c.log.zst", "--overlap")["compared"],
                                 last - max(first, 1) + 1)
        self.assertEqual(self.orrery_json("diff", "a.log", "c.log.zst", status=1)["cause"], "length")

    def test_a_clip_of_a_clip_seeks(self):
        ran = self.record()
        self.orrery("clip", "a.log", "b.log", "--from", 10)
        self.orrery("clip", "b.log", "c.log", "--from", 20)
        self.assertEqual(self.orrery_json("replay", "c.log", "--from", 95)["hash"], ran["hash"])
        self.assertIn("starts at tick 20", self.orrery("replay", "c.log", "--from", 5).stderr)
        self.assertIn("first tick, 20", self.orrery("replay", "c.log", "--to", 5, status=2).stderr)

    def test_a_clip_keeps_a_desync(self):
        lines = self.recorded_lines()
        line_of(lines, "tick", 40)["inputs"][1]["look"] = [0.5, 0]
        self.write_lines("b.log", lines)
        for first, start in (35, 35), (45, 30):
            made = self.orrery_json("clip", "b.log", f"{first}.log", "--from", first)
            self.assertEqual(made["first_tick"], start)
            self.assertEqual(self.orrery_json("replay", f"{first}.log", status=1)["tick"], 40)

    def test_a_range_past_the_end_writes_nothing(self):
        self.record()
        self.orrery("clip", "a.log", "c.log", "--from", 101, status=2)
        self.assertFalse((self.dir / "c.log").exists())


class Info(LogTest):
    def noted_log(self):
        lines = self.recorded_lines()
        seq = 0
        for tick in range(5, TICKS + 1):
            line = line_of(lines, "tick", tick)
            line["wall_ms"] = 1700000000000 + tick * 16 + (400 if tick >= 70 else 0)
            seq += not 12 <= tick < 20
            line["inputs"][1].update({"repeated": True} if 12 <= tick < 20 else {"seq": seq})
        line_of(lines, "tick", 20)["inputs"][1].update(merged=6, late=1, round_trip_us=150000)
        line_of(lines, "tick", 80)["inputs"][1].update(round_trip_us=50000)
        return self.write_lines("b.log", lines)

    def test_notes_add_up_for_the_match_and_each_player(self):
        found = self.orrery_json("info", self.noted_log())
        self.assertEqual((found["ticks"], found["keyframes"], found["longest_wait"], found["complete"]),
                         (TICKS, 5, {"ms": 416, "tick": 70}, True))
        self.assertEqual(found["players"][1], {
            "id": 2, "name": "bo", "first_tick": 0, "last_tick": TICKS, "frames": 88, "repeated": 8,
            "merged": 6, "late": 1, "jumps": 1, "longest_gap": {"ticks": 8, "tick": 19},
            "round_trip_ms": {"min": 50, "mean": 100, "max": 150}})
        self.assertRegex(self.orrery("info", "b.log").stdout, r"0-100 +88 +8 +6 +1 +1 +8 to tick 19 .* bo\n")
        part = self.orrery_json("info", "b.log", "--from", 21, "--to", 40)["players"][1]
        self.assertEqual((part["name"], part["frames"], part["jumps"]), ("bo", 20, 0))

    def test_a_build_that_resumed_the_match_is_named(self):
        lines = self.recorded_lines()
        lines.insert(10, {"type": "resume", "tick": 7, "build": {"version": "3.0.0", "selftest": "fused"}})
        self.assertRegex(self.orrery("info", self.write_lines("b.log", lines)).stdout,
                         r"resumed +by orrery 3.0.0\n.*\nunsound +fused")

    def test_only_a_frame_ends_a_gap(self):
        lines = self.recorded_lines()
        for tick, note in (30, {"repeated": True}), (40, {"round_trip_us": 900}), (50, {"seq": 1}):
            line_of(lines, "tick", tick)["inputs"][1].update(note)
        shown = self.orrery("info", self.write_lines("b.log", lines), "--player", "bo", "--from", 25).stdout
        self.assertRegex(shown, r"\Atick 30 .*no frame had come.*\ntick 50 .*frames are back.*\n\Z")

    def test_one_players_ticks_explain_a_late_jump(self):
        lines = self.orrery("info", self.noted_log(), "--player", "bo").stdout.splitlines()
        self.assertEqual(len(lines), 2)
        self.assertRegex(lines[0], "tick 12 .*no frame had come")
        self.assertRegex(lines[1], "tick 20 .*seq 8 .*jump pressed; .*gap of 8; 6 merged; 1 late")
        self.orrery("info", "b.log", "--player", "nobody", status=2)


class Selftest(LogTest):
    def test_this_build_is_sound(self):
        self.assertIn("This build is sound.", self.orrery("selftest").stdout)
        self.assertEqual(self.orrery_json("selftest")["build"]["selftest"], "passed")
