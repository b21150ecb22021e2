"""Scenes that Godot exports, as scenarios and as glTF, judged by Godot's own physics."""

import ctypes
import json
import shutil
import subprocess
from pathlib import Path

from tests.godot.harness import BUILD, GODOT, LONGEST_RUN, GodotTest, running
from tests.support.e2e import ORRERY

ADDON = "addons/orrery/export"
FAR_PLANET = {"planets": [{"center": [0, -1000, 0], "radius": 1}]}


class Vector(ctypes.Structure):
    _fields_ = [(axis, ctypes.c_double) for axis in "xyz"]


class Query(ctypes.Structure):
    _fields_ = [("mask", ctypes.c_uint32), ("ignore", ctypes.c_uint32), ("at", ctypes.c_void_p),
                ("ticks_ago", ctypes.c_uint32)]


class Hit(ctypes.Structure):
    _fields_ = [("entity", ctypes.c_uint32), ("planet", ctypes.c_uint32), ("distance", ctypes.c_double),
                ("position", Vector), ("normal", Vector)]


def cast(image, rays):
    """How far each ray gets in a saved world, or -1."""
    sim = ctypes.CDLL(str(max(Path(ORRERY).parent.glob("liborrery.so.*"))))
    sim.orr_load_image.restype, sim.orr_cast.restype = ctypes.c_void_p, ctypes.c_bool
    world = ctypes.c_void_p(sim.orr_load_image(image, ctypes.c_size_t(len(image)), None))
    query, hit = Query(mask=0xffffffff), Hit()
    distances = []
    for ray in rays:
        found = sim.orr_cast(world, ctypes.byref(query), Vector(*ray["origin"]), Vector(*ray["way"]),
                             ctypes.c_double(0), ctypes.byref(hit))
        distances.append(hit.distance if found and hit.entity else -1)
    sim.orr_destroy_world(world)
    return distances


class ExportTest(GodotTest):
    """Each test has a project of its own, with only the exporter in it."""

    def godot(self, script, *arguments):
        return [GODOT, "--headless", "--no-header", "--fixed-fps", "60", "--quit-after", "2000",
                "--path", self.dir, "--script", f"res://{script}.gd", "--", *arguments]

    def build(self, scene, *questions, engine="DEFAULT", may_say=()):
        self.write("project.godot", f'config_version=5\n[physics]\n3d/physics_engine="{engine}"\n')
        for folder in ADDON, "tests/export":
            shutil.copytree(BUILD / "project" / folder, self.dir / folder, dirs_exist_ok=True)
        with running(self.godot("tests/export/oracle", scene, *questions), may_say) as lines:
            list(lines)
        return json.loads((self.dir / "answers.json").read_text())

    def export(self, *arguments, status=0):
        done = subprocess.run(self.godot(f"{ADDON}/cli", *arguments), capture_output=True, text=True,
                              timeout=LONGEST_RUN)
        self.assertEqual(done.returncode, status, done.stderr)
        self.assertNotIn("SCRIPT ERROR", done.stderr)
        return done.stderr

    def scenario(self, path="level.json"):
        """Returns it with the notes."""
        notes = self.export("level.tscn", path)
        self.orrery("check", path)
        return json.loads((self.dir / path).read_text()), notes.splitlines()

    def expect(self, scenario, *expectations, path="test.json", **more):
        done = self.orrery("run", self.write(path, {**scenario, **more, "expect": expectations}), status=None)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def assert_rays_agree(self, scenario, rays):
        self.orrery("run", self.write("rays.json", scenario), "--ticks", 0, "--save-image", "rays.img",
                    "--overwrite")
        by_node = {}
        for ray, distance in zip(rays, cast((self.dir / "rays.img").read_bytes(), rays)):
            by_node.setdefault(ray["near"], []).append((ray["distance"], distance))
        for node, pairs in by_node.items():
            # A ray that grazes something round may meet its facets much sooner or later.
            is_round = any(word in node for word in ("Sphere", "Capsule", "Cylinder", "Table"))
            wrong = [pair for pair in pairs if abs(pair[0] - pair[1]) > (0.1 if is_round else 0.005)]
            self.assertLessEqual(len(wrong), 3 if is_round else 0, f"{node}: {wrong}")
            self.assertGreater(sum(godots > 0 for godots, _ in pairs), 5, node)
        return len(by_node)


def near(value, within=0.05):
    return {"near": value, "within": within}


class Scenarios(ExportTest):
    def test_every_shape_is_where_godot_has_it_however_it_is_transformed(self):
        rays = self.build("shapes", "rays")["rays"]
        scenario, _ = self.scenario()
        self.assertEqual(self.assert_rays_agree(scenario, rays), 35)
        self.expect(scenario, {"entity": "ada", "at": 200, "grounded": True},
                    entities=scenario["entities"] + [{"name": "ada", "kind": "player"}])
        shapes = {entity["name"]: entity["shape"] for entity in scenario["entities"]}
        self.assertEqual(shapes["PlainCapsule"], {"capsule": [0.8, 4]})
        self.assertEqual(shapes["MirroredBox"]["compound"][0]["shape"], {"box": [3, 1, 2]})
        self.assertEqual([len(shapes[name]["compound"]) for name in ("Paving", "Paving_2")], [256, 44])
        for name in "PlainConcave", "MirroredConcave", "ShearedConcave", "Wall":
            mesh = scenario["meshes"][shapes[name]["mesh"]]
            corners = ([mesh["points"][i] for i in triangle] for triangle in mesh["triangles"])
            self.assertGreater(sum(a[i] * (b[i - 2] * c[i - 1] - b[i - 1] * c[i - 2])
                                   for a, b, c in corners for i in range(3)), 0, f"{name} is inside out")

    def test_a_flat_level_plays_as_it_was_meant(self):
        rests = self.build("yard", "rests")["rests"]
        scenario, _ = self.scenario()
        named = {entity["name"]: entity for entity in scenario["entities"]}
        self.assertEqual([named["Crate"][key] for key in ("mass", "color", "appearance", "data")],
                         [12.5, "#3080c0", {"node": "./Crate", "scene": "crate"}, {"loot": ["gem", 2]}])
        self.assertEqual((scenario["buttons"], named["Frozen"]["kind"]), (["fire"], "static"))
        players = [{"name": "ada", "kind": "player"},
                   {"name": "bob", "kind": "player", "position": [25, 1, 0]}]
        named["Truck"]["driver"] = "bob"
        script = [{"tick": 30, "entity": "ada", "jump": True}, {"tick": 120, "entity": "ada", "move": [0, 1]},
                  {"tick": 60, "entity": "bob", "move": [0, 1]}]
        self.expect(
            scenario,
            *({"entity": ours, "at": 180, **dict(zip("xyz", map(near, rests[godots])))}
              for ours, godots in (("Crate_2", "Crate"), ("Debris", "Debris"))),
            {"entity": "Leaf", "at": 180, "y": near(rests["Leaf"][1], 0.6), "inside": "Updraft"},
            {"entity": "Ball", "by": [70, 120], "y": {"above": 2.5}},
            {"entity": "Ghost", "at": 180, "y": near(-0.6)},
            {"entity": "Cork", "by": 120, "y": {"above": 8}},
            {"entity": "Lift", "at": 55, "y": near(1)}, {"entity": "Lift", "at": 120, "y": near(4, 0.1)},
            {"entity": "Ferry", "at": 60, "x": near(4, 0.1), "y": near(5)},
            {"entity": "Truck", "at": 180, "wheels_down": 4, "x": near(20, 0.2), "z": {"above": -14}},
            {"entity": "Buggy", "at": 180, "wheels_down": 4},
            {"entity": "ada", "at": 20, "on": "Floor", "x": near(3), "y": near(0.9), "z": near(4)},
            {"entity": "ada", "by": 100, "y": {"above": 2.8}},
            {"entity": "ada", "at": 180, "x": {"below": -2}, "z": near(4)},
            entities=scenario["entities"] + players, script=script)

    def test_a_cars_tuning_is_the_default_in_proportion(self):
        self.build("yard")
        truck = next(one["tuning"] for one in self.scenario()[0]["entities"] if one["name"] == "Truck")
        default = json.loads(self.orrery("check", "level.json", "--print").stdout)["car"]
        for key in "mass", "wheel_mass", "stiffness", "damping", "drive_torque", "brake_torque", "drag":
            self.assertAlmostEqual(truck[key], default[key] / 4)
        self.assertEqual([round(truck[key], 4) for key in ("track", "wheelbase", "wheel_radius")],
                         [1.8, 2.8, 0.4])
        self.assertEqual(truck["driven_wheels"], "rear")

    def test_joints_hold_bodies_where_both_of_godots_engines_do(self):
        for engine in "GodotPhysics3D", "Jolt Physics":
            with self.subTest(engine):
                rests = self.build("joints", "rests", engine=engine, may_say=["job system"])["rests"]
                scenario, _ = self.scenario()
                self.assertEqual(scenario["planets"][0]["center"][1], -scenario["planets"][0]["radius"])
                self.assertEqual(len(rests), 10)
                self.expect(scenario, *({"entity": name, "at": 180, "to": place, "distance": {"below": 0.1}}
                                        for name, place in rests.items()))

    def test_planets_spawns_and_files_are_found_from_the_scenarios_folder(self):
        self.build("planets")
        (self.dir / "server").mkdir()
        scenario, notes = self.scenario("server/level.json")
        self.assertEqual((notes, scenario["planets"][1]["terrain"]["height_map"]), ([], "../white.png"))
        self.expect(
            scenario,
            {"entity": "ada", "at": 60, "planet": "Home", "grounded": True, "x": near(0), "y": near(0)},
            {"entity": "ada", "at": 120, "y": {"above": 3}, "x": near(0, 0.3)},
            {"entity": "bob", "at": 60, "planet": "Moon", "grounded": True, "y": near(23.5)},
            {"entity": "Post", "at": 1, "x": near(225), "tilt_deg": {"below": 1}}, path="server/test.json",
            entities=scenario["entities"] + [{"name": name, "kind": "player"} for name in ("ada", "bob")],
            script=[{"tick": 61, "entity": "ada", "move": [0, 1]}])

    def test_what_is_not_carried_over_is_listed_by_node(self):
        self.build("misfits", may_say=["convex hull"])
        scenario, notes = self.scenario()
        for node, words in (
                ("Bowl/Shape", "convex hull"), ("Bowl", "gravity_scale"), ("Bowl", "axis_lock_angular_y"),
                ("Drum/Shape", "prism"), ("Drum", "passes through Inner/Bowl"), ("Egg/Shape", "unevenly"),
                ("Egg", '"when"'), ("Gem/Shape", "outermost"), ("Gem/Aura", "wind"), ("Gem/Aura", "stays"),
                ("Belt", "linear_velocity"), ("Ray/Shape", "SeparationRay"), ("Off/Shape", "disabled"),
                ("Blank/Shape", "no shape"), ("Empty/Shape", "enclose nothing"), ("Fence/Shape", "boundary"),
                ("Enemy", "CharacterBody3D"), ("Stray", "its parent"), ("Statue", "only drawn"),
                ("Cloud", "only drawn"), ("Flag", "SoftBody3D"), ("Loose", "its ends"),
                ("Floppy", "no joint"), ("Door", "its script"), ("Door", 'the animation "open"')):
            self.assertTrue(any(note.startswith(f"Inner/{node}: ") and words in note for note in notes), node)
        self.assertTrue(any(note.startswith("Player: ") and "passes through" in note for note in notes))
        self.assertFalse([note for note in notes if "Floor" in note or "Skipped" in note])
        self.assertEqual(scenario["entities"][-1]["position"], [30, 5, 0], "the door's script has run")
        self.expect(scenario, {"entity": "ada", "at": 60, "on": "Floor"},
                    entities=scenario["entities"] + [{"name": "ada", "kind": "player"}])
        self.export("level.tscn", "level.json", "--strict", status=1)

    def test_bad_arguments_are_explained(self):
        self.build("planets")
        self.export("level.tscn", "level.json", "--strict")
        for arguments, cause in ((["level.tscn"], "usage"), (["level.tscn", "level.tscn"], "usage"),
                                 (["none.tscn", "a.json"], "cannot be loaded"),
                                 (["level.tscn", "none/a.json"], "cannot be written")):
            self.assertIn(cause, self.export(*arguments, status=2))

    def test_the_editors_menu_writes_the_same_scenario(self):
        self.build("yard")
        wanted, notes = self.scenario()
        for name in "plugin.cfg", "plugin.gd":
            shutil.copy(BUILD / "project/addons/orrery" / name, self.dir / "addons/orrery")
        (self.dir / ADDON / "level.gd").unlink()  # it needs the rest of the add-on
        self.write("tests/export/plugin.cfg", '[plugin]\nname="Test"\ndescription=""\nauthor=""\nversion=""\n'
                                              'script="editor.gd"\n')
        self.write("project.godot", 'config_version=5\n[editor_plugins]\nenabled=PackedStringArray('
                                    '"res://addons/orrery/plugin.cfg", "res://tests/export/plugin.cfg")\n')
        (self.dir / "level.json").unlink()
        with running([GODOT, "--headless", "--editor", "--path", self.dir], may_say=["leaked"]) as lines:
            self.assertEqual([line[2:] for line in lines if line.startswith("- ")], notes)
        self.assertEqual(json.loads((self.dir / "level.json").read_text()), wanted)

    def test_a_levels_own_nodes_follow_the_server(self):
        self.build("yard")
        self.scenario()
        self.host(self.dir / "level.json")
        self.play("export/level", "follow")


class Gltf(ExportTest):
    def level(self, file, **options):
        mesh = {"mesh": {"file": file, **options}}
        return {**FAR_PLANET, "entities": [{"kind": "static", "position": [0, 0, 0], "shape": mesh}]}

    def test_what_is_drawn_is_read_where_godot_has_it(self):
        rays = self.build("art", "gltf", "solidify", "rays")["rays"]
        named = [ray for ray in rays if "-col" in ray["near"]]
        others = [ray for ray in rays if ray not in named]
        for file in "level.gltf", "level.glb":
            self.assertEqual(self.assert_rays_agree(self.level(file), rays), 11)
            self.assertEqual(self.assert_rays_agree(self.level(file, suffixes=True), named), 3)
            self.assertEqual(set(cast((self.dir / "rays.img").read_bytes(), others)), {-1})

    def test_collision_shapes_are_read_where_godot_has_them(self):
        rays = self.build("colliders", "gltf", "rays")["rays"]
        for file in "level.gltf", "level.glb":
            self.assertEqual(self.assert_rays_agree(self.level(file, colliders=True), rays), 24)

    def test_a_height_map_that_godot_cannot_write_is_named(self):
        self.build("shapes", "gltf", may_say=["HeightMapShape3D"])
        said = self.orrery("check", self.write("s.json", self.level("level.glb", colliders=True)), status=2)
        self.assertIn("height map", said.stderr)
