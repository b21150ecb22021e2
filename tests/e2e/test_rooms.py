"""Resuming, referees and recording, through a real server."""

import os
import re
import resource
import signal

from tests.support.e2e import OrreryTest, json_lines, wait_until
from tests.support.network import last_error, request

WORLD = {
    "planets": [{"radius": 200}],
    "buttons": ["fire"],
    "spawns": [{"position": [5 * i, 200.51, 0]} for i in range(4)],
    "entities": [
        {"name": "gate", "kind": "zone", "shape": {"box": [4, 4, 1]}, "position": [0, 200, -2]},
        {"name": "buggy", "kind": "car", "position": [0, 201, 9]},
    ],
}
SECRET = {**os.environ, "ORRERY_SECRET": "a secret that is only for this test"}


def own(client, snapshot):
    return next(entity for entity in snapshot["entities"] if entity["id"] == client.welcome["entity"])


def play(client, ticks, **frame):
    """In lockstep. Returns the last snapshot."""
    for _ in range(ticks):
        client.send_input(**frame)
    return client.expect("snapshot", lambda snapshot: snapshot["ack"] == client.seq)


def next_event(client, kind):
    message = client.expect("events", lambda message: any(e["kind"] == kind for e in message["events"]))
    return next(event for event in message["events"] if event["kind"] == kind)


class RoomTest(OrreryTest):
    def start(self, *flags, **options):
        return self.serve(self.write("world.json", WORLD), "--allow-guests", *flags, env=SECRET, **options)

    def referee(self, server, **hello):
        token = self.orrery("token", "--role", "referee", env=SECRET).stdout.strip()
        return self.join(server, "referee", role="referee", token=token, snapshots=False, **hello)


class Resuming(RoomTest):
    def test_a_resume_takes_over_from_a_socket_that_looks_alive(self):
        server = self.start()
        old = self.join(server, "ada")
        new = self.join(server, "", resume=old.welcome["resume"])
        self.assertEqual(new.welcome["entity"], old.welcome["entity"])
        self.assertEqual(old.expect("error")["code"], "replaced")
        self.assertIsNone(old.receive())
        self.assertEqual(own(new, play(new, 1))["name"], "ada")

    def test_a_player_that_stays_away_leaves(self):
        server = self.start("--grace", 0.1)
        referee, ada = self.referee(server), self.join(server, "ada")
        ada.close()
        self.assertEqual(next_event(referee, "leave")["reason"], "dropped")
        late = self.connect(server)
        late.send(type="hello", protocol=1, resume=ada.welcome["resume"])
        self.assertEqual(late.expect("error")["code"], "bad_resume")

    def test_a_killed_server_resumes_with_its_players(self):
        for log in "match.log", "match.log.zst":
            with self.subTest(log):
                server = self.start("--lockstep", "--record", log, "--keyframe-interval", 0.5)
                ada = self.join(server, "ada")
                before = play(ada, 50, move=[0, 1])
                server.stop(signal.SIGKILL)

                server = self.serve("--resume", log, "--lockstep")
                back = self.join(server, "", resume=ada.welcome["resume"], since=0)
                self.assertEqual((back.welcome["entity"], back.welcome["tick"]), (ada.welcome["entity"], 50))
                self.assertEqual(back.welcome["missed"], 0)
                self.assertGreater(back.welcome["event_seq"], 2)
                after = play(back, 10, move=[0, 1])
                self.assertAlmostEqual(own(ada, before)["position"][2] - own(back, after)["position"][2],
                                       10 * 5 / 60, delta=0.01)
                self.assertEqual(server.stop(), 0)
                self.assertEqual(self.orrery_json("replay", log)["hash"], after["hash"])

    def test_other_rooms_resume_under_their_names(self):
        server = self.start("--lockstep", "--record-dir", "logs")
        players = {room: self.join(server, room=room) for room in ("a", "b")}
        for player in players.values():
            play(player, 5)
        wait_until(lambda: "room_opened room=b" in server.stderr)
        logs = dict(re.findall(r"room_opened room=(\w+) .* log=(\S+)", server.stderr))
        server.stop(signal.SIGKILL)

        server = self.serve("--lockstep", "--resume", logs["a"], "--resume-room", logs["b"])
        for room, player in players.items():
            back = self.join(server, room=room, resume=player.welcome["resume"]).welcome
            self.assertEqual((back["room"], back["resumed"], back["tick"]), (room, True, 5))
        self.assertEqual(self.join(server).welcome["room"], "a")
        self.assertEqual(server.stop(), 0)

        twice = self.orrery("serve", "--listen", "127.0.0.1:0", "--resume-room", logs["main"], status=2)
        self.assertIn("a room named main is open already", twice.stderr)
        for log in logs.values():
            self.assertTrue(self.orrery_json("replay", log)["complete"])

    def test_a_resumed_room_keeps_its_scenarios_name_and_offers_no_new_one(self):
        race = self.write("race.json", {"planets": [{"radius": 70}]})
        server = self.start("--scenario", race, "--record", "m.log")
        self.join(server, room="blue", scenario="race")
        server.stop()
        log, = self.dir.glob("room-*")
        self.write("race.json", {"planets": [{"radius": 90}]})
        world = self.write("world.json", WORLD)

        def played(**hello):
            welcome = self.join(server, **hello).welcome
            return welcome["scenario_name"], welcome["scenario"]["planets"][0]["radius"]

        server = self.serve(world, "--scenario", race, "--resume-room", log, "--empty-room-timeout", 600)
        self.assertEqual([played(room=room, scenario="race") for room in ("blue", "red")],
                         [("race", 70), ("race", 90)])
        self.assertEqual(request(server.port, "GET", "/rooms")[1]["scenarios"], ["world", "race"])
        server.stop()

        server = self.serve(world, "--resume", log, "--record", "n.log")
        guest = self.connect(server)
        guest.send(type="hello", protocol=1, room="red", scenario="race")
        self.assertEqual(last_error(guest), "no_room")
        server.stop()

        server = self.serve("--resume", "n.log")
        self.assertEqual([played(), played(room="red")], [("race", 70)] * 2)

    def test_a_log_never_holds_a_resume_secret(self):
        server = self.start("--lockstep", "--record", "match.log", "--keyframe-interval", 0.02)
        ada = self.join(server, "ada")
        play(ada, 3)
        self.assertIn('"ada"', (self.dir / "match.log").read_text())
        self.assertNotIn(ada.welcome["resume"], (self.dir / "match.log").read_text())


class Refereeing(RoomTest):
    def test_a_refereed_match_replays_without_its_referee(self):
        server = self.start("--lockstep", "--record", "match.log")
        referee, ada, bo = self.referee(server), self.join(server, "ada"), self.join(server, "bo")
        player = ada.welcome["entity"]
        commands = [
            {"command": "kick", "entity": bo.welcome["entity"]},
            {"command": "spawn", "entity": {"name": "ball", "kind": "body", "shape": {"sphere": 0.5},
                                            "position": [9, 203, 0]}},
            {"command": "impulse", "entity": "ball", "impulse": [50, 0, 0]},
            {"command": "set_velocity", "entity": "ball", "velocity": [0, 3, 0]},
            {"command": "displace", "entity": player, "displacement": [0, 0, -2], "ticks": 4},
            {"command": "retune", "entity": player, "tuning": {"move_speed": 9}},
            {"command": "set_data", "entity": player, "data": {"lap": 1}},
            {"command": "message", "entity": player, "data": "go"},
            {"command": "knock_down", "entity": player, "hold": True},
            {"command": "get_up", "entity": player},
            {"command": "teleport", "entity": player, "position": [2, 200.6, 9]},
            {"command": "seat", "entity": player, "car": "buggy"},
            {"command": "despawn", "entity": "ball"},
        ]
        for number, command in enumerate(commands):
            referee.send(type="command", id=number, **command)
            result = referee.expect("result")
            self.assertEqual((result["id"], result["ok"]), (number, True), result)
            last = play(ada, 6)
        self.assertEqual(own(ada, last)["mode"], "driving")
        self.assertEqual(bo.expect("error")["code"], "kicked")
        self.assertEqual(server.stop(), 0)
        self.assertEqual(self.orrery_json("replay", "match.log")["hash"], last["hash"])
        ticks = [line for line in json_lines((self.dir / "match.log").read_text()) if line["type"] == "tick"]
        for command in commands:
            self.assertIn(f"'command': '{command['command']}'", str(ticks))

    def test_a_shot_is_judged_at_the_tick_that_the_shooter_saw(self):
        server = self.start("--lockstep")
        referee, ada, bo = self.referee(server), self.join(server, "ada"), self.join(server, "bo")
        for tick in range(1, 31):
            ada.send_input(aim=[1, 0, 0], buttons=["fire"] if tick == 30 else [])
            bo.send_input(move=[0, int(tick > 10)])
        shot = next_event(referee, "button")
        self.assertEqual((shot["tick"], shot["button"], shot["name"]), (30, "fire", "ada"))
        ray = {"query": "ray", "origin": shot["position"], "direction": shot["aim"], "ignore": shot["entity"],
               "distance": 8}
        referee.send(type="query", tick=10, **ray)
        self.assertEqual(referee.expect("result")["hit"]["entity"], bo.welcome["entity"])
        referee.send(type="query", **ray)
        self.assertIsNone(referee.expect("result")["hit"])

    def test_a_referee_that_was_away_hears_what_happened(self):
        server = self.start("--lockstep")
        first = self.referee(server)
        first.close()
        play(self.join(server, "ada"), 40, move=[0, 1])
        second = self.referee(server, since=first.welcome["event_seq"])
        kinds = [event["kind"] for event in second.expect("events")["events"]]
        self.assertEqual(kinds, ["spawn", "join", "zone_enter", "zone_exit"])


class Recording(RoomTest):
    def start_with_small_disk(self, *flags):
        server = self.start("--lockstep", "--record", "match.log", *flags)
        size = (self.dir / "match.log").stat().st_size + 4000
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (size, size))
        return server

    def test_a_full_disk_is_reported_and_the_match_goes_on(self):
        server = self.start_with_small_disk()
        self.assertEqual(play(self.join(server), 200)["tick"], 200)
        wait_until(lambda: "recording_failed" in server.stderr, "the report")
        self.assertEqual(server.stop(), 2)
        self.assertLess(self.orrery_json("replay", "match.log")["ticks"], 200)

    def test_or_the_server_stops_having_shown_only_what_it_recorded(self):
        server = self.start_with_small_disk("--on-record-failure", "stop")
        ada = self.join(server)
        for _ in range(200):
            ada.send_input()
        shown = [message for message in iter(ada.receive, None) if message["type"] == "snapshot"]
        self.assertEqual(server.wait(), 2)
        self.assertEqual(self.orrery_json("replay", "match.log")["hash"], shown[-1]["hash"])
