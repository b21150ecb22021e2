"""Many rooms in one process."""

from tests.support.e2e import OrreryTest, wait_until
from tests.support.network import SMALL_WORLD, WITH_SECRET, last_error, metrics, request, rooms, token


class DirectoryTest(OrreryTest):
    def start(self, *flags):
        slow = self.write("slow.json", {**SMALL_WORLD, "tick_rate": 30})
        return self.serve(self.write("small.json", SMALL_WORLD), "--scenario", slow, "--allow-guests", *flags,
                          env=WITH_SECRET)

    def refusal(self, server, **hello):
        client = self.connect(server)
        client.send(type="hello", protocol=1, **hello)
        return last_error(client)

    def test_rooms_open_on_join_each_with_its_world_thread_and_log(self):
        server = self.start("--record-dir", "logs", "--room-threads", 3, "--threads", 2)
        clients = [self.join(server, room=room, scenario=scenario)
                   for room, scenario in [("a", "small"), ("b", "slow"), ("c", "small"), ("b", "small")]]
        self.assertEqual([client.welcome["tick_rate"] for client in clients], [60, 30, 60, 30])
        self.assertEqual([len(clients[i].expect("snapshot")["entities"]) for i in (0, 3)], [1, 2])
        wait_until(lambda: [room["players"] for room in rooms(server.port).values()] == [0, 1, 2, 1])
        self.assertEqual(metrics(server.port)["orrery_room_threads"], 3)
        self.assertEqual(server.stop(), 0)
        logs = (self.dir / "logs").iterdir()
        self.assertEqual([self.orrery_json("replay", log)["complete"] for log in logs], [True] * 4)

    def test_an_empty_room_closes_once_nobody_can_resume(self):
        server = self.start("--empty-room-timeout", 0, "--grace", 600)
        dropped, leaving = self.join(server, room="a"), self.join(server, room="b")
        dropped.close()
        wait_until(lambda: rooms(server.port)["a"]["dropped"])
        leaving.send(type="bye")
        wait_until(lambda: list(rooms(server.port)) == ["main", "a"])
        self.assertEqual(self.refusal(server, room="b", resume=leaving.welcome["resume"]), "bad_resume")
        self.assertTrue(self.join(server, room="a", resume=dropped.welcome["resume"]).welcome["resumed"])

    def test_a_name_never_becomes_a_path_or_markup(self):
        server = self.start("--record", "m.log")
        for name in ("../x", "a/b", "<b>", "a b", ".", 'x"', "é", "x" * 65):
            self.assertEqual(self.refusal(server, room=name), "bad_room", name)
        self.assertEqual(self.refusal(server, room="a", scenario="../small"), "no_room")
        self.join(server, room="unmistakable")
        self.assertEqual(len(list(self.dir.glob("room-*.log.zst"))), 1)
        self.assertEqual(list(self.dir.glob("*unmistakable*")), [])

    def test_rooms_and_their_members_are_limited(self):
        server = self.start("--max-rooms", 2, "--max-players", 1, "--max-spectators", 0)
        self.join(server, room="a")
        self.assertEqual(self.refusal(server, room="a"), "room_full")
        self.assertEqual(self.refusal(server, role="spectator"), "room_full")
        self.assertEqual(self.refusal(server, room="b"), "server_full")

    def test_an_admin_opens_and_closes_rooms(self):
        server = self.start("--no-create-on-join", "--record-dir", "logs")
        admin = self.orrery("token", "--role", "admin", env=WITH_SECRET).stdout.strip()
        self.assertEqual(self.refusal(server, room="a"), "no_room")
        status, room = request(server.port, "PUT", "/rooms/a", {"scenario": "slow", "max_players": 1}, admin)
        self.assertEqual((status, room["scenario"], room["max_players"]), (201, "slow", 1))
        self.assertNotIn("log", request(server.port, "GET", "/rooms/a")[1])
        client = self.join(server, room="a")
        self.assertEqual(self.refusal(server, room="a"), "room_full")
        self.assertEqual(request(server.port, "DELETE", "/rooms/a", bearer=admin)[0], 200)
        self.assertEqual(last_error(client), "room_closed")
        wait_until(lambda: "room_closed" in server.stderr)
        self.assertTrue(self.orrery_json("replay", room["log"])["complete"])
        self.assertEqual(request(server.port, "PUT", "/rooms/a", {"wait": 0}, admin)[0], 201)
        wait_until(lambda: "a" not in rooms(server.port))

    def test_admin_mistakes_get_their_statuses(self):
        server, admin = self.start(), token(role="admin")
        for method, name, body, bearer, status in [
                ("PUT", "a", None, None, 401), ("DELETE", "main", None, None, 401),
                ("PUT", "a", None, token(role="admin", exp=1), 401), ("PUT", "a", None, token(), 403),
                ("PUT", "a", None, token(role="admin", room="b"), 403), ("PUT", "..", None, admin, 400),
                ("PUT", "a", {"scenario": "x"}, admin, 400), ("PUT", "a", {"max_player": 1}, admin, 400),
                ("PUT", "a", [], admin, 400), ("PUT", "main", None, admin, 409),
                ("POST", "a", None, admin, 405),
                ("DELETE", "main", None, admin, 409), ("DELETE", "a", None, admin, 404)]:
            with self.subTest((method, name, body)):
                self.assertEqual(request(server.port, method, f"/rooms/{name}", body, bearer)[0], status)
        self.assertEqual(list(rooms(server.port)), ["main"])
