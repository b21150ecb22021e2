"""Godot's connections: dropped, encrypted, refused, and over datagrams."""

import json
import socket

from tests.clients.datagram_relay import DatagramRelay, in_background
from tests.clients.relay import Relay
from tests.godot.harness import GodotTest
from tests.support.e2e import wait_until
from tests.support.network import rooms, token

WORLD = {"planets": [{"radius": 100}], "buttons": ["wave"],
         "entities": [{"name": "crate", "kind": "body", "shape": {"box": [1, 1, 1]}, "at": {"lat_deg": 80}}]}
# Godot itself prints these.
TLS_ERRORS = ["TLS", "mbedtls", "-0x6C00"]


class Link(GodotTest):
    def keep(self, thing):
        self.addCleanup(thing.close)
        return thing

    def through_relays(self, case, is_blocked=False):
        udp = self.keep(DatagramRelay())
        udp.is_blocked = is_blocked
        udp.server_port = self.host(WORLD, *udp.flags).port
        tcp = self.keep(Relay(self.server.port, id, id))
        self.play("link", case, address=tcp.address, cut=tcp.cut, mend=tcp.mend, block=udp.block,
                  unblock=udp.unblock, readdress=udp.readdress)

    def refused(self, address, code, words, may_say=(), **settings):
        self.play("link", "refused", json.dumps(settings), code, words, address=address, may_say=may_say)

    def test_a_dropped_player_keeps_its_nodes(self):
        self.through_relays("dropped")

    def test_datagrams_are_left_while_blocked_and_after_a_change_of_address_and_taken_up_again(self):
        self.through_relays("datagrams")

    def test_play_starts_on_the_stream_if_udp_is_blocked(self):
        self.through_relays("blocked_at_first", is_blocked=True)

    def test_play_goes_on_if_udp_is_refused(self):
        with socket.socket(type=socket.SOCK_DGRAM) as deaf:
            deaf.bind(("127.0.0.1", 0))
            # It now refuses every other sender.
            deaf.connect(deaf.getsockname())
            self.host(WORLD, "--datagrams", "--datagram-address", ":%d" % deaf.getsockname()[1])
            self.play("link", "udp_refused", may_say=TLS_ERRORS)

    def test_the_lobby_finds_a_room(self):
        self.host(WORLD)
        self.play("link", "lobby", token(exp=1), token())

    def test_tls_by_name_with_a_trusted_certificate(self):
        offer = self.join(self.host(WORLD, "--datagrams"), datagrams=True).expect("datagrams")
        certificate = self.write("own.crt", offer["certificate"])
        self.play("link", "tls", certificate, address=f"localhost:{self.server.port}")

    def test_tls_refuses_a_certificate_that_is_not_trusted(self):
        self.host(WORLD, "--datagrams")
        self.refused(self.server.address, "disconnected", "not trusted", TLS_ERRORS, tls=True)

    def test_each_mistake_is_named(self):
        self.refused("ws://127.0.0.1:1/", "bad_address", "HOST:PORT")
        self.refused(self.host(WORLD).address, "no_room", "scenario", room_name="mine", scenario_name="none")
        with socket.socket() as silent:
            silent.bind(("127.0.0.1", 0))
            self.refused("127.0.0.1:%d" % silent.getsockname()[1], "disconnected", "No server answers")
        with socket.create_server(("127.0.0.1", 0)) as other:
            in_background(lambda: self.keep(other.accept()[0]).sendall(b"220 ready\r\n"))
            self.refused("127.0.0.1:%d" % other.getsockname()[1], "bad_message", "no Orrery server")

    def test_a_spectator_sees_the_planet_and_then_follows_a_player(self):
        self.host(WORLD)
        self.play("link", "spectating")

    def test_a_listener_may_leave_or_join_again(self):
        def players(count):
            wait_until(lambda: [rooms(port)["main"][key] for key in ("players", "dropped")] == [count, 0])
        port = self.host(WORLD).port
        self.play("link", "leaving_from_a_signal", players=players)
