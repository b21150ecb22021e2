"""Logs of released physics revisions, which the programs of those revisions verify."""

import json
import os
import signal
import subprocess
import urllib.request
from pathlib import Path

from tests.support.e2e import ORRERY, ROOT, Server, json_lines, last_json
from tests.support.logs import KEYFRAME_TICKS, TICKS, LogTest, line_of, place_of, scene
from tests.support.releases import read_releases

FIXTURES = ROOT / "tests" / "fixtures" / "logs"
FIRST = Path(ORRERY).parent / "revisions" / "orrery-physics1"
WITHOUT = {**os.environ, "ORRERY_REVISIONS": "."}
CUT, END = 75, 95  # between two keyframes, and after the resume


class Fixtures(LogTest):
    def test_each_released_revision_has_fixtures_and_no_other_has(self):
        kept = {log.name.split("-")[0] for log in FIXTURES.iterdir()}
        self.assertEqual(kept, {f"physics{release.physics}" for release in read_releases(ROOT)})

    def test_every_fixture_verifies(self):
        for log in FIXTURES.iterdir():
            found = self.orrery_json("replay", log)
            self.assertTrue(found["verified"] and found["complete"])
            self.assertGreaterEqual(found["compared"], 60)

    def test_every_fixture_plays_without_its_revision(self):
        for log in FIXTURES.iterdir():
            done = self.orrery("replay", log, "--json", status=None, env=WITHOUT)
            found = last_json(done.stdout)
            self.assertTrue(found["complete"])
            self.assertEqual(found.get("drift", {}).get("unusable_keyframes", 0), 0)


class EarlierTest(LogTest):
    def first(self, *args):
        return subprocess.run([FIRST, *map(str, args)], cwd=self.dir, text=True, capture_output=True)

    def record_earlier(self, name="a.log", *script):
        path = self.write("scene.json",
                          scene({"tick": 5, "command": "set_data", "data": {"winner": "ada"}}, *script))
        done = self.first("run", path, "--ticks", TICKS, "--record", name, "--keyframe-interval",
                          KEYFRAME_TICKS / 60)
        self.assertEqual(done.returncode, 0, done.stderr)
        return self.read_lines(name)

    def serve_earlier(self, *flags, **options):
        server = Server([FIRST, "serve", "--record", "m.log", "--listen", "127.0.0.1:0", *flags],
                        cwd=self.dir, **options)
        self.addCleanup(server.close)
        return server

    def hashes(self, log, *flags):
        trace = json_lines(self.orrery("replay", log, "--trace", *flags).stdout)
        return [(line["tick"], line["hash"]) for line in trace]

    def shots(self, log, start, count, every):
        address = self.serve(log, command="view").address
        query = f"from={start}&shots={count}&every={every}&debug=0&world=1"
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"http://{address}/segment?log=0&{query}") as reply:
            segment = json.load(reply)
        self.assertNotIn("error", segment)
        return [(shot["tick"], shot["hash"]) for shot in segment["shots"]]


class RevisionOne(EarlierTest):
    def test_commands_print_what_its_release_did(self):
        lines = self.record_earlier()
        self.record_earlier("b.log", {"tick": 40, "entity": "ada", "jump": True})
        self.write_lines("cut.log", lines[:place_of(lines, "tick", CUT)])
        line_of(lines, "tick", 50)["hash"] = "0" * 16
        self.write_lines("wrong.log", lines)
        for status, command in (
                (0, "replay a.log"), (0, "replay a.log --json"), (0, "replay a.log --from 31 --to 70 --json"),
                (0, "replay a.log --trace --every 7"), (0, "replay a.log --dump --from 44 --to 44"),
                (0, "replay cut.log --json"), (1, "replay wrong.log --json"), (2, "replay a.log --from 900"),
                (0, "info a.log"), (0, "info a.log --player bo"),
                (0, "clip a.log c.log --from 41 --overwrite"),
                (0, "diff a.log c.log --overlap"), (1, "diff a.log b.log --json"),
                (1, "diff a.log wrong.log")):
            with self.subTest(command):
                self.assertEqual(self.orrery(*command.split(), status=status).stdout,
                                 self.first(*command.split()).stdout)

    def test_it_may_be_piped_in(self):
        self.record_earlier()
        self.assertIn(f"Identical: {TICKS} ticks",
                      self.orrery("replay", "-", input=(self.dir / "a.log").read_text()).stdout)

    def test_the_viewer_shows_its_exact_states(self):
        self.record_earlier()
        self.assertEqual(self.shots("a.log", 41, 5, 2), self.hashes("a.log")[41:52:2])

    def test_edited_game_data_is_named(self):
        lines = self.record_earlier()
        line_of(lines, "keyframe", 60)["room_data"]["winner"] = "bo"
        self.write_lines("b.log", lines)
        self.assertIn("room.data.winner", self.orrery("replay", "b.log", status=2).stderr)
        self.assertIn("room.data.winner", self.orrery("diff", "a.log", "b.log", status=1).stdout)

    def test_a_message_too_deep_for_its_own_release_to_read_back(self):
        secret = {**os.environ, "ORRERY_SECRET": "a secret that is only for this test"}
        server = self.serve_earlier(env=secret)
        token = self.orrery("token", "--role", "referee", env=secret).stdout.strip()
        referee = self.join(server, role="referee", token=token)
        referee.send(type="command", id=1, command="message", data=json.loads("[" * 30 + "]" * 30))
        self.assertTrue(referee.expect("result")["ok"])
        server.stop()
        self.assertIn("nested", self.first("replay", "m.log").stderr)
        self.assertTrue(self.orrery_json("replay", "m.log")["verified"])

    def test_a_player_comes_back_to_an_upgraded_server(self):
        server = self.serve_earlier("--lockstep")
        player = self.join(server)
        for tick in range(20):
            player.send_input(move=[0, 1], jump=tick == 10)
        player.expect("snapshot", lambda snapshot: snapshot["ack"] == 20)
        server.stop(signal.SIGKILL)
        server = self.serve("--record", "m.log", "--resume-or-start")
        back = self.join(server, resume=player.welcome["resume"])
        self.assertEqual(back.welcome["entity"], player.welcome["entity"])
        back.expect("snapshot")
        server.stop()
        self.assertGreater(self.orrery_json("replay", "m.log")["compared"], 20)

    def test_a_log_torn_around_a_keyframe_is_resumed_twice(self):
        place = place_of(self.record_earlier(), "keyframe", 60)
        lines = (self.dir / "a.log").read_text().splitlines(keepends=True)
        for torn in place - 1, place, place + 1:
            log = self.write(f"{torn}.log", "".join(lines[:torn]) + lines[torn][:20])
            ticks = self.orrery_json("replay", log)["ticks"]
            for _ in range(2):
                self.assertEqual(self.serve("--resume", log, "--ticks", 1).wait(), 0)
            self.assertEqual(self.orrery_json("replay", log)["compared"], ticks + 2)

    def test_without_its_program_the_status_is_3_and_the_remedy_is_told(self):
        self.record_earlier()
        for command in ["replay", "a.log"], ["info", "a.log"], ["clip", "a.log", "c.log"]:
            self.assertIn("make revisions", self.orrery(*command, status=3, env=WITHOUT).stderr)


class AcrossTheChange(EarlierTest):
    def setUp(self):
        super().setUp()
        lines = self.record_earlier("whole.log")
        self.lines = lines[:place_of(lines, "tick", CUT) + 1]
        self.write_lines("a.log", self.lines)
        self.ended = self.resume("--resume", "a.log", ticks=END - CUT)
        self.successor, = (path.name for path in self.dir.glob("a.physics*.log"))

    def resume(self, *flags, ticks, **options):
        server = self.serve(*flags, "--ticks", ticks, "--lockstep", "--json", **options)
        client = self.join(server, "cy")
        for _ in range(ticks):
            client.send_input(move=[0, 1])
        self.assertEqual(server.wait(), 0, server.stderr)
        return last_json(server.stdout)

    def test_every_tick_verifies_once_and_a_second_resume_goes_on(self):
        found = self.orrery_json("replay", "a.log")
        self.assertEqual((found["verified"], found["compared"], found["hash"]),
                         (True, END, self.ended["hash"]))
        trace = self.hashes("a.log")
        self.assertEqual([tick for tick, _ in trace], list(range(END + 1)))
        self.assertEqual(trace[:CUT + 1], self.hashes("whole.log", "--to", CUT))
        self.assertEqual(self.hashes("a.log", "--from", 70, "--to", 80), trace[70:81])
        again = self.resume("--record", "a.log", "--resume-or-start", ticks=5)
        found = self.orrery_json("replay", "a.log")
        self.assertEqual((found["compared"], found["hash"]), (END + 5, again["hash"]))
        self.assertEqual(self.read_lines(), self.lines)

    def test_a_difference_on_either_side_or_at_the_join_is_found(self):
        later = self.read_lines(self.successor)
        for name, lines, tick in ("a.log", self.lines, 50), (self.successor, later, 80):
            wrong = line_of(lines, "tick", tick)
            self.write_lines(name, [{**line, "hash": "0" * 16} if line is wrong else line for line in lines])
            self.assertEqual(self.orrery_json("replay", "a.log", status=1)["tick"], tick)
            self.write_lines(name, lines)
        line_of(later, "keyframe", CUT)["room_data"]["winner"] = "bo"
        self.write_lines(self.successor, later)
        found = self.orrery_json("replay", "a.log", status=1)
        self.assertEqual((found["tick"], found["field"]), (CUT, "data.winner"))

    def test_info_adds_both_parts_up(self):
        about = self.orrery_json("info", "a.log")
        self.assertEqual([about[key] for key in ("first_tick", "ticks", "hash", "commands", "joins",
                                                 "resumes")],
                         [0, END, self.ended["hash"], 1, 1, 1])
        self.assertEqual(self.orrery_json("info", "a.log", "--from", 80)["players"][-1]["frames"], END - 79)
        self.assertEqual(self.orrery_json("info", "a.log", "--to", 60)["ticks"], 60)

    def test_clips_from_before_across_and_after(self):
        trace = self.hashes("a.log")
        for first, last in (41, 50), (41, CUT), (70, 85), (CUT, 85), (80, END):
            with self.subTest(first=first, last=last):
                clip = f"c{first}-{last}.log.zst"
                self.orrery("clip", "a.log", clip, "--from", first, "--to", last)
                self.assertEqual(self.hashes(clip)[1:], trace[first + 1:last + 1])
                self.assertEqual(self.orrery_json("diff", "a.log", clip, "--overlap")["compared"],
                                 last - first + 1)

    def test_diff_follows_both_into_their_successors(self):
        self.write_lines("b.log", self.lines)
        found = self.orrery_json("diff", "a.log", "b.log", status=1)
        self.assertEqual((found["cause"], found["tick"]), ("length", CUT + 1))
        later = self.read_lines(self.successor)
        self.write_lines("b" + self.successor[1:], later)
        self.assertEqual(self.orrery_json("diff", "a.log", "b.log")["compared"], END)
        line_of(later, "tick", 80)["hash"] = "0" * 16
        self.write_lines("b" + self.successor[1:], later)
        self.assertEqual(self.orrery_json("diff", "a.log", "b.log", status=1)["tick"], 80)
        self.orrery("diff", "a.log", "whole.log", status=3)

    def test_diff_blames_the_revisions_for_the_hash_at_which_a_new_file_begins(self):
        self.write_lines("b.log", self.lines)
        self.resume("--resume", "b.log", "--record", "new.log", ticks=5)
        told = self.orrery("diff", "b.log", "new.log", "--overlap", status=3).stdout
        self.assertIn("physics revisions give even one state different hashes", told)
        self.assertNotIn("altered", told)

    def test_the_viewer_plays_through(self):
        self.assertEqual(self.shots("a.log", 68, 5, 4), self.hashes("a.log")[68:89:4])

    def test_without_the_earlier_program_it_resumes_but_does_not_verify(self):
        self.write_lines("b.log", self.lines)
        self.resume("--resume", "b.log", ticks=5, env=WITHOUT)
        self.orrery("replay", "b.log", status=3, env=WITHOUT)
        self.orrery("replay", "b" + self.successor[1:], env=WITHOUT)
