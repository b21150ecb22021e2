import math
import random
import ssl
import time
from collections import deque
from contextlib import suppress
from typing import Any, Callable, Iterator, Optional, cast

from .deltas import DeltaReader
from .errors import OrreryError
from .level import LevelReader
from .link import Link, read_address
from .messages import Entity, Frame, Json, Level, Message, Player, Private, Result, Roster, Snapshot, Welcome
from .world import World

MAX_UNREAD = 100_000
_FIRST_RETRY_SECONDS = 0.2
_LONGEST_RETRY_SECONDS = 2.0
# Failures that trying again can cure.
_PASSING = ("disconnected", "too_slow", "timeout", "shutting_down", "server_full", "too_many_joins")


class Client:
    """A member of the room at HOST:PORT. Other keywords are fields of the hello, such as `name` and `role`.

    With tls://HOST:PORT it speaks TLS and trusts the system's authorities; `tls` gives other settings.

    It starts no threads: it reads, pings and reconnects inside the calls that wait. After a drop it tries to
    resume for `patience` seconds. `level` is an earlier client's, which the server then need not send.

    If a resume is refused, `rejoin` joins as a new player in place of raising `bad_resume`. If the token is
    refused, `renew_token` is asked for another, and may return None.
    """

    welcome: Welcome
    world: World
    private: Private
    players: dict[int, Player]
    teams: Json

    def __init__(self, address: str, *, patience: float = 30, level: Optional[Level] = None,
                 rejoin: bool = False, renew_token: Optional[Callable[[], Optional[str]]] = None,
                 tls: Optional[ssl.SSLContext] = None, **hello: Any) -> None:
        self.level = level
        self.snapshot: Optional[Snapshot] = None
        self.overflowed = 0
        self._address = read_address(address, tls)
        self._patience = patience
        self._rejoin = rejoin
        self._renew_token = renew_token
        self._asked_for_token = False
        self._hello: Json = {"type": "hello", "protocol": 1, "deltas": True, **hello}
        self._failure: Optional[OrreryError] = None
        self._unread: deque[Message] = deque(maxlen=MAX_UNREAD)
        self._unread_snapshot: Optional[Snapshot] = None
        self._frame: Json = {"seq": 0}
        self._frame_link: Optional[Link] = None
        self._requests = 0
        self._despawned = 0
        self._turn: Optional[int] = None
        self._result: Result = {}
        self._connect()

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __iter__(self) -> Iterator[Message]:
        return iter(self.receive, None)

    @property
    def me(self) -> Entity:
        """The player's own entity in the newest snapshot."""
        for entity in self.snapshot["entities"] if self.snapshot else []:
            if entity["id"] == self.welcome["entity"]:
                return entity
        raise LookupError("no snapshot has shown this client an entity of its own")

    def receive(self, timeout: float = math.inf) -> Optional[Message]:
        """The next welcome, event, snapshot or game message, or None if the time runs out.

        What came while another call waited is kept for this one, but of snapshots only the newest. A referee
        that takes `turns` ends each when it calls this with nothing left to read.
        """
        deadline = time.monotonic() + timeout
        while not self._unread and not self._unread_snapshot:
            if self._turn is not None:
                turn, self._turn = self._turn, None
                self.send({"type": "done", "tick": turn})
            elif not self._read(deadline):
                return None
        if self._unread:
            return self._hand_over(self._unread.popleft())
        snapshot, self._unread_snapshot = self._unread_snapshot, None
        return snapshot

    def send(self, message: Json) -> None:
        """Sends any message. One that meets a dropped connection is lost."""
        if self._failure:
            raise self._failure
        link = self._link
        try:
            link.send(message)
        except ConnectionError:
            while self._link is link:  # What is left to read may say why the server closed.
                self._read()
        except OSError as error:
            self._recover(OrreryError("disconnected", str(error)))

    def input(self, frame: Frame) -> int:
        """Sends a frame and returns its `seq`."""
        self._frame = {**frame, "type": "input", "seq": self._frame["seq"] + 1}
        self._send_frame()
        return int(self._frame["seq"])

    def wait(self) -> Snapshot:
        """Waits for a snapshot that shows the last frame. If the connection drops, sends that frame again."""
        if self._hello.get("snapshots") is False:
            raise ValueError("this client asked for no snapshots")
        while not self.snapshot or self.snapshot["ack"] < self._frame["seq"]:
            if self._frame_link not in (None, self._link):
                self._send_frame()
            else:
                self._read()
        return self.snapshot

    def step(self, frame: Frame) -> Snapshot:
        """Sends a frame and waits for its effect. In lockstep that is exactly one tick."""
        self.input(frame)
        return self.wait()

    def view(self, **fields: Any) -> None:
        """Changes what the client is sent, on this connection and later ones."""
        if "follow" in fields or "center" in fields:
            self._hello.pop("follow", None)
            self._hello.pop("center", None)
        self._hello.update(fields)
        self.send({"type": "view", **fields})

    def command(self, command: str, **fields: Any) -> Result:
        """Sends a referee's command and waits for its result. A refusal raises OrreryError."""
        return self._request({"type": "command", "command": command, **fields})

    def query(self, query: str, **fields: Any) -> Result:
        """Likewise for a query."""
        return self._request({"type": "query", "query": query, **fields})

    def close(self) -> None:
        """Leaves the room at once, with no grace period."""
        with suppress(OSError, OrreryError):
            self._link.send({"type": "bye"})
            # Closing with bytes unread resets the connection, which can discard the goodbye.
            deadline = time.monotonic() + 1
            while time.monotonic() < deadline:
                self._link.receive(deadline)
        self._link.close()
        self._failure = self._failure or OrreryError("closed", "the client was closed")

    def _send_frame(self) -> None:
        self._frame_link = self._link
        self.send(self._frame)

    def _request(self, message: Json) -> Result:
        self._requests += 1
        id, link = f"#{self._requests}", self._link
        self.send({**message, "id": id})
        while self._result.get("id") != id:
            if self._link is not link:
                raise OrreryError("disconnected", "the connection dropped before the answer came")
            self._read()
        if not self._result["ok"]:
            raise OrreryError(self._result["code"], self._result["message"])
        return self._result

    def _connect(self) -> None:
        while True:
            try:
                return self._say_hello()
            except OrreryError as refusal:
                if not self._mend_hello(refusal.code):
                    raise

    def _mend_hello(self, code: str) -> bool:
        if code == "bad_resume" and self._rejoin and self._hello.pop("resume", None):
            self._hello.pop("since", None)
            return True
        if code == "unauthorized" and self._renew_token and not self._asked_for_token:
            self._asked_for_token = True
            try:
                self._hello["token"] = self._renew_token()
            except Exception as error:
                raise OrreryError(code, f"no new token came: {error!r}") from error
            return bool(self._hello["token"])
        return False

    def _say_hello(self) -> None:
        try:
            link = Link(self._address)
            try:
                link.send({**self._hello, "have_level": self.level["digest"] if self.level else ""})
                self._greet(link.receive(math.inf) or {})
            except BaseException:
                link.close()
                raise
        except OSError as error:
            raise OrreryError("disconnected", f"{self._address.host}:{self._address.port}: {error}") from None
        except (LookupError, AttributeError) as error:
            raise OrreryError("bad_message", f"the welcome is malformed: {error!r}") from None
        self._link = link

    def _greet(self, answer: Json) -> None:
        if answer["type"] != "welcome":
            raise OrreryError(answer.get("code", "bad_message"), answer.get("message", "no welcome came"))
        self._level_reader = LevelReader.read(answer, self.level)
        self.level = self._level_reader.level
        self.welcome = cast(Welcome, answer)
        self.world = World(answer["scenario"])
        self.private = answer.get("private", {"data": None, "team": None, "team_data": None})
        self.players, self.teams = {}, {}
        self._take_roster(answer.get("roster", {}))
        self._turn = None
        self._asked_for_token = False
        self.snapshot = self._unread_snapshot = None
        self._deltas = DeltaReader(answer.get("layouts", []))
        self._hello["since"] = min(self._hello.get("since", math.inf), answer["event_seq"])
        if "resume" in answer:
            self._hello["resume"] = answer["resume"]
        self._keep(self.welcome)

    def _recover(self, failure: OrreryError) -> None:
        self._link.close()
        deadline, pause = time.monotonic() + self._patience, _FIRST_RETRY_SECONDS
        while failure.code in _PASSING and time.monotonic() < deadline:
            # The spread keeps a room's clients from all coming back in the same instant.
            time.sleep(pause * random.SystemRandom().uniform(0.5, 1))
            pause = min(2 * pause, _LONGEST_RETRY_SECONDS)
            try:
                return self._connect()
            except OrreryError as error:
                failure = error
        self._failure = failure
        raise failure

    def _read(self, deadline: float = math.inf) -> bool:
        """Takes in one message, or the welcome that follows a drop. False if the deadline came first."""
        if self._failure:
            raise self._failure
        try:
            message = self._link.receive(deadline)
            if message:
                self._take(message)
        except OSError as error:
            self._recover(OrreryError("disconnected", str(error)))
        except (LookupError, TypeError, ValueError) as error:
            self._recover(OrreryError("bad_message", f"a message is malformed: {error!r}"))
        except OrreryError as error:
            self._recover(error)
        else:
            if message and message["type"] == "error":
                raise OrreryError(message["code"], message["message"])
            return message is not None
        return True

    def _take(self, message: Json) -> None:
        if message["type"] == "error" and message.get("fatal"):
            raise OrreryError(message["code"], message["message"])
        if message["type"] in ("snapshot", "delta", "events"):
            for event in message["events"]:
                event["type"] = "event"
                self._hello["since"] = event["seq"]
                if "definition" in event:
                    self._level_reader.complete(event["definition"])
                # Older events are news of changes that the welcome already showed.
                if event["seq"] > self.welcome["event_seq"]:
                    self.world.apply(event)
                self._keep(event)
        if message["type"] == "delta":
            self.snapshot = self._unread_snapshot = self._deltas.read(message)
        elif message["type"] == "snapshot":
            self.snapshot = self._unread_snapshot = cast(Snapshot, message)
        elif message["type"] == "result" and message.get("id") == f"#{self._requests}":
            self._result = cast(Result, message)
        elif message["type"] in ("message", "result"):
            self._keep(cast(Message, message))
        elif message["type"] == "welcome":  # The scenario was saved, under `serve --watch`.
            self._greet(message)
        elif message["type"] == "private":
            self.private = cast(Private, message)
            self._keep(self.private)
        elif message["type"] == "roster":
            self._take_roster(cast(Roster, message))
        elif message["type"] == "turn":
            self._turn = message["tick"]

    def _take_roster(self, roster: Roster) -> None:
        self.players.update((player["entity"], player) for player in roster.get("players", []))
        self.teams = roster.get("teams", self.teams)

    def _hand_over(self, message: Message) -> Message:
        # A player is remembered until its `leave`, which follows its `despawn`, has been handled.
        event = cast(Json, message)
        if self._despawned and event.get("entity") != self._despawned:
            self.players.pop(self._despawned, None)
        if event.get("kind") == "despawn":
            self._despawned = event["entity"]
        return message

    def _keep(self, message: Message) -> None:
        self.overflowed += len(self._unread) == self._unread.maxlen
        self._unread.append(message)
