"""Replays the corpus on every machine, comparing each tick's hash, and prints a table."""

import argparse
import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.bench.report import rewrite_page, table
from tests.determinism import corpus
from tests.determinism.machines import FUSED, MACHINES, OLD_CPU, ROOT, SHIPPED, build, install_tools
from tests.determinism.visitors import serve_visitors

CROSSWISE = ["x86-64", "aarch64", "s390x"]


class Matrix:
    def __init__(self, build_dir, cache):
        self.build_dir, self.cache = build_dir, cache
        self.directory = ROOT / build_dir / "determinism"
        self.environment = {**os.environ, "WINEPREFIX": str(cache / "wine"), "WINEDEBUG": "-all",
                            "WINEDLLOVERRIDES": "mscoree,mshtml="}
        self.commands = {}
        self.recorded = {}
        self.faults = []

    def prepare(self, machine):
        if not machine.built_as:
            print(f"building {machine.name}", file=sys.stderr)
        self.commands[machine.name] = build(machine, self.build_dir, self.cache)

    def start(self, command, *args, **environment):
        # Into a file, because Node's WASI drops what a full pipe refuses.
        with tempfile.TemporaryFile("w+") as output:
            done = subprocess.run([*command, *map(str, args)], cwd=self.directory, stdin=subprocess.DEVNULL,
                                  stdout=output, stderr=subprocess.PIPE, text=True,
                                  env=self.environment | environment)
            output.seek(0)
            done.stdout = output.read()
        return done

    def on(self, machine, *args):
        return self.start(self.commands[machine.name], *args, *machine.options)

    def record(self, command, scene, log, **environment):
        (self.directory / log).unlink(missing_ok=True)
        recipe = corpus.SCENES[scene]
        args = [f"{scene}.json", "--ticks", recipe.ticks, "--record", log, "--json"]
        if recipe.served:
            return serve_visitors(command, args, recipe.ticks, self.directory, self.environment | environment)
        done = self.start(command, "run", *args, **environment)
        if not corpus.has_run(done):
            raise SystemExit(f"could not record {log}: {done.stderr}")
        return json.loads(done.stdout.splitlines()[-1])

    def record_reference(self, scene):
        taper = [ROOT / self.build_dir / "taper"]
        self.recorded[scene] = self.record(taper, scene, f"{scene}.log", ORRERY_TAPE=f"{scene}.tape")

    def first_differing_field(self, machine, scene, tick):
        if machine.whole:
            for side in (SHIPPED, machine):
                dump = self.on(side, "replay", f"{scene}.log", "--dump", "--from", tick, "--to", tick).stdout
                (self.directory / f"{scene}.{machine.name}.{side.name}.dump").write_text(dump)
            dumps = [f"{scene}.{machine.name}.{side.name}.dump" for side in (SHIPPED, machine)]
            found = json.loads(self.on(SHIPPED, "diff", *dumps, "--json").stdout.splitlines()[-1])
            return "{entity}'s {field}".format(**found) if "field" in found else None
        ours = self.start([ROOT / self.build_dir / "runner"], f"{scene}.tape", tick).stdout.splitlines()
        theirs = self.on(machine, f"{scene}.tape", tick).stdout.splitlines()
        return next((f"{a} against {b}" for a, b in itertools.zip_longest(ours, theirs) if a != b), None)

    def replay(self, machine, scene, log=None):
        """Returns the machine's verdict, as `replay --json` gives it."""
        args = ["replay", log or f"{scene}.log", "--json"] if machine.whole else [f"{scene}.tape"]
        done = self.on(machine, *args)
        if done.returncode not in (0, 1) or not done.stdout:
            return {"error": f"status {done.returncode}: {done.stderr.strip()}"}
        return json.loads(done.stdout.splitlines()[-1])

    def check(self, machine, scene, log=None):
        """Returns a cell of the table."""
        began = time.monotonic()
        verdict = self.replay(machine, scene, log)
        where = f"{machine.name}, {log or scene}"
        if (seconds := time.monotonic() - began) > 5 and "identical" in verdict:
            outcome = "equal" if verdict["identical"] else "DIFFERS"
            print(f"{where}: {outcome} after {seconds:.0f} s", file=sys.stderr)
        if verdict.get("identical") and all(verdict[key] == self.recorded[scene][key]
                                            for key in ("ticks", "hash")):
            return "equal"
        if "tick" not in verdict:
            self.faults.append(f"{where}: {verdict}")
            return "FAILED"
        field = self.first_differing_field(machine, scene, verdict["tick"])
        self.faults.append(f"{where}: tick {verdict['tick']}, {field or 'in no field of the state'}")
        return f"DIFFERS at {verdict['tick']}"

    def compare(self, pool, machines, scenes):
        longest_first = sorted(scenes, key=lambda scene: -corpus.SCENES[scene].ticks)
        emulated_first = sorted(reversed(machines), key=lambda machine: "emulate" not in machine.needs)
        cells = {(machine.name, scene): pool.submit(self.check, machine, scene)
                 for scene in longest_first for machine in emulated_first}
        headings = ["Build", "Runs", "Solver", *(f"{name} ({corpus.SCENES[name].ticks})" for name in scenes)]
        return table(headings, [[machine.name, "orrery" if machine.whole else "bare sim", machine.solver,
                                 *(cells[machine.name, scene].result() for scene in scenes)]
                                for machine in machines])

    def crosswise(self, pool, recorders, machines, scene):
        def record_and_replay(recorder):
            log = f"{scene}.{recorder.name}.log.zst"
            self.record(self.commands[recorder.name], scene, log)
            return [recorder.name, *(self.check(machine, scene, log) for machine in machines)]

        headings = [f"{scene}, recorded on", *(f"replayed on {machine.name}" for machine in machines)]
        return table(headings, list(pool.map(record_and_replay, recorders)))

    def try_old_cpu(self, scene):
        self.prepare(OLD_CPU)
        return f"The x86-64 program on a processor with no AVX, {scene}: {self.check(OLD_CPU, scene)}."

    def catch_fused_build(self, scene):
        """Shows that the check can fail."""
        self.prepare(FUSED)
        unsound = self.commands[FUSED.name]
        if self.start(unsound, "selftest").returncode == 0:
            self.faults.append("the fused build passed its selftest")
        log = self.directory / "refused.log"
        log.unlink(missing_ok=True)
        if self.start(unsound, "run", f"{scene}.json", "--ticks", 1, "--record", log).returncode == 0:
            self.faults.append("the fused build agreed to record")
        tick = self.replay(FUSED, scene).get("tick")
        field = tick is not None and self.first_differing_field(FUSED, scene, tick)
        if not field:
            self.faults.append("the fused build was not caught and located")
        return f"A build with fused multiply-add differs, as it must: tick {tick}, {field}."


def read_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--jobs", type=int, required=True)
    parser.add_argument("--short", action="store_true", help="the machines and scenes that CI runs")
    parser.add_argument("--build-only", action="store_true", help="those with folders of their own")
    parser.add_argument("--machines", nargs="*", choices=[machine.name for machine in MACHINES])
    parser.add_argument("--scenes", nargs="*", choices=list(corpus.SCENES))
    parser.add_argument("--page", type=Path, help="a Markdown page whose marked table is replaced")
    return parser.parse_args()


def main():
    args = read_arguments()
    machines = [machine for machine in MACHINES
                if (machine.name in args.machines if args.machines else machine.in_ci or not args.short)]
    scenes = args.scenes or (corpus.SHORT if args.short else list(corpus.SCENES))
    install_tools(machines if args.machines else [*machines, OLD_CPU, FUSED])

    matrix = Matrix(args.build, args.cache)
    args.cache.mkdir(parents=True, exist_ok=True)
    if args.build_only:
        for machine in [*machines, FUSED]:
            if SHIPPED.name not in (machine.name, machine.built_as):
                matrix.prepare(machine)
        return
    corpus.write(matrix.directory, scenes, ROOT / args.build / "rules")
    for machine in [SHIPPED] + [machine for machine in machines if machine != SHIPPED]:
        matrix.prepare(machine)
    with ThreadPoolExecutor(args.jobs) as pool:
        list(pool.map(matrix.record_reference, scenes))
        parts = [matrix.compare(pool, machines, scenes)]
        recorders = [machine for machine in machines if machine.name in CROSSWISE]
        if len(recorders) > 1 and "served" in scenes:
            parts.append(matrix.crosswise(pool, recorders, [SHIPPED] if args.short else recorders, "served"))
    if not args.machines:
        parts.append(matrix.try_old_cpu("served" if "served" in scenes else scenes[0]))
        parts.append(matrix.catch_fused_build(scenes[0]))

    ticks = sum(corpus.SCENES[scene].ticks for scene in scenes)
    total = f"determinism: {len(machines)} builds, {ticks} ticks each, {len(matrix.faults)} faults"
    print(*parts, "\n".join([total, *matrix.faults]), sep="\n\n")
    if args.page and not matrix.faults:
        rewrite_page(args.page, "matrix", "\n\n".join(parts))
    sys.exit(1 if matrix.faults else 0)


if __name__ == "__main__":
    main()
