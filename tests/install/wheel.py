"""The Python library as its users get it. `make test-wheel` runs this."""

import os
import shutil
import subprocess

from tests.support.e2e import ROOT, TIMEOUT, OrreryTest


class Wheel(OrreryTest):
    def run_outside(self, *command):
        done = subprocess.run(command, cwd=self.dir, env={"PATH": os.environ["PATH"]}, timeout=3 * TIMEOUT,
                              text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        self.assertEqual(done.returncode, 0, done.stdout)
        return done.stdout

    def test_it_installs_alone_with_its_types_and_plays(self):
        self.run_outside(os.environ["WHEEL_PYTHON"], "-m", "venv", "venv")
        self.run_outside("venv/bin/pip", "install", "--no-index", os.environ["WHEEL"])
        self.assertEqual(len(list(self.dir.glob("venv/lib/*/site-packages/orrery_client/py.typed"))), 1)
        shutil.copy(ROOT / "clients/python/example.py", self.dir)
        self.assertIn("walked to [", self.run_outside("venv/bin/python", "example.py", self.serve().address))
