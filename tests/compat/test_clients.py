"""The release's clients pass their own tests against today's server."""

import os
import re
import shutil
import sys

from tests.compat.release import RELEASE, ReleaseTest
from tests.support.e2e import ROOT


class Clients(ReleaseTest):
    def passes(self, *suites):
        names = (f"tests.e2e.test_{suite}" for suite in suites)
        self.call(sys.executable, "-B", "-m", "unittest", *names, cwd=RELEASE, PYTHONDONTWRITEBYTECODE="1")

    def test_python(self):
        self.passes("python_client")

    def test_plain_sockets_and_http(self):
        # Not rooms.Resuming, which expects a restart to lose the events that today's server keeps.
        self.passes("serve", "transports", "directory", "access", "rooms.Refereeing", "rooms.Recording")

    def test_c(self):
        sources = [RELEASE / "clients/c/example/walk.c", *RELEASE.glob("clients/c/*.c")]
        self.call("cc", "-D_GNU_SOURCE", f"-I{RELEASE}", f"-I{RELEASE}/sim", f"-I{RELEASE}/clients/c",
                  *sources,
                  *self.call("pkg-config", "--cflags", "--libs", "libcjson").split(), "-lm", "-o", "walk")
        said = self.call("./walk", self.serve("--lockstep", "--ticks", 30).address)
        self.assertGreater(len(set(re.findall(r"(?m)^[-\d. ]+$", said))), 20)

    def test_typescript(self):
        library = shutil.copytree(RELEASE / "clients/typescript", self.dir / "clients/typescript")
        (self.dir / "clients/node_modules").symlink_to(ROOT / "node_modules")
        tools = f"{ROOT}/node_modules/.bin{os.pathsep}{os.environ['PATH']}"
        self.call("tsc", "--noCheck", cwd=library, PATH=tools)
        said = self.call("node", "--test-reporter=tap", "clients/typescript/tests/test_client.js", PATH=tools)
        self.assertRegex(said, r"# pass [1-9]\d*\n# fail 0\n# cancelled 0\n# skipped 0")
