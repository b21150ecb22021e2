"""A server's life: starting, recording, resuming, draining and stopping."""

import os
import signal
import socket
import subprocess

from tests.support.e2e import ORRERY, OrreryTest, json_lines, last_json, wait_until
from tests.support.network import SMALL_WORLD, last_error, metrics, request, rooms


class ServeTest(OrreryTest):
    def setUp(self):
        super().setUp()
        self.world = self.write("small.json", SMALL_WORLD)

    def test_it_stops_after_its_ticks_with_a_log_of_the_same_hash(self):
        server = self.serve(self.world, "--ticks", 6, "--record", "m.log", "--json")
        self.assertEqual(server.wait(), 0)
        self.assertIn(f"http://{server.address}/", server.stderr)
        served, replayed = last_json(server.stdout), self.orrery_json("replay", "m.log")
        self.assertEqual((served["ticks"], served["hash"]), (6, replayed["hash"]))

    def test_a_signal_tells_the_players_and_ends_the_log(self):
        for how in (signal.SIGINT, signal.SIGTERM):
            server = self.serve(self.world, "--record", "m.log", "--overwrite")
            client = self.join(server)
            self.assertEqual(server.stop(how), 0)
            self.assertEqual(last_error(client), "shutting_down")
            self.assertTrue(self.orrery_json("replay", "m.log")["complete"])

    def test_a_port_in_use_leaves_no_log(self):
        server = self.serve(self.world)
        done = self.orrery("serve", self.world, "--listen", server.address, "--record", "m.log", status=2)
        self.assertIn("in use", done.stderr)
        self.assertFalse((self.dir / "m.log").exists())

    def test_mistakes_are_named(self):
        self.write("old.log", "precious")
        for flags, words in [(["--listen", "7777"], "HOST:PORT"), (["--listen", "::1:7777"], "brackets"),
                             (["--listen", "127.0.0.1:77777"], "65535"), (["--record", "old.log"], "old.log"),
                             (["--resume-or-start"], "--record"), (["--resume", "no.log"], "no.log"),
                             (["--scenario", "no.json"], "no.json"), (["--record-dir", "a/b"], "a/b")]:
            with self.subTest(flags):
                listen = [] if "--listen" in flags else ["--listen", "127.0.0.1:0"]
                self.assertIn(words, self.orrery("serve", self.world, *listen, *flags, status=2).stderr)
        self.assertEqual((self.dir / "old.log").read_text(), "precious")

    def test_flags_win_over_the_environment(self):
        environment = {**os.environ, "ORRERY_SNAPSHOT_RATE": "30", "ORRERY_GRACE": "1"}
        welcome = self.join(self.serve(self.world, "--grace", 2, env=environment)).welcome
        self.assertEqual((welcome["snapshot_rate"], welcome["grace"]), (30, 2))

    def test_a_drain_takes_back_its_players_but_nobody_new(self):
        server = self.serve(self.world, "--drain", 600)
        secret = self.join(server).welcome["resume"]
        server.process.send_signal(signal.SIGTERM)
        wait_until(lambda: request(server.port, "GET", "/healthz")[0] == 503)
        newcomer = self.connect(server)
        newcomer.send(type="hello", protocol=1)
        self.assertEqual(last_error(newcomer), "shutting_down")
        back = self.join(server, resume=secret)
        back.expect("snapshot")
        back.send(type="bye")
        self.assertEqual(server.wait(), 0)

    def test_a_drain_has_an_end(self):
        server = self.serve(self.world, "--drain", 0.1)
        client = self.join(server)
        self.assertEqual(server.stop(), 0)
        self.assertEqual(last_error(client), "shutting_down")

    def test_it_can_exit_when_empty(self):
        server = self.serve(self.world, "--exit-when-empty", 0.1)
        self.assertEqual(server.wait(), 0)
        self.assertIn("no players", server.stderr)

    def test_the_same_command_starts_a_match_and_resumes_it_after_a_crash(self):
        command = (self.world, "--record", "m.log.zst", "--resume-or-start")
        server = self.serve(*command)
        client = self.join(server)
        shown = client.expect("snapshot")
        server.stop(signal.SIGKILL)

        server = self.serve(*command)
        welcome = self.join(server, resume=client.welcome["resume"]).welcome
        self.assertEqual(welcome["entity"], client.welcome["entity"])
        self.assertGreaterEqual(welcome["tick"], shown["tick"])
        self.assertEqual(server.stop(), 0)
        replayed = self.orrery_json("replay", "m.log.zst", "--to", shown["tick"])
        self.assertEqual(replayed["hash"], shown["hash"])
        self.assertTrue(self.orrery_json("replay", "m.log.zst")["complete"])

    def test_recording_stops_at_the_quota_and_the_match_plays_on(self):
        self.orrery("run", self.world, "--ticks", 1, "--record", "sample.log")
        quota = (self.dir / "sample.log").stat().st_size + 2000
        server = self.serve(self.world, "--record", "m.log", "--record-quota", quota)
        client = self.join(server)
        wait_until(lambda: metrics(server.port)["orrery_recording_failed"])
        tick = rooms(server.port)["main"]["tick"]
        client.expect("snapshot", lambda snapshot: snapshot["tick"] > tick)
        self.join(server, room="other")
        self.assertFalse(rooms(server.port)["other"]["recording"])
        self.assertEqual(server.stop(), 2)
        self.assertIn("quota", server.stderr)
        self.assertLessEqual(self.orrery_json("replay", "m.log")["ticks"], tick)

    def test_the_quota_can_stop_the_server_and_counts_earlier_runs(self):
        flags = (self.world, "--record-dir", "logs", "--record-quota", 100)
        self.assertEqual(self.serve(*flags, "--on-record-failure", "stop").wait(), 2)
        self.assertIn("quota", self.orrery("serve", *flags, "--listen", "127.0.0.1:0", status=2).stderr)

    def test_a_resumed_log_counts_once_against_the_quota(self):
        self.orrery("run", self.world, "--ticks", 1000, "--record", "m.log")
        size = (self.dir / "m.log").stat().st_size
        server = self.serve("--resume", "m.log", "--lockstep", "--record-quota", size * 3 // 2,
                            "--exit-when-empty", 0.3)
        self.assertEqual(server.wait(), 0, server.stderr)

    def test_a_successor_counts_against_the_quota(self):
        self.orrery("run", self.world, "--ticks", 1, "--record", "m.log")
        self.write(f"m.physics{json_lines((self.dir / 'm.log').read_text())[0]['physics']}.log", "x" * 200000)
        done = self.orrery("serve", self.world, "--listen", "127.0.0.1:0", "--record", "m.log", "--overwrite",
                           "--record-quota", 200000, "--on-record-failure", "stop", "--ticks", 1, status=2)
        self.assertIn("quota", done.stderr)

    def test_a_room_whose_log_cannot_be_opened_raises_the_alarm(self):
        server = self.serve(self.world, "--record", "m.log", "--record-dir", "logs")
        (self.dir / "logs").rmdir()
        self.join(server, room="other")
        wait_until(lambda: metrics(server.port)["orrery_recording_failed"])
        self.assertEqual(server.stop(), 2)

    def test_with_the_quota_used_up_it_resumes_unrecorded_unless_told_to_stop(self):
        self.orrery("run", self.world, "--ticks", 5, "--record", "room-1.log.zst")
        before = (self.dir / "room-1.log.zst").read_bytes()
        for flags, tick in [(("--resume", "room-1.log.zst"), 5),
                            (("--resume", "room-1.log.zst", "--record", "new.log"), 5)]:
            with self.subTest(flags):
                flags = (*flags, "--lockstep", "--record-quota", 100, "--record-dir", ".")
                server = self.serve(*flags)
                self.assertEqual(self.join(server).welcome["tick"], tick)
                wait_until(lambda: metrics(server.port)["orrery_recording_failed"])
                self.assertEqual(server.stop(), 2)
                self.assertRegex(server.stderr, "recording_failed.*quota")
                done = self.orrery("serve", *flags, "--listen", "127.0.0.1:0", "--on-record-failure", "stop",
                                   status=2)
                self.assertEqual((done.stdout, "quota" in done.stderr), ("", True))
        self.assertEqual([path.read_bytes() for path in self.dir.glob("*.log*")], [before])

    def test_logs_are_structured_and_keep_names_as_text(self):
        name = 'x" level=error y'
        as_json, as_text = (self.serve(self.world, "--log-format", form) for form in ("json", "text"))
        for server in (as_json, as_text):
            self.join(server, name)
            server.stop()
        lines = json_lines(as_json.stderr)
        self.assertEqual([line["name"] for line in lines if line["event"] == "joined"], [name])
        self.assertIn(r'name="x\" level=error y"', as_text.stderr)

    def test_standard_error_that_nobody_reads_holds_up_nothing(self):
        ours, theirs = socket.socketpair()
        theirs.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 1)
        command = [ORRERY, "serve", self.world, "--listen", "127.0.0.1:0", "--log-level", "debug"]
        with ours, theirs, subprocess.Popen(command, stdout=subprocess.PIPE, stderr=theirs) as process:
            try:
                port = int(process.stdout.readline().rsplit(b":", 1)[1])
                for _ in range(100):
                    self.assertEqual(request(port, "PUT", "/rooms/a")[0], 401)
            finally:
                process.kill()
