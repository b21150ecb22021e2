"""The release that `make compat` is trying: its source tree, with its program built."""

import os
import re
import subprocess
from pathlib import Path

from tests.support.e2e import ORRERY, TIMEOUT
from tests.support.logs import LogTest

RELEASE = Path(os.environ["RELEASE"])
BUILD = Path(os.environ["BUILD"])
PROGRAM = RELEASE / "build/orrery"
SCENARIOS = sorted([*RELEASE.glob("scenarios/*.json"), *RELEASE.glob("examples/*/*.json"),
                    RELEASE / "server/selftest/scene.json"])
SO_VERSION, = re.findall(r"(?m)^SO_VERSION := (\d+)",
                         "".join(path.read_text() for path in RELEASE.glob("mk/*.mk")))


def losses(then: object, now: object, path: str = "") -> list[str]:
    """Where `now` lacks or alters what `then` has. It may have more members."""
    if isinstance(then, dict) and isinstance(now, dict):
        return [loss for key in then for loss in losses(then[key], now.get(key, "missing"), f"{path}.{key}")]
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return [loss for i, item in enumerate(then) for loss in losses(item, now[i], f"{path}[{i}]")]
    return [] if then == now else [f"{path} was {then!r:.80} and is {now!r:.80}"]


def shared_library(name: str) -> Path:
    """Today's, under the release's soname."""
    path, = BUILD.glob(f"lib{name}.so.{SO_VERSION}.*.*")
    return path


class ReleaseTest(LogTest):
    def call(self, *command: object, cwd: Path | None = None, **environment: str) -> str:
        """Any program, which must succeed."""
        done = subprocess.run(list(map(str, command)), cwd=cwd or self.dir, text=True, capture_output=True,
                              env={**os.environ, "ORRERY": ORRERY, **environment}, timeout=5 * TIMEOUT)
        self.assertEqual(done.returncode, 0, f"{command}\n{done.stdout[-6000:]}{done.stderr[-6000:]}")
        return done.stdout

    def released(self, *args: object) -> "subprocess.CompletedProcess[str]":
        return subprocess.run([PROGRAM, *map(str, args)], cwd=self.dir, text=True, capture_output=True,
                              timeout=TIMEOUT)
