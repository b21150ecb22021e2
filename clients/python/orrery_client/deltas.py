import json
from itertools import islice
from typing import Any, Optional, cast

from .messages import Entity, Fields, Json, Snapshot

_DELTA_ONLY = ("reset", "remove", "update", "add", "unset", "set")


def _decode(field: Json, integer: int) -> Any:
    if field["type"] == "bool":
        return integer != 0
    if field["type"] == "id":
        return integer or None
    return integer if field["scale"] == 1 else integer / field["scale"]


class _Tracked:
    def __init__(self, layout: Json, name: Optional[str], values: list[int]) -> None:
        length = sum(field.get("count", 1) for field in layout["fields"])
        self.fields = layout["fields"]
        # Kept as text, since parsing it is the quickest deep copy.
        self.base = json.dumps(layout["base"] if name is None else {**layout["base"], "name": name})
        self.row = values + [0] * (length - len(values))
        self.trend = [0] * length

    def build(self, id: int) -> Entity:
        entity: Any = {"id": id, **json.loads(self.base)}
        integers = iter(self.row)
        for field in self.fields:
            values = [_decode(field, integer) for integer in islice(integers, field.get("count", 1))]
            container = entity
            for key in field["path"][:-1]:
                container = container[key]
            container[field["path"][-1]] = values if "count" in field else values[0]
        return cast(Entity, entity)


class DeltaReader:
    """Rebuilds whole snapshots from one connection's deltas, which it must be given in order."""

    def __init__(self, layouts: list[Json]) -> None:
        self._layouts = layouts
        self._tracked: dict[int, _Tracked] = {}
        self._fields: dict[int, Fields] = {}

    def read(self, delta: Json) -> Snapshot:
        if delta.get("reset"):
            self._tracked.clear()
        for id in delta.get("remove", []):
            del self._tracked[id]
        for id, *changes in delta.get("update", []):
            for i, change in enumerate(changes):
                self._tracked[id].trend[i] += change
        for entity in self._tracked.values():
            entity.row = [value + step for value, step in zip(entity.row, entity.trend)]
        for id, layout, name, *values in delta.get("add", []):
            self._tracked[id] = _Tracked(self._layouts[layout], name, values)
        rest = {key: value for key, value in delta.items() if key not in _DELTA_ONLY}
        entities = [self._tracked[id].build(id) for id in sorted(self._tracked)]
        snapshot = cast(Snapshot, {**rest, "type": "snapshot", "entities": entities})
        self._update_fields(delta)
        if self._fields:
            self._add_fields(snapshot)
        return snapshot

    def _update_fields(self, delta: Json) -> None:
        if delta.get("reset"):
            self._fields.clear()
        for id in delta.get("remove", []) + delta.get("unset", []):
            self._fields.pop(id, None)
        for id, changes in delta.get("set", []):
            self._fields.setdefault(id, {}).update(changes)

    def _add_fields(self, snapshot: Snapshot) -> None:
        left = {id: {name: value[:] if isinstance(value, list) else value for name, value in fields.items()}
                for id, fields in self._fields.items()}
        for entity in snapshot["entities"]:
            if entity["id"] in left:
                entity["fields"] = left.pop(entity["id"])
        if 0 in left:
            snapshot["fields"] = left.pop(0)
        if left:
            snapshot["statics"] = [{"id": id, "fields": left[id]} for id in sorted(left)]
