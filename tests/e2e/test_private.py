"""What referees know of players, what they tell only some, and lockstep's wait for them."""

import json
import signal
import threading

from tests.support.logs import RefereedLogTest
from tests.support.network import SMALL_WORLD, token
from tests.support.python_client import Client, OrreryError, until

WALL = {"name": "wall", "kind": "static", "shape": {"box": [1, 1, 1]}, "position": [52, 0, 0],
        "color": "#123", "appearance": {"style": "brick"}}


class Refereed(RefereedLogTest):
    def setUp(self):
        super().setUp()
        self.server = self.restart()

    def restart(self):
        world = self.write("world.json", {**SMALL_WORLD, "entities": [WALL]})
        return self.start(world, "--record", "m.log", "--resume-or-start")

    def client(self, **hello):
        client = Client(self.server.address, patience=0, **hello)
        self.addCleanup(client.close)
        return client

    def judge(self, **hello):
        return self.client(token=token(role="referee"), snapshots=False, **hello)

    def step(self, *players, ticks=1):
        for _ in range(ticks):
            for player in players:
                player.input({})
            for player in players:
                player.wait()

    def refusal(self, referee, command, **fields):
        with self.assertRaises(OrreryError) as caught:
            referee.command(command, **fields)
        return caught.exception.code, str(caught.exception)


class Private(Refereed):
    def test_a_referee_knows_a_players_token_by_its_join_and_after_a_crash(self):
        referee = self.judge()
        ada, guest = self.client(token=token(sub="user-7", rank=[3])), self.client()
        self.step(ada, guest, ticks=8)
        id = until(referee, kind="join")["entity"]
        self.assertEqual(list(referee.players), [id])
        self.assertEqual((referee.players[id]["subject"], referee.players[id]["claims"]["rank"]),
                         ("user-7", [3]))
        late = self.client(token=token(sub="user-8"))  # after the last keyframe
        self.step(ada, guest, late)
        known = self.judge().players
        self.server.stop(signal.SIGKILL)
        self.orrery("replay", "m.log")
        self.server = self.restart()
        self.assertEqual((len(known), self.judge().players), (2, known))

    def test_a_token_that_nothing_checked_gives_no_claims(self):
        server = self.serve(self.dir / "world.json", "--lockstep", "--record", "open.log")
        with Client(server.address, token=token(sub="forged")) as ada:
            ada.step({})
        server.stop()
        self.assertIn('"join"', (self.dir / "open.log").read_text())
        self.assertNotIn("forged", (self.dir / "open.log").read_text())

    def test_data_reaches_its_player_or_team_and_nobody_else(self):
        referee = self.judge()
        ada, bo = self.client(token=token(sub="SECRET-0")), self.client()
        eve, watcher = self.join(self.server, image=True, exact=True), self.join(self.server,
                                                                                 role="spectator")
        referee.command("set_private", team="red", data="SECRET-1")
        referee.command("set_private", entity=ada.welcome["entity"], data={"hand": "SECRET-2"})
        for member, team in ((ada, "red"), (bo, "red"), (eve, "blue")):
            referee.command("set_team", entity=member.welcome["entity"], team=team)
        for _ in range(8):
            eve.send_input()
            self.step(ada, bo)
        self.assertEqual((ada.private["data"], ada.private["team_data"]), ({"hand": "SECRET-2"}, "SECRET-1"))
        self.assertEqual((bo.private["data"], bo.private["team"], bo.private["team_data"]),
                         (None, "red", "SECRET-1"))
        eve.send_input()
        referee.command("set_team", entity=bo.welcome["entity"], team=None)
        self.step(ada, bo)
        self.assertEqual((bo.private["team"], bo.private["team_data"]), (None, None))
        self.server.stop(signal.SIGKILL)
        heard = [*iter(eve.receive, None), *iter(watcher.receive, None)]
        self.orrery("replay", "m.log")

        self.server = self.restart()
        back = self.join(self.server, resume=eve.welcome["resume"], since=0, image=True, snapshots=False)
        heard += [back.welcome, back.expect("events"), back.expect("image")]
        self.assertEqual(back.welcome["private"], {"data": None, "team": "blue", "team_data": None})
        self.assertNotIn("SECRET", json.dumps(heard))
        self.assertNotIn('"red"', json.dumps(heard))
        again, referee = self.client(resume=ada.welcome["resume"]), self.judge()
        self.assertEqual(again.private,
                         {"data": {"hand": "SECRET-2"}, "team": "red", "team_data": "SECRET-1"})
        self.assertEqual(referee.teams, {"red": "SECRET-1"})
        back.send(type="bye")
        self.assertNotIn("SECRET", json.dumps(list(iter(back.receive, None))))
        referee.command("set_private", team="red", data=None)
        again.step({})
        self.assertEqual(again.private["team_data"], None)

    def test_a_keyframe_with_other_team_data_does_not_replay(self):
        self.judge().command("set_private", team="red", data={"plan": 1})
        self.step(self.client(), ticks=8)
        self.server.stop()
        lines = self.read_lines("m.log")
        next(line for line in lines if "teams" in line)["teams"]["red"]["plan"] = 2
        self.assertIn("room.teams.red.plan",
                      self.orrery("replay", self.write_lines("b.log", lines), status=2).stderr)

    def test_bad_commands_name_their_key(self):
        referee, id = self.judge(), self.client().welcome["entity"]
        for command, fields, code, key in (
                ("set_private", {"data": 1}, "invalid", '"team"'),
                ("set_private", {"data": 1, "entity": id, "team": "red"}, "invalid", '"team"'),
                ("set_private", {"entity": id}, "invalid", "data"),
                ("set_private", {"entity": "wall", "data": 1}, "wrong_kind", "entity"),
                ("set_team", {"entity": id, "team": 3}, "invalid", "team"),
                ("set_team", {"entity": 999, "team": "red"}, "no_entity", "entity"),
                ("set_looks", {"entity": id}, "invalid", "color"),
                ("set_looks", {"entity": id, "color": "red"}, "invalid", "color"),
                ("set_looks", {"entity": id, "appearance": 3}, "invalid", "appearance")):
            with self.subTest(command=command, fields=fields):
                found, message = self.refusal(referee, command, **fields)
                self.assertEqual(found, code)
                self.assertIn(key, message)
        for number in range(1024):
            referee.command("set_private", team=str(number), data=1)
        self.assertEqual(self.refusal(referee, "set_private", team="more", data=1)[0], "full")


class Looks(Refereed):
    def test_each_half_changes_alone_and_all_clients_agree(self):
        referee, ada = self.judge(), self.client()
        wall = referee.command("set_looks", entity="wall", color="#f00")["entity"]
        referee.command("set_looks", entity=ada.welcome["entity"], appearance={"hat": 1})

        def looks(client, id):
            return [client.world.definitions[id].get(key) for key in ("color", "appearance")]

        self.step(ada)
        self.assertEqual(looks(ada, wall), ["#ff0000", {"style": "brick"}])
        self.assertEqual(looks(ada, ada.welcome["entity"]), [None, {"hat": 1}])
        referee.command("set_looks", entity=wall, appearance=None)
        self.step(ada, ticks=8)
        self.assertEqual(ada.world.definitions[wall], self.judge().world.definitions[wall])
        self.server.stop(signal.SIGKILL)
        self.orrery("replay", "m.log")
        self.server = self.restart()
        self.assertEqual([looks(client, wall) for client in (ada, self.judge())], [["#ff0000", None]] * 2)


class Turns(Refereed):
    def test_the_tick_waits_for_done_or_for_the_referee_to_go(self):
        referee, ada = self.referee(self.server, turns=True), self.join(self.server)
        referee.send(type="done")
        self.assertEqual(referee.expect("error")["code"], "not_allowed")
        for _ in range(2):
            ada.send_input()
        self.assertEqual(referee.expect("turn")["tick"], 1)
        referee.send(type="done", tick=2)
        self.assertIn("tick", referee.expect("error")["message"])
        ada.send(type="ping")
        self.assertEqual(ada.expect("pong")["tick"], 0)
        referee.send(type="done", tick=1)
        self.assertEqual([referee.receive()["type"] for _ in range(2)], ["events", "turn"])
        referee.close()
        ada.expect("snapshot", lambda snapshot: snapshot["tick"] == 2)

    def test_a_referees_answer_always_lands_on_the_next_tick(self):
        referee, ada = self.judge(turns=True), self.client()

        def rules():
            for message in referee:
                if message.get("kind") == "button":
                    referee.command("set_data", data=message["tick"])
                    if message["tick"] == 39:
                        return referee.close()

        thread = threading.Thread(target=rules)
        thread.start()
        for tick in range(1, 41):
            ada.input({"buttons": [0] * (tick % 2)})
        answers = [until(ada, kind="data") for _ in range(20)]
        thread.join()
        self.assertEqual([(event["data"], event["tick"]) for event in answers],
                         [(tick, tick + 1) for tick in range(1, 41, 2)])
