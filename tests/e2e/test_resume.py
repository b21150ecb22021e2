"""Which log a resumed match goes on in. Cuts at every kind of place are in tests/unit/test_log.c."""

import signal
import subprocess

from tests.support.e2e import last_json
from tests.support.logs import TICKS, LogTest, line_of


class Resume(LogTest):
    def play_on(self, *flags):
        """Serves five more ticks, and returns the summary."""
        server = self.serve("--resume", *flags, "--ticks", 5, "--json")
        self.assertEqual(server.wait(), 0, server.stderr)
        return last_json(server.stdout)

    def refusal(self, log):
        before = (self.dir / log).read_bytes()
        done = self.orrery("serve", "--resume", log, "--listen", "127.0.0.1:0", "--ticks", 1, status=2)
        self.assertEqual((self.dir / log).read_bytes(), before)
        return done.stderr

    def test_a_killed_server_goes_on_in_the_same_log_with_the_same_hash(self):
        server = self.serve("--record", "m.log.zst", "--lockstep", "--keyframe-interval", 0.1)
        client = self.join(server)
        for _ in range(20):
            client.send_input(move=[0, 1])
        shown = client.expect("snapshot", lambda snapshot: snapshot["ack"] == 20)
        server.stop(signal.SIGKILL)
        ended = self.play_on("m.log.zst", "--record", "./m.log.zst")
        self.assertEqual(self.orrery_json("replay", "m.log.zst", "--to", shown["tick"])["hash"],
                         shown["hash"])
        found = self.orrery_json("replay", "m.log.zst")
        self.assertEqual((found["hash"], found["compared"], found["complete"]),
                         (ended["hash"], shown["tick"] + 5, True))
        text = subprocess.check_output(["zstdcat", self.dir / "m.log.zst"], text=True)
        self.assertNotIn(client.welcome["resume"], text)
        about = self.orrery_json("info", "m.log.zst")
        self.assertEqual((about["resumes"], about["players"][-1]["frames"]), (1, 20))

    def test_with_record_the_old_log_is_left_alone(self):
        before = self.recorded_lines()
        self.play_on("a.log", "--record", "b.log")
        self.assertEqual(self.read_lines(), before)
        self.assertEqual(self.orrery_json("diff", "a.log", "b.log", "--overlap")["compared"], 1)
        self.assertEqual(self.orrery_json("replay", "b.log")["ticks"], TICKS + 5)

    def test_another_revision_goes_on_in_a_new_log_which_is_then_resumed_in_turn(self):
        lines = self.recorded_lines()
        successor = f"old.physics{lines[0]['physics']}.log"
        lines[0]["physics"] = 9999
        self.write_lines("old.log", lines[:-8])
        first, second = self.play_on("old.log"), self.play_on("old.log")
        self.assertEqual(self.read_lines("old.log"), lines[:-8])
        self.assertNotEqual(first["hash"], second["hash"])
        self.assertEqual(self.orrery_json("replay", successor)["hash"], second["hash"])
        self.assertEqual(self.orrery_json("info", successor)["source"], "old.log")

    def test_a_log_that_does_not_verify_or_is_damaged_is_left_alone(self):
        lines = self.recorded_lines()[:-2]
        self.write_lines("damaged.log", lines[:-3] + lines[-2:])
        self.assertIn("a line is missing", self.refusal("damaged.log"))
        line_of(lines, "tick", 95)["hash"] = "0" * 16
        self.write_lines("wrong.log", lines)
        self.assertIn("does not reproduce tick 95", self.refusal("wrong.log"))

    def test_a_log_compressed_by_another_program(self):
        self.record()
        packed = subprocess.check_output(["zstd", "-c", self.dir / "a.log"])
        self.write("cut.zst", packed[:-2])
        self.assertIn("--record", self.refusal("cut.zst"))
        self.write("whole.zst", packed)
        self.play_on("whole.zst")
        self.assertEqual(self.orrery_json("replay", "whole.zst")["compared"], TICKS + 5)


class TornStart(LogTest):
    def start(self, log, status=0):
        return self.orrery("serve", "--listen", "127.0.0.1:0", "--record", log, "--resume-or-start",
                           "--ticks", 1, status=status)

    def test_it_is_started_again(self):
        for log in "m.log", "m.log.zst":
            self.start(log)
            whole = (self.dir / log).read_bytes()
            for size in 0, 3, 500:
                with self.subTest(log=log, size=size):
                    self.write(log, whole[:size])
                    self.assertEqual("torn_log_replaced" in self.start(log).stderr, size > 0)
                    self.assertEqual(self.orrery_json("replay", log)["ticks"], 1)

    def test_nothing_else_is_replaced(self):
        self.record()
        self.record("a.log.zst")
        plain, packed = (self.dir / "a.log").read_bytes(), (self.dir / "a.log.zst").read_bytes()
        notes = subprocess.check_output(["zstd", "-c"], input=b"my notes, " * 9)
        others = {"notes": b"my notes", "a scenario": b'{"planets":[{"rad', "compressed notes": notes[:-6],
                  "a later format": b'{"type":"header","format":2,"phy', "zeroes": bytes(100),
                  "no newlines": plain.replace(b"\n", b"\r"), "a damaged header": plain[:500] + plain[600:],
                  "a lost brace": plain.replace(b"}\n", b"\n", 1),
                  "a header and notes": plain[:500] + b"\nnotes",
                  "a block that claims the rest": packed[:6] + b"\xfd\xff\x03" + packed[9:]}
        for what, content in others.items():
            with self.subTest(what):
                path = self.write("other", content)
                self.start(path, status=2)
                self.assertEqual(path.read_bytes(), content)
