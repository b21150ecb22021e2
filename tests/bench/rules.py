"""The rules' row: a small hook beside the same logic in Lua."""

import json
import subprocess

from tests.bench.report import medians, table, verdict

TARGET = 0.5  # of Lua's cost


def measure_row(build, runs):
    command = [build / "bench" / "small-hook", build / "rules" / "gauges.wasm"]
    results = [json.loads(subprocess.check_output(command)) for _ in range(runs)]
    return medians(results) | {"void": any(run["differences"] for run in results)}


def describe(row):
    share = row["ns"] / row["lua_ns"]
    outcome = "VOID: the fields differ" if row["void"] else f"{share:.0%}"
    return table(["Workload", "Orrery, ns", "Lua 5.4, ns", "Share", "Target"],
                 [["hook", f"{row['ns']:.0f}", f"{row['lua_ns']:.0f}", outcome,
                   f"{TARGET:.0%}, {verdict(share < TARGET and not row['void'])}"]])
