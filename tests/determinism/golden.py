"""Holds a released physics revision to its promise: none of its hashes ever changes."""

import argparse
import hashlib
import json
import subprocess
import sys
from pathlib import Path

from tests.determinism import corpus
from tests.determinism.machines import ROOT
from tests.support.releases import read_releases, released_file

GOLDEN = "tests/determinism/golden.json"
RAISE = "raise ORR_PHYSICS_REVISION in sim/orrery.h, then run `make golden`"


def digest(data):
    return hashlib.sha256(data).hexdigest()[:16]


def rules_source(name):
    """A module is known by its source, since its bytes depend on the compiler and its results do not."""
    if name in corpus.SCENES and corpus.SCENES[name].is_game:
        return b"".join(path.read_bytes() for path in (ROOT / "examples" / name).glob("rules.[ct]*"))
    module = name in corpus.SCENES and corpus.SCENES[name].module
    return (ROOT / f"tests/rules/{module}.c").read_bytes() if module else b""


def measure(program, directory):
    """The revision, and for each scene a digest of its scenario and one of all its ticks' hashes."""
    corpus.write(directory, corpus.SCENES, program.parent / "rules")
    runs = {name: (directory / f"{name}.json", recipe.ticks) for name, recipe in corpus.SCENES.items()}
    runs["selftest"] = (ROOT / "server/selftest/scene.json", 600)
    scenes = {}
    for name, (scenario, ticks) in runs.items():
        log = directory / "golden.log"
        log.unlink(missing_ok=True)
        # Until the new hash of its self-test is built in, a program with new physics counts as unsound.
        command = [program, "run", scenario, "--ticks", str(ticks), "--record", log, "--allow-unsound",
                   "--json"]
        done = subprocess.run(command, capture_output=True, text=True)
        if not corpus.has_run(done):
            sys.exit(f"golden: {name} did not run: {done.stderr}")
        header, *lines = map(json.loads, log.read_text().splitlines())
        hashes = "".join(line["hash"] for line in lines if line["type"] == "tick")
        scenes[name] = {"scenario": digest(scenario.read_bytes() + b"%d" % ticks + rules_source(name)),
                        "hashes": digest(hashes.encode())}
    return {"physics": header["physics"], "scenes": scenes}


def broken_promises(earlier, now):
    """The scenes that are the same but step differently."""
    return [name for name, was in earlier["scenes"].items()
            if (scene := now["scenes"].get(name)) and scene["scenario"] == was["scenario"] and scene != was]


def judge(root, now, rewrite):
    """Returns what is wrong, or None. With `rewrite` it stores `now` unless that would break a promise."""
    path = root / GOLDEN
    for release in read_releases(root):
        if now["physics"] > release.physics:
            continue
        if changed := broken_promises(json.loads(released_file(root, release, GOLDEN)), now):
            return (f"the hashes of {', '.join(changed)} differ from those of physics revision "
                    f"{release.physics}, released in {release.version}. If that is meant, {RAISE}.")
    if rewrite:
        path.write_text(json.dumps(now, indent=2) + "\n")
    if not path.exists() or json.loads(path.read_text()) != now:
        return f"{GOLDEN} holds other results than this build's. If that is meant, run `make golden`."
    return None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--rewrite", action="store_true")
    args = parser.parse_args()
    now = measure(ROOT / args.build / "orrery", ROOT / args.build / "golden")
    if fault := judge(ROOT, now, args.rewrite):
        sys.exit(f"golden: {fault}")
    print(f"golden: {len(now['scenes'])} scenes match physics revision {now['physics']}")


if __name__ == "__main__":
    main()
