"""Bots play on a recording server. Its memory must stay flat, and its log must replay to its last hash."""

import argparse
import contextlib
import shlex
import statistics
import subprocess
import sys
import time
from pathlib import Path

from tests.support.e2e import ORRERY, Server, last_json
from tests.support.network import metrics

SAMPLES = 40
MOST_GROWTH = 1.1  # from the second quarter of the run to the last


def play(server, options):
    """Returns the bots' report, and the server's metrics at even intervals."""
    command = [ORRERY, "bot", "--connect", server.address, "--seconds", "0", "--json", *options.bot_flags]
    samples = []
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as bots:
        try:
            for _ in range(SAMPLES):
                time.sleep(options.seconds / SAMPLES)
                samples.append(metrics(server.port))
        finally:
            bots.terminate()
        report = bots.stdout.read()
    if bots.returncode:
        sys.exit(f"the bots failed: {report}")
    return last_json(report), samples


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--log", type=Path, required=True)
    parser.add_argument("--seconds", type=float, required=True)
    parser.add_argument("--replay-with", type=shlex.split, default=[ORRERY], help="another build's command")
    parser.add_argument("bot_flags", nargs="*")
    options = parser.parse_args()

    serve = [ORRERY, "serve", "--listen", "127.0.0.1:0", "--record", options.log, "--overwrite", "--json",
             "--view-limit", 48, "--grace", 2]
    with contextlib.closing(Server(serve)) as server:
        report, samples = play(server, options)
        if server.stop():
            sys.exit(f"the server failed: {server.stderr[-2000:]}")
    served = last_json(server.stdout)
    megabytes = [sample["process_resident_memory_bytes"] / 1e6 for sample in samples]
    quarters = [statistics.median(megabytes[i:i + SAMPLES // 4]) for i in range(0, SAMPLES, SAMPLES // 4)]
    print(f"bots: {report}\nserver: {served}, {samples[-1]['process_cpu_seconds_total']:.0f} s of CPU")
    print("resident MB by quarter:", *(f"{quarter:.1f}" for quarter in quarters), flush=True)

    replayed = last_json(subprocess.check_output([*options.replay_with, "replay", options.log, "--json"]))
    print(f"replay of {options.log} ({options.log.stat().st_size / 1e6:.1f} MB): {replayed}")
    if (replayed["ticks"], replayed["hash"], replayed["complete"]) != (served["ticks"], served["hash"], True):
        sys.exit("the log does not end as the server did")
    if quarters[3] > MOST_GROWTH * quarters[1]:
        sys.exit("the server's memory grew")


if __name__ == "__main__":
    main()
