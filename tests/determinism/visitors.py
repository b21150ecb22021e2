"""A served match in which clients join, play and are sent away, the same way every time."""

import contextlib
import random
import secrets
import subprocess

from tests.support.e2e import Client, Server, last_json

JOIN_EVERY = 20  # ticks
MOST_AT_ONCE = 4


def play(port, token, ticks, closing):
    draw = random.Random("visitors").random
    referee = closing.enter_context(contextlib.closing(Client(port)))
    referee.hello("referee", role="referee", token=token)
    players = []
    for tick in range(1, ticks + 1):
        if tick % JOIN_EVERY == 1:
            players.append(closing.enter_context(contextlib.closing(Client(port))))
            players[-1].hello(f"visitor{tick}")
        if len(players) > MOST_AT_ONCE:
            referee.send(type="command", id=tick, command="kick", entity=players.pop(0).welcome["entity"])
            if not (result := referee.expect("result"))["ok"]:
                raise SystemExit(f"a visitor could not be sent away: {result}")
        for player in players:
            player.send_input(move=[draw() - 0.5, 1], look=[draw() / 20, 0], jump=draw() < 0.1)
        for client in (referee, *players):
            client.expect("snapshot", lambda snapshot: snapshot["tick"] == tick)


def serve_visitors(orrery, args, ticks, cwd, env):
    """Serves with `args`, which must stop it after `ticks` with a result in JSON, and returns that."""
    env = {**env, "ORRERY_SECRET": secrets.token_hex(32)}
    token = subprocess.check_output([*orrery, "token", "--role", "referee"], env=env, text=True).strip()
    command = [*orrery, "serve", *args, "--listen", "127.0.0.1:0", "--lockstep", "--allow-guests"]
    with contextlib.closing(Server(command, cwd=cwd, env=env)) as server, contextlib.ExitStack() as closing:
        play(server.port, token, ticks, closing)
        if server.wait():
            raise SystemExit(f"the server failed: {server.stderr}")
        return last_json(server.stdout)
