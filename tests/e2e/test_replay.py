"""Recording and replaying, and what becomes of logs that are cut, damaged or of another revision."""

import os
import pty
import resource
import select
import subprocess

from tests.support.e2e import ORRERY, TIMEOUT, json_lines, last_json, wait_until
from tests.support.logs import TICKS, LogTest, line_of, place_of, scene


class Replaying(LogTest):
    def test_a_replay_gives_the_same_hash_and_records_the_same_log(self):
        ran = self.record()
        found = self.orrery_json("replay", "a.log", "--record", "b.log.zst", "--threads", 2)
        self.assertEqual(found, {"identical": True, "ticks": TICKS, "hash": ran["hash"], "compared": TICKS,
                                 "complete": True, "verified": True})
        unpacked = subprocess.check_output(["zstdcat", self.dir / "b.log.zst"], text=True)
        self.assertEqual(json_lines(unpacked)[1:], self.read_lines()[1:])

    def test_a_range_prints_the_same_lines_as_the_whole(self):
        self.record("a.log.zst")
        for form in "--trace", "--dump":
            whole = self.orrery("replay", "a.log.zst", form).stdout.splitlines()
            self.assertEqual(len(whole), TICKS + 1)
            for first, last in (0, 0), (1, 2), (30, 31), (31, 60), (TICKS, TICKS):
                part = self.orrery("replay", "a.log.zst", form, "--from", first, "--to", last)
                self.assertEqual(part.stdout.splitlines(), whole[first:last + 1])

    def test_ranges_past_the_end(self):
        self.record()
        self.assertIn("ends at tick 100", self.orrery("replay", "a.log", "--to", 500).stderr)
        self.assertIn("last tick, 100", self.orrery("replay", "a.log", "--from", 101, status=2).stderr)
        self.assertIn("after --to", self.orrery("replay", "a.log", "--from", 9, "--to", 8, status=2).stderr)
        found = self.orrery_json("replay", "a.log", "--from", 41, "--to", 50)
        self.assertEqual((found["ticks"], found["compared"], found["complete"]), (50, 10, True))

    def test_a_pipe_is_read_and_written(self):
        ran = self.record("a.log.zst")
        piped = self.orrery("replay", "-", "--from", 70, "--record", "/dev/stderr", "--json", text=False,
                            input=(self.dir / "a.log.zst").read_bytes())
        self.assertEqual(last_json(piped.stdout.decode())["hash"], ran["hash"])
        self.write("b.log", piped.stderr)
        self.assertEqual(self.orrery_json("replay", "b.log")["compared"], 31)

    def test_a_reader_that_has_seen_enough_gets_no_message(self):
        self.record()
        for command in ["replay", "a.log"], ["run", self.write("s.json", scene())]:
            with subprocess.Popen([ORRERY, *command, "--dump"], cwd=self.dir, stdout=subprocess.PIPE,
                                  stderr=subprocess.PIPE) as process:
                process.stdout.readline()
                process.stdout.close()
                self.assertEqual((process.stderr.read(), process.wait(TIMEOUT)), (b"", 2))

    def test_a_difference_is_traced_to_its_part_and_then_its_fields(self):
        lines = self.recorded_lines()
        for tick in 40, 95:  # the second has only the log's last keyframe after it
            with self.subTest(tick=tick):
                changed = self.read_lines()
                line_of(changed, "tick", tick)["inputs"][1]["look"] = [0.5, 0]
                self.write_lines("it's.log", changed)
                found = self.orrery_json("replay", "it's.log", status=1)
                self.assertEqual((found["identical"], found["tick"], found["parts"], found["entity"]),
                                 (False, tick, ["players"], "bo"))
                self.assertEqual(found["fields_tick"], 60 if tick == 40 else TICKS)
                text = self.orrery("replay", "it's.log", status=1).stdout
                self.assertIn(f"line {place_of(lines, 'tick', tick) + 1} ", text)
                self.assertIn(f"orrery replay 'it'\\''s.log' --dump --from {tick} --to {tick} >", text)

    def test_a_dump_goes_on_past_a_difference(self):
        lines = self.recorded_lines()
        line_of(lines, "tick", 3)["hash"] = "0" * 16
        self.write_lines("b.log", lines)
        self.assertEqual(self.orrery("replay", "b.log", "--dump", status=1).stdout.count("\n"), TICKS + 1)
        self.assertIn("No field differs", self.orrery("replay", "b.log", status=1).stdout)

    def test_the_first_state_is_checked_against_the_scenario(self):
        lines = self.recorded_lines()
        lines[0]["scenario"]["entities"][3]["position"][0] += 1e-9
        found = self.orrery_json("replay", self.write_lines("b.log", lines), status=1)
        self.assertEqual((found["tick"], found["entity"], found["field"]), (0, "wall", "position[0]"))

    def test_progress_shows_on_a_terminal_only(self):
        self.record()
        lines = (self.dir / "a.log").read_bytes().splitlines(keepends=True)
        terminal, device = pty.openpty()
        self.addCleanup(os.close, terminal)
        with subprocess.Popen([ORRERY, "replay", "-"], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL,
                              stderr=device, bufsize=0) as process:
            os.close(device)
            while not select.select([terminal], [], [], 0.05 * (TICKS / len(lines)))[0]:
                process.stdin.write(lines.pop(0))
            self.assertIn(b"replaying", os.read(terminal, 100))
            process.communicate(b"".join(lines), TIMEOUT)
        self.assertEqual(self.orrery("replay", "a.log").stderr, "")


class Recording(LogTest):
    def test_no_file_is_overwritten_unasked(self):
        self.record()
        kept = self.write("b.log", "precious")
        self.assertIn("--overwrite", self.orrery("replay", "a.log", "--record", kept, status=2).stderr)
        self.assertEqual(kept.read_text(), "precious")
        self.orrery("replay", "a.log", "--record", kept, "--overwrite")
        self.orrery("diff", "a.log", kept)

    def test_a_dash_is_not_taken_for_a_file_name(self):
        self.record()
        self.assertIn("standard output", self.orrery("clip", "a.log", "-", status=2).stderr)

    def test_the_log_being_read_is_never_overwritten(self):
        before = self.recorded_lines()
        os.link(self.dir / "a.log", self.dir / "alias")
        self.orrery("replay", "a.log", "--record", "alias", "--overwrite", status=2)
        self.orrery("clip", "a.log", "alias", "--overwrite", status=2)
        self.assertEqual(self.read_lines(), before)

    def test_a_full_disk_is_an_error_and_leaves_every_whole_tick(self):
        path = self.write("scene.json", scene())
        for name in "full.log", "full.log.zst":
            done = self.orrery("run", path, "--ticks", 5000, "--record", name, status=2,
                               preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20000, 20000)))
            self.assertIn(f"cannot record to {name}: File too large", done.stderr)
            found = self.orrery_json("replay", name)
            self.assertFalse(found["complete"])
            self.assertGreater(found["ticks"], 20)
        self.assertIn("No space", self.orrery("run", path, "--record", "/dev/full", status=2).stderr)

    def test_a_killed_run_leaves_a_log_that_verifies(self):
        log = self.dir / "killed.log.zst"
        command = [ORRERY, "run", self.write("scene.json", scene()), "--ticks", "100000000", "--record", log]
        with subprocess.Popen(command) as process:
            try:
                wait_until(lambda: log.exists() and log.stat().st_size > 20000)
            finally:
                process.kill()
        done = self.orrery("replay", log, "--json")
        self.assertIn(f"all after tick {last_json(done.stdout)['ticks']} is missing", done.stderr)


class Damage(LogTest):
    def assert_blamed(self, lines, place, words):
        path = self.write_lines("bad.log", lines)
        for command in ["replay", path], ["info", path], ["diff", "a.log", path]:
            done = self.orrery(*command, status=2)
            self.assertRegex(done.stderr, rf"bad\.log, line {place + 1}: .*{words}")

    def test_a_missing_line_is_reported_by_its_number(self):
        lines = self.recorded_lines()
        for place in (0, 1, 2, 3, place_of(lines, "tick", 30), place_of(lines, "keyframe", 30),
                      place_of(lines, "tick", TICKS), place_of(lines, "keyframe", TICKS)):
            with self.subTest(line=lines[place]["type"], place=place):
                self.assert_blamed(lines[:place] + lines[place + 1:], place, "missing")

    def test_repeated_and_reordered_lines(self):
        lines = self.recorded_lines()
        for place in 10, place_of(lines, "keyframe", 60):
            self.assert_blamed(lines[:place + 1] + lines[place:], place + 1, "repeated")
        self.assert_blamed(lines[:10] + [lines[11], lines[10]] + lines[12:], 10, "misplaced")
        self.assert_blamed(lines + lines, len(lines), "misplaced")

    def test_malformed_lines(self):
        lines = self.recorded_lines()
        tick = lines[10]
        for bad, words in [('{"type":"tick","ti', "malformed"), ("[1]", "malformed"), ("\0\0", "malformed"),
                           ({**tick, "hash": "xyz"}, "hash"), ({**tick, "inputs": None}, "inputs"),
                           ({**tick, "inputs": [{"entity": 1, "move": "far"}]}, r"inputs\[0\]\.move"),
                           ({**tick, "inputs": [{"entity": 2}, {"entity": 1}]}, "rising order"),
                           ({**tick, "actions": [{"jump": 1}]}, "actions")]:
            with self.subTest(bad=bad):
                self.assert_blamed(lines[:10] + [bad] + lines[11:], 10, words)

    def test_an_unknown_command_is_not_a_desync(self):
        lines = self.recorded_lines()
        lines[10]["actions"] = [{"entity": 1, "apply": {"command": "explode"}}]
        self.assertIn("line 11: ", self.orrery("replay", self.write_lines("b.log", lines), status=2).stderr)

    def test_an_altered_keyframe_is_caught_whether_passed_or_loaded(self):
        lines = self.recorded_lines()
        line_of(lines, "keyframe", 60)["tables"]["players"][0]["position"][0] += 1
        self.write_lines("b.log", lines)
        for flags in [], ["--from", 70]:
            self.assertIn(f"line {place_of(lines, 'keyframe', 60) + 1}: the keyframe is damaged",
                          self.orrery("replay", "b.log", *flags, status=2).stderr)

    def test_what_lies_past_damage_can_be_reached_and_saved(self):
        lines = self.recorded_lines()
        self.write_lines("b.log", lines[:10] + ["garbage"] + lines[11:])
        self.orrery("clip", "b.log", "c.log", "--from", 30)
        self.assertEqual(self.orrery_json("replay", "c.log")["ticks"], TICKS)

    def test_a_flipped_bit_in_a_compressed_log_is_never_a_desync(self):
        self.record("a.log.zst")
        data = (self.dir / "a.log.zst").read_bytes()
        for at in range(len(data) // 3, len(data) * 2 // 3, len(data) // 40):
            self.write("b.log.zst", data[:at] + bytes([data[at] ^ 4]) + data[at + 1:])
            done = self.orrery("replay", "b.log.zst", status=None)
            # A bit that no line depends on does no harm, and a block that claims to be longer reads as a cut.
            self.assertIn(done.returncode, (0, 2), done.stdout)

    def test_a_cut_log_plays_to_its_last_whole_tick(self):
        lines = self.recorded_lines()
        texts = (self.dir / "a.log").read_text().splitlines(keepends=True)
        place = place_of(lines, "tick", 50)
        for tail in "", texts[place][:30], texts[place][:30] + "\n", "\0" * 500:
            done = self.orrery("replay", self.write("cut.log", "".join(texts[:place]) + tail), "--json")
            self.assertIn("all after tick 49 is missing", done.stderr)
            found = last_json(done.stdout)
            self.assertEqual((found["ticks"], found["complete"]), (49, False))
        self.assertEqual(self.orrery_json("replay", self.write("cut.log", texts[0]))["ticks"], 0)

    def test_files_that_are_no_log(self):
        self.record()
        cases = {"": "is empty", '{"type":"head': "no whole line 1", "\0" * 9: "not text",
                 '{"planets":[]}': "not a log", '{\n"planets":[]\n}': "such as a scenario",
                 b"\x1f\x8b\x08\0": "gzip", "one\ntwo\n": "line 1: is malformed",
                 self.orrery("replay", "a.log", "--trace", "--to", 1).stdout: "a trace, not a log"}
        for text, words in cases.items():
            self.assertIn(words, self.orrery("replay", self.write("x", text), status=2).stderr)
        self.assertIn("a log, not a scenario", self.orrery("run", "a.log", status=2).stderr)
        self.assertIn("No such file", self.orrery("replay", "absent", status=2).stderr)
        self.assertIn("Is a directory", self.orrery("replay", ".", status=2).stderr)

    def test_what_editors_and_later_releases_add_is_passed_over(self):
        lines = self.recorded_lines()
        lines[10]["weather"] = lines[0]["weather"] = "fine"
        lines[20:20] = [{"type": "chat", "text": "hello"}, ""]
        text = self.write_lines("b.log", lines).read_text()
        self.write("b.log", "\ufeff" + text.replace("\n", "\r\n").rstrip())
        subprocess.run(["zstd", "-q", self.dir / "b.log"], check=True)
        for name in "b.log", "b.log.zst":
            found = self.orrery_json("replay", name, "--from", 70)
            self.assertEqual((found["identical"], found["complete"]), (True, True))
            self.orrery("diff", "a.log", name)

    def test_a_newer_format_names_the_release_that_reads_it(self):
        lines = self.recorded_lines()
        lines[0].update(format=2, build={"version": "7.1.0"})
        self.write_lines("b.log", lines)
        self.assertIn("orrery 7.1.0", self.orrery("replay", "b.log", status=2).stderr)


class LaterReleases(LogTest):
    def later_lines(self, **header):
        """A log with what a later release might add wherever it could."""
        lines = self.recorded_lines()
        lines[0].update(build={"version": "99.0.0"}, **header)
        scenario = lines[0]["scenario"]
        scenario["weather"] = scenario["player"]["stamina"] = scenario["entities"][0]["hat"] = 1
        scenario["script"].append({"tick": 7, "command": "announce", "text": "go"})
        scenario["expect"].append({"at": 5, "entity": "ada", "mood": "fine"})
        lines[1]["definitions"][0]["definition"]["sound"] = "thud"
        tick = line_of(lines, "tick", 7)
        tick["actions"] = [{"entity": 0, "apply": {"command": "announce", "text": "go"}}, {"vote": 1}]
        tick["inputs"][0]["device"] = "pad"
        return lines

    def test_with_the_same_physics_it_still_verifies(self):
        self.write_lines("b.log", self.later_lines())
        self.assertIn("refused 2 of", self.orrery("replay", "b.log").stderr)
        self.assertEqual(self.orrery_json("replay", "b.log", "--from", 70)["compared"], 31)
        self.assertEqual(self.orrery_json("info", "b.log")["commands"], 2)
        self.orrery("clip", "b.log", "c.log", "--from", 3)
        self.assertTrue(self.orrery_json("replay", "c.log")["identical"])

    def test_a_new_kind_of_entity_is_left_out(self):
        lines = self.later_lines(physics=9999)
        lines[0]["scenario"]["entities"].append({"kind": "boat"})
        for keyframe in (line for line in lines if line["type"] == "keyframe"):
            keyframe["tables"]["boats"] = [{"id": 5, "def": 77}]
            keyframe["labels"].append({"id": 5, "name": "ferry"})
            keyframe["definitions"].append({"index": 77, "definition": {"kind": "boat"}})
        done = self.orrery("replay", self.write_lines("b.log", lines), "--trace", "--json", status=3)
        *played, found = json_lines(done.stdout)
        self.assertEqual([entity["name"] for entity in played[TICKS]["entities"]],
                         ["ada", "bo", "crate", "wall"])
        self.assertEqual(found["drift"]["unusable_keyframes"], 0)

    def test_this_release_knows_every_key_that_it_writes(self):
        lines = self.recorded_lines()
        lines[0]["scenario"]["planets"][0]["gravitx"] = 24
        self.assertIn("line 1: scenario.planets[0].gravitx: unknown key",
                      self.orrery("replay", self.write_lines("b.log", lines), status=2).stderr)


class OtherRevisions(LogTest):
    def old_lines(self):
        """A log whose physics had less gravity, and a field and a table that are gone."""
        self.record(scenario=scene(planets=[{"radius": 60, "gravity": 5}]))
        lines = self.read_lines()
        lines[0].update(physics=9999, build={"version": "0.0.7"})
        lines[0]["scenario"]["planets"][0].update(gravity=24, tides=True)
        for keyframe in (line for line in lines if line["type"] == "keyframe"):
            keyframe["tables"]["ghosts"] = [{"id": 1}]
            keyframe["tables"]["players"][0]["mood"] = 3
            del keyframe["tables"]["players"][0]["planet"]
        return lines

    def test_it_plays_set_right_at_each_keyframe_and_reports_the_drift(self):
        self.write_lines("old.log", self.old_lines())
        true = json_lines(self.orrery("replay", "a.log", "--trace").stdout)
        done = self.orrery("replay", "old.log", "--trace", "--json", status=3)
        *played, found = json_lines(done.stdout)
        for tick, same in (29, False), (30, True), (90, True):
            here, there = (trace[tick]["entities"][1]["position"] for trace in (played, true))
            self.assertEqual(here == there, same)
        self.assertIn("orrery 0.0.7", done.stderr)
        self.assertEqual((found["verified"], found["compared"], found["drift"]["entity"]), (False, 0, "bo"))
        self.assertGreater(found["drift"]["metres"], 0.5)
        self.assertNotIn("identical", found)

    def test_a_keyframe_that_cannot_be_used_is_told_and_passed_over(self):
        lines = self.old_lines()
        line_of(lines, "keyframe", 60)["tables"]["players"][0]["up"] = [0, 0, 0]
        done = self.orrery("replay", self.write_lines("old.log", lines), status=3)
        self.assertIn("1 of 5 keyframes could not be used", done.stdout)

    def test_a_command_that_is_no_more_counts_as_refused(self):
        lines = self.old_lines()
        lines[10]["actions"] = [{"entity": 1, "apply": {"command": "explode"}}]
        found = self.orrery_json("replay", self.write_lines("old.log", lines), status=3)
        self.assertEqual((found["ticks"], found["drift"]["refused_actions"]), (TICKS, 1))

    def test_recording_it_again_gives_a_log_that_verifies(self):
        self.orrery("replay", self.write_lines("old.log", self.old_lines()), "--record", "new.log", status=3)
        self.assertEqual(self.orrery_json("replay", "new.log")["compared"], TICKS)

    def test_the_other_tools_read_it_too(self):
        self.write_lines("old.log", self.old_lines())
        self.assertEqual(self.orrery_json("info", "old.log", status=3)["physics"], 9999)
        self.orrery("diff", "old.log", "a.log", status=3)
        made = self.orrery_json("clip", "old.log", "c.log", "--from", 40, status=3)
        self.assertEqual(made["first_tick"], 30)
        self.orrery("diff", "old.log", "c.log", "--overlap")
