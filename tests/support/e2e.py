"""What end-to-end tests share: the program, a server on a free port, and a client of the line protocol."""

import json
import os
import select
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
ORRERY = os.environ.get("ORRERY", str(ROOT / "build" / "orrery"))
TIMEOUT = 60  # seconds; only a failing test waits this long
SANITIZER_STATUS = 99


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def last_json(text):
    return json.loads(text.splitlines()[-1])


def wait_until(condition, what="a condition"):
    """Polls until `condition()` is true, and returns its value."""
    deadline = time.monotonic() + TIMEOUT
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"timed out waiting for {what}")
        time.sleep(0.01)
    return value


class Client:
    """One TCP connection that speaks a JSON object a line."""

    def __init__(self, port):
        self.socket = socket.create_connection(("127.0.0.1", port), TIMEOUT)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.reader = self.socket.makefile("rb")
        self.welcome = None
        self.seq = 0

    def send(self, **message):
        self.socket.sendall(json.dumps(message).encode() + b"\n")

    def send_input(self, **fields):
        """Sends the next frame and returns its seq."""
        self.seq += 1
        self.send(type="input", seq=self.seq, **fields)
        return self.seq

    def receive(self):
        """The next message, or None once the server has closed."""
        try:
            line = self.reader.readline()
        except ConnectionResetError:
            return None
        return json.loads(line) if line else None

    def expect(self, kind, where=lambda message: True):
        """Skips to the next message of that type for which `where` holds. Any other error fails."""
        deadline = time.monotonic() + TIMEOUT
        while time.monotonic() < deadline:
            message = self.receive()
            if message is None:
                raise AssertionError(f"the server closed before a matching {kind}")
            if message["type"] == kind and where(message):
                return message
            if message["type"] == "error" and kind != "error":
                raise AssertionError(f"expected {kind}, got {message}")
        raise AssertionError(f"timed out waiting for a matching {kind}")

    def hello(self, name, **fields):
        self.send(type="hello", protocol=1, name=name, **fields)
        self.welcome = self.expect("welcome")
        return self.welcome

    def close(self):
        self.reader.close()
        self.socket.close()


def heed_hangups():
    """For `preexec_fn`, since the tests themselves may run under nohup."""
    signal.signal(signal.SIGHUP, signal.SIG_DFL)


class Server:
    """A command that prints `listening on HOST:PORT`, running in the background."""

    def __init__(self, command, **popen_options):
        self._stderr = tempfile.NamedTemporaryFile()
        self.process = subprocess.Popen([str(word) for word in command], stdin=subprocess.DEVNULL, bufsize=0,
                                        stdout=subprocess.PIPE, stderr=self._stderr, **popen_options)
        self.stdout = ""
        ready, _, _ = select.select([self.process.stdout], [], [], TIMEOUT)
        line = self.process.stdout.readline().decode() if ready else ""
        if not line.startswith("listening on "):
            problem = f"the server did not start: {line}{self.stderr}"
            self.close()
            raise AssertionError(problem)
        self.address = line.split()[2]
        self.port = int(self.address.rsplit(":", 1)[1])

    @property
    def stderr(self):
        return Path(self._stderr.name).read_text(errors="replace")

    def wait(self):
        """Waits for the exit and returns its status. The rest of its output is then in `stdout`."""
        if not self.process.stdout.closed:
            self.stdout = self.process.communicate(timeout=TIMEOUT)[0].decode()
        if self.process.returncode == SANITIZER_STATUS:
            raise AssertionError(self.stderr)
        return self.process.returncode

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        return self.wait()

    def close(self):
        try:
            self.stop()
        finally:
            self.process.kill()
            self._stderr.close()


class OrreryTest(unittest.TestCase):
    """Gives each test a directory of its own, `self.dir`, and cleans up what the test starts."""

    def setUp(self):
        self.dir = Path(tempfile.mkdtemp(prefix="orrery-test-"))
        self.addCleanup(shutil.rmtree, self.dir)

    def write(self, name, content):
        """Writes bytes, text, or anything else as JSON, and returns the path."""
        if not isinstance(content, (bytes, str)):
            content = json.dumps(content)
        path = self.dir / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def orrery(self, *args, status=0, **run_options):
        """Runs the program in `self.dir` to its end, and checks its exit status unless that is None."""
        options = {"cwd": self.dir, "timeout": TIMEOUT, "text": True, "capture_output": True, **run_options}
        done = subprocess.run([ORRERY, *map(str, args)], **options)
        self.assertNotEqual(done.returncode, SANITIZER_STATUS, done.stderr)
        if status is not None:
            self.assertEqual(done.returncode, status, done.stderr)
        return done

    def orrery_json(self, *args, status=0):
        return last_json(self.orrery(*args, "--json", status=status).stdout)

    def serve(self, *args, command="serve", listen="127.0.0.1:0", **popen_options):
        server = Server([ORRERY, command, *args, "--listen", listen], cwd=self.dir, **popen_options)
        self.addCleanup(server.close)
        return server

    def connect(self, server):
        client = Client(server.port)
        self.addCleanup(client.close)
        return client

    def join(self, server, name="ada", **hello):
        client = self.connect(server)
        client.hello(name, **hello)
        return client
