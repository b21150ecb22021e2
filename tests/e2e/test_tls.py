"""TLS on the public port, and certificates' files as people have them."""

import json
import os
import re
import signal
import socket
import ssl
import subprocess

from tests.support.e2e import ORRERY, TIMEOUT, OrreryTest, heed_hangups, wait_until
from tests.support.network import (SMALL_WORLD, admin_port, last_error, metrics, request, upgrade_request,
                                   websocket_frame)
from tests.support.python_client import Client, OrreryError, find_room
from tests.support.tls import issue, openssl, secure, shown_name, trusting

FILES = ("--tls-cert", "chain.pem", "--tls-key", "site.key")
HELLO = b'{"type":"hello","protocol":1}\n'


class TlsTest(OrreryTest):
    def setUp(self):
        super().setUp()
        self.root = issue(self.dir, "root", is_authority=True)
        self.middle = issue(self.dir, "middle", "root", is_authority=True)
        self.site = issue(self.dir, "site", "middle")
        self.key = (self.dir / "site.key").read_text()
        self.write("chain.pem", self.site + self.middle)
        self.write("world.json", SMALL_WORLD)
        self.trust = trusting(self.root)

    def start(self, *flags):
        return self.serve("world.json", *FILES, *flags)

    def secure(self, server):
        return secure(self.connect(server), self.trust)

    def reload(self, server, chain, key):
        """Returns the line that the server logs."""
        def lines():
            return re.findall(r"certificate_(?:loaded|kept).*\n", server.stderr)

        count = len(wait_until(lines))
        for name, content in (("chain.pem", chain), ("site.key", key)):
            self.write(name, content)
        server.process.send_signal(signal.SIGHUP)
        return wait_until(lambda: lines()[count:], "a reload")[0]

    def openssl(self, *args):
        return openssl(self.dir, *args)

    def test_lines_websocket_http_and_plain_text_share_the_port(self):
        server = self.start()
        for version in (ssl.TLSVersion.TLSv1_3, ssl.TLSVersion.TLSv1_2):
            self.trust.maximum_version = version
            client = self.secure(server)
            client.hello("ada")
            seq = client.send_input(move=[0, 1])
            client.expect("snapshot", lambda snapshot: snapshot["ack"] == seq)
        page = self.secure(server)
        page.socket.sendall(upgrade_request("localhost", "https://localhost") + websocket_frame(HELLO))
        self.assertIn(b" 101 ", page.reader.readline())
        while b'"welcome"' not in page.reader.read1():
            pass
        url = f"https://127.0.0.1:{server.port}/healthz"
        done = subprocess.run(["curl", "-sS", "--noproxy", "*", "--cacert", "root.pem", "-w", "%{http_code} ",
                               url, url],
                              cwd=self.dir, capture_output=True, text=True, timeout=TIMEOUT)
        self.assertEqual(done.stdout.count("200 "), 2, done.stderr)
        self.join(server)
        self.assertEqual(metrics(server.port)["orrery_tls_connections_total"], 4)
        wait_until(lambda: f"https://127.0.0.1:{server.port}/" in server.stderr, "the page's address")
        server.stop()
        self.assertEqual(last_error(client), "shutting_down")  # and then TLS's own goodbye

    def test_a_handshake_that_comes_a_byte_at_a_time_after_a_proxy_header(self):
        server = self.start("--proxy-protocol")
        for piece in (1, 1 << 16):
            raw, inward, outward = self.connect(server).socket, ssl.MemoryBIO(), ssl.MemoryBIO()
            tls = self.trust.wrap_bio(inward, outward, server_hostname="localhost")
            first = f"PROXY TCP4 192.0.2.7 192.0.2.1 {piece % 1000} 443\r\n".encode()
            for step in (tls.do_handshake, lambda: tls.write(HELLO), tls.read):
                while True:
                    try:
                        answer = step()
                        break
                    except ssl.SSLWantReadError:
                        data, first = first + outward.read(), b""
                        for at in range(0, len(data), piece):
                            raw.sendall(data[at:at + piece])
                        inward.write(raw.recv(1 << 16) or self.fail("the server closed"))
            self.assertIn(b'"welcome"', answer)
            wait_until(lambda: f"client=192.0.2.7:{piece % 1000} " in server.stderr)

    def test_require_tls(self):
        server = self.start("--require-tls", "--admin-listen", "127.0.0.1:0")
        plain = self.connect(server)
        plain.socket.sendall(HELLO)
        self.assertEqual(last_error(plain), "tls_required")
        self.assertEqual(request(server.port, "GET", "/healthz")[0], 403)
        self.assertEqual(request(admin_port(server), "GET", "/healthz")[0], 200)
        self.secure(server).hello("ada")

    def test_a_large_welcome_reaches_a_slow_reader_whole(self):
        data = {f"key{i}": "x" * 50 + str(i) for i in range(500)}
        boxes = [{"kind": "static", "shape": {"box": [1, 1, 1]}, "position": [i, 60, 0]} for i in range(3000)]
        self.write("world.json", {**SMALL_WORLD, "data": data, "entities": boxes})
        server = self.start()
        client = self.connect(server)
        client.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 16384)
        welcome = secure(client, self.trust).hello("ada", role="spectator")
        self.assertEqual(welcome["scenario"], self.join(server, role="spectator").welcome["scenario"])
        self.assertGreater(len(json.dumps(welcome)), 200_000)
        client.expect("snapshot")

    def test_stalled_clients_are_cut_off(self):
        server = self.start("--hello-timeout", 1, "--idle-timeout", 1, "--max-message-rate", 0)
        in_handshake, silent, deaf = self.connect(server), self.secure(server), self.secure(server)
        in_handshake.socket.sendall(b"\x16\x03\x01\x02\x00\x01")
        deaf.hello("ada", role="spectator")
        deaf.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        deaf.socket.sendall(b'{"type":"ping","id":1234567890123}\n' * 12000)
        self.assertIsNone(in_handshake.receive())
        self.assertEqual(last_error(silent), "timeout")
        wait_until(lambda: re.search("left .* reason=timeout", server.stderr), "the one that reads nothing")

    def test_limits_are_told_through_tls(self):
        server = self.start("--max-connections", 1, "--max-line", 1000)
        first, second = self.secure(server), self.secure(server)
        second.socket.sendall(HELLO)
        self.assertEqual(last_error(second), "server_full")
        first.socket.sendall(b"x" * 2000)
        self.assertEqual(last_error(first), "line_too_long")

    def test_broken_tls_ends_only_its_own_connection(self):
        server = self.start()
        player, forger = self.secure(server), self.secure(server)
        player.hello("ada")
        forger.hello("bo")
        os.write(forger.socket.fileno(), b"\x17\x03\x03\x00\x20" + bytes(32))
        with self.assertRaises(ssl.SSLError):
            last_error(forger)
        with self.assertRaises(ssl.SSLCertVerificationError):
            shown_name(server.port, trusting(issue(self.dir, "stranger", is_authority=True)))
        wait_until(lambda: metrics(server.port).get('orrery_refusals_total{code="bad_tls"}') == 2)
        player.send(type="ping", id=1)
        player.expect("pong")

    def test_sighup_takes_a_good_certificate_and_keeps_the_old_for_a_bad_one(self):
        server = self.start()
        player = self.secure(server)
        player.hello("ada")
        renewed = issue(self.dir, "renewed", "middle") + self.middle
        self.assertIn("does not match", self.reload(server, renewed, self.key))
        self.assertEqual(shown_name(server.port, self.trust), "site")
        self.assertIn("loaded", self.reload(server, renewed, (self.dir / "renewed.key").read_text()))
        self.assertEqual(shown_name(server.port, self.trust), "renewed")
        player.send(type="ping", id=1)
        player.expect("pong")

    def test_sighup_still_stops_a_server_with_no_file_to_read(self):
        server = self.serve("world.json", "--datagrams", preexec_fn=heed_hangups)
        self.assertEqual(server.stop(signal.SIGHUP), 0)

    def test_files_as_they_are_saved(self):
        server, chain = self.start(), self.site + self.middle
        direct = issue(self.dir, "direct", "root", key=("-newkey", "rsa:2048"))
        forms = {
            "CRLF": (chain.replace("\n", "\r\n"), self.key.replace("\n", "\r\n")),
            "CR": (chain.replace("\n", "\r"), self.key.replace("\n", "\r")),
            "a byte order mark": (chain.encode("utf-8-sig"), self.key.encode("utf-8-sig")),
            "UTF-16": (chain.encode("utf-16"), self.key.encode("utf-16")),
            "no last newlines": (self.site.strip() + self.middle.strip(), self.key.strip()),
            "indented": (chain.replace("\n", "\n    "), self.key.replace("\n", " \n\t")),
            "root first, and twice": (self.root + self.root + self.middle + self.site + self.site, self.key),
            "with notes": (self.openssl("x509", "-in", "site.pem",
                                        "-text").decode() + "0 s:/CN=x\n" + self.middle,
                           "Bag Attributes\n    localKeyID: 01\n" + self.key),
            "all in each file": (self.key + chain, chain + self.key),
            "SEC 1 with parameters": (chain, self.openssl("ecparam", "-name", "prime256v1")
                                      + self.openssl("ec", "-in", "site.key")),
            "a key in DER": (chain, self.openssl("pkey", "-in", "site.key", "-outform", "DER")),
            "RSA in PKCS #1": (direct, self.openssl("rsa", "-in", "direct.key", "-traditional")),
            "DER": (ssl.PEM_cert_to_DER_cert(direct),
                    self.openssl("pkcs8", "-topk8", "-nocrypt", "-in", "direct.key", "-outform", "DER")),
        }
        for name, form in forms.items():
            with self.subTest(name):
                self.assertIn("loaded", self.reload(server, *form))
                self.assertIn(shown_name(server.port, self.trust), ("site", "direct"))
        self.write("both.pem", chain + self.key)
        self.assertEqual(shown_name(self.serve("world.json", "--tls-cert", "both.pem").port, self.trust),
                         "site")

    def test_files_that_cannot_be_used_name_the_cause(self):
        server, chain = self.start(), self.site + self.middle
        locked = ("-in", "site.key", "-passout", "pass:secret")
        faults = [
            ("chain.pem: holds a key and no certificate", self.key, chain),
            ("chain.pem: holds no certificate", "<html>404</html>", self.key),
            ("chain.pem: the file is empty", "", self.key),
            ("site.key: holds no private key", chain, chain),
            ("certificate 2 is damaged", chain[:-100], self.key),
            ("certificate 1 is damaged", ssl.PEM_cert_to_DER_cert(self.site)[:-9], self.key),
            ("key is damaged", chain, self.key[:100]),
            ("does not match", self.middle, self.key),
            ("passphrase", chain, self.openssl("pkey", "-aes256", *locked)),
            ("passphrase", chain, self.openssl("ec", "-aes128", *locked)),
            ("passphrase", chain, self.openssl("pkcs8", "-topk8", "-outform", "DER", *locked)),
            ("PKCS #12", self.openssl("pkcs12", "-export", "-in", "site.pem", "-inkey", *locked[1:]),
             self.key),
            ("PKCS #7", self.openssl("crl2pkcs7", "-nocrl", "-certfile", "site.pem"), self.key),
            ("a request", self.openssl("req", "-new", "-key", "site.key", "-subj", "/CN=a"), self.key),
            ("written out", chain.replace("\n", "\\n"), self.key),
            ("more than 16", self.site * 17, self.key),
            ("at most 1 MiB", chain + " " * (1 << 20), self.key),
        ]
        for cause, *files in faults:
            with self.subTest(cause):
                self.assertRegex(self.reload(server, *files), f"certificate_kept .*{cause}")
        self.assertEqual(shown_name(server.port, self.trust), "site")
        self.assertNotIn(self.key.splitlines()[1], server.stderr)

    def test_a_server_does_not_start_with_files_that_it_cannot_use(self):
        os.mkfifo(self.dir / "pipe")
        for days, flags, cause in ((31, FILES, "expired on 20"), (-1, FILES, "not valid until 20"),
                                   (0, ("--tls-cert", "absent"), "absent: .*No such file"),
                                   (0, ("--tls-cert", "pipe"), "plain file"), (0, FILES[:2], "--tls-key"),
                                   (0, FILES[2:], "goes with"), (0, ("--require-tls",), "goes with")):
            self.write("clock", str(days * 86400))
            done = subprocess.run([f"{ORRERY}-set-clock", "serve", "--listen", "127.0.0.1:0", *flags],
                                  cwd=self.dir,
                                  capture_output=True, text=True, timeout=TIMEOUT)
            self.assertEqual((done.returncode, done.stdout), (2, ""))
            self.assertRegex(done.stderr, cause)

    def test_the_python_client(self):
        server = self.start("--require-tls")
        room = find_room(server.address, tls=self.trust)["name"]
        with Client(f"tls://{server.address}", tls=self.trust, room=room) as client:
            self.assertGreater(client.step({"move": [0, 1]})["ack"], 0)
            client.receive(0)
        with self.assertRaisesRegex(OrreryError, "certificate verify failed"):
            Client(f"tls://{server.address}")
