"""Each limit on connections refuses quickly, says why, and harms nobody else."""

import contextlib
import json
import resource
import socket

from tests.support.e2e import OrreryTest, wait_until
from tests.support.network import (SMALL_WORLD, WITH_SECRET, WebSocketClient, admin_port, last_error, metrics,
                                   request, token, websocket_frame)


def ping_of_size(size):
    return json.dumps({"type": "ping", "id": 1}).encode().ljust(size)


class ConnectionLimitTest(OrreryTest):
    def start(self, *flags, **options):
        return self.serve(self.write("small.json", SMALL_WORLD), *flags, **options)

    def websocket(self, server):
        client = WebSocketClient(server.port)
        self.addCleanup(client.close)
        return client

    def try_to_join(self, server, first=b""):
        """Returns the client and the first message that it gets."""
        client = self.connect(server)
        client.socket.sendall(first + b'{"type":"hello","protocol":1}\n')
        return client, client.receive()

    def test_line_length(self):
        server = self.start("--max-line", 1000, "--allow-guests", env=WITH_SECRET)
        player, referee = self.join(server), self.join(server, token=token(role="referee"))
        for client, limit in ((player, 1000), (referee, 16000)):
            client.socket.sendall(ping_of_size(limit) + b"\r\n")
            client.expect("pong")
            client.socket.sendall(ping_of_size(limit + 1))
            self.assertEqual(last_error(client), "line_too_long")
        client = self.websocket(server)
        client.socket.sendall(websocket_frame(ping_of_size(1001)))
        self.assertIsNone(client.receive())
        self.assertEqual(client.close_code, 1009)

    def test_a_burst_is_taken_and_a_flood_is_not(self):
        server = self.start()
        bystander, client = self.join(server), self.join(server)
        client.socket.sendall(b'{"type":"input"}\n' * 1200)
        client.expect("snapshot", lambda snapshot: snapshot["ack"] == 1200)
        for flood in (b'{"type":"input"}\n' * 20000, b"\n" * 9_000_000):
            client = self.join(server)
            with contextlib.suppress(ConnectionError):
                client.socket.sendall(flood)
            self.assertEqual(last_error(client), "rate_limited")
        bystander.send_input()
        bystander.expect("snapshot", lambda snapshot: snapshot["ack"] == 1)

    def test_time_to_say_hello_however_it_trickles(self):
        server = self.start("--hello-timeout", 0.05)
        silent, slow, slow_request = (self.connect(server) for _ in range(3))
        slow.socket.sendall(b'{"type"')
        slow_request.socket.sendall(b"GET / HTTP/1.1\r\n")
        self.assertEqual([last_error(client) for client in (silent, slow)], ["timeout"] * 2)
        self.assertIsNone(slow_request.receive())

    def test_silence_drops_a_player_but_not_a_spectator(self):
        server = self.start("--idle-timeout", 0.2)
        spectator, player = self.join(server, role="spectator"), self.join(server)
        self.assertEqual(last_error(player), "timeout")
        spectator.send(type="ping", id=1)
        spectator.expect("pong")
        self.assertTrue(self.join(server, resume=player.welcome["resume"]).welcome["resumed"])

    def test_a_client_that_reads_nothing_is_let_go(self):
        crowd = self.write("crowd.json", {**SMALL_WORLD, "entities": [{"kind": "player"}] * 100})
        server = self.serve(crowd, "--idle-timeout", 0.2, "--snapshot-rate", 60)
        client = self.connect(server)
        client.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        client.send(type="hello", protocol=1, role="spectator")
        wait_until(lambda: "nothing was read" in server.stderr)
        wait_until(lambda: metrics(server.port)['orrery_clients{role="spectator"}'] == 0)

    def test_connections_in_all_are_refused_in_their_own_protocol(self):
        server = self.start("--max-connections", 2, "--admin-listen", "127.0.0.1:0")
        admin = admin_port(server)
        first = self.join(server)
        self.join(server)
        self.assertEqual(self.try_to_join(server)[1]["code"], "server_full")
        self.assertEqual(request(server.port, "GET", "/")[0], 503)
        self.assertEqual(last_error(self.websocket(server)), "server_full")
        self.assertEqual({last_error(client) for client in [self.connect(server) for _ in range(80)]},
                         {"server_full"})
        self.assertEqual(metrics(admin)['orrery_refusals_total{code="server_full"}'], 83)
        first.close()
        wait_until(lambda: metrics(admin)["orrery_connections"] == 1)
        self.join(server)

    def test_connections_from_one_address(self):
        server = self.start("--max-per-address", 1)
        first = self.join(server)
        self.assertEqual(self.try_to_join(server)[1]["code"], "too_many_connections")
        first.close()
        wait_until(lambda: self.try_to_join(server)[1]["type"] == "welcome")

    def test_behind_a_proxy_the_header_names_the_address(self):
        server = self.start("--proxy-protocol", "--max-per-address", 1)
        for family, source, code in [(4, "192.0.2.1", None), (4, "192.0.2.2", None),
                                     (4, "192.0.2.1", "too_many_connections"), (6, "2001:db8::1", None),
                                     (6, "2001:db8::2", "too_many_connections"), (6, "2001:db8:1::1", None)]:
            header = f"PROXY TCP{family} {source} {source} 5000 7777\r\n".encode()
            self.assertEqual(self.try_to_join(server, header)[1].get("code"), code, source)
        self.assertEqual(self.try_to_join(server)[1]["code"], "bad_proxy_header")
        wait_until(lambda: "client=192.0.2.2:5000" in server.stderr)

    def test_running_out_of_descriptors_is_survived_and_reported(self):
        server = self.start(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (48, 48)))
        attempts = [self.try_to_join(server) for _ in range(48)]
        self.assertEqual({answer.get("code") for _, answer in attempts}, {None, "server_full"})
        first = attempts[0][0]
        first.send_input()
        first.expect("snapshot", lambda snapshot: snapshot["ack"] == 1)
        wait_until(lambda: "no_descriptors" in server.stderr)
        for client, _ in attempts:
            client.close()
        wait_until(lambda: self.try_to_join(server)[1]["type"] == "welcome")
