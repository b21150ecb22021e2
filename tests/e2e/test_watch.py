"""serve --watch: saves, broken files, and the log across them."""

import json
import os
import signal
import urllib.request
from typing import Any

from tests.support.e2e import Client, wait_until
from tests.support.logs import RefereedLogTest, play


def ramp(height: float) -> str:
    """An OBJ that is large enough for a log to give it a line of its own."""
    points = "".join(f"v {x} {height * x / 60} {z}\n" for x in range(60) for z in (0, 1))
    return points + "".join(f"f {i} {i + 1} {i + 2}\n" for i in range(1, 119))


def level(crates: int, radius: float = 60, **settings: Any) -> dict[str, Any]:
    return {"planets": [{"radius": radius}], **settings, "entities": [
        {"name": "ramp", "kind": "static", "shape": {"mesh": "ramp.obj"}, "position": [9, radius, 0]},
        *({"kind": "body", "shape": {"box": [1, 1, 1]}, "position": [-4, radius + 0.5, 2 * i]}
          for i in range(crates))]}


def ramp_height(world: Any) -> float:
    mesh = world["entities"][0]["shape"]["mesh"]
    return float(max(point[1] for point in world["meshes"][mesh]["points"]))


class Watch(RefereedLogTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("ramp.obj", ramp(60))
        self.server = self.start(self.write("s.json", level(1)), "--watch", "--record", "m.log")
        self.player = self.join(self.server, image=True, have_image="")
        self.loads = 0

    def tick_until_welcome(self, player: Client) -> Any:
        self.loads += 1
        wait_until(lambda: self.server.stderr.count("scenario_reloaded") == self.loads)
        while True:
            player.send_input()
            while (message := player.receive())["type"] not in ("welcome", "snapshot"):
                pass
            if message["type"] == "welcome":
                return message

    def save_by_rename(self, name: str, content: Any) -> None:
        os.replace(self.write("draft", content), self.dir / name)

    def test_a_save_keeps_players_under_their_ids_and_the_log_stands_alone(self) -> None:
        first = self.player.welcome
        play(self.player, 8)
        self.save_by_rename("s.json", level(4, radius=90, buttons=["fire"]))
        again = self.tick_until_welcome(self.player)
        self.assertEqual((again["entity"], again["resume"], again["resumed"]), (3, first["resume"], True))
        self.assertEqual([each["kind"] for each in again["scenario"]["entities"]],
                         ["static", "body", "player", "body", "body", "body"])
        self.assertEqual(self.player.expect("image")["offset"], 0)
        self.player.send_input(buttons=["fire"])
        self.assertAlmostEqual(play(self.player, 20)["entities"][1]["position"][1], 90.5, delta=0.5)

        with open(self.dir / "ramp.obj", "w") as file:
            for line in ramp(120).splitlines(keepends=True):
                print(line, end="", file=file, flush=True)
        self.assertEqual(ramp_height(self.tick_until_welcome(self.player)["scenario"]), 118)
        elsewhere = self.join(self.server, room="new", role="spectator")
        self.assertEqual(ramp_height(elsewhere.welcome["scenario"]), 118)
        self.command(self.referee(self.server), {"command": "reset"})
        shown = play(self.player, 15)
        self.server.stop(signal.SIGKILL)
        for name in ("s.json", "ramp.obj"):
            (self.dir / name).unlink()

        for tick in range(0, shown["tick"], 5):
            self.assertEqual(self.orrery_json("replay", "m.log", "--from", tick)["hash"], shown["hash"])
            self.orrery("clip", "m.log", "c.log", "--from", tick, "--overwrite")
            self.assertEqual(self.orrery_json("replay", "c.log")["hash"], shown["hash"])
            self.orrery("diff", "m.log", "c.log", "--overlap")
        viewer = self.serve("m.log", command="view")
        for tick, radius in ((shown["tick"], 90), (2, 60), (25, 90)):
            query = f"log=0&from={tick}&shots=30&every=1&debug=0&world=1"
            with urllib.request.urlopen(f"http://{viewer.address}/segment?{query}") as answer:
                segment = json.load(answer)
            self.assertNotIn("error", segment)
            self.assertEqual(segment["scenario"]["planets"][0]["radius"], radius)
        reloads = [event["scenario"] for event in segment["events"] if "scenario" in event]
        self.assertEqual([ramp_height(world) for world in reloads], [118])

        for flags in ((), ("--record", "n.log")):
            server = self.start("--resume", "m.log", *flags)
            back = self.join(server, resume=first["resume"])
            self.assertEqual((back.welcome["entity"], ramp_height(back.welcome["scenario"])), (3, 118))
            self.command(self.referee(server), {"command": "reset"})
            ended = play(back, 8)
            server.stop()
            found = self.orrery_json("replay", flags[1] if flags else "m.log")
            self.assertEqual(found["hash"], ended["hash"])

    def test_a_broken_file_leaves_the_old_world_and_is_shown_until_it_is_mended(self) -> None:
        missing = level(1)
        missing["entities"][0]["shape"]["mesh"] = "later.obj"
        for content, cause in (('{"planets":\n[', "s.json:2"), (level(1, tick_rate=30), "tick_rate"),
                               (missing, "later.obj")):
            self.write("s.json", content)
            self.assertIn(cause, self.player.expect("scenario_error")["message"])
            wait_until(lambda: cause in self.server.stderr)
            self.assertEqual(len(play(self.player, 2)["entities"]), 2)
        for room in ("main", "new"):
            newcomer = self.join(self.server, role="spectator", **({"room": room} if room == "new" else {}))
            self.assertIn("later.obj", newcomer.expect("scenario_error")["message"])
        self.write("later.obj", ramp(30))
        self.assertIsNone(self.player.expect("scenario_error")["message"])
        self.assertEqual(ramp_height(self.tick_until_welcome(self.player)["scenario"]), 29.5)

    def test_a_save_that_changes_nothing_resets_nothing(self) -> None:
        self.write("s.json", "// a comment\n" + json.dumps(level(1)))
        wait_until(lambda: "scenario_unchanged" in self.server.stderr)
        play(self.player, 3)
        self.server.stop()
        self.assertNotIn('"reset"', (self.dir / "m.log").read_text())

    def test_a_scenario_with_no_room_for_the_players_is_refused(self) -> None:
        other = self.join(self.server)
        self.write("s.json", level(1, limits={"players": 1}))
        wait_until(lambda: "scenario_reloaded" in self.server.stderr)
        for _ in range(50):
            other.send_input()
            self.player.send_input()
        self.assertIn("no room for player 4", other.expect("scenario_error")["message"])

    def test_a_resumed_room_follows_its_file_too(self) -> None:
        play(self.player, 3)
        self.server.stop()
        self.server = self.start("s.json", "--watch", "--record", "m.log", "--resume-or-start")
        back = self.join(self.server, resume=self.player.welcome["resume"])
        self.write("s.json", level(2))
        self.assertEqual(len(self.tick_until_welcome(back)["scenario"]["entities"]), 4)
        shown = play(back, 10)
        self.server.stop()
        self.orrery("replay", "m.log", "--record", "again.log")
        self.assertEqual(self.orrery_json("replay", "again.log", "--from", 9)["hash"], shown["hash"])

    def test_a_keyframe_of_another_scenario_or_round_is_damage(self) -> None:
        play(self.player, 2)
        self.write("s.json", level(2))
        self.tick_until_welcome(self.player)
        play(self.player, 10)
        self.server.stop()
        text = (self.dir / "m.log").read_text()
        for key, part in (('"round_tick":', "round_tick"), ('"hit_speed":', "scenario")):
            self.write("bad.log", (key + "1").join(text.rsplit(key, 1)))
            self.assertRegex(self.orrery("replay", "bad.log", status=2).stderr, f"damaged.*{part}")

    def test_it_needs_a_file(self) -> None:
        self.assertIn("--watch goes with", self.orrery("serve", "--watch", status=2).stderr)
