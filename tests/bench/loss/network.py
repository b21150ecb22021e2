"""A server and a namespace for its clients, joined by a bad link."""

import contextlib
import json
import signal
import subprocess
from dataclasses import dataclass

from tests.bench.server import LOADS, scenario
from tests.support.e2e import Server, last_json

DELAY = 0.05  # seconds, each way


@dataclass
class Condition:
    name: str
    loss: float = 0  # each way
    burst: float = 0  # the mean length of an outage, in seconds
    jitter: float = 0
    crowd: int = 0  # more players, beside the server
    midway: str = ""  # a method of Link


def ip(commands, prefix=()):
    subprocess.run([*prefix, "ip", "-batch", "-"], input="\n".join(commands), text=True, check=True)


class Link(contextlib.ExitStack):
    def __init__(self, build, directory, number, condition):
        super().__init__()
        self.program, self.condition = build / "orrery", condition
        self.device, self.net = f"lossy{number}", f"10.77.{number}"
        self.log = directory / f"{number}.log.zst"
        self.relay = self.start([build / "bench" / "loss-relay", self.device, number, DELAY, condition.jitter,
                                 condition.loss, condition.burst])
        if not self.relay.stdout.readline():
            raise SystemExit("the relay did not start")
        self.inside = ["nsenter", "--net", "--target", str(self.relay.pid)]
        ip([f"address add {self.net}.1/24 dev {self.device}", f"link set {self.device} up"])
        ip([f"address add {self.net}.2/24 dev {self.device}", f"link set {self.device} up", "link set lo up"],
           self.inside)
        world = directory / f"{number}.json"
        world.write_text(json.dumps(scenario(LOADS["rooms"])))
        serve = [self.program, "serve", world, "--listen", f"{self.net}.1:7777", "--datagrams",
                 "--record", self.log]
        self.server = self.enter_context(contextlib.closing(Server(serve)))
        if condition.crowd:
            self.start([self.program, "bot", "--connect", self.server.address, "--count", condition.crowd,
                        "--seconds", 0, "--parse", 0, "--compact", "--view-radius", 1, "--json"])

    def start(self, command):
        process = subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True)
        self.enter_context(process)
        self.callback(process.terminate)
        return process

    def start_client(self, *command):
        return self.start([*self.inside, *command])

    def block_udp(self):
        self.relay.send_signal(signal.SIGUSR1)

    def change_address(self):
        ip([f"address flush dev {self.device}", f"address add {self.net}.3/24 dev {self.device}"],
           self.inside)

    def verify_log(self):
        """Stops the server, and returns how many ticks of its log replay to the same hashes."""
        if self.server.stop() != 0:
            raise SystemExit(f"the server failed: {self.server.stderr}")
        summary = subprocess.check_output([self.program, "replay", self.log, "--json"], text=True)
        return last_json(summary)["ticks"]


def report_of(process):
    output = process.communicate(timeout=240)[0]
    if process.returncode:
        raise SystemExit(f"{' '.join(process.args)} failed: {output}")
    return last_json(output)
