"""Starting `run` and `serve` from an image, or from a tick of a log."""

import shutil

from tests.support.e2e import ROOT
from tests.support.logs import TICKS, RefereedLogTest, line_of, play, scene


class SavedState(RefereedLogTest):
    def test_an_image_goes_on_as_the_run_would_have(self) -> None:
        still = scene()
        still["script"] = [{"tick": 3, "command": "despawn", "entity": "ada"},
                           {"tick": 9, "command": "knock_down", "entity": "bo", "impulse": [0, 200, 90]}]
        self.write("s.json", still)
        saved = self.orrery_json("run", "s.json", "--ticks", 20, "--save-image", "w.img")
        self.assertEqual(self.orrery_json("run", "w.img", "--ticks", 0), saved)
        whole = self.orrery_json("run", "s.json", "--ticks", 70)
        self.assertEqual(self.orrery_json("run", "w.img", "--ticks", 50, "--record", "a.log"), whole)
        (self.dir / "w.img").unlink()
        self.assertEqual(self.orrery_json("replay", "a.log")["hash"], whole["hash"])

    def test_every_example_starts_from_its_image(self) -> None:
        examples = [path for path in (ROOT / "scenarios").glob("*.json") if path.stem != "busy"]
        self.assertGreater(len(examples), 3)
        for path in examples:
            with self.subTest(path.name):
                self.orrery("run", path, "--ticks", 30, "--save-image", "w.img", "--overwrite")
                ran = self.orrery_json("run", "w.img", "--ticks", 10, "--record", "a.log", "--overwrite")
                self.assertEqual(self.orrery_json("replay", "a.log")["hash"], ran["hash"])

    def test_an_image_is_served_and_reset(self) -> None:
        self.orrery("run", self.write("s.json", scene()), "--ticks", 40, "--save-image", "w.img")
        server = self.start("w.img", "--record", "a.log")
        player = self.join(server)
        kinds = [each["kind"] for each in player.welcome["scenario"]["entities"]]
        self.assertEqual((player.welcome["tick"], set(kinds)), (40, {"player", "body", "static"}))
        play(player, 10)
        self.command(self.referee(server), {"command": "reset"})
        shown = play(player, 10)
        world = self.join(server, role="spectator").welcome["scenario"]
        self.assertEqual([each["kind"] for each in world["entities"]], kinds)
        server.stop()
        self.assertEqual(self.orrery_json("replay", "a.log")["hash"], shown["hash"])

    def test_any_tick_of_a_log_goes_on_with_its_script(self) -> None:
        whole = self.record(scenario=scene(ticks=TICKS, expect=[{"at": 2, "entity": "ada", "exists": True}]))
        for tick in (0, 21, 30, 77):
            ran = self.orrery_json("run", "a.log", "--from", tick, "--record", "b.log", "--overwrite")
            self.assertEqual((ran["ticks"], ran["hash"]), (TICKS, whole["hash"]))
            self.assertEqual(self.orrery_json("replay", "b.log")["hash"], whole["hash"])
            self.orrery("diff", "a.log", "b.log", "--overlap")

    def test_a_server_starts_from_a_tick_and_leaves_the_log_alone(self) -> None:
        before = self.recorded_lines()
        server = self.start("a.log", "--from", 47, "--record", "b.log")
        player = self.join(server)
        self.assertEqual(player.welcome["tick"], 47)
        self.assertEqual(player.welcome["scenario"]["entities"][0]["name"], "ada")
        shown = play(player, 10)
        server.stop()
        self.assertEqual(self.read_lines(), before)
        self.assertEqual(self.orrery_json("replay", "b.log")["hash"], shown["hash"])

    def test_an_earlier_revision_starts_from_a_keyframe(self) -> None:
        shutil.copy(ROOT / "tests/fixtures/logs/physics1-served.log", self.dir / "old.log")
        tick = [line["tick"] for line in self.read_lines("old.log") if line["type"] == "keyframe"][-1]
        ran = self.orrery_json("run", "old.log", "--from", tick, "--ticks", 5, "--record", "b.log")
        self.assertEqual((ran["ticks"], ran["hash"]), (tick + 5, self.orrery_json("replay", "b.log")["hash"]))

    def test_what_is_refused_loses_nothing(self) -> None:
        lines = self.recorded_lines()
        self.orrery("run", "a.log", "--from", 5, "--ticks", 0, "--save-image", "w.img")
        image = (self.dir / "w.img").read_bytes()
        self.write("cut.img", image[:-9])
        edited = self.read_lines()
        line_of(edited, "tick", 35)["hash"] = "0" * 16
        self.write_lines("bad.log", edited)
        for words, cause in (("run a.log", "--from TICK"),
                             ("run a.log --from 101", "past the log's last tick, 100"),
                             ("run w.img --from 1", "is an image"),
                             ("run cut.img", "cut.img: the image is refused"),
                             ("run bad.log --from 40", "tick 35 is not reproduced"),
                             ("run w.img --save-image w.img", "--overwrite"),
                             ("run w.img --ticks 1 --save-image no/w.img", "cannot write"),
                             ("run a.log --from 1 --record ./a.log --overwrite", "would replace"),
                             ("run a.log --from 1 --save-image a.log --overwrite", "would replace"),
                             ("serve a.log --from 1 --record a.log --overwrite", "would replace"),
                             ("serve --from 1", "goes with a log"),
                             ("serve w.img --watch", "--watch goes with")):
            self.assertIn(cause, self.orrery(*words.split(), status=2).stderr)
        self.assertEqual((self.read_lines(), (self.dir / "w.img").read_bytes()), (lines, image))
