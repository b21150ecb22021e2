"""Seeded random modules give what they do in Node, and the same again once the instance is restored."""

import argparse
import json
import random
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.wasm.driver import Driver, Refused

I32, I64, F32, F64 = 0x7f, 0x7e, 0x7d, 0x7c
FEATURES = ["sign-ext", "mutable-globals", "nontrapping-float-to-int", "bulk-memory", "multivalue"]


def generate(seed, path):
    """Without NaNs, whose bits the format leaves open. Odd seeds are optimised, as a compiler's output is."""
    path.with_suffix(".seed").write_bytes(random.Random(seed).randbytes(20000))
    done = subprocess.run(["wasm-opt", "-ttf", path.with_suffix(".seed"), "--mvp-features",
                           *(f"--enable-{name}" for name in FEATURES), *["-O1"] * (seed % 2), "--denan",
                           "-o", path], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)


def random_value(chance, kind):
    if kind in (I32, I64):
        return chance.getrandbits(chance.choice([1, 4, 32 if kind == I32 else 64]))
    return int.from_bytes(struct.pack("<f" if kind == F32 else "<d", chance.uniform(-300, 300)), "little")


def plan_calls(driver, module, seed):
    """A module's loops count down one global, which this export refills."""
    chance = random.Random(seed)
    refill = {"name": "hangLimitInitializer", "parameters": [], "values": [], "results": []}
    return [call for name, parameters, results in sorted(driver.rows("functions", module, 3))
            for call in (refill, {"name": name.decode(), "parameters": list(parameters),
                                  "results": list(results),
                                  "values": [f"{random_value(chance, kind):x}" for kind in parameters]})]


def trace(driver, module, calls):
    lines = []
    for call in calls:
        try:
            values = [int(value, 16) for value in call["values"]]
            outcome = [f"{bits:x}" for bits in driver.ask("call", module, call["name"], *values)]
        except Refused:
            outcome = "trap"
        lines.append([call["name"], [f"{bits:x}" for bits, in driver.printed], outcome])
    return lines + driver.ask("memory", module)


def run_ours(command, seed, path):
    with Driver(command) as driver:
        module, = driver.ask("load", path.read_bytes())
        driver.ask("instantiate", module, *[0] * len(driver.rows("imports", module, 4)))
        calls = plan_calls(driver, module, seed)
        first = trace(driver, module, calls)
        driver.ask("restore", module)
        if trace(driver, module, calls) != first:
            sys.exit(f"seed {seed}: the calls give something else after a restore")
    return {"path": str(path), "calls": calls}, first


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int)
    parser.add_argument("driver", nargs="+", help="the command that runs driver.c")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{seed}.wasm") for seed in range(args.count)]
        for seed, path in enumerate(paths):
            generate(seed, path)
        plans, ours = zip(*(run_ours(args.driver, seed, path) for seed, path in enumerate(paths)))
        theirs = json.loads(subprocess.check_output(["node", Path(__file__).with_name("in_node.mjs")],
                                                    input=json.dumps(plans).encode()))
    for seed in range(args.count):
        for our, their in zip(ours[seed], theirs[seed]):
            if our != their:
                sys.exit(f"seed {seed}: we give {our}, and Node {their}")
    outcomes = [outcome for lines in ours for _, _, outcome in lines[1:-1:2]]
    traps = outcomes.count("trap")
    print(f"wasm-random: {args.count} modules agree with Node in {len(outcomes)} calls; {traps} trap")
    sys.exit(traps * 2 >= len(outcomes) and "too few calls return for that to show much")


if __name__ == "__main__":
    main()
