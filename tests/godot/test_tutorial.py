"""The zip and the tutorial's own code, in an empty project. With $PICTURE it is also drawn, to that file."""

import os
import re
import shutil
import subprocess
import zipfile

from tests.docs.page import Page
from tests.godot.harness import BUILD, GODOT, GodotTest, running
from tests.support.e2e import ROOT

ZIP = max(BUILD.glob("orrery-godot-*.zip"), key=os.path.getmtime)
PROJECT = """config_version=5
[application]
run/main_scene="res://main.tscn"
[autoload]
Watcher="*res://watcher.gd"
[rendering]
renderer/rendering_method="gl_compatibility"
anti_aliasing/quality/msaa_3d=2
"""
SCENE = """[gd_scene format=3]
[ext_resource type="Script" path="res://main.gd" id="1"]
[node name="Main" type="Node3D"]
script = ExtResource("1")
"""
ON_A_SCREEN = ["xvfb-run", "--auto-servernum", GODOT, "--audio-driver", "Dummy", "--resolution", "960x540"]


def tutorial():
    blocks = Page(ROOT / "docs/godot.md").blocks
    return next(block.text for block in blocks if block.language == "gdscript")


def reports(lines):
    return (line for line in lines if line.startswith("< "))


class Tutorial(GodotTest):
    def setUp(self):
        super().setUp()
        self.project = self.dir / "my game"
        with zipfile.ZipFile(ZIP) as archive:
            archive.extractall(self.project)

    def test_two_players_meet_on_a_planet_in_under_30_lines(self):
        self.assertLess(len(tutorial().splitlines()), 30)
        server = self.serve("--datagrams")
        (self.project / "main.gd").write_text(tutorial().replace("7777", str(server.port)))
        (self.project / "main.tscn").write_text(SCENE)
        (self.project / "project.godot").write_text(PROJECT)
        shutil.copy(ROOT / "clients/godot/tests/watcher.gd", self.project)
        headless = [GODOT, "--headless"]
        with running([*headless, "--editor"], cwd=self.project) as editor:
            self.assertTrue(any("DONE" in line and "loading_editor_layout" in line for line in editor))
        first = ON_A_SCREEN if "PICTURE" in os.environ else headless
        with running(first, ["V-Sync"], cwd=self.project) as watcher:
            self.join(server, snapshots=False, role="spectator", since=0).expect("events")
            with running([*headless, "--", "walker"], cwd=self.project) as walker:
                self.assertEqual(next(reports(walker)), "< sees true")
                self.assertEqual(next(reports(watcher)), "< sees true")
                self.assertEqual(next(reports(watcher)), "< saw it walk")

    def test_the_zip_holds_only_the_add_on(self):
        self.assertEqual([path.name for path in self.project.glob("*/*")], ["orrery"])
        plugin = (self.project / "addons/orrery/plugin.cfg").read_text()
        self.assertRegex(plugin, r'version="\d+\.\d+\.\d+"')

    def test_the_windows_library_has_its_entry_and_needs_only_windows(self):
        manifest = (self.project / "addons/orrery/orrery.gdextension").read_text()
        library = self.project / "addons/orrery" / re.search(r'\nwindows.* = "(.*)"', manifest)[1]
        headers = subprocess.check_output(["x86_64-w64-mingw32-objdump", "-p", library], text=True)
        self.assertIn(re.search(r'entry_symbol = "(.*)"', manifest)[1], headers)
        self.assertEqual(set(re.findall(r"DLL Name: (.*)", headers)), {"KERNEL32.dll", "msvcrt.dll"})
