"""The C, Python and TypeScript libraries pass the shared cases."""

import os
import sys
import unittest
from pathlib import Path

from tests.clients.runner import check_cases
from tests.support.e2e import ORRERY, ROOT

HERE = Path(__file__).parent


class Libraries(unittest.TestCase):
    def test_c(self):
        check_cases(self, [Path(ORRERY).parent / "clients/driver"], predicts=False)

    def test_python(self):
        environment = {**os.environ, "PYTHONPATH": str(ROOT / "clients/python")}
        check_cases(self, [sys.executable, HERE / "driver.py"], predicts=False, environment=environment)

    def test_typescript(self):
        check_cases(self, ["node", HERE / "driver.js"], predicts=False)
