from typing import Optional

from .messages import Json, Level


class LevelReader:
    """Puts back what the server leaves out for a client that has its level."""

    def __init__(self, level: Optional[Level]) -> None:
        self.level = level
        self._entities = {entity["id"]: entity for entity in level["scenario"]["entities"]} if level else {}

    @classmethod
    def read(cls, welcome: Json, held: Optional[Level]) -> "LevelReader":
        """Makes the welcome's `scenario` whole. A server that knows no levels has sent it whole."""
        if "level" not in welcome:
            return cls(None)
        sent = welcome["level"]
        level = Level(digest=sent["digest"], scenario=sent["scenario"]) if "scenario" in sent else held
        if not level or level["digest"] != sent["digest"]:
            raise LookupError("it names a level that this client lacks")
        reader = cls(level)
        removed = set(sent["removed"])
        entities = {id: dict(entity) for id, entity in reader._entities.items() if id not in removed}
        for entity in welcome["scenario"]["entities"]:
            reader.complete(entity)
            entities[entity["id"]] = entity
        welcome["scenario"] = {**level["scenario"], **welcome["scenario"], "entities": [*entities.values()]}
        return reader

    def complete(self, definition: Json) -> None:
        first = self._entities.get(definition["id"], {})
        if "shape" in first:
            definition.setdefault("shape", first["shape"])
