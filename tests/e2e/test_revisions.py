"""Logs of released physics revisions, which the programs of those revisions verify."""

import os

from tests.support.e2e import ROOT, last_json
from tests.support.logs import LogTest
from tests.support.releases import read_releases

FIXTURES = ROOT / "tests" / "fixtures" / "logs"


class Fixtures(LogTest):
    def test_each_released_revision_has_fixtures_and_no_other_has(self):
        kept = {log.name.split("-")[0] for log in FIXTURES.iterdir()}
        self.assertEqual(kept, {f"physics{release.physics}" for release in read_releases(ROOT)})

    def test_every_fixture_verifies(self):
        for log in FIXTURES.iterdir():
            found = self.orrery_json("replay", log)
            self.assertTrue(found["verified"] and found["complete"])
            self.assertGreaterEqual(found["compared"], 60)

    def test_every_fixture_plays_without_its_revision(self):
        for log in FIXTURES.iterdir():
            done = self.orrery("replay", log, "--json", status=None, env={**os.environ, "ORRERY_REVISIONS": "."})
            found = last_json(done.stdout)
            self.assertTrue(found["complete"])
            self.assertEqual(found.get("drift", {}).get("unusable_keyframes", 0), 0)
