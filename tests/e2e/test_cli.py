"""The command line: options, help, and what `run` prints."""

import json
import os
import re
import signal
import subprocess

from tests.support.e2e import ORRERY, ROOT, OrreryTest, json_lines, wait_until

GALAXY = ROOT / "scenarios/galaxy.json"


class Options(OrreryTest):
    def test_bad_usage_is_explained(self):
        for arguments, message in (
                ([], "Usage: orrery COMMAND"), (["rnu"], 'did you mean "run"?'),
                (["run"], "run needs SCENARIO"),
                (["run", "a", "b"], 'unexpected "b"'), (["run", "a", "--tiks", 5], "did you mean --ticks?"),
                (["run", "a", "-trace"], "did you mean --trace?"), (["run", "a", "--ticks"], "needs a value"),
                (["run", "a", "--record", "--json"], "--record needs a value"),
                (["run", "a", "--ticks=1.5"], "must be a whole number"),
                (["run", "a", "--ticks", -1], "from 0 up"),
                (["run", "a", "--threads", 0], "from 1 to 64"),
                (["run", "a", "--json=maybe"], "true or false"),
                (["run", "a", "--trace", "--dump"], "choose one"),
                (["check", "--", "--a"], "--a: cannot open"),
                (["check", "."], "Is a directory"), (["check", "\x1b[2J"], "?[2J: cannot open")):
            done = self.orrery(*arguments, status=2)
            self.assertIn(message, done.stderr)
            self.assertEqual(done.stdout, "")

    def test_the_manual_has_every_command_and_option(self):
        manual = (ROOT / "docs/cli.md").read_text()
        commands = re.findall(r"^  (\w+) ", self.orrery("--help").stdout, re.M)
        self.assertLessEqual({"serve", "run", "replay", "diff", "check", "bot"}, set(commands))
        for command in commands:
            text = self.orrery(command, "--help").stdout
            self.assertEqual(self.orrery("help", command).stdout, text)
            self.assertIn(f"`orrery {command}", manual)
            self.assertEqual([flag for flag in re.findall(r"^  (--[\w-]+)", text, re.M)
                              if f"`{flag}" not in manual], [])
        self.assertRegex(self.orrery("--version").stdout, r"^orrery \d+\.\d+\.\d+ \(physics \d+")

    def test_serve_reads_the_environment_and_a_flag_wins(self):
        environment = {**os.environ, "ORRERY_TICKS": "2", "ORRERY_JSON": "true", "ORRERY_RECORD": ""}
        for flags, ticks in (([], 2), (["--ticks=3"], 3)):
            server = self.serve(*flags, env=environment)
            self.assertEqual((server.wait(), json_lines(server.stdout)[-1]["ticks"]), (0, ticks))
        self.assertIn("ORRERY_TICKS must be",
                      self.orrery("serve", env={"ORRERY_TICKS": "x"}, status=2).stderr)
        self.assertIn("5 ticks", self.orrery("run", GALAXY, "--ticks", 5, env=environment).stdout)


class Run(OrreryTest):
    def test_every_way_of_running_gives_one_hash(self):
        wanted = self.orrery_json("run", GALAXY, "--ticks", 90)["hash"]
        for flags in (["--threads", 3], ["--profile", "--threads", 2], ["--record", "a.log"], ["--trace"],
                      ["--dump"]):
            self.assertEqual(self.orrery_json("run", GALAXY, "--ticks", 90, *flags)["hash"], wanted)
        trace = json_lines(self.orrery("run", GALAXY, "--ticks", 90, "--trace", "--every", 45).stdout)
        self.assertEqual(([line["tick"] for line in trace], trace[-1]["hash"]), ([0, 45, 90], wanted))

    def test_no_output_replaces_an_input(self):
        rock = {"kind": "static", "shape": {"mesh": "rock.obj"}, "position": [0, 60, 0]}
        files = {"w.json": json.dumps({"planets": [{"radius": 50}], "entities": [rock]}), "secret": "s" * 40,
                 "rock.obj": "v 0 0 0\nv 1 0 0\nv 0 0 1\nf 1 2 3\n"}
        for name, text in files.items():
            self.write(name, text)
        serve = ("serve", "--listen", "127.0.0.1:0")
        for words in [("run", "w.json", "--record", "./w.json"), ("run", "w.json", "--record", "rock.obj"),
                      ("run", "w.json", "--save-image", "rock.obj"), (*serve, "w.json", "--record", "w.json"),
                      (*serve, "w.json", "--watch", "--record", "rock.obj"),
                      (*serve, "--scenario", "w.json", "--record", "w.json"),
                      (*serve, "--secret-file", "secret", "--record", "secret")]:
            done = self.orrery(*words, "--overwrite", "--ticks", 1, status=2)
            self.assertIn("would replace", done.stderr)
        self.assertEqual({name: (self.dir / name).read_text() for name in files}, files)

    def test_a_profile_adds_up(self):
        phases = self.orrery_json("run", GALAXY, "--ticks", 30, "--profile")["profile"]
        whole = phases.pop("tick")["mean_us"]
        self.assertGreater(len(phases), 5)
        self.assertAlmostEqual(sum(phase["mean_us"] for phase in phases.values()), whole, delta=0.05)
        self.assertRegex(self.orrery("run", GALAXY, "--ticks", 30, "--profile").stdout, r"\ntick .* 100\.0%")

    def test_a_replay_is_profiled_over_its_range(self):
        self.orrery("run", GALAXY, "--ticks", 30, "--record", "a.log")
        phases = self.orrery_json("replay", "a.log", "--profile", "--from", 30)["profile"]
        self.assertGreater(phases["log"]["mean_us"], 0)
        self.assertEqual(phases["tick"]["mean_us"], phases["tick"]["worst_us"])

    def test_output_that_cannot_be_written_is_a_failure(self):
        with open("/dev/full", "w") as full:
            for flags in ([], ["--trace"]):
                done = self.orrery("run", GALAXY, *flags, status=2, capture_output=False, stdout=full,
                                   stderr=subprocess.PIPE)
                self.assertIn("cannot write the output", done.stderr)

    def test_what_is_printed_to_a_closed_stream_stays_out_of_the_log(self):
        self.orrery("run", GALAXY, "--trace", "--record", "a.log", status=2,
                    preexec_fn=lambda: os.closerange(0, 3))
        self.assertTrue(self.orrery_json("replay", "a.log")["complete"])

    def test_a_scenario_may_be_piped_in(self):
        self.assertEqual(self.orrery("run", "-", input=GALAXY.read_text()).stdout,
                         self.orrery("run", GALAXY).stdout)

    def test_an_interrupted_run_leaves_a_whole_log(self):
        log = self.dir / "a.log"
        with subprocess.Popen([ORRERY, "run", GALAXY, "--ticks", "1e9", "--record", log]) as process:
            self.addCleanup(process.kill)
            wait_until(lambda: log.exists() and log.stat().st_size > 50000)
            process.send_signal(signal.SIGTERM)
        self.assertEqual(process.returncode, -signal.SIGTERM)
        self.assertTrue(json.loads(self.orrery("replay", log, "--json").stdout)["complete"])
