"""Plays cases.json with a client's driver: see README.md."""

import json
import os
import queue
import subprocess
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

from tests.clients.relay import Relay
from tests.support.e2e import ORRERY, TIMEOUT, Client, Server, wait_until
from tests.support.network import WITH_SECRET, rooms, token

CASES = json.loads(Path(__file__).with_name("cases.json").read_text())
WORLD = Path(__file__).with_name("world.json")
TOKENS = {"valid": token(), "expired": token(exp=1), "": ""}
LATER_PHYSICS = 1000


def earlier_program():
    programs = sorted(Path(ORRERY).parent.glob("revisions/orrery-physics*"))
    assert programs, "no earlier revision is built: run `make revisions`"
    return programs[-1]


class Driver:
    def __init__(self, command, settings, environment):
        self.output, self._reports = [], queue.Queue()
        self.process = subprocess.Popen(
            [str(word) for word in command], env={**environment, "ORRERY_CASE": json.dumps(settings)},
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self):
        with self.process.stdout as lines:
            for line in lines:
                self.output.append(line)
                if line.startswith("< "):
                    self._reports.put(line.strip())
        self._reports.put("its exit")

    def next_report(self):
        try:
            return self._reports.get(timeout=TIMEOUT)
        except queue.Empty:
            return "nothing"

    def close(self):
        self.process.terminate()
        try:
            self.process.wait(TIMEOUT)
        finally:
            self.process.kill()


class Play(ExitStack):
    """One case under way. Each `do_` method is a step."""

    def __init__(self, case, command, predicts, environment):
        super().__init__()
        self.case, self.command, self.predicts, self.environment = case, command, predicts, environment
        self.physics = case.get("physics")
        self.driver, self.hellos, self.expired_token = None, 0, None

    def run(self):
        with self:
            self.server = self.serve()
            self.relay = self.enter_context(closing(Relay(self.server.port, self.on_hello, self.on_answer)))
            for number, step in enumerate(self.case["steps"], 1):
                verb, *words = step.split()
                try:
                    self.expect(step) if verb == "<" else getattr(self, f"do_{verb}")(*words)
                except AssertionError as error:
                    said = "".join(self.driver.output if self.driver else [])
                    raise AssertionError(f"step {number}, {step!r}: {error}\n{said}") from None

    def serve(self):
        program = earlier_program() if self.physics == "earlier" else ORRERY
        command = [program, "serve", WORLD, "--listen", "127.0.0.1:0", "--grace", TIMEOUT]
        folder = self.enter_context(tempfile.TemporaryDirectory())
        environment = WITH_SECRET if "token" in self.case.get("client", {}) else None
        return self.enter_context(
            closing(Server(command + self.case.get("serve", []), cwd=folder, env=environment)))

    def start_driver(self):
        settings = {"address": self.relay.address, "rejoin": True, **self.case.get("client", {})}
        settings.update({key: TOKENS[settings[key]] for key in ("token", "next_token") if key in settings})
        return self.enter_context(closing(Driver(self.command, settings, self.environment)))

    def on_hello(self, hello):
        self.hellos += 1
        if self.expired_token:
            hello["token"] = self.expired_token

    def on_answer(self, answer):
        if answer.get("code") == "unauthorized":
            self.expired_token = None
        if answer["type"] == "welcome" and self.physics == "later":
            answer["physics"] = LATER_PHYSICS

    def expect(self, line):
        self.driver = self.driver or self.start_driver()
        wanted = "< walked" if line.startswith("< walked") and not self.predicts else line
        report = self.driver.next_report()
        assert report == wanted, f"the driver reported {report}"
        if line.startswith("< closed"):
            assert self.driver.next_report() == "its exit" and self.driver.process.wait(TIMEOUT) == 0

    def do_cut(self):
        self.relay.cut()

    def do_mend(self):
        self.relay.mend()

    def do_seat(self, name):
        other = self.enter_context(closing(Client(self.server.port)))
        other.hello(name, snapshots=False)
        other.expect("events", lambda message: any(event["kind"] == "join" for event in message["events"]))

    def do_players(self, count):
        def held():
            return sum(room["players"] + room["dropped"] for room in rooms(self.server.port).values())
        wait_until(lambda: held() == int(count), f"{count} players")

    def do_hellos(self, count):
        assert self.hellos == int(count), f"it sent {self.hellos}"

    def do_expire(self):
        self.expired_token = TOKENS["expired"]

    def do_restart(self):
        old, self.physics = self.server, None
        self.server = self.serve()
        self.relay.port = self.server.port
        old.stop()


def check_cases(test, command, predicts, jobs=4, environment=os.environ):
    """Plays each case as a subtest of `test`, or those whose names contain $CASE."""
    names = [name for name in CASES if os.environ.get("CASE", "") in name]
    test.assertTrue(names, "no case has that name")
    with ThreadPoolExecutor(jobs) as pool:
        plays = {name: pool.submit(Play(CASES[name], command, predicts, environment).run) for name in names}
        for name, play in plays.items():
            with test.subTest(name):
                play.result()
