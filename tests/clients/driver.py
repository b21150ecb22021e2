"""The Python library's driver: see README.md."""

import json
import math
import os

from orrery_client import Client, OrreryError

CASE = json.loads(os.environ["ORRERY_CASE"])


def report(*words):
    print("<", *words, flush=True)


def renew_token():
    report("token")
    return CASE["next_token"] or None


def walk(client):
    start, walked = None, False
    for message in client:
        if message["type"] == "welcome":
            report("welcome", "resumed" if message["resumed"] else "new")
            start, walked = None, False
        elif message.get("kind") == "join" and message["name"] != "ada":
            report("joined", message["name"])
        elif message["type"] == "snapshot":
            start = start or client.me["position"]
            if not walked and math.dist(start, client.me["position"]) > 1:
                walked = True
                report("walked")
            client.input({"move": [0, 1]})


options = {key: CASE[key] for key in ("address", "token", "rejoin") if key in CASE}
try:
    walk(Client(name="ada", renew_token=renew_token if "next_token" in CASE else None, **options))
except OrreryError as error:
    report("closed", error.code)
