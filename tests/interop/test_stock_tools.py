"""Other people's programs against the server: npm's ws, promtool and HAProxy. `make interop` fetches them."""

import json
import os
import shutil
import socket
import ssl
import subprocess

from tests.support.e2e import ROOT, TIMEOUT, OrreryTest, wait_until
from tests.support.network import SMALL_WORLD, request


def run(*command, **options):
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, timeout=TIMEOUT,
                          **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


class StockToolTest(OrreryTest):
    def start(self, *flags):
        # So many that the welcome needs a WebSocket frame of the longest kind.
        statics = [{"kind": "static", "shape": {"sphere": 0.1}, "position": [i, 90, 0]} for i in range(1000)]
        world = self.write("world.json", {**SMALL_WORLD, "entities": statics})
        return self.serve(world, "--lockstep", *flags)

    def assert_ws_plays(self, *arguments):
        snapshot = json.loads(run("node", ROOT / "tests/interop/play.cjs", *arguments))
        self.assertEqual((snapshot["ack"], snapshot["entities"][0]["name"]), (1, "博"))

    def test_ws_plays(self):
        self.assert_ws_plays(f"ws://{self.start().address}")

    def test_promtool_accepts_the_metrics(self):
        server = self.start()
        request(server.port, "PUT", "/rooms/a")
        text = request(server.port, "GET", "/metrics")[1]
        self.assertIn("orrery_refusals_total{", text)
        self.assertEqual(run(os.environ["PROMTOOL"], "check", "metrics", input=text), "")

    def start_haproxy(self, server):
        """Returns its port and the certificate to trust."""
        pem = self.dir / "game.pem"
        run("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
            "-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", "key", "-out", "crt",
            cwd=self.dir)
        pem.write_text((self.dir / "crt").read_text() + (self.dir / "key").read_text())
        with socket.create_server(("127.0.0.1", 0)) as listener:
            environment = {"TLS_LISTEN": f"fd@{listener.fileno()}", "TLS_BACKEND": server.address,
                           "TLS_CERTIFICATE": str(pem)}
            haproxy = shutil.which("haproxy") or "/usr/sbin/haproxy"
            command = [haproxy, "-db", "-f", ROOT / "deploy/haproxy.cfg"]
            proxy = subprocess.Popen(command, env=environment, pass_fds=[listener.fileno()])
            self.addCleanup(proxy.wait)
            self.addCleanup(proxy.kill)
            return listener.getsockname()[1], self.dir / "crt"

    def test_tls_ends_at_haproxy(self):
        server = self.start("--proxy-protocol", "--grace", 0)
        port, certificate = self.start_haproxy(server)
        self.assert_ws_plays(f"wss://127.0.0.1:{port}", certificate)
        url = f"https://127.0.0.1:{port}/healthz"
        self.assertEqual(run("curl", "-qsS", "--noproxy", "*", "--cacert", certificate, url), "ok\n")

        plain = socket.create_connection(("127.0.0.1", port), TIMEOUT)
        context = ssl.create_default_context(cafile=certificate)
        secure = context.wrap_socket(plain, server_hostname="127.0.0.1")
        with secure, secure.makefile("rb") as lines:
            secure.sendall(b'{"type":"hello","protocol":1}\n')
            self.assertEqual(json.loads(lines.readline())["type"], "welcome")
            own_port = secure.getsockname()[1]
            wait_until(lambda: f"client=127.0.0.1:{own_port} " in server.stderr, "the client's own address")
