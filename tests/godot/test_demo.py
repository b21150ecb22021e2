"""The demo's two games, served as `make godot` serves them."""

import json
import shutil

from tests.godot.harness import BUILD, GODOT, run, running, script
from tests.support.e2e import ORRERY, ROOT, OrreryTest

PLUGIN = '[plugin]\nname="test"\ndescription=""\nauthor=""\nversion=""\nscript="editor.gd"\n'


class Demo(OrreryTest):
    def play(self, game):
        run(["clients/godot/demo.sh", ORRERY, *script("demo", game)], cwd=ROOT)

    def test_walking_jumping_and_driving_in_the_default_world(self):
        self.play("default_world")

    def test_car_ball(self):
        self.play("car_ball")

    def test_the_editor_opens_it_and_warns_of_mistakes(self):
        project = shutil.copytree(BUILD / "project", self.dir / "project")
        (project / "tests/plugin.cfg").write_text(PLUGIN)
        settings = project / "project.godot"
        settings.write_text(settings.read_text().replace('.cfg"', '.cfg", "res://tests/plugin.cfg"'))
        with running([GODOT, "--headless", "--editor"], cwd=project) as lines:
            report = json.loads(next(line for line in lines if line.startswith("< "))[2:])
        self.assertEqual((report["has_joined"], report["as_saved"]), (False, []))
        warnings = "|".join(report["spoiled"] + report["lone"])
        self.assertRegex(warnings, "HOST:PORT.*at zero.*hop.*OrreryConnection")
