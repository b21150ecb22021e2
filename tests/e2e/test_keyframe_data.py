"""What keyframes hold outside the hash is checked too: game data, names, looks and definitions."""

import copy

from tests.support.logs import LogTest, line_of, place_of, scene


def winner(name, tick=5):
    return {"tick": tick, "command": "set_data", "data": {"winner": name}}


def match(*script):
    scenario = scene(*script)
    scenario["entities"][2].update(data={"coins": 3}, color="#c84")
    return scenario


def label(keyframe, name):
    return next(row for row in keyframe["labels"] if row["name"] == name)


def redefine(lines, keyframe, change):
    """Gives the crate a changed copy of its definition."""
    crate = keyframe["tables"]["bodies"][0]
    row = copy.deepcopy(next(row for row in lines[1]["definitions"] if row["index"] == crate["def"]))
    row["definition"].update(change)
    crate["def"] = row["index"] = 999
    keyframe["definitions"].append(row)


# What is named, and the edit.
EDITS = {
    "room.data.winner": lambda _, keyframe: keyframe["room_data"].update(winner="bo"),
    "room.data": lambda _, keyframe: keyframe.pop("room_data"),
    "room.event_seq": lambda _, keyframe: keyframe.update(event_seq=777),
    "crate (id 3): labels.data.coins": lambda _, keyframe: label(keyframe, "crate")["data"].update(coins=4),
    "crate (id 3): labels.looks.color":
        lambda _, keyframe: label(keyframe, "crate")["looks"].update(color="#000"),
    "(id 2): labels.name": lambda _, keyframe: label(keyframe, "bo").update(name="cy"),
    "(id 4): labels.name": lambda _, keyframe: keyframe["labels"].pop(),
    "crate (id 3): definitions.mass": lambda lines, keyframe: redefine(lines, keyframe, {"mass": 77}),
    "crate (id 3): definitions.shape.box[2]":
        lambda lines, keyframe: redefine(lines, keyframe, {"shape": {"box": [1, 1, 2]}}),
}


class KeyframeData(LogTest):
    def edited(self, edit, tick):
        lines = self.read_lines()
        edit(lines, line_of(lines, "keyframe", tick))
        self.write_lines("b.log", lines)
        return place_of(lines, "keyframe", tick) + 1

    def test_replay_and_diff_name_what_was_edited(self):
        self.record(scenario=match(winner("ada")))
        for tick in 60, 100:
            for named, edit in EDITS.items():
                with self.subTest(named, tick=tick):
                    line = self.edited(edit, tick)
                    said = self.orrery("replay", "b.log", status=2).stderr
                    self.assertIn(f"line {line}: the keyframe is damaged", said)
                    self.assertIn(f"{named} is ", said)
                    said = self.orrery("diff", "a.log", "b.log", status=1).stdout
                    self.assertIn(f"parts first, at tick {tick}", said)
                    self.assertIn(f"{named}\n", said)

    def test_other_numbers_for_the_same_definitions_are_no_difference(self):
        self.record(scenario=match())
        self.edited(lambda lines, keyframe: redefine(lines, keyframe, {}), 60)
        self.orrery("replay", "b.log")
        self.orrery("diff", "a.log", "b.log")

    def test_a_ticket_is_checked_but_not_compared(self):
        self.record()
        self.edited(lambda _, keyframe: label(keyframe, "bo").update(ticket="forged"), 60)
        self.assertIn("labels.ticket", self.orrery("replay", "b.log", status=2).stderr)
        self.orrery("diff", "a.log", "b.log")

    def test_the_keyframe_before_a_resume_is_checked(self):
        self.record(scenario=match(winner("ada")))
        self.assertEqual(self.serve("--resume", "a.log", "--ticks", 2).wait(), 0)
        self.orrery("replay", "a.log")
        self.edited(EDITS["room.data.winner"], 100)
        self.assertIn("room.data.winner", self.orrery("replay", "b.log", status=2).stderr)
        self.assertEqual(self.orrery_json("diff", "a.log", "b.log", status=1)["tick"], 100)

    def test_data_that_differs_only_between_keyframes_is_shown_at_its_command(self):
        self.record("a.log", match(winner("ada"), winner("cy", 9)))
        self.record("b.log", match(winner("bo"), winner("cy", 9)))
        found = self.orrery_json("diff", "a.log", "b.log", status=1)
        self.assertEqual((found["tick"], found["cause"], found["state_tick"]), (5, "inputs", 5))
        self.assertEqual(found["fields"],
                         [{"part": "room", "field": "data.winner", "values": ['"ada"', '"bo"']}])

    def test_scenarios_that_differ_decide_only_by_their_game_data(self):
        self.record("a.log", match())
        other = match()
        other["entities"][2]["color"] = "#000"
        self.record("b.log", other)
        self.assertIn("The scenarios differ", self.orrery("diff", "a.log", "b.log").stdout)
        self.record("c.log", {**match(), "data": {"winner": "bo"}})
        self.assertEqual(self.orrery_json("diff", "a.log", "c.log", status=1)["field"], "data")

    def test_a_hash_that_differs_later_leads_and_the_data_is_told_too(self):
        self.record(scenario=match(winner("ada")))
        self.edited(EDITS["room.data.winner"], 30)
        lines = self.read_lines("b.log")
        line_of(lines, "tick", 50)["hash"] = "0" * 16
        self.write_lines("b.log", lines)
        for command in ["replay", "b.log"], ["diff", "a.log", "b.log"]:
            self.assertEqual(self.orrery_json(*command, status=1)["tick"], 50)
            self.assertIn("room.data.winner", self.orrery(*command, "--json", status=1).stderr)
