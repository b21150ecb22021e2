"""The Python library from the checkout, for tests and for the programs that they start."""

import os
import sys
import time

from tests.support.e2e import ROOT, TIMEOUT

os.environ["PYTHONPATH"] = str(ROOT / "clients" / "python")
sys.path.insert(0, os.environ["PYTHONPATH"])

from orrery_client import Client, OrreryError, create_room, find_room  # noqa: E402

__all__ = ["Client", "OrreryError", "create_room", "find_room", "until"]


def until(client, **wanted):
    """Skips to the next message that has these fields."""
    deadline = time.monotonic() + TIMEOUT
    while (left := deadline - time.monotonic()) > 0 and (message := client.receive(left)):
        if wanted.items() <= message.items():
            return message
    raise AssertionError(f"timed out waiting for {wanted}")
