"""The release's scenarios, logs and images open whole."""

import base64
import json
import os

from tests.compat.release import BUILD, PROGRAM, RELEASE, SCENARIOS, ReleaseTest, losses
from tests.support.e2e import ROOT, Server, last_json

TICKS = 40


class Files(ReleaseTest):
    def test_scenarios_mean_what_they_did(self):
        self.assertGreater(len(SCENARIOS), 5)
        for scenario in SCENARIOS:
            with self.subTest(scenario.name):
                self.call(PROGRAM, "run", scenario, "--ticks", 0, "--record", "then.log", "--overwrite")
                self.orrery("run", scenario, "--ticks", 0, "--record", "now.log", "--overwrite")
                then, now = (self.read_lines(log)[0]["scenario"] for log in ("then.log", "now.log"))
                self.assertEqual(losses(then, now), [])

    def logs(self):
        for scenario in SCENARIOS:
            log = self.dir / f"{scenario.stem}.log.zst"
            # An expectation may fail in so short a run.
            self.assertIn(self.released("run", scenario, "--ticks", TICKS, "--record", log).returncode,
                          (0, 1))
            yield log
        for fixture in RELEASE.glob("tests/fixtures/logs/*"):
            yield self.write(fixture.name, fixture.read_bytes())

    def test_logs_verify_and_resume_and_verify_again(self):
        for log in self.logs():
            with self.subTest(log.name):
                found = self.orrery_json("replay", log)
                self.assertTrue(found["verified"] and found["complete"])
                alone = self.orrery("replay", log, "--json", status=None,
                                    env={**os.environ, "ORRERY_REVISIONS": "."})
                self.assertEqual(last_json(alone.stdout).get("drift", {}).get("unusable_keyframes", 0), 0)
                server = self.serve("--resume", log, "--ticks", 2)
                self.assertEqual(server.wait(), 0, server.stderr)
                self.assertEqual(self.orrery_json("replay", log)["compared"], found["compared"] + 2)

    def save_image(self, scenario):
        """From the middle of a match, as its server gives it to a client."""
        self.released("run", scenario, "--ticks", TICKS, "--record", "a.log", "--overwrite")
        server = Server([PROGRAM, "serve", "--resume", self.dir / "a.log", "--listen", "127.0.0.1:0"])
        self.addCleanup(server.close)
        client = self.join(server, "visitor", image=True)
        piece = client.expect("image")
        image = base64.b64decode(piece["data"])
        while len(image) < piece["size"]:
            image += base64.b64decode(client.expect("image")["data"])
        server.stop()
        return self.write("image", image)

    def test_a_match_starts_from_an_image_or_any_tick_of_a_log(self):
        for scenario in SCENARIOS:
            with self.subTest(scenario.name):
                for start in [self.save_image(scenario)], ["a.log", "--from", TICKS - 3]:
                    ran = self.orrery_json("run", *start, "--ticks", 5, "--record", "b.log", "--overwrite")
                    self.assertEqual(self.orrery_json("replay", "b.log")["hash"], ran["hash"])
                    self.assertGreater(ran["ticks"], TICKS)

    def test_images_keep_every_field(self):
        for name, tree, library in ("then", RELEASE, RELEASE / "build/sim.o"), ("now", ROOT,
                                                                                BUILD / "liborrery.a"):
            self.call("cc", ROOT / "tests/compat/print_image.c", f"-I{tree}/sim", library, "-lm", "-o", name)
        for scenario in SCENARIOS:
            with self.subTest(scenario.name):
                image = self.save_image(scenario)
                then, now = (json.loads(self.call(f"./{name}", image)) for name in ("then", "now"))
                self.assertTrue(then["players"] and then["tick"] >= TICKS)
                self.assertEqual(losses(then, now)[:10], [])
