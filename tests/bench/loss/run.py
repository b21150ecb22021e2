"""Compares TCP and datagrams on bad links, in a network namespace that holds nothing else."""

import argparse
import contextlib
import json
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.bench import server
from tests.bench.loss.network import DELAY, Condition, Link, ip, report_of
from tests.bench.report import medians, rewrite_page, table, verdict
from tests.bench.run import describe_machine

TRANSPORTS = {"tcp": "TCP", "datagrams": "datagrams"}
PLAYERS_EACH = 3
FIVE_PERCENT = Condition("5%", 0.05)
CONDITIONS = [
    Condition("no loss"), Condition("2%", 0.02), FIVE_PERCENT, Condition("20%", 0.2),
    Condition("5% in bursts", 0.05, burst=0.1), Condition("2% with jitter", 0.02, jitter=0.02),
    Condition("5%, 64 in view", 0.05, crowd=64 - 2 * PLAYERS_EACH),
    Condition("2%, then UDP blocked", 0.02, midway="block_udp"),
    Condition("2%, then a new address", 0.02, midway="change_address"),
]
REAL_PLAYER_SECONDS = 15


def pool(reports):
    def total(key):
        return sum(report[key] for report in reports)

    gaps = sorted(gap for report in reports for gap in report["gaps"])
    return {"missed": 1 - total("ticks_with_frames") / total("ticks"), "p99": gaps[len(gaps) * 99 // 100],
            "longest": gaps[-1], "by_datagram": total("by_datagram") / len(gaps),
            "down_kb": total("bytes_per_second") / len(reports) / 1000,
            "deferred": total("stale") / total("entities"), "resumes": total("resumes")}


def measure_links(args, directory):
    with contextlib.ExitStack() as stack:
        links = [stack.enter_context(Link(args.build, directory, number, condition))
                 for number, condition in enumerate(CONDITIONS, 1)]
        players = [{transport: [link.start_client(args.build / "bench" / "loss-player", link.server.address,
                                                  transport, args.seconds, DELAY, link.condition.jitter)
                                for _ in range(PLAYERS_EACH)] for transport in TRANSPORTS} for link in links]
        time.sleep(8 + args.seconds / 3)
        for link in links:
            if link.condition.midway:
                getattr(link, link.condition.midway)()
        rows = {link.condition.name: {way: pool(list(map(report_of, each))) for way, each in both.items()}
                for link, both in zip(links, players)}
        return {"rows": rows, "verified_ticks": [link.verify_log() for link in links]}


def describe_links(measured):
    cells = ["{missed:.2%}", "{p99:.0f}", "{longest:.0f}", "{by_datagram:.0%}", "{deferred:.0%}",
             "{down_kb:.1f}", "{resumes}"]
    lines = [[name, TRANSPORTS[transport], *(cell.format(**figures) for cell in cells)]
             for name, row in measured["rows"].items() for transport, figures in row.items()]
    judged = measured["rows"][FIVE_PERCENT.name]["datagrams"]
    missed, gap, ticks = judged["missed"], judged["p99"], measured["verified_ticks"]
    headings = ["Link", "Client", "Frames that missed their tick", "Gap p99, ms", "Longest, ms",
                "By datagram", "Entities deferred", "kB/s down", "Resumes"]
    return table(headings, lines), [
        ["At 5%, frames that miss their tick", f"{missed:.2%}", "under 0.5%", missed < 0.005],
        ["At 5%, gap between snapshots, p99", f"{gap:.0f} ms", "110 ms", gap <= 110],
        ["Logs that replay", f"{len(ticks)}, of {sum(ticks):,} ticks", f"{len(CONDITIONS)}", all(ticks)]]


def measure_players(args, directory):
    """One after the other, since a browser that draws in software takes a whole core."""
    reports = {}
    with Link(args.build, directory, len(CONDITIONS) + 1, FIVE_PERCENT) as link:
        for name, command in args.player:
            words = [word.format(address=link.server.address, seconds=REAL_PLAYER_SECONDS)
                     for word in shlex.split(command)]
            reports[name] = report_of(link.start_client(*words))
        link.verify_log()
    return reports


def describe_players(reports):
    lines = [[name, seen["transport"], f"{seen['frames']}", f"{seen['late']}", f"{seen['snapshots']}",
              f"{seen['gap_p99_ms']:.0f}", f"{seen['corrections']}"] for name, seen in reports.items()]
    return (table(["At 5%", "Transport", "Frames", "Late", "Snapshots", "Gap p99, ms", "Corrections"], lines),
            [[f"{name} plays, and its log replays", seen["transport"], "datagrams",
              seen["transport"] in ("DTLS", "datagrams") and seen["snapshots"] > 10 * REAL_PLAYER_SECONDS]
             for name, seen in reports.items()])


def measure_cost(args, directory):
    sides = {side: [] for side in ("orrery-lean", "orrery-datagrams")}
    for _ in range(args.runs):
        for side, runs in sides.items():
            runs.append(server.run_orrery(args.build / "orrery", server.LOADS["rooms"], server.OPTIONS[side]))
    return {side: medians(runs) for side, runs in sides.items()}


def describe_cost(row):
    share = row["orrery-datagrams"]["cpu_ms"] / row["orrery-lean"]["cpu_ms"]
    lines = [[server.SIDES[side], f"{figures['cpu_ms']:.2f}", f"{figures['down_kb']:.0f}",
              server.sanity(figures)] for side, figures in row.items()]
    is_sound = not server.find_void(row, server.LOADS["rooms"])
    return (table(["4 rooms of 64", "CPU ms a client-second", "kB/s down", "Sanity"], lines),
            [["A datagram client's CPU, to a TCP one's", f"{share:.2f}" if is_sound else "void", "1.25",
              is_sound and share <= 1.25]])


PARTS = {"links": (measure_links, describe_links), "players": (measure_players, describe_players),
         "cost": (measure_cost, describe_cost)}


def read_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--compiler", required=True)
    parser.add_argument("--parts", nargs="+", choices=PARTS, required=True)
    parser.add_argument("--seconds", type=float, required=True, help="that are measured on each link")
    parser.add_argument("--runs", type=int, required=True, help="of each side, for the cost")
    parser.add_argument("--player", nargs=2, action="append", default=[], metavar=("NAME", "COMMAND"),
                        help="a real client; {address} and {seconds} are filled in")
    parser.add_argument("--page", type=Path, help="a Markdown page whose marked tables are replaced")
    return parser.parse_args()


def main():
    args = read_arguments()
    if subprocess.check_output(["ip", "address", "show", "up"]):
        sys.exit("run this in a new network namespace, as `make bench-loss` does")
    ip(["link set lo up"])
    results, tables, targets = {}, [], []
    with tempfile.TemporaryDirectory() as directory:
        for part in args.parts:
            print(f"measuring {part}", file=sys.stderr)
            measure, describe = PARTS[part]
            results[part] = measure(args, Path(directory))
            text, judged = describe(results[part])
            print(f"\n{text}\n", flush=True)
            tables.append(text)
            targets += judged
    (args.build / "bench-loss.json").write_text(json.dumps(results, indent=2) + "\n")
    outcomes = [[*line, verdict(met)] for *line, met in targets]
    ending = [table(["Target", "Measured", "Wanted", "Outcome"], outcomes),
              f"{args.seconds:.0f} s on each link, and medians of {args.runs} runs for the cost, on "
              f"{describe_machine(args.compiler)}."]
    print("\n\n".join(ending))
    if args.page:
        rewrite_page(args.page, "loss", "\n\n".join(tables + ending))
    sys.exit(not all(met for *_, met in targets))


if __name__ == "__main__":
    main()
