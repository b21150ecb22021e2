"""The UDP port: offers, DTLS sessions on several rooms' threads, and packets that belong to none."""

import hashlib
import socket
import ssl
import struct
import time

from tests.support.e2e import ORRERY, Server, wait_until
from tests.support.network import SMALL_WORLD, metrics
from tests.support.tls import DtlsTest, UdpRelay, issue, udp_socket

DAY = 86400
SESSIONS = 'orrery_datagram_sessions{transport="dtls"}'
DTLS_CHANGE_CIPHER, DTLS_ALERT = 20, 21


def dropped(server, cause=""):
    prefix = f'orrery_dropped_packets_total{{cause="{cause}'
    return sum(value for name, value in metrics(server.port).items() if name.startswith(prefix))


def quic_initial(version=1, token=b"", size=1200):
    """Only its header is sound, which is all that a server reads before it has checked the address."""
    start = struct.pack(">BI", 0xC0, version) + b"\x08server's\x08client's" + bytes([len(token)]) + token
    return start + struct.pack(">H", 0x4000 | size - len(start) - 2) + bytes(size - len(start) - 2)


class DatagramTest(DtlsTest):
    def relay(self, server, *loses):
        relay = UdpRelay(server.port, *loses)
        self.addCleanup(relay.close)
        return relay

    def stranger(self, server, source="127.0.0.1"):
        made = udp_socket(source)
        self.addCleanup(made.close)
        made.connect(("127.0.0.1", server.port))
        return made

    def hellos(self, server):
        """A real client's hello, without a cookie and then with one."""
        relay = self.relay(server, lambda packet, is_up: is_up and packet[59 + packet[59] + 1] > 0)
        peer = self.dial(self.offered(server)[1], relay.address)
        wait_until(lambda: any(relay.loses(packet, True) for packet in relay.up), "a hello with a cookie")
        peer.close()
        return relay.up[0], relay.up[-1]

    def test_only_a_client_that_asks_a_server_that_has_them_is_offered_datagrams(self):
        for server, hello in ((self.start(), {}), (self.serve("world.json"), {"datagrams": True}),
                              (self.start("--lockstep"), {"datagrams": True})):
            client = self.join(server, snapshots=False, **hello)
            client.send(type="ping", id=1)
            while (kind := client.receive()["type"]) != "pong":
                self.assertNotEqual(kind, "datagrams")

    def test_the_offer_names_a_certificate_that_a_browser_may_pin(self):
        server = self.start()
        offer, other = self.offered(server)[1], self.offered(server)[1]
        self.assertEqual((offer["port"], offer.get("host")), (server.port, None))
        self.assertRegex(offer["ticket"], "^[0-9a-f]{32}$")
        self.assertNotEqual(offer["ticket"], other["ticket"])
        self.assertEqual(hashlib.sha256(ssl.PEM_cert_to_DER_cert(offer["certificate"])).hexdigest(),
                         offer["sha256"])
        context = ssl.create_default_context(cadata=offer["certificate"])
        with context.wrap_socket(socket.create_connection(("127.0.0.1", server.port)),
                                 server_hostname=offer["name"]) as stream:
            start, end = (ssl.cert_time_to_seconds(stream.getpeercert()[key]) for key in ("notBefore",
                                                                                          "notAfter"))
        self.assertLess(end - start, 14 * DAY)
        self.assertLess(start + DAY, time.time())
        self.assertNotIn(offer["ticket"], server.stderr)

    def test_a_public_address(self):
        for text, host, port in (("game.example:99", "game.example", 99),
                                 ("[2001:db8::1]", "2001:db8::1", None),
                                 (":65535", None, 65535)):
            server = self.start("--datagram-address", text)
            offer = self.offered(server)[1]
            self.assertEqual((offer.get("host"), offer["port"]), (host, port or server.port))
        for text in ("a:0", "a:65536", "a:", "a:1x", "::1", "[::1", "[]:1", "https://a", "a b", "a" * 256):
            done = self.orrery("serve", "--listen", "127.0.0.1:0", "--datagrams", "--datagram-address", text,
                               status=2)
            self.assertIn("--datagram-address takes", done.stderr)

    def test_a_port_that_is_taken_for_udp_alone(self):
        taken = udp_socket()
        self.addCleanup(taken.close)
        done = self.orrery("serve", "--datagrams", "--listen", "{}:{}".format(*taken.getsockname()),
                           "--record", "match.log", status=2)
        self.assertIn("the port is in use", done.stderr)
        self.assertFalse((self.dir / "match.log").exists())

    def test_sessions_reach_rooms_on_several_threads_and_end_with_their_streams(self):
        server = self.start("--room-threads", 3)
        joined = [self.offered(server, room=f"r{i % 3}") for i in range(6)]
        peers = [self.dial(offer) for _, offer in joined]
        for _ in range(3):
            for peer, (_, offer) in zip(peers, joined):
                self.assert_tied(peer, offer)
        now = metrics(server.port)
        self.assertEqual((now[SESSIONS], now["orrery_datagram_handshakes"], now["orrery_room_threads"]),
                         (6, 0, 3))
        joined[0][0].close()
        wait_until(lambda: peers[0].process.poll() is not None, "the session's end")
        self.assertEqual(metrics(server.port)[SESSIONS], 5)
        self.assertEqual(self.dial(joined[0][1]).exchange(joined[0][1]["ticket"]), "")
        self.assertEqual(dropped(server, "bad_ticket"), 1)
        self.assertEqual(server.stop(), 0)
        wait_until(lambda: all(peer.process.poll() is not None for peer in peers), "the others' end")

    def test_a_client_at_a_new_address_replaces_its_session(self):
        server = self.start()
        client, offer = self.offered(server)
        old, new = self.tie(offer), self.tie(offer)
        wait_until(lambda: old.process.poll() is not None, "the old session's end")
        self.assert_tied(new, offer)
        self.assertEqual(metrics(server.port)[SESSIONS], 1)
        client.send(type="ping", id=1)
        client.expect("pong")

    def test_a_client_that_starts_again_from_the_same_port(self):
        server = self.start()
        offer, relay = self.offered(server)[1], self.relay(server)
        self.tie(offer, relay.address).close()
        self.tie(offer, relay.address)
        self.assertEqual(metrics(server.port)[SESSIONS], 1)

    def test_a_handshake_survives_the_loss_of_the_last_flight(self):
        lost = []

        def loses(packet, is_up):
            return not is_up and packet[0] == DTLS_CHANGE_CIPHER and not lost and not lost.append(packet)

        server = self.start()
        self.tie(self.offered(server)[1], self.relay(server, loses).address)
        self.assertTrue(lost)

    def test_forged_repeated_and_truncated_packets_are_dropped_and_counted(self):
        server = self.start()
        offer, relay = self.offered(server)[1], self.relay(server)
        peer = self.tie(offer, relay.address)
        handshake, spent = relay.up[2:-1], relay.up[-1]
        fresh = relay.catch(lambda: peer.send(offer["ticket"]))
        plain_alert = bytes([DTLS_ALERT, 254, 253, 0, 0, 0, 0, 0, 0, 0, 99, 0, 2, 2, 40])
        flipped = [fresh[:i] + bytes([fresh[i] ^ 1]) + fresh[i + 1:] for i in range(len(fresh))]
        for cause, packets in (("repeated", [spent] * 3),
                               ("malformed", [fresh[:i] for i in range(len(fresh))]),
                               ("forged", flipped[13:]), ("malformed", [fresh + bytes(2000)]),
                               ("", [*flipped[:13], plain_alert, *handshake])):
            before, all_before = dropped(server, cause), dropped(server)
            for packet in packets:
                relay.far.send(packet)
            self.assert_tied(peer, offer)
            self.assertEqual((dropped(server, cause) - before, dropped(server) - all_before),
                             (len(packets),) * 2)
        self.stranger(server).send(fresh)
        wait_until(lambda: dropped(server, "unknown") == 1, "a packet from elsewhere")
        for hello in relay.up[:2]:
            relay.far.send(hello)
        self.assert_tied(peer, offer)

    def test_an_unverified_address_gets_less_than_it_sent_and_holds_nothing(self):
        server = self.start()
        hello, with_cookie = self.hellos(server)
        stranger = self.stranger(server, "127.0.0.2")
        shortest = hello[:11] + struct.pack(">H", 48) + hello[13:61]
        for packet in (hello, with_cookie, shortest, quic_initial(), quic_initial(version=0x1a2a3a4a)):
            stranger.send(packet)
            self.assertLess(len(stranger.recv(2048)), len(packet))
        unanswered = (quic_initial(size=1199), quic_initial(version=0x1a2a3a4a, size=100),
                      quic_initial(version=0),
                      quic_initial(token=b"\xb6" + bytes(60)), b"\x40" + bytes(99), b"", b"hello\n",
                      hello[:60])
        before = metrics(server.port)['orrery_packets_total{direction="down"}']
        for packet in unanswered:
            stranger.send(packet)
        wait_until(lambda: dropped(server) == len(unanswered), "each to be counted")
        now = metrics(server.port)
        self.assertEqual(now['orrery_packets_total{direction="down"}'], before)
        self.assertEqual((now["orrery_datagram_handshakes"], now["orrery_datagram_sessions_begun_total"]),
                         (0, 0))

    def test_handshakes_from_one_address_are_limited(self):
        server = self.start("--max-per-address", 8)
        client, offer = self.offered(server)
        tied = self.tie(offer)
        hello, with_cookie = self.hellos(server)
        at = 59 + hello[59] + 2
        for _ in range(10):
            stranger = self.stranger(server)
            stranger.send(hello)
            cookie = stranger.recv(2048)[28:]
            stranger.send(with_cookie[:at] + cookie + with_cookie[at + len(cookie):])
        wait_until(lambda: dropped(server, "limit") == 2, "two to be refused")
        self.assertEqual(metrics(server.port)["orrery_datagram_handshakes"], 8)
        self.assert_tied(tied, offer)

    def test_datagrams_count_as_being_heard_and_a_flood_of_them_ends_nothing(self):
        server = self.start("--idle-timeout", 2, "--max-message-rate", 5)
        client, offer = self.offered(server)
        peer, began = self.tie(offer), time.monotonic()
        while time.monotonic() < began + 2.5 or not dropped(server, "limit"):
            peer.send("\xff")
            time.sleep(0.01)
        client.send(type="ping", id=1)
        client.expect("pong")

    def test_with_files_a_client_that_follows_no_offer_is_shown_their_certificate(self):
        issue(self.dir, "site")
        server = self.start("--tls-cert", "site.pem", "--tls-key", "site.key")
        offer = self.offered(server)[1]
        self.tie(offer)
        self.tie({**offer, "certificate": (self.dir / "site.pem").read_text(), "name": "localhost",
                  "sha256": ""})

    def test_its_own_certificate_is_renewed_without_dropping_anyone(self):
        server = Server([f"{ORRERY}-set-clock", "serve", self.write("world.json", SMALL_WORLD), "--datagrams",
                         "--listen", "127.0.0.1:0"], cwd=self.dir)
        self.addCleanup(server.close)
        client, first = self.offered(server)
        peer = self.tie(first)
        offers = [first]
        for days in (5, 0):  # and then the clock is put right
            self.write("next", str(days * DAY + 60)).rename(self.dir / "clock")
            offers.append(client.expect("datagrams"))
            self.assert_tied(peer, first)
            expiry = metrics(server.port)["orrery_certificate_expiry_timestamp_seconds"]
            self.assertGreater(expiry, time.time() + (days + 10) * DAY)
        self.assertEqual((len({offer["sha256"] for offer in offers}), offers[-1]["ticket"]),
                         (3, first["ticket"]))
        self.tie(offers[-1])
