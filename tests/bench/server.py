"""The server's rows: real clients on loopback, and the server process measured from outside."""

import contextlib
import functools
import json
import math
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from tests.bench.report import medians, table, verdict
from tests.support.e2e import Server, last_json, wait_until
from tests.support.network import metrics

SETTLE_SECONDS, MEASURED_SECONDS = 3, 8
SQUARE_METRES_AN_OBSTACLE = 4 * math.pi * 200 ** 2 / 4000  # as in the simulation's rows
OPTIONS = {"orrery": [], "orrery-lean": ["--deltas", "--no-cameras"],
           "orrery-compact": ["--compact", "--no-cameras"],
           "orrery-datagrams": ["--datagrams", "--no-cameras"]}
MOST_OF_COLYSEUS, MOST_MB, MOST_OF_A_CORE, MOST_LATE, MOST_COMPACT_KB = 0.33, 16, 0.6, 0.01, 22
DTLS_RECORD_BYTES = 37  # that AES-GCM adds to each datagram


@dataclass
class Load:
    rooms: int
    players: int  # in each
    planet_radius: float
    view_radius: float
    in_view: int


LOADS = {"rooms": Load(4, 64, 50, 200, in_view=64), "thousand": Load(1, 1000, 200, 65, in_view=30)}


def lattice(count, phase):
    return [{"lat_deg": math.degrees(math.asin(1 - (2 * i + 1) / count)),
             "lon_deg": (phase + i * 180 * (3 - math.sqrt(5))) % 360 - 180} for i in range(count)]


def scenario(load):
    draw = random.Random(1).uniform
    obstacles = round(4 * math.pi * load.planet_radius ** 2 / SQUARE_METRES_AN_OBSTACLE)
    return {"planets": [{"radius": load.planet_radius}],
            "spawns": [{"at": {**place, "height": 2.1}} for place in lattice(load.players, 57)],
            "entities": [{"kind": "static", "shape": {"box": [2, round(draw(0.1, 2), 2), 2]},
                          "at": {**place, "heading_deg": draw(0, 360)}} for place in lattice(obstacles, 0)]}


def bytes_sent(server):
    """By each open connection, as the kernel counts them."""
    sockets = subprocess.check_output(["ss", "-tinH", "state", "established", f"sport = :{server.port}"])
    return [int(count) for count in re.findall(rb"bytes_sent:(\d+)", sockets)]


def cpu_seconds(task, kernel_only=False):
    ticks = (task / "stat").read_text().rsplit(")", 1)[1].split()[11 + kernel_only:13]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def process_counters(server):
    process = Path(f"/proc/{server.process.pid}")
    return {"seconds": time.monotonic(), "cpu": cpu_seconds(process), "kernel": cpu_seconds(process, True),
            "busiest": max(map(cpu_seconds, process.glob("task/*"))), "sent": sum(bytes_sent(server))}


def orrery_counters(server):
    read = {name.removeprefix("orrery_"): value for name, value in metrics(server.port).items()}
    names = {"late": "late_ticks_total", "ticks": "tick_seconds_count", "log": "recorded_bytes_total",
             "frames": "frames_total", "tick_seconds": "tick_seconds_sum"}
    counters = {**process_counters(server), **{key: read[name] for key, name in names.items()}}
    counters["sent"] += (read['datagram_bytes_total{direction="down"}']
                         + DTLS_RECORD_BYTES * read['datagrams_total{direction="down"}'])
    return counters | {name: count for name, count in read.items() if name.startswith("tick_seconds_bucket")}


def tick_p99_ms(grown):
    """The bound of the histogram's bucket that holds the 99th percentile."""
    return 1000 * min(float(name.split('"')[1]) for name, count in grown.items()
                      if name.startswith("tick_seconds_bucket") and count >= 0.99 * grown["ticks"])


def orrery_players(server):
    return metrics(server.port)['orrery_clients{role="player"}']


def measure(server, bots_command, clients, counters, joined=lambda server: len(bytes_sent(server))):
    """Returns figures for a client, how much each counter grew, and the bots' own report."""
    with subprocess.Popen(list(map(str, bots_command)), stdout=subprocess.PIPE, text=True) as bots:
        try:
            wait_until(lambda: joined(server) >= clients or bots.poll() is not None, "the bots")
            time.sleep(SETTLE_SECONDS)
            before = counters(server)
            time.sleep(MEASURED_SECONDS)
            grown = {key: value - before[key] for key, value in counters(server).items()}
            status = Path(f"/proc/{server.process.pid}/status").read_text()
        finally:
            bots.terminate()
        report = bots.stdout.read()
    if bots.returncode:
        raise SystemExit(f"the bots failed: {report}")
    client_seconds = clients * grown["seconds"]
    figures = {"cpu_ms": 1000 * grown["cpu"] / client_seconds, "cores": grown["cpu"] / grown["seconds"],
               "busiest": grown["busiest"] / grown["seconds"], "kernel": grown["kernel"] / grown["seconds"],
               "down_kb": grown["sent"] / 1000 / client_seconds,
               "peak_mb": int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024}
    return figures, grown, last_json(report)


def run_orrery(program, load, options, threads=1):
    clients = load.rooms * load.players
    with tempfile.TemporaryDirectory() as directory:
        world = Path(directory, "world.json")
        world.write_text(json.dumps(scenario(load)))
        serve = [program, "serve", world, "--listen", "127.0.0.1:0", "--view-radius", load.view_radius,
                 "--room-threads", 1, "--threads", threads, "--record", Path(directory, "match.log.zst")]
        serve += ["--datagrams"] * ("--datagrams" in options)
        with contextlib.closing(Server(serve)) as server:
            bots = [program, "bot", "--connect", server.address, "--count", clients, "--rooms", load.rooms,
                    "--seconds", 0, "--json", *options]
            figures, grown, report = measure(server, bots, clients, orrery_counters, orrery_players)
    if "--datagrams" in options and report["datagram_snapshots"] < 0.9 * report["snapshots"]:
        raise SystemExit(f"the bots were not on datagrams: {report}")
    client_seconds = clients * grown["seconds"]
    return {**figures, "late": grown["late"] / grown["ticks"], "input_rate": grown["frames"] / client_seconds,
            "tick_ms": 1000 * grown["tick_seconds"] / grown["ticks"], "tick_p99_ms": tick_p99_ms(grown),
            "log_mb_an_hour": grown["log"] / client_seconds * 3600 / 1e6,
            "snapshot_rate": report["snapshot_rate"], "in_view": report["in_view"]}


def run_colyseus(node, directory, load):
    clients = load.rooms * load.players
    # The environment is bare because some variables make Colyseus look for a cloud's services.
    command = [node, directory / "server.mjs"]
    with contextlib.closing(Server(command, env={"NODE_ENV": "production"})) as server:
        bots = [node, directory / "bots.mjs", server.address, clients]
        figures, _, report = measure(server, bots, clients, process_counters)
    return {**figures, **report}


def find_void(row, load):
    wanted = {"input_rate": 60, "snapshot_rate": 20, "in_view": load.in_view}
    return [f"{side}'s {key}" for side, figures in row.items() for key, value in wanted.items()
            if abs(figures[key] / value - 1) > (0.2 if key == "in_view" else 0.05)]


def measure_row(programs, name, runs):
    load = LOADS[name]
    sides = {side: functools.partial(run_orrery, programs["orrery"], load, options)
             for side, options in OPTIONS.items() if name == "rooms" or side != "orrery-datagrams"}
    if name == "rooms":
        sides["colyseus"] = lambda: run_colyseus(programs["node"], programs["colyseus"], load)
    else:
        sides["orrery-threads"] = functools.partial(sides["orrery"], threads=2)
    results = {side: [] for side in sides}
    for run in range(runs):
        print(f"{name}: run {run + 1} of {runs}", file=sys.stderr)
        for side, start in sides.items():
            results[side].append(start())
    row = {side: medians(each) for side, each in results.items()}
    return {**row, "void": find_void(row, load)}


SIDES = {"orrery": "Orrery, snapshots", "orrery-lean": "Orrery, deltas", "orrery-compact": "Orrery, compact",
         "orrery-datagrams": "Orrery, datagrams", "orrery-threads": "Orrery, snapshots, 2 threads",
         "colyseus": "Colyseus"}


def sanity(figures):
    words = "{input_rate:.0f} inputs/s, {snapshot_rate:.1f} snapshots/s, {in_view:.0f} in view"
    return words.format(**figures)


def figures_line(name, side, figures):
    own = ["{log_mb_an_hour:.1f}", "{tick_ms:.2f} (≤ {tick_p99_ms:g})"] if "late" in figures else ["", ""]
    cells = ["{cpu_ms:.2f}", "{cores:.0%} ({busiest:.0%})", "{kernel:.0%}", "{peak_mb:.1f}", "{down_kb:.0f}",
             *own, sanity(figures)]
    load = LOADS[name]
    return [f"{load.rooms} × {load.players}", SIDES[side], *(cell.format(**figures) for cell in cells)]


def target_lines(name, row):
    def line(what, value, most, unit="%"):
        outcome = "VOID: " + ", ".join(row["void"]) if row["void"] else verdict(value <= most)
        return [what, f"{value:.1{unit}}", f"{most:.0{unit}}", outcome]

    for side in (side for side in OPTIONS if side in row):
        ours, title = row[side], SIDES[side]
        if name == "thousand":
            yield line(f"{title}: 1,000 players, share of a core", ours["cores"], MOST_OF_A_CORE)
            yield line(f"{title}: 1,000 players, ticks late", ours["late"], MOST_LATE)
            continue
        peer = row["colyseus"]
        yield line(f"{title}: share of Colyseus's CPU", ours["cpu_ms"] / peer["cpu_ms"], MOST_OF_COLYSEUS)
        yield line(f"{title}: peak MB", ours["peak_mb"], MOST_MB, "f")
        if side == "orrery-lean":
            yield line(f"{title}: share of Colyseus's bytes", ours["down_kb"] / peer["down_kb"], 1)
        elif side != "orrery":
            yield line(f"{title}: kB/s for 64 in view", ours["down_kb"], MOST_COMPACT_KB, "f")


def describe(rows):
    headings = ["Rooms × players", "Server", "CPU ms a client-second", "Of a core (busiest thread)",
                "In the kernel", "Peak MB", "kB/s down, each", "Log MB a player-hour", "Tick, ms (p99)",
                "Sanity"]
    figures = [figures_line(name, side, row[side]) for name, row in rows.items() for side in SIDES
               if side in row]
    targets = [line for item in rows.items() for line in target_lines(*item)]
    return table(headings, figures) + "\n\n" + table(["Target", "Measured", "At most", "Outcome"], targets)
