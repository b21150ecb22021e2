"""`orrery bot`, and through it the C client."""

import os
import signal
import socket
import subprocess

from tests.support.e2e import ORRERY, TIMEOUT, OrreryTest, Server, last_json, wait_until
from tests.support.network import SMALL_WORLD, WITH_SECRET, metrics, rooms, token


class BotTest(OrreryTest):
    def setUp(self):
        super().setUp()
        self.world = self.write("small.json", SMALL_WORLD)

    def start_bots(self, server, *flags, **options):
        command = [ORRERY, "bot", "--connect", server.address, "--seconds", 0, "--json", *flags]
        bots = subprocess.Popen([str(word) for word in command], stdout=subprocess.PIPE, text=True, **options)
        self.addCleanup(bots.communicate)
        self.addCleanup(bots.kill)
        return bots

    def report(self, bots):
        output = bots.communicate(timeout=TIMEOUT)[0]
        self.assertEqual(bots.returncode, 0)
        return last_json(output)

    def test_bots_play_a_match_that_replays(self):
        for view in ([], ["--deltas", "--no-cameras"]):
            server = self.serve(self.world, "--lockstep", "--ticks", 200, "--record", "m.log", "--overwrite")
            report = self.report(self.start_bots(server, "--count", 4, *view))
            self.assertEqual((report["joins"], report["failures"], report["tick"]), (4, 0, 200))
            self.assertGreater(report["in_view"], 1)
            self.assertEqual(server.wait(), 0)
            self.assertEqual(self.orrery_json("replay", "m.log")["ticks"], 200)

    def test_a_crowd_large_enough_for_delayed_writes_is_served(self):
        world = self.write("wide.json", {"planets": [{"radius": 200}], "tick_rate": 20})
        server = self.serve(world, "--view-limit", 8)
        bots = self.start_bots(server, "--count", 260, "--parse", 8, "--deltas")
        wait_until(lambda: rooms(server.port)["main"]["players"] == 260, "the crowd")
        last = self.join(server)
        seq = last.send_input(move=[0, 1])
        last.expect("snapshot", lambda snapshot: snapshot["ack"] == seq)
        bots.send_signal(signal.SIGINT)
        self.assertEqual(self.report(bots)["failures"], 0)

    def test_bots_churn_over_rooms_with_a_token(self):
        server = self.serve(self.world, env=WITH_SECRET)
        bots = self.start_bots(server, "--count", 9, "--rooms", 3, "--churn", 0.1, "--parse", 9, "--deltas",
                               env={**os.environ, "ORRERY_TOKEN": token()})
        wait_until(lambda: metrics(server.port)["orrery_resumes_total"] > 20)
        self.assertEqual(set(rooms(server.port)), {"main", "bots-1", "bots-2", "bots-3"})
        bots.send_signal(signal.SIGINT)
        report = self.report(bots)
        self.assertGreater(min(report["joins"], report["resumes"]), 9)

    def test_bots_resume_after_a_crash(self):
        server = self.serve(self.world, "--record", "m.log")
        bots = self.start_bots(server, "--count", 3, "--parse", 3, "--deltas", "--reconnect")
        wait_until(lambda: metrics(server.port)["orrery_frames_total"] > 60)
        wait_until(lambda: rooms(server.port)["main"]["players"] == 3)
        server.stop(signal.SIGKILL)
        again = Server([ORRERY, "serve", "--resume", "m.log", "--listen", server.address], cwd=self.dir)
        self.addCleanup(again.close)
        wait_until(lambda: metrics(again.port)["orrery_resumes_total"] == 3)
        frames = metrics(again.port)["orrery_frames_total"]
        wait_until(lambda: metrics(again.port)["orrery_frames_total"] > frames + 60)
        bots.send_signal(signal.SIGINT)
        report = self.report(bots)
        self.assertEqual((report["joins"], report["resumes"]), (3, 3))

    def test_failures_are_named(self):
        server = self.serve(self.world, "--max-players", 1)
        done = self.orrery("bot", "--connect", server.address, "--count", 2, "--seconds", 0.05, status=1)
        self.assertIn("room_full", done.stderr)
        with socket.socket() as deaf:
            deaf.bind(("127.0.0.1", 0))
            done = self.orrery("bot", "--connect", f"127.0.0.1:{deaf.getsockname()[1]}", status=2)
        self.assertIn("refused", done.stderr)
        self.assertIn("HOST:PORT", self.orrery("bot", "--connect", "7777", status=2).stderr)
