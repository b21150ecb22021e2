from typing import Any

from .messages import Event, Json

_KEPT_BY_RETUNE = ("position", "rotation", "data")


class World:
    """What a room holds, kept up to date by its events. Of poses, only a static's or a zone's is current."""

    def __init__(self, scenario: Json) -> None:
        self.data: Any = scenario.get("data")
        self.definitions: dict[int, Json] = {entity["id"]: entity for entity in scenario["entities"]}

    def apply(self, event: Event) -> None:
        id = event["entity"]
        known = self.definitions.get(id, {})
        if event["kind"] == "despawn":
            self.definitions.pop(id, None)
        elif event["kind"] == "data" and id is None:
            self.data = event["data"]
        elif event["kind"] == "data" and known:
            self.definitions[id] = {**known, "data": event["data"]}
        elif "definition" in event:
            kept = {key: known[key] for key in _KEPT_BY_RETUNE if key in known}
            self.definitions[id] = {**kept, **event["definition"]}
