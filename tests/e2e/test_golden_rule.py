"""The rule that ties golden hashes to the physics revision, tried in a repository of its own."""

import shutil
import subprocess

from tests.determinism.golden import GOLDEN, judge
from tests.support.e2e import ROOT, OrreryTest


def results(physics=1, scenario="s", hashes="h"):
    return {"physics": physics, "scenes": {"walk": {"scenario": scenario, "hashes": hashes}}}


class GoldenRule(OrreryTest):
    def git(self, *args):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        return subprocess.check_output(["git", *identity, *args], cwd=self.dir, text=True,
                                       stderr=subprocess.DEVNULL)

    def commit(self, golden):
        self.write(GOLDEN, golden)
        self.git("add", GOLDEN)
        self.git("commit", "--no-gpg-sign", "-m", "Store hashes")

    def setUp(self):
        super().setUp()
        (self.dir / GOLDEN).parent.mkdir(parents=True)
        self.git("init")
        self.commit(results())
        (self.dir / "mk").mkdir()
        shutil.copy(ROOT / "mk" / "release.sh", self.dir / "mk")
        self.write("mk/releases.txt", f"0.1.0 1 {self.git('rev-parse', 'HEAD')}")

    def test_the_same_hashes_pass(self):
        self.assertIsNone(judge(self.dir, results(), rewrite=False))

    def test_a_changed_hash_fails_and_cannot_be_stored(self):
        for rewrite in (False, True):
            self.assertIn("raise ORR_PHYSICS_REVISION", judge(self.dir, results(hashes="other"), rewrite))

    def test_editing_the_file_does_not_hide_a_change(self):
        self.commit(results(hashes="other"))
        self.assertIn("raise ORR_PHYSICS_REVISION", judge(self.dir, results(hashes="other"), rewrite=False))

    def test_a_new_revision_or_scene_passes_once_stored(self):
        for now in (results(physics=2, hashes="other"), results(scenario="edited", hashes="other")):
            self.assertIn("run `make golden`", judge(self.dir, now, rewrite=False))
            self.assertIsNone(judge(self.dir, now, rewrite=True))
            self.assertIsNone(judge(self.dir, now, rewrite=False))

    def test_a_revision_may_change_until_it_is_released(self):
        self.commit(results(physics=2, hashes="first"))
        changed = results(physics=2, hashes="second")
        self.assertIn("run `make golden`", judge(self.dir, changed, rewrite=False))
        self.assertIsNone(judge(self.dir, changed, rewrite=True))
        self.write("mk/releases.txt", f"0.2.0 2 {self.git('rev-parse', 'HEAD')}")
        self.assertIn("released in 0.2.0", judge(self.dir, changed, rewrite=True))
