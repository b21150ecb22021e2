"""Running out of memory costs the one join or room that wanted it, and nobody else."""

import contextlib
import itertools
import os
import re
import resource
from pathlib import Path

from tests.support.e2e import OrreryTest, wait_until
from tests.support.network import SMALL_WORLD, last_error, metrics, request, rooms, token
from tests.support.scarce_memory import MAY_LEAK, ScarceServer

SIDE = 30
GROUND = {"points": [[x / 7, 0, z / 7] for x in range(SIDE) for z in range(SIDE)],
          "triangles": [[i, i + 1, i + SIDE] for i in range(SIDE * (SIDE - 1) - 1) if (i + 1) % SIDE]}
LEVEL = {**SMALL_WORLD, "entities": [
    {"kind": "static", "shape": {"mesh": GROUND}, "position": [0, 80, 0]},
    *({"kind": "body", "shape": {"sphere": 0.2}, "position": [i % 20, 60, i // 20]} for i in range(300))]}


class MemoryShortageTest(OrreryTest):
    def try_to_play(self, server, **hello):
        """Returns "played", or the code of the error that came instead, or None if the server just closed."""
        client = self.connect(server)
        with contextlib.closing(client), contextlib.suppress(ConnectionError, ValueError):
            client.send(type="hello", protocol=1, image=True, padding="x" * 40000, **hello)
            client.send_input()
            awaited = {"snapshot", "image"}
            while awaited and (message := client.receive()):
                if message["type"] == "error":
                    return message["code"]
                awaited.discard(message["type"])
            client.send(type="bye")
            return None if awaited else "played"

    def fail_each_allocation(self, server, attempt):
        """Returns the outcomes of the attempts in which one failed."""
        outcomes = set()
        for number in itertools.count(1):
            server.fail_allocation(number)
            outcome = attempt(number)
            if not server.fail_allocation(0):
                self.assertEqual(outcome, "played")
                return outcomes
            outcomes.add(outcome)

    def test_each_large_allocation_of_a_new_room_may_fail(self):
        server = ScarceServer(self.dir, self.write("small.json", SMALL_WORLD), "--lockstep", "--allow-guests",
                              "--scenario", self.write("level.json", LEVEL), "--record-dir", "logs",
                              "--grace", 0, "--empty-room-timeout", 0, "--max-line", "1M")
        self.addCleanup(server.close)
        bystander = self.join(server)

        def attempt(number):
            outcome = self.try_to_play(server, room=f"r{number}", scenario="level")
            wait_until(lambda: metrics(server.port)["orrery_rooms"] == 1 and
                       server.stderr.count("room_closed room") == server.stderr.count("room_opened") - 1)
            return outcome

        outcomes = self.fail_each_allocation(server, attempt)
        self.assertGreaterEqual(outcomes, {"server_full", "room_closed"})
        self.assertLessEqual(outcomes, {"server_full", "room_closed", "played", None})
        bystander.send_input()
        bystander.expect("snapshot", lambda snapshot: snapshot["ack"] == 1)
        self.assertGreater(metrics(server.port)["orrery_memory_shortages_total"], 10)
        status = server.stop()
        self.assertEqual(status, 2 if "recording_failed" in server.stderr else 0)
        for log in (self.dir / "logs").iterdir():
            self.orrery("replay", log)

    def test_small_allocations_may_fail_too(self):
        server = ScarceServer(self.dir, self.write("small.json", SMALL_WORLD), "--lockstep", "--allow-guests",
                              "--record-dir", "logs", "--grace", 0, "--empty-room-timeout", 0,
                              "--max-rooms", 1000, FAIL_SMALL_BLOCKS="1", **MAY_LEAK)
        self.addCleanup(server.close)
        outcomes = self.fail_each_allocation(server, lambda n: self.try_to_play(server, room=f"r{n}"))
        self.assertGreaterEqual(outcomes, {"server_full", "room_closed"})
        status = server.stop()
        self.assertEqual(status, 2 if "recording_failed" in server.stderr else 0)

    def test_each_large_allocation_of_a_join_may_fail(self):
        server = ScarceServer(self.dir, self.write("level.json", LEVEL), "--lockstep",
                              "--record", "match.log")
        self.addCleanup(server.close)
        bystander = self.join(server, token=token())

        def attempt(_):
            with contextlib.closing(self.connect(server)) as client, contextlib.suppress(ValueError):
                client.send(type="hello", protocol=1, token=token(), image=True, padding="x" * 40000)
                while (message := client.receive()) and message["type"] != "error":
                    if message["type"] == "image":
                        return "played"
                return message and message["code"]

        self.assertIn("server_full", self.fail_each_allocation(server, attempt))
        wait_until(lambda: rooms(server.port)["main"]["players"] == 1)
        bystander.send_input()
        bystander.expect("snapshot", lambda snapshot: snapshot["ack"] == 1)
        server.fail_allocation(1)
        self.assertEqual(request(server.port, "PUT", "/rooms/a", bearer=token(role="admin"))[0], 503)
        self.assertEqual(server.stop(), 0)
        self.assertTrue(self.orrery_json("replay", "match.log")["complete"])

    def test_if_the_default_room_runs_out_the_server_stops_in_good_order(self):
        server = ScarceServer(self.dir, self.write("level.json", LEVEL), "--lockstep", "--allow-guests",
                              "--record", "match.log")
        self.addCleanup(server.close)
        player = self.join(server)
        server.fail_allocation(1)
        player.send_input()
        self.assertEqual(last_error(player), "room_closed")
        self.assertEqual(server.wait(), 2)
        self.assertIn("room_failed", server.stderr)
        resumed = self.serve("--resume", "match.log", "--lockstep")
        self.assertEqual(resumed.stop(), 0)

    def open_rooms_until_refused(self, server):
        clients = []
        for number in range(500):
            clients.append(self.connect(server))
            clients[-1].send(type="hello", protocol=1, room=f"r{number}", role="spectator")
            if (answer := clients[-1].receive())["type"] == "error":
                self.assertEqual(answer["code"], "server_full")
                self.assertGreater(number, 0)
                return clients
        self.fail("no room was refused")

    def start_for_real_limits(self, *flags):
        sanitizer = "exitcode=99:allocator_may_return_null=1"
        environment = {**os.environ, "ASAN_OPTIONS": f"{sanitizer}:quarantine_size_mb=0",
                       "TSAN_OPTIONS": sanitizer}
        return self.serve(self.write("level.json", LEVEL), "--lockstep", "--max-rooms", 1000,
                          "--room-threads", 1, "--empty-room-timeout", 0, *flags, env=environment)

    def test_under_a_limit_on_address_space(self):
        server = self.start_for_real_limits("--record-dir", "logs")
        bystander = self.join(server)
        size = int(re.search(r"VmSize:\s*(\d+)", Path(f"/proc/{server.process.pid}/status").read_text())[1])
        limits = resource.prlimit(server.process.pid, resource.RLIMIT_AS)
        resource.prlimit(server.process.pid, resource.RLIMIT_AS, ((size + 600000) << 10, limits[1]))
        clients = self.open_rooms_until_refused(server)
        self.assertGreater(metrics(server.port)["orrery_memory_shortages_total"], 0)
        bystander.send_input()
        bystander.expect("snapshot", lambda snapshot: snapshot["ack"] == 1)
        for client in clients:
            client.close()
        wait_until(lambda: self.try_to_play(server, room="again") == "played")
        resource.prlimit(server.process.pid, resource.RLIMIT_AS, limits)

    def test_under_a_limit_on_resident_memory(self):
        resident = metrics(self.start_for_real_limits().port)["process_resident_memory_bytes"]
        server = self.start_for_real_limits("--max-memory", int(resident) + (20 << 20))
        player = self.join(server)
        self.open_rooms_until_refused(server)
        self.assertTrue(self.join(server, resume=player.welcome["resume"]).welcome["resumed"])
        self.assertGreater(metrics(server.port)["orrery_memory_shortages_total"], 0)
