"""Runs the benchmarks beside their peers, prints the tables, and keeps a copy as JSON."""

import argparse
import json
import os
import platform
import re
import subprocess
import sys
from pathlib import Path

from tests.bench import page, rules, server, simulation
from tests.bench.report import rewrite_page, table

ROWS = [*simulation.ROWS, "hook", *server.LOADS, "page"]


def describe_machine(compiler):
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    version = subprocess.check_output([*compiler.split(), "--version"], text=True).splitlines()[0]
    return f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores, {version}"


def sizing_guide(rows):
    """What a core, a link and a disk hold, for players who all move and all are recorded."""
    lines = [[f"{server.LOADS[name].players} a room, {row[side]['in_view']:.0f} in view", server.SIDES[side],
              f"{round(700 / row[side]['cpu_ms'], -1):,.0f}", f"{row[side]['down_kb'] * 0.8:.0f}",
              f"{row[side]['log_mb_an_hour'] * 100:,.0f}"]
             for name, row in rows.items() for side in server.OPTIONS if side in row]
    return table(["Players", "Sent as", "Players on 70% of a core", "Mbit/s for 100 players",
                  "Log MB an hour for 100"], lines)


def read_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    for option in ("--build", "--node", "--colyseus"):
        parser.add_argument(option, type=Path, required=True)
    parser.add_argument("--compiler", required=True)
    parser.add_argument("--rows", nargs="+", choices=ROWS, required=True)
    parser.add_argument("--runs", type=int, required=True)
    parser.add_argument("--quick", action="store_true", help="leave out the other sizes and settings")
    parser.add_argument("--page", type=Path, help="a Markdown page whose marked tables are replaced")
    return parser.parse_args()


def publish(args, results, sections):
    """Each part is kept as soon as it is measured, so that a fault in another loses nothing."""
    (args.build / "bench.json").write_text(json.dumps(results, indent=2) + "\n")
    for name, text in sections.items():
        print(f"\n{text}\n", flush=True)
        if args.page:
            rewrite_page(args.page, name, text)


def main():
    args = read_arguments()
    engines = {side: args.build / "bench" / f"{side}-sim" for side in ("orrery", "jolt")}
    servers = {"orrery": args.build / "orrery", "node": args.node, "colyseus": args.colyseus}
    results = {"machine": describe_machine(args.compiler), "runs": args.runs}
    method = f"\n\n{f'Medians of {args.runs} runs' if args.runs > 1 else 'One run'} on {results['machine']}."

    stepped = results["simulation"] = {row: simulation.measure_row(engines, row, args.runs, not args.quick)
                                       for row in args.rows if row in simulation.ROWS}
    if stepped:
        publish(args, results, {"simulation": simulation.describe(stepped) + method})
    ruled = results["rules"] = {row: rules.measure_row(args.build, args.runs)
                                for row in args.rows if row == "hook"}
    if ruled:
        publish(args, results, {"rules": rules.describe(ruled["hook"]) + method})
    served = results["server"] = {row: server.measure_row(servers, row, args.runs)
                                  for row in args.rows if row in server.LOADS}
    if served:
        publish(args, results, {"server": server.describe(served) + method, "sizing": sizing_guide(served)})
    if "page" in args.rows:
        results["page"] = page.measure_row(args.build)
        publish(args, results, {"page": page.describe(results["page"])})

    print(f"Every figure is in {args.build / 'bench.json'}.")
    if void := [name for name, row in (stepped | ruled | served).items() if row["void"]]:
        sys.exit(f"void, because the sanity figures are off: {', '.join(void)}")


if __name__ == "__main__":
    main()
