"""Runs the benchmarks beside their peers, prints the tables, and keeps a copy as JSON."""

import argparse
import json
import os
import platform
import re
import subprocess
import sys
from pathlib import Path

from tests.bench import server, simulation

ROWS = [*simulation.TARGETS, *server.LOADS]


def describe_machine(compiler):
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    version = subprocess.check_output([*compiler.split(), "--version"], text=True).splitlines()[0]
    return f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores, {version}"


def rewrite_page(page, name, text):
    marked = re.compile(rf"(<!-- {name} -->\n).*?(<!-- end -->)", re.DOTALL)
    page.write_text(marked.sub(lambda match: f"{match[1]}{text}\n{match[2]}", page.read_text()))


def sizing_guide(rows):
    """What a core, a link and a disk hold, for players who all move and all are recorded."""
    lines = [[f"{server.LOADS[name].players} a room, {row[side]['in_view']:.0f} in view", server.SIDES[side],
              f"{round(700 / row[side]['cpu_ms'], -1):,.0f}", f"{row[side]['down_kb'] * 0.8:.0f}",
              f"{row[side]['log_mb_an_hour'] * 100:,.0f}"]
             for name, row in rows.items() for side in ("orrery", "orrery-lean")]
    return server.table(["Players", "Sent as", "Players on 70% of a core", "Mbit/s for 100 players",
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


def main():
    args = read_arguments()
    engines = {side: args.build / "bench" / f"{side}-sim" for side in ("orrery", "jolt")}
    servers = {"orrery": args.build / "orrery", "node": args.node, "colyseus": args.colyseus}
    results = {
        "machine": describe_machine(args.compiler), "runs": args.runs,
        "simulation": {row: simulation.measure_row(engines, row, args.runs, not args.quick)
                       for row in args.rows if row in simulation.TARGETS},
        "server": {row: server.measure_row(servers, row, args.runs)
                   for row in args.rows if row in server.LOADS},
    }
    copy = args.build / "bench.json"
    copy.write_text(json.dumps(results, indent=2) + "\n")

    method = f"\n\nMedians of {args.runs} runs on {results['machine']}."
    parts = {name: module.describe(results[name]) + method
             for name, module in (("simulation", simulation), ("server", server)) if results[name]}
    if results["server"]:
        parts["sizing"] = sizing_guide(results["server"])
    print(*parts.values(), f"Every figure is in {copy}.", sep="\n\n")
    for name, text in parts.items() if args.page else ():
        rewrite_page(args.page, name, text)
    void = [name for part in ("simulation", "server") for name, row in results[part].items() if row["void"]]
    if void:
        sys.exit(f"void, because the sanity figures are off: {', '.join(void)}")


if __name__ == "__main__":
    main()
