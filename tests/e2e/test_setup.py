"""mk/setup.sh, against stand-ins for node and apt that install nothing."""

import os
import shutil
import subprocess

from tests.support.e2e import ROOT, OrreryTest

LIST = """\
web node:18 nodejs Node.js 18 or later
web run:orrery-test-tool tool a tool
"""


class Setup(OrreryTest):
    def setUp(self):
        super().setUp()
        (self.dir / "bin").mkdir()
        for name in ("sh", "env", "sed", "grep", "cut", "sort", "xargs", "echo", "dirname", "id", "cp"):
            (self.dir / "bin" / name).symlink_to(shutil.which(name))
        shutil.copy(ROOT / "mk" / "setup.sh", self.dir)
        self.write("packages.txt", LIST)
        self.script("bin/sudo", '"$@"')
        self.script("bin/apt-get",
                    'case $* in *nodejs*) cp packaged/* bin;; *tool) cp packaged/*tool bin;; esac')
        (self.dir / "packaged").mkdir()
        self.script("packaged/orrery-test-tool", "")

    def script(self, name, text):
        self.write(name, f"#!/bin/sh\n{text}\n").chmod(0o755)

    def set_up(self, packaged_node, packaged_tool="1:2.0-1"):
        self.script("packaged/node", f"echo v{packaged_node}")
        self.script("bin/apt-cache", f"""case $2 in nodejs) echo '  Candidate: {packaged_node}~dfsg-1';;
                                                    *) echo '  Candidate: {packaged_tool}';; esac""")
        return subprocess.run(["./setup.sh", "web"], cwd=self.dir, text=True, capture_output=True,
                              env={**os.environ, "PATH": str(self.dir / "bin")})

    def assert_refused(self, done, *words):
        self.assertEqual(done.returncode, 1)
        for word in words:
            self.assertIn(word, done.stderr)
        self.assertFalse((self.dir / "bin" / "orrery-test-tool").exists())

    def test_a_node_that_is_new_enough_is_installed(self):
        self.assertEqual(self.set_up("18.19.0").returncode, 0)
        self.assertTrue((self.dir / "bin" / "node").exists())

    def test_an_old_package_is_told_before_anything_is_installed(self):
        self.assert_refused(self.set_up("12.22.9"), "Node.js 18 or later")

    def test_an_old_node_on_the_path_is_named(self):
        self.script("bin/node", "echo v12.22.9")
        self.assert_refused(self.set_up("12.22.9"), "Node.js 18 or later", "v12.22.9")

    def test_a_node_from_elsewhere_will_do(self):
        self.script("bin/node", "echo v22.1.0")
        self.assertEqual(self.set_up("12.22.9").returncode, 0)

    def test_a_package_that_apt_lacks_is_named(self):
        self.assert_refused(self.set_up("18.19.0", "(none)"), "- a tool")
