"""Runs the scripts of clients/godot/tests in headless Godot, and does what they ask."""

import json
import os
import signal
import subprocess
import threading
from contextlib import contextmanager
from pathlib import Path

from tests.support.e2e import TIMEOUT, OrreryTest
from tests.support.network import WITH_SECRET
from tests.support.referee import Referee

GODOT = os.environ["GODOT"]
BUILD = Path(os.environ["GODOT_BUILD"])
LONGEST_RUN = 5 * TIMEOUT


def script(name, *arguments):
    headless = [GODOT, "--headless", "--path", BUILD / "project"]
    return [*headless, "--script", f"res://tests/{name}.gd", "--", *arguments]


@contextmanager
def running(command, may_say=(), **options):
    """Gives the lines that Godot prints. An error or warning fails, unless it has words of `may_say`."""
    process = subprocess.Popen([str(word) for word in command], stdin=subprocess.DEVNULL, text=True,
                               stdout=subprocess.PIPE, stderr=subprocess.STDOUT, start_new_session=True,
                               **options)
    said = []

    def stop():
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGTERM)

    def lines():
        for line in process.stdout:
            said.append(line)
            if ("ERROR" in line or "WARNING" in line) and not any(words in line for words in may_say):
                stop()
                said.extend(process.stdout.readlines()[:12])
                raise AssertionError("Godot complained")
            yield line.strip()
        assert process.wait() == 0, f"Godot's exit status is {process.returncode}"

    watchdog = threading.Timer(LONGEST_RUN, stop)
    watchdog.start()
    try:
        yield lines()
    except AssertionError as error:
        raise AssertionError(f"{error}\n{''.join(said)}") from None
    finally:
        watchdog.cancel()
        stop()
        process.communicate()


def run(words, address="", may_say=(), cwd=None, **verbs):
    """Runs a script to its end. Its line `< VERB ARGUMENT` calls that verb."""
    with running(words, may_say, env={**os.environ, "ORRERY_ADDRESS": address}, cwd=cwd) as lines:
        passed = False
        for line in lines:
            passed |= line == "passed"
            if line.startswith("< "):
                _, verb, text = line.split(" ", 2)
                verbs[verb](*[] if text == "null" else [json.loads(text)])
        assert passed, "the script did not reach its end"


class GodotTest(OrreryTest):
    def host(self, scenario, *flags):
        """Starts a server. A scenario is a file or its content."""
        file = scenario if isinstance(scenario, Path) else self.write("world.json", scenario)
        self.server = self.serve(file, "--allow-guests", "--grace", TIMEOUT, *flags, env=WITH_SECRET)
        return self.server

    def command(self, command):
        referee = Referee(self.server.port, None)
        try:
            referee.run([command])
        finally:
            referee.close()

    def play(self, name, *arguments, address=None, **options):
        run(script(name, *arguments), address or self.server.address, command=self.command, **options)
