"""Meshes and height maps: what is read from their files, and what is said of bad ones."""

import base64
import json
import math
import random
import struct

from tests.support.assets import (CUBE_POINTS, CUBE_QUADS, add_accessor, cube_gltf, embedded, glb,
                                  physics_gltf, png, with_uri)
from tests.support.e2e import OrreryTest, json_lines

CUBE_VERTICES = "".join(f"v {x:.6f} {y:.6f} {z:.6f}\n" for x, y, z in CUBE_POINTS)


def cube_obj(corner=lambda i: str(i + 1)):
    return CUBE_VERTICES + "".join("f " + " ".join(map(corner, quad)) + "\n" for quad in CUBE_QUADS)


def volume(mesh):
    """Negative if the mesh is inside out."""
    total = 0
    for a, b, c in ([mesh["points"][i] for i in triangle] for triangle in mesh["triangles"]):
        total += sum(a[i] * (b[i - 2] * c[i - 1] - b[i - 1] * c[i - 2]) for i in range(3))
    return total / 6


def bounds(mesh):
    return [[round(extreme(axis), 6) for axis in zip(*mesh["points"])] for extreme in (min, max)]


class AssetTest(OrreryTest):
    def check(self, status=0, planet={}, **parts):
        scenario = self.write("s.json", {"planets": [{"radius": 50, **planet}], **parts})
        done = self.orrery("check", scenario, "--print", status=status, cwd="/")
        return done.stderr if status else json.loads(done.stdout)


class Meshes(AssetTest):
    def mesh(self, content, name="m.obj", **options):
        self.write(name, content)
        return self.check(meshes={"m": {"file": name, **options}})["meshes"]["m"]

    def refusal(self, content, name="m.obj"):
        self.write(name, content)
        return self.check(2, meshes={"m": name})

    def test_obj_reads_the_same_however_it_is_spelled(self):
        plain = self.mesh(cube_obj())
        self.assertEqual((len(plain["points"]), len(plain["triangles"]), volume(plain)), (8, 12, 8))
        exported = "# a cube \\\nmtllib a.mtl\no Cube\nvn 0 1 0\nvt 0 1\ns 0\nusemtl None\n"
        for text in (exported + cube_obj(lambda i: f"{i + 1}/1/1") + "l 1 2\nf 1 1 2\nv 7 7 7 1 0 0",
                     cube_obj(lambda i: f"{i - 8}//1"), cube_obj().replace(".", ","),
                     cube_obj().replace("f 1 2", "f 1 \\\n2").replace(" ", "\t ").replace("\n", "\r\n"),
                     "\ufeff" + cube_obj().replace("\n", " # why\r"), cube_obj().encode("utf-16")):
            self.assertEqual(self.mesh(text), plain)

    def test_a_concave_face_is_covered_exactly_from_any_first_corner(self):
        corners = [(0, 0), (0, 3), (3, 3), (3, 0), (2, 0), (2, 2), (1, 2), (1, 0)]
        for first in range(8):
            face = " ".join(str((first + i) % 8 + 1) for i in range(8))
            mesh = self.mesh("".join(f"v {x} 3 {z}\n" for x, z in corners) + f"f {face}")
            areas = [volume({**mesh, "triangles": [triangle]}) for triangle in mesh["triangles"]]
            self.assertAlmostEqual(sum(map(abs, areas)), 7)

    def test_one_object_can_be_taken_and_scaled(self):
        text = "o Floor\nv 0 0 0\nv 9 0 0\nv 0 0 9\nf 1 2 3\no Big Cube\ng sides\n"
        text += cube_obj(lambda i: str(i + 4))
        mesh = self.mesh(text, object="Big Cube", scale=[2, -1, 1])
        self.assertEqual((bounds(mesh), volume(mesh)), ([[-2, -1, -1], [2, 1, 1]], 16))
        self.assertEqual(self.mesh(text, object="sides"), self.mesh(text, object="Big Cube"))
        self.assertIn('no object named "Cube" with faces; did you mean "Big Cube"?',
                      self.check(2, meshes={"m": {"file": "m.obj", "object": "Cube"}}))

    def test_what_entities_take_from_a_file_is_carried_once(self):
        self.write("m.obj", "o Cube\ng Cube\n" + cube_obj())
        shapes = [{"mesh": {"file": "m.obj", "object": "Cube", "scale": scale}} for scale in (2, 3, 2)]
        read = self.check(entities=[{"kind": "static", "shape": shape} for shape in shapes])
        names = [entity["shape"]["mesh"] for entity in read["entities"]]
        self.assertEqual([volume(read["meshes"][name]) for name in names], [64, 216, 64])
        self.assertEqual(len(read["meshes"]), 2)

    def test_a_mistyped_name_gets_a_suggestion(self):
        self.write("m.obj", cube_obj())
        body = {"kind": "body", "shape": {"hull": "rokc"}}
        self.assertIn('did you mean "rock"?', self.check(2, meshes={"rock": "m.obj"}, entities=[body]))

    def test_gltf_reads_the_same_in_each_container(self):
        document, buffer = cube_gltf([{"mesh": 0}])
        self.write("a b.bin", buffer)
        mesh = self.mesh(glb(document, buffer), "m.glb")
        self.assertEqual((len(mesh["points"]), volume(mesh)), (8, 8))
        self.assertEqual(self.mesh(embedded(document, buffer), "m.gltf"), mesh)
        self.assertEqual(self.mesh(with_uri(document, "a%20b.bin"), "m.gltf"), mesh)

    def test_gltf_nodes_place_their_meshes(self):
        half = math.sqrt(0.5)
        model = glb(*cube_gltf([
            {"name": "arm", "children": [1], "translation": [0, 10, 0], "rotation": [0, half, 0, half]},
            {"mesh": 0, "translation": [5, 0, 0], "scale": [3, 1, 1]},
            {"name": "mirrored", "mesh": 0, "matrix": [-1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 20, 0, 0, 1]}]))
        self.assertAlmostEqual(volume(self.mesh(model, "m.glb")), 32)
        self.assertEqual(bounds(self.mesh(model, "m.glb", object="arm")), [[-1, 9, -8], [1, 11, -2]])
        self.assertEqual(bounds(self.mesh(model, "m.glb", object="mirrored")), [[19, -1, -1], [21, 1, 1]])

    def test_gltf_strips_fans_sparse_and_quantised_points(self):
        document, _ = cube_gltf([{"mesh": 0}])
        document["bufferViews"] = [{"buffer": 0, "byteLength": 24}]
        sparse = {"count": 1, "indices": {"bufferView": 0, "byteOffset": 12, "componentType": 5121},
                  "values": {"bufferView": 0, "byteOffset": 13}}
        document["accessors"] = [{"bufferView": 0, "componentType": 5120, "normalized": True, "count": 4,
                                  "type": "VEC3", "sparse": sparse}]
        buffer = struct.pack("<16b8x", 0, 0, 0, 127, 0, 0, 0, -128, 0, 5, 5, 5, 3, 0, 0, 127)
        for mode, triangles in ((5, [[0, 1, 2], [1, 3, 2]]), (6, [[0, 1, 2], [0, 2, 3]])):
            document["meshes"][0]["primitives"] = [{"attributes": {"POSITION": 0}, "mode": m}
                                                   for m in (1, mode)]
            self.assertEqual(self.mesh(glb(document, buffer), "m.glb"),
                             {"points": [[0, 0, 0], [1, 0, 0], [0, -1, 0], [0, 0, 1]],
                              "triangles": triangles})

    def test_a_face_is_in_every_group_that_its_line_names(self):
        text = CUBE_VERTICES + "g Deck\nf 1 2 3\ng Rail\tDeck  Rail \nf 5 6 7\ng Rail\nf 2 3 4\ng\nf 4 5 6\n"
        for name, count in (("Deck", 2), ("Rail", 2), ("Rail\tDeck  Rail", 1)):
            self.assertEqual(len(self.mesh(text, object=name)["triangles"]), count, name)

    def instanced(self, node, **attributes):
        document, buffer = cube_gltf([{"mesh": 0, **node}])
        for key, accessor in attributes.items():
            attributes[key], buffer = add_accessor(document, buffer, *accessor, normalized=accessor[1] == "h")
        document["nodes"][0]["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": attributes}}
        return glb({**document, "extensionsRequired": ["EXT_mesh_gpu_instancing"]}, buffer)

    def test_instances_are_scaled_turned_and_moved_within_their_node(self):
        model = self.instanced({"translation": [0, 100, 0], "scale": [2, 2, 2]},
                               TRANSLATION=("VEC3", "f", [10, 0, 0, -10, 0, 0]),
                               ROTATION=("VEC4", "h", [0, 0, 0, 32767, 0, 0, 23170, 23170]),
                               SCALE=("VEC3", "f", [-1, 1, 1, 3, 1, 1]))
        mesh = self.mesh(model, "m.glb")
        self.assertAlmostEqual(volume(mesh), 64 + 192, delta=0.1)
        self.assertEqual([[round(v, 2) for v in end] for end in bounds(mesh)], [[-22, 94, -2], [22, 106, 2]])
        uneven = self.instanced({}, TRANSLATION=("VEC3", "f", [0] * 6), SCALE=("VEC3", "f", [1] * 3))
        self.assertIn("SCALE: has 1 elements, but those beside it have 2", self.refusal(uneven, "m.glb"))

    def test_instances_of_nothing_solid_are_refused_when_they_are_too_many(self):
        document, buffer = cube_gltf([{"mesh": 0}])
        document["meshes"][0]["primitives"] = [{"mode": 0}] * 100
        index, buffer = add_accessor(document, buffer, "VEC3", "f", [0] * 150000)
        document["nodes"][0]["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": index}}}
        self.assertIn("use fewer instances", self.refusal(glb(document, buffer), "m.glb"))

    def skinned(self, joint_nodes, top_joint=1):
        """A cube whose bottom follows one joint, and whose top is shared by both through a second set."""
        document, buffer = cube_gltf([{"mesh": 0, "skin": 0, "translation": [999, 0, 0]}, *joint_nodes])
        tops = [CUBE_POINTS[i][1] > 0 for quad in CUBE_QUADS for i in quad]
        attributes = document["meshes"][0]["primitives"][0]["attributes"]
        for key, rows in {"JOINTS_0": [[0, 7, 0, 0]] * 24, "JOINTS_1": [[0, 0, top_joint, 0]] * 24,
                          "WEIGHTS_0": [[127 if top else 255, 0, 0, 0] for top in tops],
                          "WEIGHTS_1": [[0, 0, 127 * top, 0] for top in tops]}.items():
            attributes[key], buffer = add_accessor(document, buffer, "VEC4", "B", sum(rows, []),
                                                   normalized=key[0] == "W")
        identity = [float(i % 5 == 0) for i in range(16)]
        binds, buffer = add_accessor(document, buffer, "MAT4", "f", identity + identity[:13] + [-1, 0, 1])
        return glb({**document, "skins": [{"joints": [1, 2], "inverseBindMatrices": binds}]}, buffer)

    def test_a_skin_places_vertices_by_their_joints_and_not_by_their_node(self):
        for mirror in (1, -1):
            joints = [{"translation": [5, 0, 0], "scale": [mirror, 1, 1], "children": [2]},
                      {"translation": [0, 7, 0]}]
            mesh = self.mesh(self.skinned(joints), "m.glb")
            self.assertEqual(bounds(mesh), [[4, -1, -1], [6, 4, 1]])
            self.assertAlmostEqual(volume(mesh), 20)
        self.assertIn("holds the joint 2, but the skin has 2", self.refusal(self.skinned(joints, 2), "m.glb"))

    def test_default_morph_weights_move_vertices(self):
        document, buffer = cube_gltf([{"name": "own", "mesh": 0, "weights": [1, 1]},
                                      {"name": "usual", "mesh": 0}])
        lift, buffer = add_accessor(document, buffer, "VEC3", "f", [0, 4, 0] * 24)
        document["meshes"][0]["primitives"][0]["targets"] = [{"NORMAL": lift}, {"POSITION": lift}]
        document["meshes"][0]["weights"] = [0, 0.5]
        for name, top in (("own", 5), ("usual", 3)):
            self.assertEqual(bounds(self.mesh(glb(document, buffer), "m.glb", object=name))[1], [1, top, 1])

    def test_only_required_extensions_that_may_bear_on_geometry_are_refused(self):
        document, buffer = cube_gltf([{"mesh": 0}])
        harmless = ["KHR_materials_unlit", "STUDIO_toon_material", "KHR_texture_basisu",
                    "KHR_lights_punctual", "EXT_texture_compression_x", "KHR_mesh_quantization"]
        model = {**document, "extensionsRequired": harmless, "extensionsUsed": ["STUDIO_lattice"]}
        self.assertEqual(volume(self.mesh(glb(model, buffer), "m.glb")), 8)
        for name in ("STUDIO_lattice", "CESIUM_RTC", "EXT_meshopt_compression", "STUDIO_mesh_from_texture"):
            model["extensionsRequired"] = [*harmless, name]
            self.assertIn(f"{name} is not read", self.refusal(glb(model, buffer), "m.glb"))

    def test_godots_suffixes_say_what_is_solid_when_asked(self):
        solid = ["a-col", "a-colonly", "a_COL", "a-col.001", "a$col b", "a-convcol", "a-convcolonly_2"]
        loose = ["a", "acol", "a-column", "a-col b", "protocol", "a-navmesh"]
        nodes = [{"name": name, "mesh": 0, "translation": [3 * i, 0, 0]}
                 for i, name in enumerate(solid + loose)]
        nodes[-1]["children"] = [len(nodes)]
        nodes += [{"name": "child-col", "mesh": 0, "translation": [0, 9, 0]},
                  {"name": "gone-noimp", "children": [len(nodes) + 2]}, {"name": "b-col", "mesh": 0},
                  {"name": "by its mesh", "mesh": 1, "translation": [0, -9, 0]}]
        document, buffer = cube_gltf(nodes)
        document["meshes"].append({**document["meshes"][0], "name": "rock-colonly"})
        self.write("m.glb", glb(document, buffer))
        meshes = self.check(meshes={"all": "m.glb", "some": {"file": "m.glb", "suffixes": True}})["meshes"]
        self.assertAlmostEqual(volume(meshes["all"]), 8 * (len(solid + loose) + 3))
        self.assertAlmostEqual(volume(meshes["some"]), 8 * (len(solid) + 2))
        for content, cause in ((glb(*cube_gltf([{"mesh": 0}])), "no mesh in it is named with -col"),
                               (cube_obj(), "only for glTF")):
            self.write("m", content)
            self.assertIn(cause, self.check(2, meshes={"m": {"file": "m", "suffixes": True}}))

    def test_godots_colliders_are_closed_and_have_their_size_even_when_mirrored(self):
        for shape, size, wanted in ((("box", {"size": [1, 2, 3]}), [1, 2, 3], 6), (("box", {}), [1, 1, 1], 1),
                                    (("sphere", {"radius": 3}), [6, 6, 6], 36 * math.pi),
                                    (("capsule", {"radius": 1, "height": 5}), [2, 5, 2], 13 / 3 * math.pi),
                                    (("cylinder", {"radius": 2, "height": 1}), [4, 1, 4], 4 * math.pi),
                                    (("convex", {"mesh": 0}), [2, 2, 2], 8),
                                    (("trimesh", {"mesh": 0}), [2, 2, 2], 8)):
            for stretch in 2, -2:
                nodes = [{"physics": {"motion": {"type": "static"}}, "children": [1, 2],
                          "scale": [stretch, 1, 1]},
                         {"physics": {"collider": {"shape": 0}}, "translation": [0, 9, 0]}, {"mesh": 0}]
                mesh = self.mesh(physics_gltf(nodes, [shape]), "m.glb", colliders=True)
                self.assertAlmostEqual(volume(mesh) / wanted, 2, delta=0.01)
                self.assertEqual(bounds(mesh), [[side * size[0], 9 + side * size[1] / 2, side * size[2] / 2]
                                                for side in (-1, 1)])
                edges = [(triangle[i - 1], triangle[i]) for triangle in mesh["triangles"] for i in range(3)]
                self.assertEqual(sorted(edges), sorted({(b, a) for a, b in edges}))

    def test_colliders_leave_out_triggers_and_what_moves_and_go_with_suffixes(self):
        collider = {"physics": {"collider": {"shape": 0}}}
        nodes = [{"physics": {"motion": {"type": "dynamic"}}, "children": [1, 2]}, collider,
                 {"name": "post", "physics": {"motion": {"type": "static"}}, "children": [3]}, collider,
                 {"physics": {"motion": {"type": "kinematic"}}, "children": [5]}, collider,
                 {"physics": {"trigger": {"nodes": [7.0]}}, "children": [7]}, {"physics": {"trigger": None}},
                 {**collider, "translation": [5, 0, 0]}, {"name": "rock-col", "mesh": 0}, {"mesh": 0}]
        self.write("m.glb", physics_gltf(nodes, [("box", {})]))
        ways = {"drawn": {}, "solid": {"colliders": True}, "both": {"colliders": True, "suffixes": True},
                "post": {"colliders": True, "object": "post"}}
        meshes = self.check(meshes={name: {"file": "m.glb", **keys} for name, keys in ways.items()})["meshes"]
        self.assertEqual({name: round(volume(meshes[name]), 9) for name in ways},
                         {"drawn": 16, "solid": 2, "both": 10, "post": 1})

    def test_colliders_that_godot_could_not_write_are_named(self):
        hill = {"name": "Hill", "physics": {"collider": {"shape": 0}}}
        for content, cause in (
                (physics_gltf([hill], [("", {})]), '"Hill" has a shape of no known type'),
                (physics_gltf([{"name": "Notch", "physics": {"motion": {"type": "static"}}}], []),
                 'the body "Notch" has no collider'),
                (physics_gltf([hill], [("capsule", {"radiusTop": 1})]), "radiusTop"),
                (physics_gltf([hill], []), 'refers to "shapes", but there are none'),
                (physics_gltf([{"mesh": 0}], []), "it has no colliders"), (cube_obj(), "only for glTF")):
            self.write("m", content)
            self.assertIn(cause, self.check(2, meshes={"m": {"file": "m", "colliders": True}}))
        self.assertIn('"colliders": true', self.refusal(physics_gltf([hill], [("box", {})]), "m.glb"))

    def test_a_convex_suffix_gives_a_closed_hull_round_every_point(self):
        dice = random.Random(5)
        clouds = [[[dice.gauss(0, size) for size in (1, 5, 0.2)] for _ in range(240)],
                  [[dice.randint(-2, 2) for _ in range(3)] for _ in range(240)], CUBE_POINTS * 3]
        for points in clouds:
            document, buffer = cube_gltf([{"name": "rock-convcolonly", "mesh": 0}])
            index, buffer = add_accessor(document, buffer, "VEC3", "f", sum(points, []))
            document["meshes"][0]["primitives"] = [{"attributes": {"POSITION": index}}]
            mesh = self.mesh(glb(document, buffer), "m.glb", suffixes=True)
            edges = [(triangle[i - 1], triangle[i]) for triangle in mesh["triangles"] for i in range(3)]
            self.assertEqual(sorted(edges), sorted({(b, a) for a, b in edges}))
            for point in points:
                around = [[a - b for a, b in zip(corner, point)] for corner in mesh["points"]]
                self.assertGreater(min(volume({"points": around, "triangles": [triangle]})
                                       for triangle in mesh["triangles"]), -1e-4)

    def test_bad_files_name_the_place_and_the_cause(self):
        document, buffer = cube_gltf([{"mesh": 0}])
        for content, cause in (
                (CUBE_VERTICES + "f 1 2 9", "m.obj:9: a face uses vertex 9, but 8"),
                ("v 1 2 x", 'm.obj:1: "x" is not a number'), ("v 1 2 nan", "m.obj:1: a vertex is not within"),
                ("v 0 0 0\no \ud800\n".encode("utf-16", "surrogatepass"), ":2: the text is not valid UTF-16"),
                ("", "is empty"), ("version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
                ("solid cube\nendsolid", "no faces"), (b"Kaydara FBX Binary  \0", "not OBJ, glTF or GLB"),
                (glb(document, buffer)[:-9], "cut short"),
                (glb(document, buffer[:-8]), "bufferViews[1]: runs past"),
                (with_uri(document, "gone.bin"), "gone.bin: cannot open"),
                (with_uri(document, "../s.json"), "not a file beside the model"),
                ({**document, "extensionsRequired": ["KHR_draco_mesh_compression"]}, "without compression"),
                ({**document, "nodes": [{"children": [0]}]}, "node 0 has two parents")):
            self.assertIn(cause, self.refusal(content))
        self.assertRegex(self.check(2, meshes={"m": "gone.obj"}),
                         r"s\.json:1: meshes\.m: .*gone\.obj: cannot open")

    def test_a_hull_from_a_dense_mesh_keeps_its_shape(self):
        lines = []
        for i in range(3000):
            y, angle = 1 - (i + 0.5) / 1500, i * 2.399963
            ring = math.sqrt(1 - y * y)
            lines.append(f"v {ring * math.cos(angle)} {5 * y} {ring * math.sin(angle)}")
        self.write("m.obj", "\n".join(lines + [f"f {i} {i + 1} {i + 2}" for i in range(1, 3000, 3)]))
        body = {"kind": "body", "shape": {"hull": "m.obj"}, "position": [0, 60, 0]}
        points = self.check(entities=[body])["entities"][0]["shape"]["hull"]
        self.assertTrue(200 < len(points) <= 256)
        self.assertGreater(sum(abs(y) < 2.5 for _, y, _ in points), 80)

    def test_a_player_stands_on_a_mesh_and_its_log_needs_no_file(self):
        (self.dir / "models").mkdir()
        model = self.write("models/cube.obj", cube_obj())
        cubes = [{"kind": "static", "shape": {"mesh": "models\\cube.obj"}, "position": [x, 51, 0]}
                 for x in (0, 9)]
        scenario = self.write("s.json", {"planets": [{"radius": 50}],
                                         "entities": [{"kind": "player", "position": [0, 53, 0]}, *cubes]})
        self.orrery("run", scenario, "--ticks", 60, "--record", "a.log")
        model.unlink()
        player = json_lines(self.orrery("replay", "a.log", "--trace").stdout)[-1]["entities"][0]
        self.assertAlmostEqual(player["position"][1], 52.505, delta=0.006)
        header = json.loads((self.dir / "a.log").read_text().splitlines()[0])
        self.assertEqual(json.dumps(header["scenario"]).count('"triangles"'), 1)


class HeightMaps(AssetTest):
    def read(self, content, status=0, **parts):
        self.write("h.png", content)
        return self.check(status, {"terrain": {"height": 10, "height_map": "h.png"}}, **parts)

    def test_every_kind_of_png_gives_16_bit_samples(self):
        for content in (png(2, [[0, 65535], [257, 2570]], 16, gAMA=struct.pack(">I", 45455)),
                        png(2, [[0, 255], [1, 10]]), png(2, [[0, 9, 255, 0], [1, 9, 10, 9]], 8, 4),
                        png(2, [[0, 0, 0, 255, 255, 255], [0, 1, 2, 10, 10, 10]], 8, 2),
                        png(2, [[0, 1], [2, 3]], 8, 3, PLTE=bytes(v for v in (0, 255, 1, 10) for _ in "rgb"),
                            tRNS=b"\0")):
            read = self.read(content)["planets"][0]["terrain"]["height_map"]
            self.assertEqual((read["columns"], struct.unpack("<4H", base64.b64decode(read["samples"]))),
                             (2, (0, 65535, 257, 2570)))

    def test_north_is_the_top_and_east_the_right(self):
        places = [(45, 90), (45, -90), (-45, 90)]
        marks = [{"kind": "static", "shape": {"sphere": 0.01}, "at": {"lat_deg": lat, "lon_deg": lon}}
                 for lat, lon in places]
        self.read(png(16, [[0] * 8 + [255] * 8] * 4 + [[0] * 16] * 4), entities=marks)
        placed = json.loads(self.orrery("run", "s.json", "--ticks", 0, "--trace").stdout)["entities"]
        self.assertEqual([round(math.hypot(*mark["position"])) for mark in placed], [60, 50, 50])

    def test_bad_images_name_the_cause(self):
        whole = png(2, [[0, 255], [1, 10]])
        for content, cause in ((b"\xff\xd8\xff\xe0 a JPEG", "not a PNG"), (whole[:50], "cut short"),
                               (png(5000, [[]] * 5000), "5000 by 5000 pixels is more than the limit")):
            self.assertRegex(self.read(content, 2),
                             r"planets\[0\]\.terrain\.height_map: .*h\.png: .*" + cause)
