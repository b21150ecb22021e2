"""A script that was written for the release still finds its commands, flags, statuses and JSON members."""

import re

from tests.compat.release import ReleaseTest, losses
from tests.support.e2e import last_json
from tests.support.logs import line_of, scene

COMMANDS = {
    0: ["check scene.json", "run scene.json --ticks 5 --json", "replay a.log --json", "info a.log --json",
        "diff a.log a.log --json", "clip a.log c.log --from 3 --overwrite --json", "selftest --json",
        "schema",
        "token --help", "--version"],
    1: ["replay wrong.log --json", "diff a.log b.log --json"],
    2: ["", "rnu", "run", "run scene.json --tiks 5", "run scene.json --record a.log", "check absent.json",
        "check bad.json", "replay scene.json", "replay a.log --from 99", "serve bad.json",
        "clip a.log a.log"],
    3: ["replay other.log --json", "info other.log --json", "diff a.log other.log --json"],
}


def flags(help_text):
    """Each with the name of its value, if it takes one."""
    return set(re.findall(r"(?m)^  (--[\w-]+(?: \S+)?)", help_text))


def shape(value):
    if isinstance(value, dict):
        return {key: shape(member) for key, member in value.items()}
    return "number" if type(value) in (int, float) else type(value).__name__


class CommandLine(ReleaseTest):
    def test_every_command_keeps_every_flag(self):
        commands = re.findall(r"(?m)^  (\w+)  ", self.released("--help").stdout)
        self.assertIn("replay", commands)
        self.assertIn("--ticks N", flags(self.released("run", "--help").stdout))
        for command in commands:
            gone = flags(self.released(command, "--help").stdout) - flags(self.orrery(command,
                                                                                      "--help").stdout)
            self.assertEqual(gone, set(), command)

    def write_files(self, program):
        self.write("bad.json", {"planets": [{"radius": -1}]})
        for log, script in ("b.log", [{"tick": 4, "entity": "ada", "jump": True}]), ("a.log", []):
            program("run", self.write("scene.json", scene(*script)), "--ticks", 10, "--record", log,
                    "--overwrite")
        lines = self.read_lines()
        self.write_lines("other.log", [{**lines[0], "physics": 9999}, *lines[1:]])
        line_of(lines, "tick", 5)["hash"] = "0" * 16
        self.write_lines("wrong.log", lines)

    def answers(self, program):
        found = {}
        for status, commands in COMMANDS.items():
            for command in commands:
                done = program(*command.split())
                self.assertEqual(done.returncode, status, f"{done.args}\n{done.stderr}")
                if "--json" in command:
                    found[command] = shape(last_json(done.stdout))
        return found

    def test_statuses_and_json_members_on_its_logs_and_on_todays(self):
        def today(*args):
            return self.orrery(*args, status=None)

        self.write_files(self.released)
        wanted = self.answers(self.released)
        self.assertEqual(losses(wanted, self.answers(today)), [])
        self.write_files(today)
        self.assertEqual(losses(wanted, self.answers(today)), [])
