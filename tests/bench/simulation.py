"""The simulation's rows: Orrery beside Jolt, then Orrery alone at other sizes and settings."""

import json
import subprocess
import sys

from tests.bench.report import medians, table, verdict

TARGETS = {"walkers": 4, "traffic": 4, "crates": 2.5, "ragdolls": 2, "rollback": 15}  # times Jolt's speed
VARIANTS = ["scale=10", "terrain", "threads=2", "asleep"]

SANITY = {
    "walkers": "{speed:.2f} m/s, {contact:.0%} grounded",
    "traffic": "{speed:.1f} m/s, {contact:.0%} wheel contact, {upright:.0%} upright",
    "crates": "{standing:.0%} standing, drift {drift_mm:.1f} mm",
    "ragdolls": "joint gaps {joint_gap_mm:.1f} mm",
    "rollback": "save {save_ms:.2f} + restore {restore_ms:.2f} ms; step {step_ms:.1f} ms, "
                "{step_after_restore_ms:.1f} after a restore",
}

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
}


def disagreements(ours, peer):
    return [name for name, agree in AGREEMENT.items() if name in peer and not agree(ours[name], peer[name])]


def measure_row(programs, workload, runs, variants):
    """Takes turns between the sides, so that a change in the machine's speed touches them alike."""
    commands = {side: [program, workload] for side, program in programs.items()}
    if variants and workload != "rollback":
        commands.update({variant: commands["orrery"] + [variant] for variant in VARIANTS})
    results = {name: [] for name in commands}
    for run in range(runs):
        print(f"{workload}: run {run + 1} of {runs}", file=sys.stderr)
        for name, command in commands.items():
            results[name].append(json.loads(subprocess.check_output(command)))
    row = {name: medians(each) for name, each in results.items()}
    row["void"] = disagreements(row["orrery"], row["jolt"])
    if len({run["hash"] for run in results["orrery"] + results.get("threads=2", [])}) > 1:
        row["void"].append("hash")
    row["ratio"] = None if row["void"] else row["jolt"]["ms"] / row["orrery"]["ms"]
    return row


def peer_line(workload, row):
    ours, peer, target = row["orrery"], row["jolt"], TARGETS[workload]
    if row["void"]:
        outcome = ["VOID: " + ", ".join(row["void"]), f"{target}×"]
    else:
        outcome = [f"{row['ratio']:.2f}×", f"{target}×, {verdict(row['ratio'] >= target)}"]
    return [workload, f"{ours['ms']:.3f}", f"{peer['ms']:.3f}", *outcome,
            f"{ours['peak_mb']:.0f} / {peer['peak_mb']:.0f}"]


def variant_line(workload, row):
    base, asleep = row["orrery"], row["asleep"]
    per_entity = row["scale=10"]["ms"] / 10 / base["ms"]
    speedup = base["wall_ms"] / row["threads=2"]["wall_ms"]
    resting, hashing = asleep["ms"] / base["ms"], base["hash_ms"] / base["ms"]
    return [workload,
            f"{per_entity:.2f}×, {verdict(per_entity <= 1.3)}; {row['scale=10']['peak_mb']:.0f} MB",
            f"{row['terrain']['ms']:.3f}",
            f"{speedup:.2f}×, {verdict(speedup >= 1.6)}",
            f"{resting:.1%}, {verdict(resting < 0.02)}; {asleep['asleep']:.0%} asleep",
            f"{hashing:.0%}, {verdict(hashing < 1 / 3)}"]


def sanity_table(rows, titles):
    return table(["Sanity", *titles.values()],
                 [[name, *(SANITY[name].format(**row[run]) for run in titles)] for name, row in rows.items()])


def describe(rows):
    tables = [
        table(["Workload", "Orrery, ms", "Jolt, ms", "Ratio", "Target", "Peak MB, Orrery / Jolt"],
              [peer_line(*item) for item in rows.items()]),
        sanity_table(rows, {"orrery": "Orrery", "jolt": "Jolt"}),
    ]
    varied = {name: row for name, row in rows.items() if "terrain" in row}
    if varied:
        tables.append(table(["Orrery alone", "Tenfold, per entity (≤ 1.3×)", "On terrain, ms",
                             "Two threads (≥ 1.6×)", "At rest (< 2%)", "Hash (< 33%)"],
                            [variant_line(*item) for item in varied.items()]))
        tables.append(sanity_table(varied, {"scale=10": "Tenfold", "terrain": "On terrain"}))
    return "\n\n".join(tables)
