"""The Python library against a real server."""

import json
import signal
import socket
import threading
import time
from unittest import mock

from tests.support.e2e import OrreryTest
from tests.support.network import SMALL_WORLD, WITH_SECRET, token
from tests.support.python_client import Client, OrreryError, until

CRATE = {"kind": "body", "shape": {"box": [1, 1, 1]}}


def cut(client):
    client._link._socket.shutdown(socket.SHUT_RDWR)


class PythonTest(OrreryTest):
    def start(self, *flags, world=SMALL_WORLD):
        scenario = [self.write("world.json", world)] if world else []
        self.server = self.serve(*scenario, "--allow-guests", *flags, env=WITH_SECRET)

    def client(self, **hello):
        client = Client(self.server.address, **hello)
        self.addCleanup(client.close)
        return client

    def referee(self, **hello):
        return self.client(token=token(role="referee"), **hello)

    def failure(self, action, *args, **keywords):
        with self.assertRaises(OrreryError) as caught:
            action(*args, **keywords)
        return caught.exception.code


class Playing(PythonTest):
    def test_a_step_in_lockstep_is_one_tick_for_every_player(self):
        self.start("--lockstep")
        ada, bo = self.client(name="ada"), self.client(name="bo")
        for tick in range(1, 31):
            ada.input({"move": [0, 1]})
            self.assertEqual(bo.step({})["tick"], tick)
            self.assertEqual(ada.wait()["hash"], bo.snapshot["hash"])
        self.assertEqual((ada.me["name"], bo.me["name"]), ("ada", "bo"))
        self.assertAlmostEqual(sum(part ** 2 for part in ada.me["velocity"]) ** 0.5, 5, delta=0.01)

    def test_deltas_rebuild_the_snapshots_of_every_kind_of_entity(self):
        self.start("--lockstep", world=None)
        plain, packed = self.referee(deltas=False), self.referee()
        ada = self.client(name="ädå")
        me = ada.welcome["entity"]
        commands = {10: ("seat", {"entity": me, "car": "red_car"}), 40: ("seat", {"entity": me, "car": None}),
                    50: ("knock_down", {"entity": me}), 60: ("despawn", {"entity": "top_crate"}),
                    70: ("spawn", {"entity": CRATE})}
        modes = set()
        for tick in range(90):
            if tick in commands:
                plain.command(commands[tick][0], **commands[tick][1])
            ada.step({"move": [0.3, 1], "look": [0.01, 0]})
            modes.add(ada.me["mode"])
            self.assertEqual(until(packed, type="snapshot"), until(plain, type="snapshot"))
        self.assertEqual(modes, {"walking", "driving", "ragdoll"})

    def test_a_referee_reconnects_after_its_token_has_expired(self):
        self.start()
        expiry = int(time.time()) + 3
        referee = self.client(token=token(role="referee", exp=expiry))
        until(referee, type="welcome")
        time.sleep(max(0, expiry + 0.1 - time.time()))
        cut(referee)
        until(referee, type="welcome")
        self.assertTrue(referee.command("spawn", entity=CRATE)["ok"])

    def test_a_refused_frame_raises_and_the_client_plays_on(self):
        self.start("--lockstep")
        ada = self.client()
        self.assertEqual(self.failure(ada.step, {"move": [1]}), "bad_field")
        self.assertRaises(ValueError, ada.step, {"move": [float("nan"), 0]})
        self.assertEqual(ada.step({})["tick"], 1)

    def test_receive_gives_up_in_time_and_closing_leaves_at_once(self):
        self.start("--grace", 600)
        watcher = self.client(role="spectator", snapshots=False)
        self.assertEqual(watcher.receive(0)["type"], "welcome")
        self.assertIsNone(watcher.receive(0))
        self.assertIsNone(watcher.receive(0.05))
        self.assertRaises(ValueError, watcher.wait)
        self.assertRaises(LookupError, lambda: watcher.me)
        with self.client() as ada:
            ada.step({})
        self.assertEqual(until(watcher, kind="leave")["reason"], "left")
        self.assertEqual(self.failure(ada.step, {}), "closed")

    def test_unread_messages_are_bounded(self):
        self.start("--lockstep", world={**SMALL_WORLD, "buttons": ["fire"]})
        with mock.patch("orrery_client.client.MAX_UNREAD", 4):
            ada = self.client()
        for tick in range(20):
            ada.step({"buttons": ["fire"] * (tick % 2)})
        self.assertEqual([ada.receive(0).get("kind") for _ in range(5)], ["button"] * 4 + [None])
        self.assertEqual(ada.overflowed, 9)  # the welcome, the spawn, the join and six presses


class Refereeing(PythonTest):
    def test_commands_queries_and_messages(self):
        self.start()
        referee, ada = self.referee(snapshots=False), self.client(name="ada")
        crate = referee.command("spawn", entity={**CRATE, "kind": "static", "position": [0, 0, 60]})["entity"]
        hit = referee.query("ray", origin=[0, 0, 70], direction=[0, 0, -1])["hit"]
        self.assertEqual(hit["entity"], crate)
        self.assertEqual(self.failure(referee.command, "knock_down", entity=crate), "wrong_kind")
        self.assertEqual(self.failure(ada.command, "despawn", entity=crate), "not_allowed")
        self.assertEqual(until(referee, kind="join")["name"], "ada")
        ada.send({"type": "message", "data": "ready"})
        self.assertEqual(until(referee, type="message")["from"], ada.welcome["entity"])
        referee.send({"type": "command", "id": 1, "command": "message", "data": "go"})
        self.assertTrue(until(referee, type="result", id=1)["ok"])
        self.assertEqual(until(ada, type="message")["data"], "go")

    def test_the_world_follows_events(self):
        self.start()
        referee = self.referee()
        kept, gone = (referee.command("spawn", entity=CRATE)["entity"] for _ in range(2))
        referee.command("set_data", entity=kept, data={"worth": 3})
        referee.command("retune", entity=kept, mass=5)
        referee.command("despawn", entity=gone)
        referee.command("set_data", data="over")
        until(referee, kind="data", entity=None)
        self.assertEqual(referee.world.data, "over")
        (crate,) = referee.world.definitions.values()
        self.assertEqual((crate["id"], crate["mass"], crate["data"]), (kept, 5, {"worth": 3}))

    def test_a_request_that_meets_a_drop_says_so(self):
        self.start()
        referee = self.referee()
        cut(referee)
        self.assertEqual(self.failure(referee.command, "set_data", data=1), "disconnected")
        self.assertTrue(referee.command("set_data", data=2)["ok"])


class Levels(PythonTest):
    MESH = {"mesh": {"points": [[0, 0, 0], [1, 0, 0], [0, 0, 1]], "triangles": [[0, 1, 2]]}}

    def start_with(self, *names):
        statics = [{"name": name, "kind": "static", "shape": self.MESH, "position": [0, 90, 0]}
                   for name in names]
        self.start(world={**SMALL_WORLD, "data": "first", "entities": statics})

    def whole_scenario(self):
        with socket.create_connection(("127.0.0.1", self.server.port)) as plain, plain.makefile() as lines:
            plain.sendall(b'{"type":"hello","protocol":1,"role":"spectator"}\n')
            return json.loads(lines.readline())["scenario"]

    def test_a_level_comes_once_and_the_world_is_whole(self):
        self.start_with("wall", "door", "gate")
        referee = self.referee()
        referee.command("despawn", entity="door")
        referee.command("spawn", entity={"kind": "zone", "shape": {"sphere": 1}, "position": [0, 95, 0]})
        referee.command("set_data", data=None)
        referee.command("teleport", entity="gate", position=[0, 80, 0])
        self.assertEqual(until(referee, kind="teleport")["definition"]["shape"], self.MESH)
        cut(referee)
        stored = json.loads(json.dumps(referee.level))
        for welcome in until(referee, type="welcome"), self.client(role="spectator", level=stored).welcome:
            self.assertNotIn("scenario", welcome["level"])
            self.assertEqual(welcome["scenario"], self.whole_scenario())

    def test_another_level_replaces_the_one_held(self):
        self.start_with("wall")
        old = self.client(role="spectator").level
        self.start_with("tower")
        client = self.client(role="spectator", level=old)
        self.assertNotEqual(client.level["digest"], old["digest"])
        self.assertEqual(client.welcome["scenario"], self.whole_scenario())


class Resuming(PythonTest):
    def test_a_player_keeps_its_entity_its_view_and_every_event(self):
        self.start("--grace", 600)
        referee, ada = self.referee(), self.client()
        entity = ada.welcome["entity"]
        ada.view(view_limit=1)
        referee.command("set_data", data=0)
        seen = [until(ada, kind="data")["data"]]
        cut(ada)
        referee.command("spawn", entity=CRATE)
        for number in (1, 2, 3):
            referee.command("set_data", data=number)
        self.assertEqual([shown["id"] for shown in ada.step({})["entities"]], [entity])
        referee.command("set_data", data=4)
        seen += [until(ada, kind="data")["data"] for _ in range(4)]
        self.assertEqual((seen, ada.welcome["resumed"], ada.world.data), ([0, 1, 2, 3, 4], True, 4))

    def test_a_step_outlives_a_killed_server(self):
        self.start("--lockstep", "--record", "match.log")
        ada = self.client()
        for _ in range(10):
            ada.step({"move": [0, 1]})
        self.server.stop(signal.SIGKILL)
        self.server = self.serve("--lockstep", "--resume", "match.log", listen=self.server.address)
        self.assertEqual(ada.step({"move": [0, 1]})["tick"], 11)

    def test_a_silent_server_counts_as_a_drop(self):
        self.start()
        ada = self.client(snapshots=False, patience=0)
        until(ada, kind="join")
        self.server.process.send_signal(signal.SIGSTOP)
        self.addCleanup(self.server.process.send_signal, signal.SIGCONT)
        with mock.patch("orrery_client.link.SILENCE_SECONDS", 0.1):
            self.assertRaisesRegex(OrreryError, "silent", until, ada, kind="never")

    def test_a_waiting_player_is_not_idle(self):
        self.start("--idle-timeout", 2)
        ada = self.client(snapshots=False, patience=0)
        until(ada, kind="join")
        with mock.patch("orrery_client.link.PING_SECONDS", 0.05):
            self.assertIsNone(ada.receive(2.5))

    def test_what_ends_a_client_for_good(self):
        self.start("--grace", 0)
        referee, kicked, late, last = self.referee(), self.client(), self.client(), self.client(patience=0.3)
        referee.command("kick", entity=kicked.welcome["entity"])
        self.assertEqual(self.failure(until, kicked, kind="never"), "kicked")
        self.assertEqual(self.failure(kicked.input, {}), "kicked")
        cut(late)
        until(referee, kind="leave", entity=late.welcome["entity"])
        self.assertEqual(self.failure(late.step, {}), "bad_resume")
        self.assertEqual(self.failure(self.client, role="referee"), "unauthorized")
        self.server.stop()
        self.assertEqual(self.failure(until, last, kind="never"), "disconnected")


class Strangers(PythonTest):
    def answering(self, *lines):
        """The address of a server that says these lines, a few bytes at a time."""
        listener = socket.create_server(("127.0.0.1", 0))
        self.addCleanup(listener.close)

        def answer():
            with listener.accept()[0] as peer:
                for line in lines:
                    peer.sendall(line[:5])
                    time.sleep(0.01)
                    peer.sendall(line[5:] + b"\n")
                while peer.recv(4096):
                    pass

        threading.Thread(target=answer, daemon=True).start()
        return f"127.0.0.1:{listener.getsockname()[1]}"

    def test_a_bad_address_or_another_protocol(self):
        for address in ("nowhere", ":7", "host:", "host:70000"):
            self.assertRaisesRegex(ValueError, "HOST:PORT", Client, address)
        for line in (b"220 mail ready", b"[1]", b'{"type":"other"}', b'{"type":"welcome"}'):
            self.assertEqual(self.failure(Client, self.answering(line)), "bad_message")

    def test_unknown_messages_are_ignored_and_a_broken_delta_is_not(self):
        client = Client(self.answering(b'{"type":"welcome","event_seq":0,"scenario":{"entities":[]}}',
                                       b'{"type":"novelty"}', b'{"type":"message","data":1}',
                                       b'{"type":"delta","events":[],"update":[[9,1]]}'))
        self.assertEqual([client.receive()["type"] for _ in range(2)], ["welcome", "message"])
        self.assertEqual(self.failure(client.receive), "bad_message")


class StartingAgain(PythonTest):
    def test_its_world_follows_a_reset_and_a_save(self):
        level = {"planets": [{"radius": 40}], "entities": [{"name": "crate", **CRATE}]}
        self.start("--watch", world=level)
        ada, referee = self.client(name="ada"), self.referee()
        link, first = ada._link, ada.world.definitions[1]
        referee.command("despawn", entity="crate")
        referee.command("spawn", entity=CRATE)
        tick = referee.command("reset")["tick"]
        while ada.step({})["tick"] < tick:
            pass
        self.assertEqual((sorted(ada.world.definitions), ada.world.definitions[1]["shape"]),
                         ([1, 2], first["shape"]))
        wall = {"kind": "static", "shape": {"ramp": [1, 1, 1]}, "at": {}}
        self.write("world.json", {"planets": [{"radius": 50}], "entities": [wall, wall]})
        while ada.welcome["scenario"]["planets"][0]["radius"] != 50:
            ada.step({})
        self.assertEqual({id: each["kind"] for id, each in ada.world.definitions.items()},
                         {1: "static", 2: "player", 3: "static"})
        self.assertIs(ada._link, link)
