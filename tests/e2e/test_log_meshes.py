"""A log holds each mesh once, wherever it came from, and every tool sees it as if it were written out."""

import signal
import subprocess

from tests.support.logs import RefereedLogTest, play, scene


def rock(mark, side=8):
    """`mark` is a coordinate that nothing else in a log has."""
    points = [[i, mark if i + j == 0 else i * j % 3 / 8, j] for i in range(side + 1) for j in range(side + 1)]
    corners = [i * (side + 1) + j for i in range(side) for j in range(side)]
    return {"points": points, "triangles": [[a + d for d in steps] for a in corners
                                            for steps in ((0, 1, side + 1), (1, side + 2, side + 1))]}


def static(mesh, number, **more):
    return {"kind": "static", "shape": {"mesh": mesh}, "position": [20 * number, 90, 0],
            "friction": 0.1 + number / 100, **more}


class Meshes(RefereedLogTest):
    def copies(self, log, *marks):
        text = subprocess.check_output(["zstdcat", "-f", self.dir / log], text=True)
        return [text.count(str(mark)) for mark in marks]

    def test_those_of_a_scenario(self):
        marks = 0.123451, 0.123452, 0.123453, 0.123454
        named, repeated, single, scripted = map(rock, marks)
        world = scene({"tick": 9, "command": "spawn", "entity": static(scripted, 9)},
                      {"tick": 40, "command": "retune", "entity": "single", "friction": 0.9},
                      meshes={"rock": named})
        world["entities"] += [static("rock", 1), static("rock", 2), static(repeated, 3), static(repeated, 4),
                              static(single, 5, name="single")]
        self.record(scenario=world)
        self.orrery("replay", "a.log", "--from", 65)
        self.orrery("clip", "a.log", "b.log", "--from", 35)
        self.orrery("diff", "a.log", "b.log", "--overlap")
        for log in "a.log", "b.log":
            # The header has the scenario as it was written, and that spells one mesh out twice.
            self.assertEqual(self.copies(log, *marks), [1, 2, 1, 1])

    def test_an_inline_one_with_many_copies(self):
        world = scene()
        world["entities"] += [static(rock(0.123451), number) for number in range(200)]
        self.record(scenario=world)
        self.orrery("replay", "a.log", "--from", 65)
        self.assertEqual(self.copies("a.log", 0.123451), [1])

    def test_those_of_commands_across_a_crash(self):
        marks, log = (0.123451, 0.123452), "m.log.zst"
        for run in range(2):
            server = self.start_or_resume(log)
            referee, ada = self.referee(server, since=0), self.join(server)
            for number in range(10 * run, 10 * run + 5):
                named = static(rock(marks[0]), number, name=f"r{number}")
                self.command(referee, {"command": "spawn", "entity": named},
                             {"command": "retune", "entity": "r0", "friction": number / 20},
                             {"command": "spawn", "entity": static(rock(marks[1]), number + 5), "tick": 45})
                play(ada, 5)
            hash = play(ada, 1)["hash"]
            server.stop(signal.SIGINT if run else signal.SIGKILL)
        self.assertEqual(self.copies(log, *marks), [1, 1])
        for flags in [], ["--from", 50]:
            self.assertEqual(self.orrery_json("replay", log, *flags)["hash"], hash)
        self.orrery("replay", "-", input=(self.dir / log).read_bytes(), text=False)
        self.orrery("clip", log, "clip.log", "--from", 44)
        self.orrery("diff", log, "clip.log", "--overlap")
        self.assertEqual(self.copies("clip.log", *marks), [1, 1])

    def test_slots_are_used_again_and_a_seek_finds_the_right_mesh(self):
        """Game data stands in for meshes, being cheaper to build: the log does not tell them apart."""
        def data(number):
            return {"points": [[number] + [0.1234567890123] * 64], "triangles": [[0]]}

        server = self.start_or_resume("m.log")
        referee, ada = self.referee(server), self.join(server)
        self.command(referee, {"command": "set_data", "data": data(-1), "entity": ada.welcome["entity"]})
        for first in range(0, 4500, 500):
            messages = [{"command": "message", "entity": [], "data": data(first + i)} for i in range(500)]
            self.command(referee, *messages, {"command": "set_data", "data": data(first)})
            play(ada, 6)
        server.stop()
        self.orrery("replay", "m.log")
        self.orrery("clip", "m.log", "end.log", "--from", 53)
        for log in "m.log", "end.log":
            found = self.referee(self.start("--resume", log)).welcome["scenario"]
            self.assertEqual((found["data"], found["entities"][0]["data"]), (data(4000), data(-1)))

    def test_game_data_that_looks_like_a_reference_stays_as_it_is(self):
        data = [{"mesh_slot": 0}, rock(0.5), {"mesh_bytes": 1}, '{"points":[[1]],"triangles":[[1]]}']
        self.record(scenario=scene({"tick": 5, "command": "set_data", "data": data},
                                   {"tick": 4, "command": "spawn", "entity": static(rock(0.25), 1)}))
        self.assertEqual(self.referee(self.start("--resume", "a.log")).welcome["scenario"]["data"], data)
        self.orrery("replay", "a.log")

    def test_a_missing_mesh_is_named(self):
        self.record(scenario=scene({"tick": 4, "command": "spawn", "entity": static(rock(0.25), 1)}))
        self.write_lines("b.log", [line for line in self.read_lines() if line["type"] != "mesh"])
        self.assertIn("the mesh of slot 0", self.orrery("replay", "b.log", status=2).stderr)
