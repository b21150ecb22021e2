"""A referee's reset, and the log across it. Predictors are in tests/unit/test_level.c."""

import signal
from typing import Any

from tests.support.e2e import Client, Server, last_json
from tests.support.logs import RefereedLogTest, play, scene

CRATE, WALL = 3, 4


class Reset(RefereedLogTest):
    def setUp(self) -> None:
        super().setUp()
        self.server: Server = self.start(self.write("s.json", scene(data={"round": 1})), "--record", "m.log")
        self.player: Client = self.join(self.server, "cy")
        self.judge: Client = self.referee(self.server)

    def ask(self, command: str, **fields: Any) -> Any:
        self.judge.send(type="command", command=command, **fields)
        return self.judge.expect("result")

    def spoil_and_reset(self) -> Any:
        """Returns the snapshot of the reset's tick, which is 41."""
        play(self.player, 20)
        self.ask("despawn", entity="wall")
        self.ask("spawn", entity={"kind": "body", "name": "ball", "shape": {"sphere": 0.5}})
        self.ask("set_data", data={"round": 9})
        self.ask("set_data", entity=self.player.welcome["entity"], data="it")
        self.ask("knock_down", entity=self.player.welcome["entity"], hold=True)
        play(self.player, 20)
        self.assertEqual(self.ask("reset"), {"type": "result", "ok": True, "tick": 41})
        return play(self.player, 1)

    def test_the_world_and_its_script_start_again_and_the_player_stays(self) -> None:
        me = self.player.welcome["entity"]
        shown = self.spoil_and_reset()
        self.assertEqual([(each["id"], each.get("name"), each.get("mode")) for each in shown["entities"]],
                         [(1, "ada", "walking"), (2, "bo", "walking"), (CRATE, "crate", None),
                          (me, "cy", "walking")])
        told = [(event["kind"], event["entity"]) for event in shown["events"]]
        self.assertEqual(told[:2], [("reset", None), ("despawn", me + 1)])
        self.assertLessEqual({("spawn", WALL), ("teleport", 1), ("data", me), ("data", None)}, set(told))
        self.assertNotIn(("despawn", me), told)
        world = self.join(self.server, role="spectator").welcome["scenario"]
        self.assertEqual((world["data"], [each["id"] for each in world["entities"]]),
                         ({"round": 1}, [1, 2, CRATE, WALL, me]))
        self.assertGreater(self.ask("spawn", entity={"kind": "player"})["entity"], me + 1)

        second = play(self.player, 29)["entities"][1]
        first = last_json(self.orrery("run", "s.json", "--ticks", 30, "--trace").stdout)["entities"][1]
        for got, wanted in zip(second["position"], first["position"]):
            self.assertAlmostEqual(got, wanted, delta=0.001)

    def test_the_log_verifies_from_anywhere_and_is_cut_compared_and_resumed(self) -> None:
        self.spoil_and_reset()
        shown = play(self.player, 10)
        self.server.stop(signal.SIGKILL)
        for first in (0, 37, 41, 42, 43, 50):
            self.assertEqual(self.orrery_json("replay", "m.log", "--from", first)["hash"], shown["hash"])
        for first in (39, 45):
            self.orrery("clip", "m.log", "c.log", "--from", first, "--overwrite")
            self.assertEqual(self.orrery_json("replay", "c.log")["hash"], shown["hash"])
            self.orrery("diff", "m.log", "c.log", "--overlap")

        server = self.start("--resume", "m.log")
        back = self.join(server, resume=self.player.welcome["resume"])
        self.assertEqual(back.welcome["entity"], self.player.welcome["entity"])
        ended = play(back, 15)
        server.stop()
        self.assertEqual(self.orrery_json("replay", "m.log")["hash"], ended["hash"])
        self.assertIn({"entity": 2, "move": [0.3, 0.8], "look": [0.01, 0], "jump": True},
                      next(line for line in self.read_lines("m.log")
                           if line["type"] == "tick" and line["tick"] == 40 + 20)["inputs"])

    def test_a_player_keeps_its_team_and_is_told_that_private_data_is_gone(self) -> None:
        me = self.player.welcome["entity"]
        self.ask("set_team", entity=me, team="red")
        self.ask("set_private", entity=me, data="ace")
        self.ask("set_private", team="red", data="left")
        play(self.player, 2)
        self.ask("reset")
        self.player.send_input()
        told = self.player.expect("private")
        self.assertEqual((told["team"], told["data"], told["team_data"]), ("red", None, None))

    def test_what_is_refused(self) -> None:
        play(self.player, 3)
        self.assertIn("entity", self.ask("reset", entity=1)["message"])
        self.assertIn("scenario", self.ask("reset", scenario=scene())["message"])
        self.assertIn("reset", self.ask("resett")["message"])
        self.assertEqual([self.ask("reset").get("code") for _ in range(2)], [None, "blocked"])
        play(self.player, 1)
        self.judge.send(type="query", query="overlap", center=[0, 60, 0], radius=1, tick=3)
        self.assertEqual(self.judge.expect("result")["code"], "no_tick")
