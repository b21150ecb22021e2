"""A client for the Orrery game server: players, spectators and referees, in real time or in lockstep."""

from .client import Client
from .errors import OrreryError
from .messages import Entity, Event, Frame, GameMessage, Level, Message, Result, Snapshot, Welcome
from .world import World

__all__ = ["Client", "Entity", "Event", "Frame", "GameMessage", "Level", "Message", "OrreryError",
           "Result", "Snapshot", "Welcome", "World"]
