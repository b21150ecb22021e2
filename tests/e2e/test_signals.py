"""A stopped process blames no client for the lost time, and a hang-up is heeded only if it should be."""

import signal
import time

from tests.support.e2e import OrreryTest, heed_hangups, wait_until
from tests.support.network import SECRET, SMALL_WORLD, last_error, request, rooms, token


def ignore_hangups():
    signal.signal(signal.SIGHUP, signal.SIG_IGN)


class SignalTest(OrreryTest):
    def start(self, *flags, **options):
        return self.serve(self.write("small.json", SMALL_WORLD), *flags, **options)

    def test_no_time_limit_runs_while_the_process_is_stopped(self):
        server = self.start("--idle-timeout", 1.5, "--hello-timeout", 1.5, "--grace", 1.5, "--allow-guests",
                            "--max-message-rate", 10, "--secret-file", self.write("secret", SECRET))
        self.addCleanup(server.process.send_signal, signal.SIGCONT)
        dropped, talker, silent = (self.join(server) for _ in range(3))
        late = self.connect(server)
        request(server.port, "PUT", "/rooms/a", {"wait": 1.5}, token(role="admin"))
        dropped.close()
        wait_until(lambda: rooms(server.port)["main"]["dropped"])
        server.process.send_signal(signal.SIGSTOP)
        time.sleep(2)
        for _ in range(50):  # more than a burst, and less than that and the lost time allow
            talker.send_input()
        server.process.send_signal(signal.SIGCONT)
        talker.expect("snapshot", lambda snapshot: snapshot["ack"] == 50)
        self.assertIn("a", rooms(server.port))
        late.hello("late")
        self.assertTrue(self.join(server, resume=dropped.welcome["resume"]).welcome["resumed"])
        silent.send(type="ping", id=1)
        silent.expect("pong")
        self.assertEqual(last_error(silent), "timeout")

    def test_a_hangup_stops_it_unless_under_nohup(self):
        server = self.start(preexec_fn=ignore_hangups)
        client = self.join(server)
        server.process.send_signal(signal.SIGHUP)
        client.expect("snapshot", lambda snapshot: snapshot["tick"] > client.welcome["tick"] + 20)
        server = self.start(preexec_fn=heed_hangups)
        self.assertEqual(server.stop(signal.SIGHUP), 0)

    def test_under_nohup_it_still_reloads_secrets(self):
        server = self.start("--secret-file", self.write("secret", SECRET), preexec_fn=ignore_hangups)
        server.process.send_signal(signal.SIGHUP)
        wait_until(lambda: "secrets_loaded" in server.stderr)
