"""A server whose allocations a test can make fail: see tests/faults/scarce_memory.c."""

import mmap

from tests.support.e2e import ORRERY, Server
from tests.support.network import WITH_SECRET

# Small blocks that only the stack knows of are not freed when a failed allocation unwinds it.
MAY_LEAK = {"ASAN_OPTIONS": "exitcode=99:detect_leaks=0"}


class ScarceServer(Server):
    def __init__(self, directory, *flags, **environment):
        path = directory / "countdown"
        path.write_bytes(bytes(4))
        with path.open("r+b") as file:
            self._countdown = memoryview(mmap.mmap(file.fileno(), 4)).cast("I")
        super().__init__([f"{ORRERY}-scarce-memory", "serve", *flags, "--listen", "127.0.0.1:0"],
                         cwd=directory, env={**WITH_SECRET, **environment, "FAIL_ALLOCATION": str(path)})

    def fail_allocation(self, number):
        """Makes that one of the large allocations from now on fail, or with 0 none. Returns whether the one
        that was last asked for has failed."""
        failed, self._countdown[0] = self._countdown[0] == 0, number
        return failed
