"""TCP, WebSocket and HTTP on one port."""

import contextlib
import json
import socket
import subprocess

from tests.support.e2e import TIMEOUT, OrreryTest
from tests.support.network import (SMALL_WORLD, WebSocketClient, admin_port, last_error, metrics, request,
                                   websocket_frame)

HELLO = b'{"type":"hello","protocol":1}\n'


class TransportTest(OrreryTest):
    def start(self, *flags):
        return self.serve(self.write("small.json", SMALL_WORLD), *flags)

    def websocket(self, server, **options):
        client = WebSocketClient(server.port, **options)
        self.addCleanup(client.close)
        return client

    def test_both_transports_get_the_same_messages(self):
        server = self.start()
        watchers = [self.connect(server), self.websocket(server)]
        for watcher in watchers:
            watcher.hello("eye", role="spectator")
        tick = self.join(server).welcome["tick"] + 6
        over_tcp, over_websocket = (w.expect("snapshot", lambda s: s["tick"] >= tick) for w in watchers)
        self.assertEqual(len(over_tcp["entities"]), 1)
        self.assertEqual(over_tcp, over_websocket)

    def test_a_websocket_plays_in_fragments_and_answers_pings(self):
        client = self.websocket(self.start("--lockstep"))
        client.socket.sendall(websocket_frame(HELLO[:9], final=False) + websocket_frame(b"hi", opcode=9) +
                              websocket_frame(HELLO[9:], opcode=0) + websocket_frame(b'{"type":"input"}'))
        self.assertEqual(client.receive_frame(), (10, b"hi"))
        self.assertEqual(client.expect("snapshot")["ack"], 1)
        client.send(type="bye")
        self.assertIsNone(client.receive())
        self.assertEqual(client.close_code, 1000)

    def test_origins_are_checked(self):
        server = self.start("--allow-origin", "https://game.example/")
        for origin, host, status in [
                (f"http://{server.address}", None, 101), ("https://game.example", None, 101),
                ("http://localhost:1", "localhost:1", 101), ("null", None, 403),
                ("https://game.example.net", None, 403), ("http://127.0.0.1:1", None, 403),
                ("http://rebound.example", "rebound.example", 403)]:
            with self.subTest(origin):
                self.assertEqual(self.websocket(server, origin=origin, host=host).status, status)

    def test_an_allowed_origin_may_have_its_default_port_and_one_that_cannot_match_is_named(self):
        good = ["https://a.example:443/", "http://b.example:80", "http://c.example:443", "app://.", "null"]
        bad = ["d.example", "https://d.example/game", "https://*.example", "wss://d.example",
               "https://d.example,https://e.example"]
        server = self.start("--log-format", "json", *(f"--allow-origin={origin}" for origin in good + bad))
        for origin, status in [("https://a.example", 101), ("http://b.example", 101),
                               ("http://c.example", 403), ("https://d.example", 403)]:
            self.assertEqual(self.websocket(server, origin=origin).status, status, origin)
        server.stop()
        lines = map(json.loads, server.stderr.splitlines())
        self.assertEqual([line["origin"] for line in lines if line["event"] == "origin_never_matches"], bad)

    def test_frames_sent_with_the_hello_are_kept_and_lockstep_takes_any_number(self):
        client = self.connect(self.start("--lockstep", "--snapshot-rate", 1))
        client.socket.sendall(HELLO + b'{"type":"input"}\n' * 5000)
        acks = [client.expect("snapshot")["ack"] for _ in range(5000)]
        self.assertEqual(acks, list(range(1, 5001)))

    def test_a_first_line_that_is_not_json_gets_a_json_error(self):
        server = self.start()
        for line in (b"Hello\n", b"GE\n", b"\xff\xfe\n"):
            client = self.connect(server)
            client.socket.sendall(line)
            self.assertEqual(last_error(client), "bad_json")

    def test_ipv6(self):
        with socket.socket(socket.AF_INET6) as probe:
            try:
                probe.bind(("::1", 0))
            except OSError as error:
                self.skipTest(f"this machine has no IPv6 loopback: {error}")
        server = self.start("--admin-listen", "[::1]:0")
        with socket.create_connection(("::1", admin_port(server)), TIMEOUT) as connection:
            connection.sendall(b"GET /healthz HTTP/1.0\r\n\r\n")
            self.assertIn(b" 200 ", connection.recv(100))

    def test_nc_plays(self):
        server = self.start("--lockstep")
        with subprocess.Popen(["nc", "127.0.0.1", str(server.port)], stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE) as nc:
            try:
                nc.stdin.write(HELLO + b'\r\n{"type":"input","seq":1,"move":[0,1]}\r\n')
                nc.stdin.flush()
                kinds = [json.loads(nc.stdout.readline())["type"] for _ in range(2)]
            finally:
                nc.kill()
        self.assertEqual(kinds, ["welcome", "snapshot"])

    def test_nc_at_the_end_of_its_input_still_sees_every_frame_applied(self):
        script = HELLO + b"\n" + b'{"type":"input","move":[0,1]}\n' * 12
        for flags in ([], ["--lockstep"]):
            nc = ["nc", "-N", "127.0.0.1", str(self.start(*flags).port)]
            output = subprocess.run(nc, input=script, stdout=subprocess.PIPE, timeout=TIMEOUT).stdout
            self.assertEqual(json.loads(output.splitlines()[-1])["ack"], 12)

    def test_curl_makes_several_requests_on_one_connection(self):
        server = self.start()
        urls = [f"http://{server.address}{path}" for path in ("/healthz", "/", "/rooms?x=1", "/../x")]
        command = ["curl", "-qsS", "--noproxy", "*", "--path-as-is",
                   "-w", "%{stderr}%{http_code}:%{num_connects} "]
        done = subprocess.run(command + urls, capture_output=True, timeout=TIMEOUT, check=True)
        self.assertEqual(done.stderr.split(), [b"200:1", b"200:0", b"200:0", b"404:0"])

    def test_pipelined_requests_are_answered_in_order(self):
        client = self.connect(self.start())
        client.socket.sendall(b"HEAD /healthz HTTP/1.1\r\n\r\nPOST /metrics HTTP/1.1\r\n\r\n"
                              b"GET /healthz HTTP/1.1\r\nConnection: close\r\n\r\n")
        answers = client.reader.read().split(b"HTTP/1.1 ")[1:]
        self.assertEqual([(answer[:3], answer.split(b"\r\n\r\n")[1]) for answer in answers],
                         [(b"200", b""), (b"405", b"method not allowed\n"), (b"200", b"ok\n")])

    def test_operations_can_have_a_listener_of_their_own(self):
        server = self.start("--admin-listen", "127.0.0.1:0")
        admin = admin_port(server)
        for path, public, private in [("/metrics", 404, 200), ("/rooms", 404, 200), ("/rooms/main", 404, 200),
                                      ("/healthz", 200, 200), ("/", 200, 404)]:
            statuses = [request(port, "GET", path)[0] for port in (server.port, admin)]
            self.assertEqual(statuses, [public, private])
        with contextlib.closing(WebSocketClient(admin)) as client:
            self.assertEqual(client.status, 404)

    def test_metrics_count_what_happened(self):
        server = self.start("--lockstep")
        client = self.join(server)
        for _ in range(4):
            client.send_input()
            client.expect("snapshot")
        client.send(type="ping", id=1)
        client.expect("pong")
        seen = metrics(server.port)
        expected = {'orrery_clients{role="player"}': 1, "orrery_tick_seconds_count": 4,
                    "orrery_frames_total": 4, "orrery_received_messages_total": 6}
        self.assertEqual({name: seen[name] for name in expected}, expected)
        self.assertGreater(seen["orrery_sent_bytes_total"], seen["orrery_received_bytes_total"])
