"""The example games play by their rules, and their logs need no module."""

import shutil

from tests.games import plays
from tests.support.e2e import OrreryTest


class Examples(OrreryTest):
    def play(self, name, scenario, expect):
        module = shutil.copy(plays.EXAMPLES / name / "rules.wasm", self.dir)
        self.write("game.json", {**scenario, "expect": expect})
        done = self.orrery("run", "game.json", "--record", "m.log", "--keyframe-interval", 3, status=None)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        (self.dir / module).unlink()
        (self.dir / "game.json").unlink()
        whole = self.orrery_json("replay", "m.log")
        for keyframe in range(180, whole["ticks"], 180):
            self.assertEqual(self.orrery_json("replay", "m.log", "--from", keyframe)["hash"], whole["hash"])

    def test_bots_play_car_ball_by_themselves(self):
        self.assertIn("2 of 2", self.orrery("run", plays.EXAMPLES / "carball/scenario.json").stdout)

    def test_car_ball(self):
        self.play("carball", plays.carball(), [
            {"entity": "ada", "always": [2, 900], "mode": "driving", "fields": {"team": "red"}},
            {"entity": "bo", "at": 5, "fields": {"team": "blue"}},
            {"entity": "ada", "always": [60, 180], "speed": {"below": 0.1}, "fields": {"phase": "kick-off"}},
            {"entity": "ada", "by": [182, 270], "speed": {"above": 15}},
            {"at": 330, "fields": {"phase": "play", "clock": 8}},
            {"by": 3000, "fields": {"phase": "over", "clock": 0}},
        ])

    def test_capture_the_flag(self):
        self.play("flag", plays.flag(), [
            {"entity": "ada", "at": 60, "speed": {"above": 8}, "fields": {"team": "red"}},
            {"entity": "blue_flag", "at": 150, "to": "ada", "distance": {"below": 1.1}},
            {"at": 250, "fields": {"red": 1, "blue": 0}},
            {"entity": "blue_flag", "at": 290, "to": "blue_base", "distance": {"below": 2}},
            {"entity": "red_flag", "at": 350, "to": "bo", "distance": {"below": 1.1}},
            {"entity": "bo", "always": [360, 439], "fields": {"health": 66}},
            {"entity": "bo", "always": [440, 472], "fields": {"health": 32}},
            {"entity": "bo", "at": 480, "mode": "ragdoll", "fields": {"health": 0}},
            {"entity": "bo", "at": 700, "mode": "walking", "inside": "blue_base", "fields": {"health": 100}},
            {"entity": "red_flag", "never": [480, 1060], "to": "red_base", "distance": {"below": 2}},
            {"entity": "red_flag", "at": 1100, "to": "red_base", "distance": {"below": 2}},
        ])
