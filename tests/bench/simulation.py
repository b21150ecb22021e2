"""The simulation's rows: Orrery beside Jolt, then Orrery alone at other sizes and settings."""

import contextlib
import json
import subprocess
import sys
from typing import NamedTuple

from tests.bench.report import medians, table, verdict


class Row(NamedTuple):
    sanity: str
    target: float | None = None  # times Jolt's speed
    options: str = ""
    varied: bool = False  # it is also run with each of VARIANTS, for which the rest are targets
    terrain: float | None = None
    threads: float = 1.6
    resting: float = 0.02


WALKING = "{speed:.2f} m/s, {contact:.0%} grounded"
DRIVING = "{speed:.1f} m/s, {contact:.0%} wheel contact, {upright:.0%} upright"
ROWS = {
    "walkers": Row(WALKING, 6, varied=True, terrain=2, resting=0.05),
    "walkers-mesh": Row(WALKING, 4),
    "crowd": Row("{jostling:.2f} m/s, {neighbours:.1f} others within 1 m, {fenced:.0%} fenced in",
                 options="ticks=300"),
    "traffic": Row(DRIVING, 6, varied=True, terrain=1.5, threads=1.7),
    "traffic-mesh": Row(DRIVING, 4),
    "crates": Row("{standing:.0%} standing, drift {drift_mm:.1f} mm", 4, varied=True),
    "heap": Row("{height:.2f} m up, {creep:.2f} m/s, sunk {sunk_mm:.0f} mm", 3, options="ticks=100"),
    "ragdolls": Row("joint gaps {joint_gap_mm:.1f} mm", 2.3, varied=True),
    "rollback": Row("save {save_ms:.2f} + restore {restore_ms:.2f} ms; step {step_ms:.1f} ms, "
                    "{step_after_restore_ms:.1f} after a restore", 44),
    "queries": Row("rays reach {reach:.2f} m, overlaps find {found:.3f}"),
}
TURNS = 20
VARIANTS = {"scale=10": "scale=10 ticks=200", "paired": "",
            **{name: name for name in ("terrain", "threads=2", "asleep")}}

# For each figure, whether ours and the peer's show the same work being done.
AGREEMENT = {
    "speed": lambda ours, peer: abs(ours - peer) <= 0.15 * peer,
    "contact": lambda ours, peer: abs(ours - peer) <= 0.05,
    "upright": lambda ours, peer: min(ours, peer) >= 0.95,
    "asleep": lambda ours, peer: max(ours, peer) == 0,
    "standing": lambda ours, peer: min(ours, peer) == 1,
    "drift_mm": lambda ours, peer: max(ours, peer) < 10,
    "joint_gap_mm": lambda ours, peer: max(ours, peer) < 15,
    "repeats": lambda ours, peer: min(ours, peer) == 1,
    "jostling": lambda ours, peer: min(ours, peer) >= 0.5,
    "neighbours": lambda ours, peer: min(ours, peer) >= 3,
    "fenced": lambda ours, peer: min(ours, peer) >= 0.99,
    "height": lambda ours, peer: abs(ours - peer) <= 0.05 * peer,
    "creep": lambda ours, peer: max(ours, peer) < 0.1,
    "sunk_mm": lambda ours, peer: max(ours, peer) < 50,
    "reach": lambda ours, peer: abs(ours - peer) <= 0.01 * peer,
    "found": lambda ours, peer: abs(ours - peer) <= 0.01 * peer,
}


def disagreements(ours, peer):
    return [name for name, agree in AGREEMENT.items() if name in peer and not agree(ours[name], peer[name])]


def commands_for(programs, workload, variants):
    commands = {side: [program, workload, *ROWS[workload].options.split()]
                for side, program in programs.items()}
    if workload == "queries":
        commands |= {f"{side} tenfold": [*command, "scale=10"] for side, command in commands.items()}
    if workload == "crowd":
        commands["spread"] = [programs["orrery"], "walkers"]
    if variants and ROWS[workload].varied:
        commands |= {name: commands["orrery"] + options.split() for name, options in VARIANTS.items()}
    return commands


def run_in_turns(commands):
    """A shared machine's speed changes from second to second, so all sides are run a little at a time."""
    with contextlib.ExitStack() as stack:
        def start(command):
            return stack.enter_context(subprocess.Popen([*command, f"turns={TURNS}"], stdin=subprocess.PIPE,
                                                        stdout=subprocess.PIPE, bufsize=0))

        # Two processes share nothing, so two threads can gain no more than they do.
        sides = {name: [start(command) for _ in range(2 if name == "paired" else 1)]
                 for name, command in commands.items()}
        output = {process: process.stdout.readline() for side in sides.values() for process in side}
        for side in TURNS * list(sides.values()):
            for process in side:
                process.stdin.write(b".")
            for process in side:
                output[process] += process.stdout.readline()
    return {name: json.loads(output[side[0]]) for name, side in sides.items()}


def measure_row(programs, workload, runs, variants):
    commands = commands_for(programs, workload, variants)
    results = {name: [] for name in commands}
    for run in range(runs):
        print(f"{workload}: run {run + 1} of {runs}", file=sys.stderr)
        for name, figures in run_in_turns(commands).items():
            results[name].append(figures)
    row = {name: medians(each) for name, each in results.items()}
    row["void"] = disagreements(row["orrery"], row["jolt"])
    if workload == "queries":
        row["void"] += disagreements(row["orrery tenfold"], row["jolt tenfold"])
    if len({run["hash"] for run in results["orrery"] + results.get("threads=2", [])}) > 1:
        row["void"].append("hash")
    return row


def tick_time(run):
    return f"{run['ms']:.3f} ({run['p99_ms']:.3f})"


def unless_void(row, text):
    return "VOID: " + ", ".join(row["void"]) if row["void"] else text


def peer_line(workload, row):
    ours, peer, target = row["orrery"], row["jolt"], ROWS[workload].target
    ratio = peer["ms"] / ours["ms"]
    if target:
        outcome = f"{target}×, {verdict(ratio >= target)}"
    else:
        cost = ours["ms"] / row["spread"]["ms"]
        outcome = f"{cost:.1f}× {row['spread']['ms']:.3f} ms spread out (≤ 4×), {verdict(cost <= 4)}"
    return [workload, tick_time(ours), tick_time(peer), unless_void(row, f"{ratio:.2f}×"),
            unless_void(row, outcome), f"{ours['peak_mb']:.0f} / {peer['peak_mb']:.0f}"]


def query_line(name, row):
    few, many, peer_few, peer_many = (row[run][f"{name}_us"]
                                      for run in ("orrery", "orrery tenfold", "jolt", "jolt tenfold"))
    return [name, f"{few:.2f} / {peer_few:.2f}", f"{many:.2f} / {peer_many:.2f}",
            unless_void(row, f"{many / few:.2f}×, {verdict(many <= 2 * few)}")]


def variant_line(workload, row):
    base, asleep, targets = row["orrery"], row["asleep"], ROWS[workload]
    per_entity = row["scale=10"]["ms"] / 10 / base["ms"]
    speedup = base["wall_ms"] / row["threads=2"]["wall_ms"]
    terrain = row["terrain"]["ms"] / base["ms"]
    resting, hashing = asleep["ms"] / base["ms"], base["hash_ms"] / base["ms"]
    return [workload,
            f"{per_entity:.2f}×, {verdict(per_entity <= 1.3)}; {row['scale=10']['peak_mb']:.0f} MB",
            f"{tick_time(row['terrain'])}; {terrain:.2f}×"
            + (f" (≤ {targets.terrain}×), {verdict(terrain <= targets.terrain)}" if targets.terrain else ""),
            f"{speedup:.2f}× (≥ {targets.threads}×), {verdict(speedup >= targets.threads)}",
            f"{2 * base['wall_ms'] / row['paired']['wall_ms']:.2f}×",
            f"{resting:.1%} (< {targets.resting:.0%}), {verdict(resting < targets.resting)}",
            f"{hashing:.0%}, {verdict(hashing < 1 / 3)}"]


def sanity_table(rows, titles):
    return table(["Sanity", *titles.values()],
                 [[name, *(ROWS[name].sanity.format(**row[run]) for run in titles)]
                  for name, row in rows.items()])


def describe(rows):
    tables = []
    if stepped := [peer_line(name, row) for name, row in rows.items() if name != "queries"]:
        tables.append(table(["Workload", "Orrery, ms", "Jolt, ms", "Ratio", "Target",
                             "Peak MB, Orrery / Jolt"], stepped))
    if "queries" in rows:
        tables.append(table(["Query, µs: Orrery / Jolt", "1,600 statics", "16,000 statics", "Growth (≤ 2×)"],
                            [query_line(name, rows["queries"]) for name in ("ray", "overlap")]))
    tables.append(sanity_table(rows, {"orrery": "Orrery", "jolt": "Jolt"}))
    varied = {name: row for name, row in rows.items() if "terrain" in row}
    if varied:
        tables.append(table(["Orrery alone", "Tenfold, per entity (≤ 1.3×)", "On terrain, ms", "Two threads",
                             "Two processes", "At rest", "Hash (< 33%)"],
                            [variant_line(*item) for item in varied.items()]))
        tables.append(sanity_table(varied, {"scale=10": "Tenfold", "terrain": "On terrain"}))
    return "\n\n".join(tables)
