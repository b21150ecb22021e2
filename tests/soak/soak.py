"""Bots play on a recording server. Its memory must stay flat, and its log must replay to its last hash."""

import argparse
import collections
import contextlib
import json
import random
import shlex
import signal
import statistics
import subprocess
import sys
import time
from pathlib import Path

from tests.support.e2e import ORRERY, Server, last_json
from tests.support.network import WITH_SECRET, metrics
from tests.support.referee import WORLD, Referee

SAMPLES = 40  # in each life of the server
MOST_GROWTH = 1.1  # from the second quarter of a life to the last quarter of that or any later one
ROUND_SECONDS = 0.1  # of the referee: half an hour's debris is more than a world has definitions for


def fill_event_history(referee):
    """A room keeps megabytes of events, which would look like a leak for the first minutes."""
    for _ in range(40):
        referee.run([{"command": "set_data", "entity": "crate", "data": "x" * 150}] * 500)


def watch(server, seconds, referee):
    """Returns the server's metrics at even intervals."""
    samples, start, rounds = [], time.monotonic(), 0
    while len(samples) < SAMPLES:
        rounds += 1
        time.sleep(max(0, start + rounds * ROUND_SECONDS - time.monotonic()))
        if referee:
            referee.scatter_debris()
            referee.retune()
        if time.monotonic() - start >= (len(samples) + 1) * seconds / SAMPLES:
            samples.append(metrics(server.port))
    return samples


def play(server, options, referee, crash):
    """One life of the server. Returns its resident megabytes in each quarter."""
    command = [ORRERY, "bot", "--connect", server.address, "--seconds", "0", "--json", *options.bot_flags]
    seconds = options.seconds / (options.kills + 1)
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as bots:
        try:
            samples = watch(server, seconds, referee)
            bots_lasted = bots.poll() is None
            if crash:
                server.stop(signal.SIGKILL)
        finally:
            bots.terminate()
        report = bots.stdout.read()
    if not bots_lasted or (bots.returncode and not crash):
        sys.exit(f"the bots failed: {report}")
    if not crash:
        print(f"bots: {last_json(report)}")
        if server.stop():
            sys.exit(f"the server failed: {server.stderr[-2000:]}")
    megabytes = [sample["process_resident_memory_bytes"] / 1e6 for sample in samples]
    quarters = [statistics.median(megabytes[i:i + SAMPLES // 4]) for i in range(0, SAMPLES, SAMPLES // 4)]
    print(f"{seconds:.0f} s until {'kill -9' if crash else 'SIGTERM'}: "
          f"{samples[-1]['orrery_frames_total']:.0f} frames, "
          f"{samples[-1]['process_cpu_seconds_total']:.1f} s of CPU, resident MB by quarter:",
          *(f"{quarter:.1f}" for quarter in quarters), flush=True)
    return quarters


def serve(options):
    """Returns the server's last summary, and the memory of each of its lives."""
    command = [ORRERY, "serve", "--listen", "127.0.0.1:0", "--record", options.log, "--resume-or-start",
               "--json", "--view-limit", 48, "--grace", 2, "--allow-guests"]
    if options.referee:
        command.append(options.log.with_name("soak-world.json"))
        command[-1].write_text(json.dumps(WORLD))
    options.log.unlink(missing_ok=True)
    lives, accepted, tick, dice = [], collections.Counter(), 0, random.Random(1)
    for life in range(options.kills + 1):
        with contextlib.closing(Server(command, env=WITH_SECRET)) as server:
            referee = Referee(server.port, dice) if options.referee else None
            if referee and referee.tick < tick:
                sys.exit(f"the match resumed at tick {referee.tick}, but tick {tick} had been shown")
            if referee and life == 0:
                fill_event_history(referee)
            lives.append(play(server, options, referee, crash=life < options.kills))
            if referee:
                accepted, tick = accepted + referee.accepted, referee.tick
                referee.close()
    served = last_json(server.stdout)
    print(f"server: {served}, commands: {dict(accepted)}", flush=True)
    return served, lives


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--log", type=Path, required=True)
    parser.add_argument("--seconds", type=float, required=True)
    parser.add_argument("--replay-with", type=shlex.split, default=[ORRERY], help="another build's command")
    parser.add_argument("--referee", action="store_true", help="add debris of random sizes, and retunes")
    parser.add_argument("--kills", type=int, default=0, help="how often to kill -9 the server and resume it")
    parser.add_argument("bot_flags", nargs="*")
    options = parser.parse_args()

    served, lives = serve(options)
    replayed = last_json(subprocess.check_output([*options.replay_with, "replay", options.log, "--json"]))
    print(f"replay of {options.log} ({options.log.stat().st_size / 1e6:.1f} MB): {replayed}")
    if (replayed["ticks"], replayed["hash"], replayed["complete"]) != (served["ticks"], served["hash"], True):
        sys.exit("the log does not end as the server did")
    growth = max(later[3] / life[1] for i, life in enumerate(lives) for later in lives[i:])
    print(f"most growth in memory: {growth - 1:.1%}, of {MOST_GROWTH - 1:.0%} allowed")
    if growth > MOST_GROWTH:
        sys.exit("the server's memory grew")


if __name__ == "__main__":
    main()
