"""The protocol's messages as typed dictionaries. Orrery's docs/protocol.md says when each key is there."""

from typing import Any, Literal, Optional, Sequence, TypedDict, Union

Json = dict[str, Any]

# What a game's rules declare, by name. A choice is a string, an entity its id or None, and a vector a list.
FieldValue = Union[float, bool, str, None, list[Union[float, bool, None]]]
Fields = dict[str, FieldValue]


class Frame(TypedDict, total=False):
    """One tick's controls. A missing field is zero or false."""

    tick: int
    seen: int  # the tick that the player was looking at
    move: Sequence[float]  # [right, forward]; in a car, [steer right, throttle]
    look: Sequence[float]  # [turn right, look up], in radians
    aim: Sequence[float]
    brake: float
    jump: bool
    interact: bool
    handbrake: bool
    buttons: Sequence[Union[str, int]]
    axes: Union[dict[str, float], Sequence[float]]


# Written by `make fields`.
class Wheel(TypedDict):
    contact: bool
    compression: float
    load: float
    force: list[float]
    steer: float
    spin: float
    hub: list[float]


class BonePose(TypedDict):
    position: list[float]
    rotation: list[float]


class Camera(TypedDict):
    position: list[float]
    forward: list[float]


class Entity(TypedDict, total=False):
    id: int
    kind: str
    name: str
    fields: Fields
    position: list[float]
    rotation: list[float]
    velocity: list[float]
    angular_velocity: list[float]
    asleep: bool
    driver: Optional[int]
    carrier: Optional[int]
    wheels: list[Wheel]
    mode: str
    grounded: bool
    up: list[float]
    car: Optional[int]
    seat: float
    bones: list[BonePose]
    camera: Camera
# End of what `make fields` writes.


class Event(TypedDict, total=False):
    type: Literal["event"]  # added by this library
    seq: int
    tick: int
    kind: str
    entity: int  # None for the room's `data`
    name: str
    definition: Json
    data: Any
    reason: str
    position: list[float]
    rotation: list[float]
    zone: int
    zone_name: str
    other: Optional[int]
    other_name: str
    normal: list[float]
    speed: float
    platform: int
    car: Optional[int]
    button: Union[str, int]
    aim: list[float]
    camera: list[float]
    event: str  # which of the rules' events one of the kind `game` is
    amount: float
    vector: list[float]
    text: str
    hook: str
    numbers: list[Optional[float]]


class Static(TypedDict):
    id: int
    fields: Fields


class RuleField(TypedDict, total=False):
    name: str
    type: Literal["number", "int", "bool", "entity", "vector", "choice"]
    kinds: list[str]
    audience: Literal["all", "owner", "referees", "nobody"]
    named: bool
    count: int
    choices: list[str]
    initial: FieldValue


class Rules(TypedDict):
    hash: str
    history_ticks: int
    fields: list[RuleField]
    events: list[dict[str, str]]


class Snapshot(TypedDict, total=False):
    type: Literal["snapshot"]
    tick: int
    hash: str
    ack: int
    ack_tick: int
    pace: dict[str, int]
    entities: list[Entity]
    fields: Fields  # the room's
    statics: list[Static]
    events: list[Event]
    inputs: list[Json]
    exact: str
    debug: Json


class Level(TypedDict):
    """A scenario's world at tick 0. Any client may be given one that another was sent."""

    digest: str
    scenario: Json


class Private(TypedDict, total=False):
    """What only this player, or only its team, is told."""

    type: Literal["private"]
    tick: int
    data: Any
    team: Optional[str]
    team_data: Any


class Player(TypedDict):
    entity: int
    subject: Union[str, int, None]
    claims: Optional[Json]
    team: Optional[str]
    data: Any


class Roster(TypedDict, total=False):
    """For referees: the players that have changed, and every team's data if any has."""

    type: Literal["roster"]
    tick: int
    players: list[Player]
    teams: Json


class Welcome(TypedDict, total=False):
    type: Literal["welcome"]
    protocol: int
    physics: int
    room: str
    role: str
    entity: Optional[int]
    resume: str
    grace: float
    resumed: bool
    tick: int
    tick_rate: int
    snapshot_rate: float
    lockstep: bool
    view_radius: float
    view_limit: int
    event_seq: int
    missed: int
    scenario: Json  # whole, whatever `level` says
    level: Json
    layouts: list[Json]
    rules: Rules
    private: Private
    roster: Roster


class Result(TypedDict, total=False):
    type: Literal["result"]
    id: Union[int, str]
    ok: bool
    tick: int
    entity: int
    code: str
    message: str
    hit: Optional[Json]
    count: int
    entities: list[int]


GameMessage = TypedDict(
    "GameMessage", {"type": Literal["message"], "tick": int, "from": Optional[int], "data": Any}, total=False)

Message = Union[Welcome, Snapshot, Event, GameMessage, Result, Private]
