"""The example games with scripted players, for their tests and for the determinism corpus."""

import json
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


def example(name, players, script, **more):
    scenario = json.loads((EXAMPLES / name / "scenario.json").read_text())
    scenario.pop("expect", None)
    scenario["entities"] += [{"name": player, "kind": "player"} for player in players]
    return {**scenario, "script": script, **more}


def carball():
    """A short match, in which one player boosts at the ball and another leaves."""
    return example("carball", ["ada", "bo"], [
        {"tick": 1, "entity": "ada", "move": [0, 1], "buttons": ["boost"], "interact": True},
        {"tick": 400, "entity": "ada", "move": [0.4, 0.5], "buttons": []},
        {"tick": 600, "command": "despawn", "entity": "bo"},
    ], fields={"match_seconds": 10})


def place(tick, entity, lon_deg, heading_deg, lat_deg=0):
    return {"tick": tick, "command": "teleport", "entity": entity,
            "at": {"lat_deg": lat_deg, "lon_deg": lon_deg, "heading_deg": heading_deg}}


def press(tick, entity, button, **more):
    return [{"tick": tick, "entity": entity, "buttons": [button], **more},
            {"tick": tick + 1, "entity": entity, "buttons": []}]


def flag():
    """Ada fetches blue's flag. Then Bo takes red's, and is shot down where Ada saw him."""
    script = [
        place(10, "bo", 0, 0, lat_deg=30),
        place(10, "ada", 12, 90),
        {"tick": 20, "entity": "ada", "move": [0, 1], "buttons": ["sprint"]},
        place(110, "ada", -10, -90),
        {"tick": 230, "entity": "ada", "move": [0, 0], "buttons": []},
        place(300, "bo", -18, 90),
        place(320, "bo", 0, 0, lat_deg=0),
        place(320, "ada", -2, 90, lat_deg=0.43),  # so that the camera over her shoulder looks at him
        *press(360, "ada", "fire"),
        *press(365, "ada", "fire"),  # too soon
        place(400, "bo", 0, 0, lat_deg=2),
        *press(403, "ada", "fire", lag=0),
        place(430, "bo", 0, 0, lat_deg=0),
        *press(440, "ada", "fire"),
        place(470, "bo", 0, 0, lat_deg=2),
        *press(473, "ada", "fire", lag=9),
    ]
    scenario = example("flag", ["ada", "bo"], script)
    scenario["camera"]["offset"][1] = 0.1  # level with him, as a script can't well look down
    del scenario["planets"][0]["terrain"]
    return scenario
