"""A scenario for tests/rules/steward.c."""

import json
import shutil
from pathlib import Path
from typing import Any

from tests.support.e2e import ORRERY
from tests.support.logs import RefereedLogTest, scene

MODULES = Path(ORRERY).parent / "rules"
ADA, BO, CRATE, WALL = 1, 2, 3, 4
PELLET = {"kind": "body", "shape": {"sphere": 0.2}, "color": "#f00"}


def game(*script: Any, **settings: Any) -> Any:
    return scene(*script, **{"rules": "game.wasm", "templates": {"pellet": PELLET}, **settings})


def event(tick: int, name: str, entity: Any = None, **more: Any) -> dict[str, Any]:
    return {"tick": tick, "command": "event", "event": name, "entity": entity, **more}


def fire(tick: int, player: Any, points: int) -> dict[str, Any]:
    return event(tick, "fire", player, amount=points, vector=[0, 70, 9])


def ask(tick: int, entity: Any, **request: Any) -> dict[str, Any]:
    return event(tick, "ask", entity, text=json.dumps(request))


class RulesTest(RefereedLogTest):
    def setUp(self) -> None:
        super().setUp()
        shutil.copy(MODULES / "steward.wasm", self.dir / "game.wasm")

    def refusal(self, scenario: Any) -> str:
        return str(self.orrery("check", self.write("bad.json", scenario), status=2).stderr)
