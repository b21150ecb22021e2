"""What tests of the server's network side share: tokens, HTTP, metrics and a WebSocket client."""

import base64
import hashlib
import hmac
import http.client
import json
import os
import struct
import time

from tests.support.e2e import TIMEOUT, Client

SECRET = "a secret for tests, long enough to be taken"
WITH_SECRET = {**os.environ, "ORRERY_SECRET": SECRET}
SMALL_WORLD = {"planets": [{"radius": 50}]}


def token(secret=SECRET, header=None, nulls=(), **claims):
    """Made as a login service would, with none of Orrery's code. A claim of None is left out."""
    def encode(data):
        return base64.urlsafe_b64encode(data).rstrip(b"=")

    claims = {"room": "*", "exp": time.time() + 3600, **claims}
    parts = [header or {"alg": "HS256"}, {key: value for key, value in claims.items() if value is not None}]
    parts[1].update(dict.fromkeys(nulls))
    signed = b".".join(encode(json.dumps(part).encode()) for part in parts)
    return (signed + b"." + encode(hmac.digest(secret.encode(), signed, hashlib.sha256))).decode()


def request(port, method, path, body=None, bearer=None):
    """Returns the status and the body, parsed if it is JSON."""
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=TIMEOUT)
    try:
        headers = {"Authorization": f"Bearer {bearer}"} if bearer else {}
        connection.request(method, path, None if body is None else json.dumps(body), headers)
        response = connection.getresponse()
        text = response.read().decode()
        is_json = response.getheader("Content-Type") == "application/json"
        return response.status, json.loads(text) if is_json else text
    finally:
        connection.close()


def metrics(port):
    lines = request(port, "GET", "/metrics")[1].splitlines()
    return {line.split()[0]: float(line.split()[1]) for line in lines if not line.startswith("#")}


def rooms(port):
    return {room["name"]: room for room in request(port, "GET", "/rooms")[1]["rooms"]}


def admin_port(server):
    return int(server.process.stdout.readline().rsplit(b":", 1)[1])


def last_error(client):
    """Reads to the end of the connection, and returns the code of the fatal error that ended it."""
    code = None
    while (message := client.receive()) is not None:
        if message["type"] == "error" and message["fatal"]:
            code = message["code"]
    return code


def upgrade_request(host, origin=None):
    lines = ["GET / HTTP/1.1", f"Host: {host}", "Connection: Upgrade", "Upgrade: websocket",
             "Sec-WebSocket-Version: 13", "Sec-WebSocket-Key: b3JyZXJ5IHRlc3Qga2V5IQ=="]
    return "\r\n".join(lines + [f"Origin: {origin}"] * bool(origin) + ["", ""]).encode()


def websocket_frame(payload, opcode=1, final=True):
    size, mask = len(payload), b"\x12\x34\x56\x78"
    if size < 126:
        length = bytes([0x80 | size])
    else:
        length = struct.pack(">BH", 0xFE, size) if size < 65536 else struct.pack(">BQ", 0xFF, size)
    masked = bytes(byte ^ mask[i % 4] for i, byte in enumerate(payload))
    return bytes([0x80 * final | opcode]) + length + mask + masked


class WebSocketClient(Client):
    """`status` is that of the handshake, and `close_code` that of the server's close frame."""

    def __init__(self, port, origin=None, host=None):
        super().__init__(port)
        self.close_code = None
        self.socket.sendall(upgrade_request(host or f"127.0.0.1:{port}", origin))
        self.status = int(self.reader.readline().split()[1])
        while self.reader.readline().strip():
            pass

    def send(self, **message):
        self.socket.sendall(websocket_frame(json.dumps(message).encode()))

    def receive_frame(self):
        opcode, size = self.reader.read(2)
        if size >= 126:
            size = int.from_bytes(self.reader.read(2 if size == 126 else 8), "big")
        return opcode & 15, self.reader.read(size)

    def receive(self):
        opcode, payload = self.receive_frame()
        if opcode == 8:
            self.close_code = int.from_bytes(payload[:2], "big")
            return None
        return json.loads(payload)
