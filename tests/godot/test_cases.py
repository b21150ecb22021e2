"""The cases that every client must pass."""

import unittest

from tests.clients.runner import check_cases
from tests.godot.harness import script


class Cases(unittest.TestCase):
    def test_every_case(self):
        check_cases(self, script("driver", "drive"), predicts=True, jobs=2)
