"""The scenario format: what it means, what it forgives, what it refuses, and its schema."""

import json
import math
import re
import subprocess

from tests.support.e2e import ROOT, OrreryTest, json_lines

EVERYTHING = ROOT / "tests/fuzz/seeds/scenario/everything.json"
SHIPPED = sorted((ROOT / "scenarios").glob("*.json"))
PLANET = {"planets": [{"name": "home", "radius": 200}]}
CRATE = {"kind": "body", "shape": {"box": [1, 1, 1]}}
ADA = {"name": "ada", "kind": "player"}


def entities(*listed):
    return {**PLANET, "entities": listed}


def script(*entries):
    return {**entities(ADA, {"name": "crate", **CRATE}),
            "script": [{"tick": 1, **entry} for entry in entries]}


def expect(**entry):
    return {**script(), "expect": [entry]}


# Mistakes that the schema finds too.
MALFORMED = [
    ({}, 'the key "planets" is missing'),
    ([], "must be an object, not a list"),
    ({"planets": []}, "planets: must have at least 1 item"),
    ({"planets": [{}]}, 'planets[0]: the key "radius" is missing'),
    ({"planets": [{"radius": "6"}]}, "planets[0].radius: must be a number, not a string"),
    ({"planets": [{"radius": 6, "gravty": 9}]}, 'planets[0].gravty: unknown key; did you mean "gravity"?'),
    ({"Planets": []}, 'did you mean "planets"?'),
    ({**PLANET, "version": 2}, "needs a newer one"),
    ({**PLANET, "tick_rate": 60.5}, "tick_rate: must be a whole number"),
    ({**PLANET, "player": {"max_slope": 40}}, 'did you mean "max_slope_deg"?'),
    ({**PLANET, "car": {"differential": "limited-slip"}}, 'did you mean "limited_slip"?'),
    ({**PLANET, "buttons": ["a", "a"]}, "is repeated"),
    (entities({"knd": "car"}), 'did you mean "kind"?'),
    (entities({"kind": "body"}), 'the key "shape" is missing'),
    (entities({**CRATE, "shape": {"cube": 1}}), "unknown key; expected box, sphere, capsule"),
    (entities({**CRATE, "shape": {"box": [1, 0, 1]}}), "entities[0].shape.box[1]: must be from 0.001"),
    (entities({**CRATE, "shape": {"box": [1, 1, 1], "sphere": 1}}), "must have one key"),
    (entities({**CRATE, "rotation": [0, 90, 0], "position": [0, 0, 0]}), '"rotation_deg"'),
    (entities({**CRATE, "color": "red"}), "must be a colour"),
    (entities({**CRATE, "kind": "static", "mass": 3}), "a static has no such key, though a body does"),
    (entities({**CRATE, "kind": "static", "velocity": [1, 0, 0]}), "does not move"),
    (entities({"kind": "car", "mass": 3}), "belongs in the car's \"tuning\""),
    (entities({**ADA, "at": {"lat_deg": 91}}), "at.lat_deg: must be from -90 to 90, not 91"),
    (entities({**ADA, "repeat": [{"count": 0}]}), "repeat[0].count: must be a whole number from 1"),
    (entities({**ADA, "at": {}, "repeat": [{"count": 2, "lon": 1}]}), 'did you mean "lon_deg"?'),
    (script({"entity": "ada", "tick": 0}), "script[0].tick: must be a whole number from 1"),
    (script({"entity": "ada", "move": [0, 2]}), "move[1]: must be from -1 to 1"),
    (script({"entity": "ada", "jmup": True}), 'did you mean "jump"?'),
    (script({"entity": "ada", "command": "impulse"}), 'the key "impulse" is missing'),
    (script({"entity": "ada", "command": "teleport", "postion": [0, 0, 0]}), 'did you mean "position"?'),
    (expect(entity="ada", height=1), 'needs one of "at", "by", "always" and "never"'),
    (expect(entity="ada", at=1, by=2, height=1), "can't stand beside"),
    (expect(entity="ada", at=1, height={"over": 1}), "expect[0].height.over: unknown key"),
]

# Mistakes that take more than a schema to find.
MISTAKEN = [
    (entities(ADA, ADA), 'entities[1].name: another entity is named "ada"'),
    (entities({"kind": "car", "driver": "adda"}, ADA), 'no entity is named "adda"; did you mean "ada"?'),
    (entities(ADA, *[{"kind": "car", "driver": "ada"}] * 2),
     "entities[2].driver: that player drives another car"),
    (entities({**ADA, "at": {"planet": "hom"}}), 'did you mean "home"?'),
    (entities({**ADA, "at": {}, "position": [0, 0, 0]}), "one or the other"),
    (entities({**ADA, "position": [0, 0, 0], "rotation": [0, 0, 0, 0]}), "length 1"),
    (entities({**CRATE, "shape": {"hull": [[i, 0, 0] for i in range(4)]}}), "entities[0].shape"),
    (entities({**CRATE, "shape": {"capsule": [1, 1]}}), "entities[0].shape"),
    ({**PLANET, "player": {"radius": 2, "height": 1}}, "player."),
    ({"planets": [{"radius": 6}, {"radius": 1, "terrain": {"height": 9}}]},
     "planets[1].terrain.height: is more"),
    ({**entities(CRATE, CRATE), "limits": {"bodies": 1}}, "entities[1]"),
    (entities({**ADA, "at": {}, "repeat": [{"count": 2}]}), "needs a step"),
    (entities({**ADA, "repeat": [{"count": 2, "height": 1}]}), "repeat[0].height: needs an entity"),
    (entities({**ADA, "at": {}, "repeat": [{"count": 3, "lat_deg": 50}]}), "entities[0].repeat[0].lat_deg: "),
    (entities({**ADA, "repeat": [{"count": 2000}] * 2}), "from 1 to 500"),
    (entities({**ADA, "repeat": [{"count": 2}]}, ADA), 'another entity is named "ada"'),
    (entities({**ADA, "repeat": [{"count": 2}]}, {"kind": "car", "driver": "ada"}), "has 2 copies"),
    ({**entities({**ADA, "repeat": [{"count": 2}]}), "expect": [{"entity": "ada", "at": 1, "speed": 0}]},
     'such as "ada_1"'),
    (script({"command": "spawn", "entity": {**CRATE, "repeat": [{"count": 2}]}}), "is only for a scenario's"),
    ({**entities({**ADA, "repeat": [{"count": 20000}]}),
      "script": [{"tick": 1, "command": "set_data", "entity": "ada", "data": {"a": "x" * 60000}}]},
     "script[0]: a script's commands to repeated entities come to at most 1024 MiB"),
    (script({"entity": "crate", "jump": True}), "must be a player, but crate is a body"),
    (script({"entity": "ada", "buttons": ["fire"]}), 'the scenario names no "buttons"'),
    (script({"entity": "crate", "command": "retune", "lifetme": 1}), 'did you mean "lifetime"?'),
    (expect(entity="crate", never=True, mode="ragdoll"), "a body has no such measure"),
    (expect(entity=3, never=True, speed=1), "expect[0].entity: no entity has that id"),
    (expect(never=True, speed=1), 'needs an "entity"'),
    (expect(entity="ada", at=1), "says nothing to check"),
]


class Format(OrreryTest):
    def understood(self, content):
        return self.orrery("check", self.write("s.json", content), "--print").stdout

    def trace(self, scenario, ticks):
        return json_lines(self.orrery("run", self.write("s.json", scenario), "--ticks", ticks,
                                      "--trace").stdout)

    def test_mistakes_name_the_file_the_line_the_key_and_the_cause(self):
        cases = MALFORMED + MISTAKEN
        names = [self.write(f"{i}.json", json.dumps(case[0], indent=1)).name for i, case in enumerate(cases)]
        messages = self.orrery("check", *names, status=2).stderr.splitlines()
        self.assertEqual(len(messages), len(cases))
        for name, message, (_, cause) in zip(names, messages, cases):
            self.assertRegex(message, rf"^orrery: {name}:\d+: ")
            self.assertIn(cause, message)

    def test_check_warns_of_an_entity_inside_a_planet(self):
        for y, warning in (200.5, ""), (1, "ada with id 1 starts 199 m inside a planet"):
            said = self.orrery("check", self.write("s.json", entities({**ADA, "position": [0, y, 0]}))).stderr
            self.assertEqual((warning in said, bool(said)), (True, bool(warning)))

    def test_check_warns_of_a_waypoint_with_no_place(self):
        for place, warns in ({}, True), ({"at": {}}, False), ({"position": [0, 205, 0]}, False):
            lift = {**CRATE, "kind": "platform", "at": {}, "waypoints": [{"wait": 2, **place}]}
            said = self.orrery("check", self.write("s.json", entities(lift))).stderr
            self.assertEqual(("id 1 has a waypoint at [0,0,0]" in said, bool(said)), (warns, warns))

    def test_lines_are_counted_through_comments(self):
        for text, place in (('/* a\nb */ {"planets": [ // c\r\n{"radius":\n-1}]}', ":4: planets[0].radius"),
                            ('{"planets":\n[{"radius": 6}\n}\n', ":3: expected ',' or ']', found '}'"),
                            ('{"planets": [,]}', ":1: expected a value"), ("{\n/* a", ":2: a comment has no"),
                            ('{\n"planets": [\n\n', ":2: expected a value, but the text ends")):
            self.assertIn("s.json" + place, self.orrery("check", self.write("s.json", text), status=2).stderr)

    def test_what_editors_leave_reads_like_the_clean_file(self):
        clean = '{\n"tick_rate": 30,\n"planets": [{"name": "a//b /*é🌍*/ \\",]", "radius": 6}]\n}\n'
        wanted = self.understood(clean)
        self.assertEqual(json.loads(wanted)["planets"][0]["name"], 'a//b /*é🌍*/ ",]')
        for edited in ("\ufeff" + clean, clean.replace("\n", "\r\n"), clean.replace("\n", ' // "a\r'),
                       clean.replace("30", "3.0e1").replace("6}]", "6.0, /* , */ },\n],"),
                       clean.replace(": ", ":\u00a0"), b"// \xe9\n" + clean.encode(),
                       clean.encode("utf-16"), clean.encode("utf-16-be"),
                       ("\ufeff" + clean).encode("utf-16-be")):
            self.assertEqual(self.understood(edited), wanted)

    def test_the_printed_scenario_is_the_same_scenario(self):
        printed = self.understood(EVERYTHING.read_text())
        self.assertEqual(self.understood(printed), printed)
        self.assertEqual(self.orrery("run", "s.json", "--trace").stdout,
                         self.orrery("run", EVERYTHING, "--trace").stdout)

    def test_the_defaults_of_version_1(self):
        read = json.loads(self.understood({"planets": [{"radius": 6}]}))
        for block, wanted in (
                (read, {"version": 1, "tick_rate": 60, "seed": 0, "handover_margin": 0.2}),
                (read["planets"][0], {"center": [0, 0, 0], "gravity": 24, "friction": 0.6}),
                (read["player"],
                 {"radius": 0.3, "height": 1, "move_speed": 5, "acceleration": 30, "deceleration": 30,
                  "jump_speeds": [9.8, 7.5], "step_height": 0.3, "max_slope_deg": 50, "skin": 0.01,
                  "push_force": 400, "mass": 70}),
                (read["camera"], {"offset": [0, 1.5, 3], "min_pitch_deg": -25, "max_pitch_deg": 30}),
                (read["car"], {"mass": 1200, "tire_friction": 1.2, "air_righting": False})):
            self.assertEqual({key: block[key] for key in wanted}, wanted)

    def test_angles_turn_about_z_then_x_then_y(self):
        half = math.sqrt(0.5)
        for angles, wanted in (([90, 0, 0], [half, 0, 0, half]), ([90, 90, 0], [0.5, 0.5, -0.5, 0.5]),
                               ([90, 0, 90], [0.5, -0.5, 0.5, 0.5]), ([0, -360, 0], [0, 0, 0, -1])):
            read = json.loads(self.understood(entities({**CRATE, "position": [0, 0, 0],
                                                        "rotation_deg": angles})))
            self.assertLess(math.dist(read["entities"][0]["rotation"], wanted), 1e-14)

    def test_ids_follow_the_file_and_references_may_point_ahead(self):
        listed = entities({"name": "hinge", "kind": "joint", "between": ["crate"], "position": [0, 205, 0]},
                          {"name": "buggy", "kind": "car", "driver": "ada", "position": [9, 201, 0]}, ADA,
                          {"name": "crate", **CRATE, "position": [0, 204, 0]})
        state = self.trace(listed, 0)[0]["entities"]
        self.assertEqual([(e["id"], e["name"]) for e in state],
                         [(1, "buggy"), (2, "ada"), (3, "crate"), (4, "hinge")])
        self.assertEqual(state[0]["driver"], 2)

    def test_repeat_reads_like_its_copies_written_out(self):
        ring = [{"count": 2, "lon_deg": 200, "heading_deg": 5}, {"count": 2, "lat_deg": -10, "lon_deg": 200}]
        places = [{"lon_deg": 0}, {"lon_deg": 200, "heading_deg": 5}, {"lat_deg": -10, "lon_deg": 200},
                  {"lat_deg": -10, "lon_deg": 40, "heading_deg": 5}]
        steps = [{"move": [0, 1]}, {"command": "impulse", "impulse": [0, 9, 0]}]
        short = entities({"kind": "car", "driver": "ada", "at": {}, "repeat": ring},
                         {**ADA, "repeat": [{"count": 4}]},
                         {**CRATE, "position": [0, 300, 0], "repeat": [{"count": 2, "position": [2, 0, 1]}]})
        short["script"] = [{"tick": 1, "entity": "ada", **step} for step in steps]
        names = [f"ada_{number}" for number in (1, 2, 3, 4)]
        long = entities(*({"kind": "car", "driver": name, "at": at} for name, at in zip(names, places)),
                        *({**ADA, "name": name} for name in names),
                        {**CRATE, "position": [0, 300, 0]}, {**CRATE, "position": [2, 300, 1]})
        long["script"] = [{"tick": 1, "entity": name, **step} for step in steps for name in names]
        self.assertEqual(self.understood(short), self.understood(long))

    def test_a_free_spot_is_clear_of_later_entities(self):
        block = {"kind": "static", "shape": {"box": [4, 9, 4]}, "position": [0, 203, 0]}
        ada = self.trace(entities({**ADA, "velocity": [0, 1, 0]}, block), 0)[0]["entities"][0]
        x, y, z = ada["position"]
        self.assertTrue((max(abs(x), abs(z)) >= 2.3 or y >= 208) and math.dist(ada["position"],
                                                                               [0, 200, 0]) < 20)
        self.assertEqual((ada["id"], ada["velocity"]), (1, [0, 1, 0]))

    def test_a_joint_holds_an_end_at_its_free_spot(self):
        for kind in "ball", "hinge", "fixed", "slider":
            joint = {"kind": "joint", "type": kind, "between": [1], "position": [0, 202, 0]}
            first, *_, last = (tick["entities"] for tick in self.trace(entities(CRATE, joint), 120))
            self.assertLess(math.dist(first[1]["position"], [0, 202, 0]), 0.001)
            self.assertLess(math.dist(first[0]["position"], last[0]["position"]), 0.1)

    def test_a_name_may_pass_to_another_kind(self):
        ticks = self.trace(script({"entity": "ada", "move": [0, 1]},
                                  {"tick": 2, "command": "retune", "entity": "ada", "camera": {}},
                                  {"tick": 4, "command": "despawn", "entity": "ada"},
                                  {"tick": 5, "command": "spawn", "entity": {**ADA, "kind": "car"}}), 5)
        self.assertEqual([[entity["kind"] for entity in ticks[t]["entities"]] for t in (3, 5)],
                         [["player", "body"], ["body", "car"]])

    def test_script_entries_hold_until_changed_and_may_come_in_any_order(self):
        cy = {"name": "cy", "kind": "player", "position": [9, 200.5, 0]}
        ticks = self.trace(script({"tick": 40, "entity": "cy", "move": [0, 0]},
                                  {"entity": "cy", "move": [0, 1]},
                                  {"tick": 20, "entity": "cy", "look": [0.001, 0]},
                                  {"tick": 10, "command": "spawn", "entity": cy}), 60)
        self.assertEqual([len(ticks[t]["entities"]) for t in (9, 10)], [2, 3])
        self.assertEqual([round(math.hypot(*ticks[t]["entities"][2]["velocity"])) for t in (39, 60)], [5, 0])

    def test_a_refused_script_command_is_reported(self):
        scenario = self.write("s.json", script(*[{"command": "despawn", "entity": "crate"}] * 2))
        self.assertRegex(self.orrery("run", scenario, "--ticks", 2).stderr, 'tick 1: .* refused: .*"crate"')

    def test_limits_grow_with_the_scenario_and_statics_are_written_briefly(self):
        count = json.loads(self.understood(PLANET))["limits"]["statics"] + 1
        printed = self.understood(entities(*({"kind": "static", "shape": {"sphere": 1},
                                              "position": [3 * i, 300, 0]}
                                             for i in range(count))))
        self.assertGreater(json.loads(printed)["limits"]["statics"], count)
        self.assertLess(len(printed) / count, 70)

    def test_a_script_runs_under_serve_too(self):
        scenario = self.write("s.json", script({"entity": "ada", "move": [0, 1]}))
        server = self.serve(scenario, "--ticks", 12, "--json")
        self.assertEqual(server.wait(), 0)
        self.assertEqual(json_lines(server.stdout)[-1]["hash"],
                         self.orrery_json("run", scenario, "--ticks", 12)["hash"])


class Schema(OrreryTest):
    def setUp(self):
        super().setUp()
        self.schema = json.loads(self.orrery("schema").stdout)

    def verdicts(self, scenarios):
        """Whether each is valid, by the jsonschema command."""
        paths = [self.write(f"{i}.json", scenario) for i, scenario in enumerate(scenarios)]
        done = subprocess.run(["jsonschema", "--output", "pretty", *(f"--instance={path}" for path in paths),
                               self.write("schema.json", self.schema)], capture_output=True, text=True)
        return [f"===[SUCCESS]===({path})" in done.stdout for path in paths]

    def test_it_takes_what_the_reader_takes_and_refuses_what_is_malformed(self):
        good = [json.loads(path.read_text()) for path in (EVERYTHING, ROOT / "scenarios/galaxy.json")]
        good.append(json.loads(self.orrery("check", "--print", EVERYTHING).stdout))
        bad = [scenario for scenario, _ in MALFORMED]
        self.assertEqual(self.verdicts(good + bad), [True] * len(good) + [False] * len(bad))

    def test_the_reader_knows_every_key_that_it_offers(self):
        defined = self.schema["definitions"]
        blocks = [(self.schema, lambda key: {**PLANET, **key}),
                  (defined["planet"], lambda key: {"planets": [key]}),
                  (defined["terrain"], lambda key: {"planets": [{"radius": 9, "terrain": key}]}),
                  (defined["spawn"], lambda key: {**PLANET, "spawns": [key]}),
                  (defined["shape"], lambda key: entities({"kind": "static", "shape": key})),
                  (defined["input"], script), (defined["expectation"], lambda key: expect(**key))]
        for union, tag, wrap in ("entity", "kind", entities), ("command", "command", script):
            for case in defined[union]["allOf"]:
                base = {tag: case["if"]["properties"][tag]["const"]}
                if wrap is script:
                    base["entity"] = CRATE if base[tag] == "spawn" else "crate"
                blocks.append((case["then"], lambda key, base=base, wrap=wrap: wrap({**base, **key})))
        for block, wrap in blocks:
            keys = ["no_such_thing", *block["properties"]]
            names = [self.write(f"{i}.json", wrap({key: None})).name for i, key in enumerate(keys)]
            messages = self.orrery("check", *names, status=2).stderr.splitlines()
            unknown = [line for line in messages if "unknown key" in line or "no such key" in line]
            self.assertEqual([line.split(":")[1] for line in unknown], [" 0.json"], unknown)


class Shipped(OrreryTest):
    def test_every_scenario_meets_its_expectations(self):
        self.assertGreaterEqual(len(SHIPPED), 5)
        for path in SHIPPED:
            with self.subTest(path.name):
                done = self.orrery("run", path, "--json")
                self.assertEqual(done.stderr, "")
                self.assertGreater(json.loads(done.stdout)["expect"]["held"], 0)

    def test_the_examples_in_the_manual_run(self):
        pages = "".join((ROOT / "docs" / page).read_text() for page in ("scenarios.md", "test-boxes.md"))
        examples = re.findall(r"```json\n(\{\n.*?)```", pages, re.S)
        for example in examples:
            self.assertEqual(self.orrery("run", self.write("s.json", example), "--json").stderr, "")
        weakened = {**json.loads(examples[-1]), "player": {"jump_speeds": [4, 0]}}
        failure = self.orrery("run", self.write("s.json", weakened), status=1).stdout.splitlines()[0]
        self.assertIn(failure, pages)

    def test_in_the_galaxy_the_black_hole_throws_a_player_back(self):
        world = json.loads((ROOT / "scenarios/galaxy.json").read_text())
        world["entities"].append({**ADA, "position": [0, 38, -60]})
        world["expect"] = [{"entity": "ada", "by": 1500, "grounded": True}]
        self.orrery("run", self.write("s.json", world))

    def play_default(self, place, inputs, *expectations):
        """Adds a player to the built-in world, by default at its first spawn."""
        world = json.loads((ROOT / "scenarios/default.json").read_text())
        world["entities"].append({**ADA, **place})
        world["script"] = [{"tick": tick, "entity": "ada", **fields} for tick, fields in inputs.items()]
        world["expect"] = [{"entity": "ada", **entry} for entry in expectations]
        self.orrery("run", self.write("s.json", world), "--json")

    def test_in_the_default_world_the_pad_reaches_the_moon(self):
        self.play_default({}, {1: {"move": [-1, 0]}, 70: {"move": [-0.2, 1]}, 200: {"move": [0, 0]}},
                          {"by": 250, "inside": "launch_pad"},
                          {"at": 400, "planet": "moon", "grounded": True})

    def test_in_the_default_world_double_jumps_go_to_the_moon_and_back(self):
        jumps = {tick + held: {"jump": not held} for tick in (10, 30, 200, 220) for held in (0, 1)}
        self.play_default({"at": {"lat_deg": 25, "lon_deg": -14}}, jumps,
                          {"at": 199, "planet": "moon", "grounded": True},
                          {"at": 400, "planet": "home", "grounded": True})

    def test_in_the_default_world_a_car_rams_the_crates(self):
        walk_and_drive = {1: {"move": [-0.2, 1]}, 60: {"interact": True, "move": [0, 1]}}
        self.play_default({}, walk_and_drive, {"at": 61, "mode": "driving"},
                          {"entity": "top_crate", "by": 400, "height": {"below": 1}})
