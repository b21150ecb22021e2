"""The rules' interface, as describe.c prints it, with the enums of the public header."""

import re
import textwrap
from dataclasses import dataclass
from typing import Any, Optional

NOTICE = "Written by `make sdk` from the tables in sim/rules. Change those, and not this."
# Each enum's title, and what a module's names for its members begin with in place of the header's prefix.
ENUMS = {
    "orr_kind": ("Kinds of entity", "ORR_", "KIND_"),
    "orr_audience": ("Audiences", "ORR_", ""),
    "orr_value_type": ("Types of field", "ORR_VALUE_", "TYPE_"),
    "orr_event_type": ("Types of event", "ORR_", ""),
    "orr_mode": ("Modes of a player", "ORR_", "MODE_"),
    "orr_place_type": ("Types of place", "ORR_", ""),
}
UNSEEN = {"KIND_KIND_COUNT", "TYPE_CHOICE", "EVENT_GAME", "EVENT_PRINT", "EVENT_TRAP", "EVENT_REQUEST"}
NUMBERS = ["BUTTON_JUMP", "BUTTON_INTERACT", "BUTTON_HANDBRAKE", "FIRST_GAME_BUTTON_BIT", "MOVE_STEPS",
           "LOOK_STEPS"]


@dataclass
class Field:
    name: str
    type: str  # int, bool or number
    unsigned: bool
    count: int
    offset: int
    help: str
    record: Optional["Record"]

    @property
    def remark(self) -> str:
        return f" // {self.help}" if self.help else ""

    @property
    def compound(self) -> Optional[str]:
        """The name of its type, if that has members."""
        if self.record:
            return self.record.name.capitalize()
        return {3: "Vec3", 4: "Quat"}.get(self.count) if self.type == "number" else None


@dataclass
class Record:
    name: str
    size: int
    fields: list[Field]


@dataclass
class Call:
    name: str
    result: str
    parameters: list[tuple[str, str]]  # type and name
    hooks: list[str]
    fuel: int
    help: str


@dataclass
class Interface:
    name: str
    hooks: list[Call]
    calls: list[Call]
    records: list[Record]  # that calls pass in memory
    commands: list[Record]
    constants: dict[str, dict[str, int]]

    @property
    def argument_records(self) -> list[Record]:
        """Those that only commands take, as numbers."""
        known = {record.name for record in self.records}
        found = {f.record.name: f.record for command in self.commands for f in command.fields if f.record}
        return [record for name, record in found.items() if name not in known]


def read_record(record: dict[str, Any]) -> Record:
    fields = [Field(field["name"], field["type"], field["unsigned"], field["count"], field["offset"],
                    field["help"], read_record(field["record"][0]) if "record" in field else None)
              for field in record["fields"]]
    return Record(record["name"], record.get("size", 0), fields)


def read_call(call: dict[str, Any]) -> Call:
    parameters = re.findall(r"(\w+) (\w+)", call["parameters"])
    return Call(call["name"], call["result"], parameters, call["hooks"], call["fuel"], call["help"])


def read_constants(header: str) -> dict[str, dict[str, int]]:
    header = re.sub(r"//.*", "", header)
    groups = {}
    for enum, (title, prefix, ours) in ENUMS.items():
        (body,) = re.findall(r"typedef enum %s \{([^}=]*)\}" % enum, header)
        names = [ours + name.removeprefix(prefix) for name in re.findall(r"\w+", body)]
        groups[title] = {name: value for value, name in enumerate(names) if name not in UNSEEN}
    groups["Sets of kinds, joined with |"] = {"FOR_ROOM": 0} | {
        name.replace("KIND_", "FOR_"): 1 << value for name, value in groups["Kinds of entity"].items()}
    groups["Inputs"] = {}
    for name in NUMBERS:
        ((value, shift),) = re.findall(r"ORR_%s (?:= )?(\d+)(?: << (\d+))?" % name, header)
        groups["Inputs"][name] = int(value) << int(shift or 0)
    return groups


def read_interface(described: dict[str, Any], header: str) -> Interface:
    return Interface(described["name"], [read_call(hook) for hook in described["hooks"]],
                     [read_call(call) for call in described["calls"]],
                     [read_record(record) for record in described["records"]],
                     [read_record(command) for command in described["commands"]], read_constants(header))


def comment(text: str) -> list[str]:
    return textwrap.wrap(text, 110, initial_indent="// ", subsequent_indent="// ")


def numbers_of(field: Field, value: str) -> list[tuple[Field, str]]:
    """An expression for each number in a value of that field, in order, with the field that it is of."""
    if field.record:
        return [each for inner in field.record.fields for each in numbers_of(inner, f"{value}.{inner.name}")]
    if field.compound:
        return [(field, f"{value}.{axis}") for axis in "xyzw"[:field.count]]
    return [(field, f"{value}[{i}]" if field.count > 1 else value) for i in range(field.count)]
