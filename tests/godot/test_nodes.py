"""The add-on's nodes: users' scenes, the rules' fields and events, controls, shapes and large planets."""

from contextlib import closing

from tests.clients.slow_link import SlowLink
from tests.godot.harness import GodotTest, run, script
from tests.support.e2e import ROOT
from tests.support.rules import MODULES, PELLET

PLANET = {"planets": [{"radius": 60}], "spawns": [{"at": {"lat_deg": 0}}]}
ATHLETE = {**PLANET, "rules": str(MODULES / "athlete.wasm"), "buttons": ["sprint", "dash", "crouch", "jet"],
           "axes": [*"abcdefg", "pace"]}


def prop(name, kind, lon_deg, **more):
    return {"name": name, "kind": kind, "shape": {"box": [1, 1, 1]}, "at": {"lon_deg": lon_deg}, **more}


class Nodes(GodotTest):
    def test_scenes_are_chosen_by_appearance_name_and_kind_and_follow_events(self):
        self.host({**PLANET, "entities": [
            prop("crate", "body", 3), prop("rock", "body", 6), prop("pad", "zone", 18),
            prop("gem", "body", 9, appearance={"style": "shiny"}),
            prop("post", "static", 12, appearance={"scene": "lamp", "style": "shiny"}),
            prop("wall", "static", 15, appearance={"scene": "res://demo/car.tscn"})]})
        self.play("nodes", "scenes")

    def test_fields_and_events_reach_a_scripts_variables_and_signals(self):
        for base in "OrreryEntity", "Node3D":
            self.host({**PLANET, "rules": str(MODULES / "steward.wasm"), "templates": {"pellet": PELLET},
                       "entities": [prop("crate", "body", 3)]})
            self.play("nodes", "fields", base)

    def test_buttons_and_axes_come_from_the_input_map(self):
        self.host(ATHLETE)
        self.play("nodes", "controls")

    def test_a_rules_dash_is_predicted(self):
        with closing(SlowLink(self.host(ATHLETE).port, round_trip=0.6)) as link:
            self.play("nodes", "dash", address=link.address)

    def test_everything_has_default_looks(self):
        for name in "playground", "galaxy":
            self.host(ROOT / "scenarios" / f"{name}.json")
            self.play("nodes", "models")

    def test_every_shape_has_its_size_and_faces_out(self):
        run(script("nodes", "shapes"))

    def test_the_origin_floats_on_a_planet_of_earths_size(self):
        self.host({"planets": [{"radius": 6.4e6, "terrain": {"height": 6, "wavelength": 200}}],
                   "spawns": [{"at": {"lat_deg": 30}}],
                   "entities": [prop("post", "static", 0, at={"lat_deg": 30.0001})]})
        self.play("nodes", "large_planet")

    def test_a_height_map_and_a_named_mesh_are_drawn(self):
        hills = {"height": 5, "height_map": {"columns": 4, "samples": [0, 50000, 60000, 9000] * 2}}
        sail = {"points": [[0, 0, 0], [2, 0, 0], [0, 3, 0]], "triangles": [[0, 1, 2]]}
        self.host({**PLANET, "planets": [{"radius": 60, "terrain": hills}], "meshes": {"sail": sail},
                   "entities": [prop("sail", "static", 20, shape={"mesh": "sail"})]})
        self.play("nodes", "height_map")

    def test_a_saved_scenario_is_drawn(self):
        self.host(PLANET, "--watch")
        self.play("nodes", "reloading", save=lambda: self.write("world.json", {"planets": [{"radius": 30}]}))
