"""What the replay viewer's requests cost the program, in CPU time, on a long log and on a large world."""

import http.client
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

from tests.bench.report import table
from tests.support.e2e import ORRERY, Server

HOUR = 216000
TRIPLE_JUMPS = [{"tick": start + after + up, "entity": "runner", "jump": not up}
                for start in range(60, HOUR, 3600) for after in (0, 10, 20) for up in (0, 3)]
RUNNERS = {"name": "runner", "kind": "player", "at": {"lat_deg": -1}, "repeat": [{"count": 64, "lon_deg": 5}]}
CRATES = {"name": "crate", "kind": "body", "shape": {"box": [1, 1, 1]}, "at": {"lat_deg": 0, "height": 3},
          "repeat": [{"count": 70, "lon_deg": 0.5}, {"count": 70, "lat_deg": 0.5}]}
WORKLOADS = {"An hour of 64 players": (HOUR, [RUNNERS]),
             "A minute with 4,900 crates too": (3600, [RUNNERS, CRATES])}


def cpu_seconds(server):
    """Of all its threads, and of the children that have ended."""
    fields = Path(f"/proc/{server.process.pid}/stat").read_text().rsplit(")", 1)[1].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def get(server, path):
    connection = http.client.HTTPConnection(server.address)
    connection.request("GET", path)
    response = connection.getresponse()
    body = response.read()
    connection.close()
    assert response.status == 200, body
    return body


def measure(server, last):
    def cost(action):
        before = cpu_seconds(server)
        action()
        return cpu_seconds(server) - before

    def ask(route, query):
        return cost(lambda: get(server, f"/{route}?log=0&{query}"))

    def read_through():
        while not json.loads(get(server, "/info"))["logs"][0]["is_read"]:
            time.sleep(0.5)

    tick = last - 30  # as far from a keyframe as a seek can be
    return {
        "Opening": cpu_seconds(server),
        "The furthest seek": ask("segment", f"from={tick}&shots=30&every=1&debug=0&world=1&brief=1"),
        "The timeline there": ask("frames", f"entity=1&from={last - 299}&to={last}"),
        "The inspector there": ask("states", f"entity=1&from={tick}&to={last}"),
        "Listing all events, in the background": cost(read_through),
        "Filtering them": ask("marks", "text=runner_33"),
        "A clip of 10 s": ask("clip", f"from={last - 900}&to={last - 300}"),
    }


def run(folder, ticks, entities):
    scenario, log = folder / "scenario.json", folder / f"{ticks}.log.zst"
    script = [{"tick": 1, "entity": "runner", "move": [0.3, 1], "look": [0.004, 0]}, *TRIPLE_JUMPS]
    scenario.write_text(json.dumps({"planets": [{"radius": 300}], "entities": entities, "script": script}))
    subprocess.run([ORRERY, "run", scenario, "--ticks", str(ticks), "--record", log], check=True,
                   capture_output=True)
    server = Server([ORRERY, "view", log])
    try:
        return measure(server, ticks)
    finally:
        server.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        results = [run(Path(scratch), *workload) for workload in WORKLOADS.values()]
    print(table(["Seconds of CPU", *WORKLOADS],
                [[name, *(f"{result[name]:.2f}" for result in results)] for name in results[0]]))
