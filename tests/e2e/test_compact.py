"""The compact form and datagrams from outside: `orrery unpack`, and the C client by way of `orrery bot`."""

import json
import signal
import subprocess

from tests.clients.datagram_relay import DatagramRelay
from tests.support.e2e import ORRERY, TIMEOUT, OrreryTest, json_lines, last_json, wait_until
from tests.support.network import SMALL_WORLD, WebSocketClient, metrics
from tests.support.tls import issue


class UnpackTest(OrreryTest):
    def capture(self, server, ticks, compact=False):
        """The lines that one lockstep player is sent. Every call on a new server plays the same match."""
        client = self.connect(server)
        client.send(type="hello", protocol=1, name="é", exact=True, compact=compact)
        lines = [client.reader.readline() for _ in range(2 if compact else 1)]
        for tick in range(ticks):
            client.send_input(move=[0.3, 1], look=[0.01, 0], jump=tick == 5, buttons=[0] * (tick % 9 == 0))
            lines.append(client.reader.readline())
            while lines[-1].startswith(b'{"type":"events"'):
                lines.append(client.reader.readline())
        return b"".join(lines)

    def test_it_prints_what_a_json_client_is_sent(self):
        plain = json_lines(self.capture(self.serve("--lockstep"), 40))
        packed = self.capture(self.serve("--lockstep"), 40, compact=True)
        self.assertLess(len(packed.split(b"\n", 1)[1]), len(json.dumps(plain[1:])) / 3)
        self.assertTrue(any(snapshot["events"] for snapshot in plain[2:]))
        for saved in (packed, packed.replace(b"\n", b"\r\n\n"), b"\xef\xbb\xbf" + packed[:-1]):
            unpacked = json_lines(self.orrery("unpack", self.write("capture", saved)).stdout)
            self.assertEqual(unpacked[0]["type"], "welcome")
            self.assertEqual(unpacked[1:], plain[1:])
        respelt = "".join(json.dumps(message) + "\n" for message in json_lines(packed))
        self.assertEqual(json_lines(self.orrery("unpack", input=respelt).stdout)[1:], plain[1:])

    def test_a_capture_that_is_not_whole_gets_the_line_and_the_cause(self):
        lines = self.capture(self.serve(self.write("w.json", SMALL_WORLD), "--lockstep"), 6, compact=True)
        lines = lines.splitlines(keepends=True)
        for broken, words in ((lines[3:], "line 1: no schema came before it"),
                              (lines[:-2] + lines[-1:], "stands on a message that is missing"),
                              (lines[:3] + [lines[3][:-9]], "line 4: it is cut short"),
                              ([lines[0].decode().encode("utf-16")], "UTF-16"),
                              ([lines[1].replace(b'a":"', b'a":"?')], "not base64")):
            self.assertIn(words, self.orrery("unpack", self.write("c", b"".join(broken)), status=2).stderr)
        self.assertIn("cannot read", self.orrery("unpack", "missing", status=2).stderr)

    def test_websocket_carries_it_too(self):
        client = WebSocketClient(self.serve().port)
        self.addCleanup(client.close)
        client.hello("ada", compact=True)
        text = "".join(json.dumps(client.receive()) + "\n" for _ in range(4))
        snapshot = last_json(self.orrery("unpack", "-", input=text).stdout)
        self.assertIn("ada", [entity.get("name") for entity in snapshot["entities"]])


class ClientTest(OrreryTest):
    def setUp(self):
        super().setUp()
        self.world = self.write("world.json", SMALL_WORLD)

    def start_bots(self, address, *flags):
        command = [ORRERY, "bot", "--connect", address, "--seconds", 0, "--json", *flags]
        bots = subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True, cwd=self.dir)
        self.addCleanup(bots.communicate)
        self.addCleanup(bots.kill)
        return bots

    def finish(self, bots):
        bots.send_signal(signal.SIGINT)
        report = last_json(bots.communicate(timeout=TIMEOUT)[0])
        self.assertEqual((bots.returncode, report["failures"]), (0, 0))
        return report

    def play_on(self, server, datagram_clients):
        """Waits for that many to be on datagrams, and then for more frames and snapshots."""
        wait_until(lambda: metrics(server.port)["orrery_datagram_clients"] == datagram_clients, "the change")
        for name in ("orrery_frames_total", "orrery_snapshots_total"):
            count = metrics(server.port)[name]
            wait_until(lambda: metrics(server.port)[name] > count + 15, name)

    def test_bots_move_to_datagrams_and_back_and_the_log_replays(self):
        relay = DatagramRelay()
        self.addCleanup(relay.close)
        server = self.serve(self.world, *relay.flags, "--record", "m.log")
        relay.server_port = server.port
        bots = self.start_bots(server.address, "--datagrams", "--deltas", "--exact", "--count", 3)
        for change, on_datagrams in ((relay.unblock, 3), (relay.block, 0), (relay.unblock, 3),
                                     (relay.readdress, 0), (relay.unblock, 3)):
            change()
            self.play_on(server, on_datagrams)
        report = self.finish(bots)
        self.assertEqual((report["joins"], report["resumes"]), (3, 0))
        self.assertTrue(0 < report["datagram_snapshots"] < report["snapshots"])
        self.assertEqual(metrics(server.port)["orrery_bad_messages_total"], 0)
        self.assertEqual(server.stop(), 0)
        self.assertGreaterEqual(self.orrery_json("replay", "m.log")["ticks"], report["tick"])

    def test_without_an_offer_it_gets_what_it_would_have(self):
        for flags in ((), ("--datagrams", "--lockstep")):
            client = self.join(self.serve(self.world, *flags), datagrams=True)
            client.send_input()
            self.assertEqual(client.receive()["type"], "snapshot")

    def test_tls_checks_the_certificate(self):
        self.write("other.crt", issue(self.dir, "other", is_authority=True))
        self.write("root.crt", issue(self.dir, "root", is_authority=True))
        self.write("site.crt", issue(self.dir, "site", "root"))
        server = self.serve(self.world, "--tls-cert", "site.crt", "--tls-key", "site.key", "--datagrams",
                            "--require-tls")
        for flags in (["--datagrams"], ["--compact"], []):
            report = self.orrery_json("bot", "--connect", server.address, "--tls-ca", "root.crt",
                                      "--seconds", 0.3, *flags)
            self.assertEqual((report["joins"], report["failures"]), (1, 0))
        for flags, words in ((["--tls-ca", "other.crt"], "no trusted authority"),
                             (["--tls"], "no trusted authority"),
                             (["--tls-ca", "world.json"], "no certificates in PEM to trust: world")):
            self.assertIn(words, self.orrery("bot", "--connect", server.address, *flags, status=2).stderr)
        elsewhere = self.serve(self.world, "--tls-cert", "site.crt", "--tls-key", "site.key",
                               listen="127.0.0.2:0")
        refused = self.orrery("bot", "--connect", elsewhere.address, "--tls-ca", "root.crt", status=2)
        self.assertIn("it is for another host", refused.stderr)
