"""A scenario's rules, templates and first values."""

import shutil
import subprocess
from typing import Any

from tests.determinism import corpus
from tests.support.e2e import ROOT
from tests.support.logs import line_of
from tests.support.rules import MODULES, PELLET, RulesTest, game


class Loading(RulesTest):
    def test_a_log_verifies_from_any_keyframe_without_the_module(self) -> None:
        shutil.copy(MODULES / "meddler.wasm", self.dir / "game.wasm")
        ran = self.record(scenario=game({"tick": 30, "entity": "ada", "buttons": [0]},
                                        rules={"file": "game.wasm", "fuel": 50000}))
        (self.dir / "game.wasm").unlink()
        self.assertIn("#ff0000", str(line_of(self.read_lines(), "keyframe", 30)["labels"]))
        for first in (0, 30, 60, 90):
            self.assertEqual(self.orrery_json("replay", "a.log", "--from", first)["hash"], ran["hash"])
        self.assertEqual(self.read_lines()[0]["scenario"]["rules"]["fuel"], 50000)

    def test_the_hashes_of_the_corpus_do_not_depend_on_how_its_module_was_compiled(self) -> None:
        corpus.write(self.dir, ["meddled"], MODULES)
        first = self.orrery_json("run", "meddled.json", status=1)
        other = (MODULES / "meddler-unoptimized.wasm").read_bytes()
        self.assertNotEqual(other, (self.dir / "meddler.wasm").read_bytes())
        self.write("meddler.wasm", other)
        self.assertEqual(self.orrery_json("run", "meddled.json", status=1), first)

    def test_first_values_go_by_word_and_name_and_are_written_back(self) -> None:
        given = {"ammo": 9, "side": "blue", "rivals": ["bo", None], "home": [1, 2.5, 3]}
        scenario = game(fields={"score": 5})
        scenario["entities"][0]["fields"] = given
        ran = self.record(scenario=scenario)
        written = self.read_lines()[0]["scenario"]
        self.assertEqual((written["entities"][0]["fields"], written["fields"]),
                         (given, {"score": 5, "crate": "crate"}))
        self.assertEqual(self.record("b.log", written)["hash"], ran["hash"])
        self.assertNotEqual(self.record("c.log", game(fields={"score": 5}))["hash"], ran["hash"])

    def test_the_schema_knows_rules_as_given_and_as_written(self) -> None:
        self.write("schema.json", self.orrery("schema").stdout)
        seed = ROOT / "tests/fuzz/seeds/scenario/rules.json"
        self.orrery("run", seed, "--ticks", 1, "--record", "a.log")
        good = [seed, self.write("written.json", self.read_lines()[0]["scenario"]),
                self.write("g.json", game())]
        bad = self.write("bad.json", game(templates={"pellet": {**PELLET, "mas": 1}}))
        for paths, status in [(good, 0), ([bad], 1)]:
            done = subprocess.run(["jsonschema", *(f"--instance={path}" for path in paths), "schema.json"],
                                  cwd=self.dir, capture_output=True, text=True)
            self.assertEqual(done.returncode, status, done.stderr)

    def test_mistakes_are_named(self) -> None:
        def with_fields(index: int, **fields: Any) -> Any:
            scenario = game()
            scenario["entities"][index]["fields"] = fields
            return scenario

        self.write("text.wasm", "not a module")
        no_crate = game()
        no_crate["entities"][2]["name"] = "crates"
        flat = {"kind": "body", "shape": {"hull": [[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0]]}}
        for scenario, cause in [
            (game(rules="text.wasm"), "text.wasm is refused: byte "),
            (game(rules="none.wasm"), "none.wasm"),
            (game(rules={"file": "game.wasm", "fuel": 5}), "rules.fuel"),
            (game(templates={}), "the template pellet is declared, and there is none of that name"),
            (game(templates={"pellet": flat}), "templates.pellet.shape"),
            (game(templates={"pellet": {**PELLET, "position": [0, 0, 0]}}), "position"),
            (no_crate, 'the rules need an entity named "crate", and there is none; did you mean "crates"?'),
            (game(fields={"ammo": 1}), '"ammo" is a field of entities'),
            (with_fields(0, amo=1), 'the rules declare no field "amo"; did you mean "ammo"?'),
            (with_fields(0, ammo=1.5), "fields.ammo"),
            (with_fields(0, side="green"), "fields.side"),
            (with_fields(0, rivals=["bo", "cy"]), 'fields.rivals[1]: no entity is named "cy"'),
            (with_fields(2, ammo=1), 'a body has no field "ammo"'),
        ]:
            with self.subTest(cause):
                self.assertIn(cause, self.refusal(scenario))
