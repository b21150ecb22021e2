"""A client for the Orrery game server: players, spectators and referees, in real time or in lockstep."""

from .client import Client
from .errors import OrreryError
from .lobby import create_room, find_room
from .messages import (Entity, Event, Fields, Frame, GameMessage, Level, Message, Player, Private, Result,
                       Rules, Snapshot, Welcome)
from .world import World

__all__ = ["Client", "Entity", "Event", "Fields", "Frame", "GameMessage", "Level", "Message", "OrreryError",
           "Player", "Private", "Result", "Rules", "Snapshot", "Welcome", "World",
           "create_room", "find_room"]
