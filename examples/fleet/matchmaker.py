"""Starts a match on a Nomad fleet, and prints its address and a token for each player.

It finds Nomad by NOMAD_ADDR and NOMAD_TOKEN.
"""

import argparse
import base64
import hmac
import json
import os
import secrets
import sys
import time
from typing import Any, Optional
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import Request, urlopen

JOB = "orrery-match"
TOKEN_SECONDS = 600


def nomad(method: str, path: str, body: object = None) -> Any:
    url = f"{os.environ.get('NOMAD_ADDR', 'http://127.0.0.1:4646')}/v1/{path}"
    request = Request(url, None if body is None else json.dumps(body).encode(), method=method,
                      headers={"X-Nomad-Token": os.environ.get("NOMAD_TOKEN", "")})
    try:
        with urlopen(request, timeout=10) as response:
            return json.load(response)
    except HTTPError as error:
        raise OSError(f"Nomad refused {method} {path}: {error.read().decode()}") from None


def token(secret: str, **claims: str) -> str:
    def encode(data: bytes) -> str:
        return base64.urlsafe_b64encode(data).decode().rstrip("=")

    parts = [{"alg": "HS256"}, {"room": "main", "exp": int(time.time()) + TOKEN_SECONDS, **claims}]
    signed = ".".join(encode(json.dumps(part).encode()) for part in parts)
    return f"{signed}.{encode(hmac.digest(secret.encode(), signed.encode(), 'sha256'))}"


def healthy_address(job: str) -> Optional[str]:
    for entry in nomad("GET", f"service/{JOB}?filter=" + quote(f'JobID == "{job}"')):
        checks = nomad("GET", f"client/allocation/{entry['AllocID']}/checks") or {}
        if any(check["Status"] == "success" for check in checks.values()):
            host = entry["Address"]
            return f"{f'[{host}]' if ':' in host else host}:{entry['Port']}"
    return None


def start_match(scenario: str, players: list[str], patience: float) -> dict[str, Any]:
    secret = secrets.token_hex(32)
    order = {"Payload": base64.b64encode(secret.encode()).decode(), "Meta": {"scenario": scenario}}
    job = nomad("POST", f"job/{JOB}/dispatch", order)["DispatchedJobID"]
    deadline = time.monotonic() + patience
    while not (address := healthy_address(job)):
        if time.monotonic() > deadline:
            nomad("DELETE", f"job/{job}")  # or it could start later, with nobody to play
            raise TimeoutError(f"no healthy match within {patience:g} s; see `nomad job status {job}`")
        time.sleep(0.2)
    return {"job": job, "address": address, "referee": token(secret, role="referee"),
            "players": {name: token(secret, name=name) for name in players}}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenario", default="default")
    parser.add_argument("--patience", type=float, default=30, help="seconds to wait for the match")
    parser.add_argument("players", nargs="+")
    args = parser.parse_args()
    try:
        print(json.dumps(start_match(args.scenario, args.players, args.patience)))
    except OSError as error:
        sys.exit(f"matchmaker: {error}")
