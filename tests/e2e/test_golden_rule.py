"""The rule that ties golden hashes to the physics revision, tried in a repository of its own."""

import subprocess

from tests.determinism.golden import GOLDEN, judge
from tests.support.e2e import OrreryTest


def results(physics=1, scenario="s", hashes="h"):
    return {"physics": physics, "scenes": {"walk": {"scenario": scenario, "hashes": hashes}}}


class GoldenRule(OrreryTest):
    def git(self, *args):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        subprocess.run(["git", *identity, *args], cwd=self.dir, check=True, capture_output=True)

    def commit(self, golden):
        self.write(GOLDEN, golden)
        self.git("add", GOLDEN)
        self.git("commit", "--no-gpg-sign", "-m", "Store hashes")

    def setUp(self):
        super().setUp()
        (self.dir / GOLDEN).parent.mkdir(parents=True)
        self.git("init")
        self.commit(results())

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
            self.assertIn("Run `make golden`", judge(self.dir, now, rewrite=False))
            self.assertIsNone(judge(self.dir, now, rewrite=True))
            self.assertIsNone(judge(self.dir, now, rewrite=False))
