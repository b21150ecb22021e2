"""Sends the client's side of a page's wire transcripts to a server, which must understand it."""

import json
import re
from contextlib import closing

from tests.docs.terminal import INSTALLED, Failure
from tests.support.e2e import Client, Server
from tests.support.network import SMALL_WORLD, WITH_SECRET, token

SENT = re.compile(r"^> (\{.*)$", re.MULTILINE)
# A transcript's ticks, names and secrets belong to another match.
OF_ANOTHER_MATCH = (None, "no_entity", "no_tick", "too_late", "wrong_kind", "bad_resume")


def answer_to(port, line):
    """A request's result, an error, or else the pong that shows that there was none."""
    is_request = re.search(r'"type": ?"(command|query)"', line)
    with closing(Client(port)) as client:
        if '"hello"' not in line:
            client.hello("ada", snapshots=False, token=token(role="referee" if is_request else "player"))
        client.socket.sendall(line.encode() + b"\n" + (b"" if is_request else b'{"type":"ping","id":0}\n'))
        while (reply := client.receive()) and reply["type"] not in ("result", "error", "pong"):
            pass
        return reply or {}


def check_transcript(terminal, block):
    world = terminal.state / "transcript.json"
    world.write_text(json.dumps({**SMALL_WORLD, "buttons": ["fire"]}))
    command = [INSTALLED / "bin/orrery", "serve", world, "--listen", "127.0.0.1:0", "--allow-guests"]
    with closing(Server(command, env=WITH_SECRET)) as server:
        for line in SENT.findall(block.text):
            answer = answer_to(server.port, line)
            if answer.get("code") not in OF_ANOTHER_MATCH:
                raise Failure(f"the server refuses {line}: {answer['message']}")
