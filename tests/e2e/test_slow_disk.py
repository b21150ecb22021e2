"""A log that blocks holds up only its own room's output, and not for long. A named pipe is the disk."""

import contextlib
import fcntl
import os
import select
import signal
import subprocess
import time

from tests.support.e2e import ORRERY, TIMEOUT, OrreryTest, last_json, wait_until
from tests.support.logs import BlockableLog
from tests.support.network import SMALL_WORLD, WITH_SECRET, last_error, metrics, request, rooms, token


def is_silent(client, seconds):
    return not select.select([client.socket], [], [], seconds)[0]


class SlowDisk(OrreryTest):
    def start(self, *flags):
        self.log = BlockableLog(self.dir / "m.log")
        self.addCleanup(self.log.close)
        return self.serve(self.write("small.json", SMALL_WORLD), "--record", "m.log", "--room-threads", 1,
                          "--allow-guests", "--json", *flags, env=WITH_SECRET)

    def referee(self, server):
        return self.join(server, role="referee", token=token(role="referee"), snapshots=False)

    def replay(self):
        return self.orrery_json("replay", self.write("copy.log", self.log.contents()))

    def test_its_room_and_the_others_play_on_and_nothing_is_lost_if_it_comes_back(self):
        server = self.start()
        ada, bo = self.join(server), self.join(server, "bo", room="other")
        self.log.block()
        wait_until(lambda: "recording_stalled room=main" in server.stderr)
        for client, room in (ada, "main"), (bo, "other"):
            tick = rooms(server.port)[room]["tick"]
            client.expect("snapshot", lambda snapshot: snapshot["tick"] > tick + 10)
        self.log.unblock()
        wait_until(lambda: "recording_caught_up room=main" in server.stderr)
        self.assertEqual(metrics(server.port)["orrery_recording_stalls_total"], 1)
        self.assertEqual(server.stop(), 0)
        replayed = self.replay()
        self.assertEqual((replayed["hash"], replayed["complete"]), (last_json(server.stdout)["hash"], True))

    def test_results_and_snapshots_wait_for_their_tick_while_the_room_steps(self):
        server = self.start("--lockstep", "--on-record-failure", "stop")
        referee, ada = self.referee(server), self.join(server)
        referee.send(type="command", command="set_data", data=1, tick=2)
        referee.send(type="ping")
        referee.expect("pong")
        self.log.block()
        for _ in range(3):
            ada.send_input()
        wait_until(lambda: rooms(server.port)["main"]["tick"] == 3 and "recording_stalled" in server.stderr)
        self.assertTrue(is_silent(ada, 0.1) and is_silent(referee, 0))
        self.log.unblock()
        self.assertEqual(referee.expect("result")["tick"], 2)
        self.assertEqual([ada.expect("snapshot")["tick"] for _ in range(3)], [1, 2, 3])
        self.assertEqual(server.stop(), 0)

    def test_a_brief_block_holds_output_back(self):
        server = self.start("--lockstep")
        ada = self.join(server)
        self.log.block()
        start = time.monotonic()
        ada.send_input()
        ada.expect("snapshot")
        self.assertGreater(time.monotonic() - start, 0.9)
        self.log.unblock()

    def test_recording_ends_when_too_much_waits(self):
        server = self.start("--lockstep")
        referee, ada = self.referee(server), self.join(server)
        self.log.block()
        for _ in range(24):
            referee.send(type="command", command="message", entity=[], data="x" * 1000000)
            self.assertTrue(referee.expect("result")["ok"])
            ada.send_input()
            ada.expect("snapshot")
        wait_until(lambda: "16 MiB of the log are waiting" in server.stderr)
        self.log.unblock()
        self.assertEqual(server.stop(), 2)
        self.assertFalse(self.replay()["complete"])

    def test_a_signal_ends_a_server_whose_log_never_opens(self):
        os.mkfifo(self.dir / "unread")
        server = self.serve("--record", "unread")
        ada = self.join(server)
        self.assertEqual(server.stop(signal.SIGINT), 2)
        self.assertEqual(last_error(ada), "shutting_down")
        self.assertIn("not written within 5 s", server.stderr)

    def test_a_full_pipe_for_both_outputs_holds_up_neither_the_start_nor_the_end(self):
        for shared in False, True:
            with self.subTest(shared=shared):
                ours, theirs = os.pipe()
                self.addCleanup(os.close, ours)
                self.addCleanup(os.close, theirs)
                size = fcntl.fcntl(theirs, fcntl.F_SETPIPE_SZ, 4096)
                if not shared:
                    os.write(theirs, bytes(size))
                command = [ORRERY, "serve", "--listen", "127.0.0.1:0", "--log-level", "debug"]
                process = subprocess.Popen(command, stdout=theirs if shared else subprocess.PIPE,
                                           stderr=theirs)
                with process, contextlib.ExitStack() as cleanup:
                    cleanup.callback(process.kill)
                    lines = open(ours, "rb", 0, closefd=False) if shared else process.stdout
                    banner = next(line for line in lines if line.startswith(b"listening on"))
                    port = int(banner.split(b":")[1])
                    for _ in range(100):
                        self.assertEqual(request(port, "PUT", "/rooms/a")[0], 401)
                    process.send_signal(signal.SIGINT)
                    self.assertEqual(process.wait(TIMEOUT), 0)
