"""One address or token cannot keep others out. Clients come through a proxy, whose header names them."""

import json

from tests.support.e2e import OrreryTest, wait_until
from tests.support.network import SMALL_WORLD, WITH_SECRET, admin_port, last_error, metrics, rooms, token

GREEDY, OTHER = "192.0.2.1", "192.0.2.2"


class ClientLimitTest(OrreryTest):
    def start(self, *flags, world=SMALL_WORLD):
        self.server = self.serve(self.write("world.json", world), "--proxy-protocol", "--allow-guests",
                                 "--admin-listen", "127.0.0.1:0", "--grace", 600, *flags, env=WITH_SECRET)
        self.admin = admin_port(self.server)

    def hello(self, source, **fields):
        """Returns the client, whose `code` is that of its refusal or else None."""
        client = self.connect(self.server)
        header = f"PROXY TCP{6 if ':' in source else 4} {source} {source} 5000 7777\r\n"
        hello = {"type": "hello", "protocol": 1, "snapshots": False, **fields}
        client.socket.sendall(f"{header}{json.dumps(hello)}\n".encode())
        client.welcome = client.receive()
        client.code = client.welcome.get("code")
        return client

    def join_and_drop(self, source, staying=0, **fields):
        client = self.hello(source, **fields)
        self.assertIsNone(client.code)
        client.close()
        at_rest = {"orrery_connections": staying, 'orrery_clients{role="player"}': staying}
        wait_until(lambda: metrics(self.admin).items() >= at_rest.items())
        return client.welcome

    def refusals(self, code):
        return metrics(self.admin)[f'orrery_refusals_total{{code="{code}"}}']

    def test_an_address_at_its_limit_gives_up_its_own_oldest_seat(self):
        self.start("--max-per-address", 2)
        first, second, _ = (self.join_and_drop(GREEDY) for _ in range(3))
        self.assertEqual(rooms(self.admin)["main"]["dropped"], 2)
        self.assertEqual(metrics(self.admin)["orrery_reclaimed_seats_total"], 1)
        self.assertEqual(self.hello(OTHER, resume=first["resume"]).code, "bad_resume")
        self.assertTrue(self.hello(GREEDY, resume=second["resume"]).welcome["resumed"])

    def test_seats_by_prefix_token_and_role(self):
        self.start("--max-seats-per-address", 1, "--max-seats-per-token", 2, "--ipv6-prefix", 48)
        sources = ["2001:db8:1:1::1", "2001:db8:1:2::1", "2001:db8:2::1", GREEDY, f"::ffff:{GREEDY}"]
        self.assertEqual([self.hello(source).code for source in sources],
                         [None, "too_many_seats", None, None, "too_many_seats"])
        self.assertEqual([self.hello(GREEDY, role="spectator").code for _ in range(2)],
                         [None, "too_many_seats"])
        shared = token()
        self.assertEqual([self.hello(f"198.51.100.{i}", token=shared).code for i in range(3)],
                         [None, None, "too_many_seats"])
        self.assertEqual(self.refusals("too_many_seats"), 4)

    def test_a_full_room_takes_seats_back_from_whoever_dropped_most_of_them(self):
        shared = token()
        for source, fields in ((lambda i: GREEDY, {}), (lambda i: f"198.51.100.{i}", {"token": shared})):
            self.start("--max-players", 4)
            for i in range(4):
                self.join_and_drop(source(i), **fields)
            self.assertEqual(self.hello(source(9), **fields).code, "room_full")
            self.assertEqual([self.hello(OTHER).code for _ in range(3)], [None, None, "room_full"])

    def test_players_who_drop_apart_keep_their_seats(self):
        self.start("--max-players", 3)
        welcomes = [self.join_and_drop(f"198.51.100.{i}") for i in range(3)]
        self.assertEqual(self.hello(OTHER).code, "room_full")
        self.assertEqual({self.hello(OTHER, resume=one["resume"]).code for one in welcomes}, {None})

    def test_new_rooms_by_address_and_token(self):
        self.start("--max-rooms-per-address", 2, "--max-rooms-per-token", 1)
        self.assertEqual([self.hello(GREEDY, room=name).code for name in "abca"],
                         [None, None, "too_many_rooms", None])
        shared = token()
        self.assertEqual([self.hello(OTHER, room=name, token=shared).code for name in "cda"],
                         [None, "too_many_rooms", None])
        referee = token(role="referee")
        self.assertEqual({self.hello(GREEDY, room=name, token=referee).code for name in "efg"}, {None})
        self.assertEqual(self.refusals("too_many_rooms"), 2)

    def test_a_full_server_closes_an_abandoned_room_of_whoever_opened_most(self):
        self.start("--max-rooms", 4)
        player = self.hello(GREEDY, room="busy")
        for name in "ab":
            self.join_and_drop(GREEDY, staying=1, room=name)
        self.assertEqual(self.hello(GREEDY, room="c").code, "server_full")
        self.assertEqual(self.hello(OTHER, room="c", scenario="none").code, "no_room")
        self.assertIsNone(self.hello(OTHER, room="c").code)
        self.assertEqual(set(rooms(self.admin)), {"main", "busy", "b", "c"})
        self.server.stop()
        self.assertEqual(last_error(player), "shutting_down")

    def test_joins_a_minute_leave_room_for_resumes(self):
        self.start("--max-joins-per-address", 2, "--max-joins-per-token", 1)
        secret = self.hello(GREEDY).welcome["resume"]
        self.assertEqual([self.hello(GREEDY).code for _ in range(2)], [None, "too_many_joins"])
        self.assertEqual([self.hello(GREEDY, resume=secret).code for _ in range(3)],
                         [None, None, "too_many_joins"])
        shared = token()
        self.assertEqual([self.hello(f"198.51.100.{i}", token=shared).code for i in range(2)],
                         [None, "too_many_joins"])
        self.assertIsNone(self.hello(OTHER).code)

    def test_joins_are_earned_back(self):
        self.start("--max-joins-per-address", 60)
        wait_until(lambda: self.hello(GREEDY, role="spectator").code == "too_many_joins")
        wait_until(lambda: self.hello(GREEDY, room="b", role="spectator").code is None)

    def test_defaults_suit_a_lan_and_loopback_but_not_a_passed_around_name(self):
        self.start("--max-rooms", 32)
        party, ada = token(), token(name="ada")
        self.assertEqual({self.hello(GREEDY, token=party).code for _ in range(40)}, {None})
        self.assertEqual({self.hello("127.0.0.1", token=ada, room="b").code for _ in range(20)}, {None})
        self.assertEqual([self.hello(f"198.51.100.{i}", token=ada).code for i in range(17)],
                         [None] * 16 + ["too_many_seats"])
        self.assertEqual([self.hello(GREEDY, room=f"r{i}").code for i in range(17)],
                         [None] * 16 + ["too_many_rooms"])
