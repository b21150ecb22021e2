"""The releases of mk/releases.txt, and the programs of their physics revisions."""

import io
import subprocess
import tarfile
from pathlib import Path
from typing import NamedTuple


class Release(NamedTuple):
    version: str
    physics: int
    commit: str


def read_releases(root: Path) -> list[Release]:
    lines = (root / "mk/releases.txt").read_text().splitlines()
    rows = [line.split() for line in lines if line[:1].isdigit()]
    return [Release(version, int(physics), commit) for version, physics, commit in rows]


def released_file(root: Path, release: Release, path: str) -> bytes:
    source = subprocess.check_output([root / "mk/release.sh", "archive", release.version])
    with tarfile.open(fileobj=io.BytesIO(source)) as archive:
        file = archive.extractfile(path)
        assert file
        return file.read()
