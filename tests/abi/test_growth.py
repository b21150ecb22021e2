"""Programs built against 0.1.0, on today's libraries and on ones whose public structs have all grown."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from tests.support.e2e import ROOT, OrreryTest

BUILD = Path(os.environ["BUILD"])
FIXED = "vec3 quat error field table rows argument command_info".split()
# Each new field's range leaves zero out, so that the world refuses a definition that lacks its default.
NEW_FIELDS = [("sim/state/player_def.c", "orr_player_def"), ("sim/state/world_def.c", "orr_planet_def")]


def substitute(path, pattern, replacement):
    text, count = re.subn(pattern, replacement, path.read_text())
    assert count, f"{path} has no {pattern}"
    path.write_text(text)


def grow(tree):
    for header in ("sim/orrery.h", "clients/c/orrery_client.h"):
        substitute(tree / header, rf"\n}} orr_(?!({'|'.join(FIXED)});)(\w+);", lambda end: (
            ("\n    double grown[3];" if f"struct orr_{end[2]} {{" in end.string else "") + end[0]))
    for source, struct in NEW_FIELDS:
        substitute(tree / source, rf"\n    \{{FIELD\({struct}, radius,",
                   rf"\n    {{FIELD({struct}, grown, 1, 2)}},\g<0>")
        substitute(tree / source, rf"{struct}(\)| default_\w+ = )\{{", r"\g<0>.grown = {1, 1, 1},")


def build(source, headers, library, output):
    subprocess.run(["cc", source, *(f"-I{folder}" for folder in headers), library, "-lcjson", "-o", output],
                   check=True)
    return output


def run(program, library, soname, *args):
    """With `library` in the place of `soname`."""
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / soname).symlink_to(library)
        return subprocess.run([program, *args], env={"LD_LIBRARY_PATH": folder}, capture_output=True,
                              text=True, errors="replace", timeout=60)


def library(folder, name, version):
    path, = folder.glob(f"lib{name}.so.{version}.*.*")
    return path


class Growth(OrreryTest):
    @classmethod
    def setUpClass(cls):
        cls.grown = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.grown)
        for part in ("sim", "sdk", "mk", "packaging", "proto/wire", "clients/c", "clients/core",
                     "clients/tls", "clients/web/src"):
            shutil.copytree(ROOT / part, cls.grown / part)
        shutil.copy(ROOT / "Makefile", cls.grown)
        grow(cls.grown)
        shutil.copytree(BUILD / "abi/release", cls.grown / "build/abi/release", copy_function=shutil.copy)
        subprocess.run(["make", "-s", f"-j{os.cpu_count()}", "OPT=-O0", "LTO=0", "libraries", "adapters"],
                       cwd=cls.grown, env={"PATH": os.environ["PATH"], "HOME": os.environ.get("HOME", "/")},
                       check=True, stdout=subprocess.DEVNULL)
        cls.grown /= "build"

    def test_an_embedder_sees_what_one_built_today_does(self):
        source, todays = ROOT / "tests/abi/embedder.c", library(BUILD, "orrery", 1)
        wanted = run(build(source, [ROOT / "sim"], todays, self.dir / "new"), todays, "liborrery.so.1")
        self.assertEqual(wanted.returncode, 0, wanted.stdout)
        old = build(source, [BUILD / "abi/release"], library(BUILD, "orrery", 0), self.dir / "old")
        for folder in (BUILD, self.grown):
            done = run(old, library(folder, "orrery", 0), "liborrery.so.0")
            self.assertEqual((done.returncode, done.stdout), (0, wanted.stdout), done.stderr)
        unadapted = run(old, library(self.grown, "orrery", 1), "liborrery.so.0")
        self.assertNotEqual(unadapted.stdout, wanted.stdout, "the structs did not grow")

    def test_a_client_walks(self):
        old = build(ROOT / "tests/abi/walker.c", [BUILD / "abi/release"], library(BUILD, "orrery-client", 0),
                    self.dir / "old")
        address = f"127.0.0.1:{self.serve().port}"
        for folder in (BUILD, self.grown):
            done = run(old, library(folder, "orrery-client", 0), "liborrery-client.so.0", address)
            self.assertEqual((done.returncode, done.stdout), (0, "ada walked\n"), done.stderr)
