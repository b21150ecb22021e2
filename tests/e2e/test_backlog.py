"""What a resumed room still has beside its match: waiting commands, and events that nobody has read."""

import itertools
import signal

from tests.support.logs import RefereedLogTest, play, read_events
from tests.support.network import SMALL_WORLD, request, token


def crate(name):
    return {"name": name, "kind": "body", "shape": {"box": [1, 1, 1]}, "position": [9, 60, 0]}


class Backlog(RefereedLogTest):
    def applied(self, log):
        """The tick and the data of each command of a plain copy of the log."""
        self.orrery("replay", log)
        self.orrery("clip", log, "plain.log", "--overwrite")
        return [(line["tick"], action["apply"].get("data")) for line in self.read_lines("plain.log")
                for action in line.get("actions", []) if "apply" in action]

    def test_commands_run_once_and_every_event_is_still_there(self):
        for how, log in itertools.product((signal.SIGKILL, signal.SIGINT), ("m.log", "m.log.zst")):
            with self.subTest(how=how, log=log):
                log, due, secret, events = f"{how}{log}", [3, 20, 20, 21, 35, 40, 41, 70], {}, []
                for run in range(4):
                    server = self.start_or_resume(log)
                    referee = self.referee(server, since=0)
                    if run:
                        self.assertEqual((referee.welcome["missed"], read_events(referee)), (0, events))
                    else:
                        self.command(referee, *({"command": "set_data", "data": number, "tick": tick}
                                                for number, tick in enumerate(due)))
                    ada = self.join(server, **secret)
                    secret = {"resume": ada.welcome["resume"]}
                    play(ada, 20)
                    events = read_events(self.referee(server, since=0))
                    server.stop(how)
                expected = [(tick, number) for number, tick in enumerate(due)]
                self.assertEqual(self.applied(log), expected)
                self.assertEqual([(e["tick"], e["data"]) for e in events if e["kind"] == "data"], expected)

    def test_a_new_log_takes_both_over(self):
        server = self.start_or_resume("a.log")
        self.command(self.referee(server), {"command": "set_data", "data": "later", "tick": 30})
        play(self.join(server), 20)
        events = read_events(self.referee(server, since=0))
        server.stop(signal.SIGKILL)
        self.start("--resume", "a.log", "--record", "b.log").stop(signal.SIGKILL)
        server = self.start("--resume", "b.log")
        self.assertEqual(read_events(self.referee(server, since=0)), events)
        play(self.join(server), 20)
        server.stop()
        self.assertEqual(self.applied("b.log"), [(30, "later")])

    def test_what_lockstep_answered_ahead_of_its_tick_is_kept_and_not_said_again(self):
        server = self.start_or_resume("m.log")
        ada, referee = self.join(server), self.referee(server)
        play(ada, 2)
        self.command(referee, {"command": "message", "data": "soon", "tick": 4})
        play(ada, 1)
        self.command(referee, {"command": "spawn", "entity": crate("crate")},
                     {"command": "message", "data": "go"})
        self.assertEqual([ada.expect("message")["data"] for _ in range(2)], ["soon", "go"])
        for how in signal.SIGKILL, signal.SIGINT:
            server.stop(how)
            server = self.start_or_resume("m.log")
        ada = self.join(server, resume=ada.welcome["resume"])
        self.assertIn("crate", [entity.get("name") for entity in ada.welcome["scenario"]["entities"]])
        ada.send_input()
        self.assertEqual(ada.receive()["type"], "snapshot")
        server.stop()
        self.assertEqual(self.applied("m.log"), [(4, "soon"), (4, None), (4, "go")])

    def test_what_clients_did_since_the_last_lockstep_tick_is_kept_in_order_with_commands(self):
        def roll(server):
            referee = self.referee(server)
            return [(e["id"], e.get("name")) for e in referee.welcome["scenario"]["entities"]]

        server = self.start_or_resume("a.log")
        old, referee = self.join(server, "old"), self.referee(server)
        play(old, 2)
        old.send(type="bye")
        while old.receive():
            pass
        ada = self.join(server, token=token(sub="7"))
        self.command(referee, {"command": "set_data", "entity": ada.welcome["entity"], "data": "hers"},
                     {"command": "spawn", "entity": crate("crate")})
        kicked, bo = self.join(server, "kicked"), self.join(server, "bo")
        self.command(referee, {"command": "kick", "entity": kicked.welcome["entity"]})
        bo.send(type="rename", name="cy")
        self.command(bo)
        before = roll(server)
        self.assertEqual([name for _, name in before], ["ada", "crate", "cy"])
        for how, flags in [(signal.SIGKILL, ("a.log",)), (signal.SIGINT, ("a.log", "--record", "b.log")),
                           (signal.SIGINT, ("b.log",))]:
            server.stop(how)
            server = self.start("--resume", *flags, "--grace", 600)
            self.assertEqual(roll(server), before)
        back = self.join(server, resume=ada.welcome["resume"])
        self.assertEqual(back.welcome["entity"], ada.welcome["entity"])
        play(back, 1)
        server.stop()
        self.assertNotIn("refused", server.stderr)
        self.assertEqual(self.applied("b.log"), [(3, "hers"), (3, None), (3, None), (3, None)])
        self.assertEqual(roll(self.start("--resume", "b.log", "--grace", 600)), before)

    def test_the_data_that_a_room_was_opened_with_is_kept_before_its_first_tick(self):
        world = self.write("small.json", SMALL_WORLD)
        server = self.start(world, "--record", "m.log")
        request(server.port, "PUT", "/rooms/a", {"data": "given"}, token(role="admin"))
        server.stop()
        log, = self.dir.glob("room-*")
        server = self.start("--resume", log)
        play(self.join(server), 1)
        server.stop()
        self.assertEqual(self.applied(log), [(1, "given")])

    def test_long_integers_keep_their_digits_on_the_wire_and_in_the_log(self):
        big = 76561198012345679
        server = self.start_or_resume("m.log")
        referee, ada = self.referee(server), self.join(server, token=token(sub=big))
        ada.send(type="message", data=[big])
        self.assertEqual(referee.expect("message")["data"], [big])
        referee.send(type="command", id=big, command="set_data", data=[-big])
        self.assertEqual(referee.expect("result")["id"], big)
        play(ada, 7)
        server.stop()
        self.assertEqual(self.applied("m.log"), [(1, [-big])])
        welcome = self.referee(self.start("--resume", "m.log")).welcome
        self.assertIn(f"'subject': {big}", str(welcome))
        lines = self.read_lines("plain.log")
        next(line for line in lines if line.get("room_data"))["room_data"] = [-big - 1]
        self.assertIn("room.data", self.orrery("replay", self.write_lines("b.log", lines), status=2).stderr)

    def test_events_of_a_tick_that_a_crash_lost_are_not_offered(self):
        server = self.start_or_resume("m.log")
        ada = self.join(server)
        self.command(self.referee(server), {"command": "set_data", "data": "lost", "tick": 3})
        play(ada, 3)
        server.stop(signal.SIGKILL)
        lines = [line for line in self.read_lines("m.log") if line["type"] != "waiting"]
        self.assertEqual([line["type"] for line in lines[-2:]], ["events", "tick"])
        self.write_lines("m.log", lines[:-1])
        for kinds in ["spawn", "join"], ["spawn", "join"] * 2:
            server = self.start_or_resume("m.log")
            self.assertEqual([event["kind"] for event in read_events(self.referee(server, since=0))], kinds)
            play(self.join(server), 8)
            server.stop(signal.SIGKILL)
