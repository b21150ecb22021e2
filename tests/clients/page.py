"""Plays the cases with the game page, for clients/web/tests/cases.js, which holds the browser.

Its driver only asks that test, on the port $PAGE_PORT, for a page, and repeats what it hears.
"""

import sys
import unittest

from tests.clients.runner import check_cases

DRIVER = """
import os, socket
link = socket.create_connection(("127.0.0.1", int(os.environ["PAGE_PORT"])))
link.sendall(os.environ["ORRERY_CASE"].encode() + b"\\n")
for line in link.makefile():
    print(line, end="", flush=True)
"""


class Page(unittest.TestCase):
    def test_page(self):
        check_cases(self, [sys.executable, "-S", "-c", DRIVER], predicts=True, jobs=2)
