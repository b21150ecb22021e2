"""The routes that create a room, and that find one with a free seat."""

import http.client
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from tests.support.e2e import TIMEOUT, OrreryTest, wait_until
from tests.support.network import SMALL_WORLD, WITH_SECRET, admin_port, request, rooms, token
from tests.support.python_client import Client, OrreryError, create_room, find_room

ADMIN = token(role="admin")


class Lobby(OrreryTest):
    def start(self, *flags):
        self.server = self.serve(self.write("world.json", SMALL_WORLD), *flags, env=WITH_SECRET)
        return self.server.address

    def post(self, route, bearer=None, **body):
        status, answer = request(self.server.port, "POST", f"/lobby/{route}", body, bearer)
        return status, answer.get("code")

    def test_a_room_has_its_settings_and_its_log_has_its_data(self):
        address = self.start("--allow-guests", "--record-dir", self.dir, "--lockstep")
        room = create_room(address, ADMIN, max_players=3, data={"laps": 5}, view_radius=40, grace=2)
        with Client(address, room=room["name"]) as ada:
            self.assertEqual((ada.world.data, ada.welcome["view_radius"], ada.welcome["grace"]),
                             ({"laps": 5}, 40, 2))
            self.assertEqual([event["kind"] for event in ada.step({})["events"]], ["data", "spawn", "join"])
        self.assertEqual(room["max_players"], 3)
        self.assertNotEqual(find_room(address)["name"], room["name"])
        self.server.stop()
        self.orrery("replay", room["log"])

    def test_a_crowd_that_asks_at_once_fills_rooms_exactly(self):
        address = self.start("--allow-guests")

        def play(_):
            client = Client(address, room=find_room(address, max_players=4)["name"], snapshots=False)
            self.addCleanup(client.close)
            return client.welcome["room"]

        with ThreadPoolExecutor(24) as pool:
            self.assertEqual(list(Counter(pool.map(play, range(24))).values()), [4] * 6)

    def test_seats_are_held_for_a_party_and_offered_again_when_left(self):
        address = self.start("--allow-guests")
        first = find_room(address, max_players=3, seats=2)["name"]
        self.assertNotEqual(find_room(address, max_players=3, seats=2)["name"], first)
        self.assertNotEqual(find_room(address, queue="ranked")["name"], first)
        self.assertEqual(find_room(address)["name"], first)
        party = [Client(address, room=first) for _ in range(3)]
        for client in party:
            client.close()
        wait_until(lambda: rooms(self.server.port)[first]["players"] == 0)
        self.assertEqual(find_room(address, seats=3)["name"], first)

    def test_who_may_ask(self):
        address = self.start("--no-create-on-join", "--admin-listen", "127.0.0.1:0")
        admin = f"127.0.0.1:{admin_port(self.server)}"
        for route, bearer, expected in (
                ("find", None, (401, "unauthorized")), ("find", token(exp=1), (401, "unauthorized")),
                ("find", token(room="main"), (403, "unauthorized")), ("create", ADMIN, (403, "unauthorized")),
                ("create", token(), (403, "unauthorized")), ("find", token(), (404, "no_room"))):
            self.assertEqual(self.post(route, bearer), expected)
        room = create_room(admin, ADMIN, queue="default")
        self.assertEqual(find_room(address, token())["name"], room["name"])
        self.assertNotIn("log", find_room(address, token()))

    def test_the_limits_on_hellos_count_these_too(self):
        address = self.start("--allow-guests", "--max-rooms-per-address", 2, "--max-seats-per-address", 3,
                             "--max-joins-per-address", 5)
        with Client(address, room="mine"):
            self.assertEqual([self.post("create"), self.post("find", seats=4), self.post("find"),
                              self.post("create"),
                              self.post("find"), self.post("create", ADMIN)],
                             [(201, None), (429, "too_many_seats"), (429, "too_many_rooms"),
                              (429, "too_many_rooms"),
                              (429, "too_many_joins"), (201, None)])

    def test_bad_settings_name_their_key(self):
        address = self.start("--allow-guests", "--max-players", 8)
        for bearer, key, value in ((None, "max_players", 9), (None, "seats", 9), (None, "queue", "a b"),
                                   (None, "data", 1), (None, "scenario", "moon"), (ADMIN, "grace", -1),
                                   (ADMIN, "view_radius", "far"), (ADMIN, "seat", 1)):
            with self.subTest(key=key), self.assertRaisesRegex(OrreryError, key):
                find_room(address, bearer, **{key: value})
        self.assertEqual(list(rooms(self.server.port)), ["main"])

    def test_only_allowed_pages_may_ask(self):
        self.start("--allow-guests", "--allow-origin", "https://game.example")
        for method, origin, expected in (("POST", "https://other.example", (403, None)),
                                         ("OPTIONS", "https://game.example", (200, "*")),
                                         ("POST", "https://game.example", (201, "*"))):
            connection = http.client.HTTPConnection("127.0.0.1", self.server.port, timeout=TIMEOUT)
            self.addCleanup(connection.close)
            connection.request(method, "/lobby/find", headers={"Origin": origin})
            response = connection.getresponse()
            self.assertEqual((response.status, response.getheader("Access-Control-Allow-Origin")), expected)
