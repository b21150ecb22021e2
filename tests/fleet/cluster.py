"""A real Nomad server and two clients, on the loopback of the namespace that isolate.sh makes."""

import json
import os
import runpy
import socket
import subprocess
from contextlib import suppress

from tests.support.e2e import ROOT, TIMEOUT, wait_until

MATCHMAKER = ROOT / "examples/fleet/matchmaker.py"
NODES = ("node1", "node2")
api = runpy.run_path(MATCHMAKER)["nomad"]


def nomad(*args, **options):
    """Starts the nomad program. Nothing else does."""
    if os.geteuid() == 0 or [name for _, name in socket.if_nameindex()] != ["lo"]:
        raise AssertionError("Nomad runs only isolated, and not as root: use `make fleet-test`")
    return subprocess.Popen(["nomad", *map(str, args)], stdin=subprocess.DEVNULL, stderr=subprocess.STDOUT,
                            env={**os.environ, "CHECKPOINT_DISABLE": "1"}, text=True, **options)


def command(*args):
    process = nomad(*args, stdout=subprocess.PIPE)
    output = process.communicate(timeout=TIMEOUT)[0]
    if process.returncode:
        raise AssertionError(f"nomad {args}:\n{output}")


def start_agent(folder, name, port, role):
    here = "127.0.0.1"
    config = {"name": name, "data_dir": str(folder / name), "bind_addr": here,
              "advertise": {"http": here, "rpc": here, "serf": here},
              "ports": {"http": port, "rpc": port + 1, "serf": port + 2}, **role}
    (folder / f"{name}.json").write_text(json.dumps(config))
    with open(folder / f"{name}.out", "w") as output:
        return nomad("agent", "-config", ROOT / "deploy/nomad/agent.hcl", "-config", folder / f"{name}.json",
                     stdout=output)


def ready_nodes():
    with suppress(OSError):
        return [node for node in api("GET", "nodes")
                if node["Status"] == "ready" and node["Drivers"].get("raw_exec", {}).get("Healthy")]
    return []


def start_cluster(folder):
    """Returns the agents' processes."""
    agents = [start_agent(folder, "server", 4646, {"server": {"enabled": True, "bootstrap_expect": 1}})]
    for number, name in enumerate(NODES, 1):
        # The nodes share one address, so each needs ports of its own. A virtual CPU may not tell its speed.
        client = {"enabled": True, "servers": ["127.0.0.1:4647"], "network_interface": "lo",
                  "min_dynamic_port": 20000 + 1000 * number, "max_dynamic_port": 20999 + 1000 * number,
                  "cpu_total_compute": 4000, "gc_disk_usage_threshold": 100}
        agents.append(start_agent(folder, name, 4646 + 10 * number, {"client": client}))
    try:
        wait_until(lambda: len(ready_nodes()) == len(NODES), "the nodes")
    except AssertionError as error:
        said = "".join(f"\n{path.name}:\n{path.read_text()[-3000:]}" for path in folder.glob("*.out"))
        raise AssertionError(f"{error}{said}") from None
    return agents
