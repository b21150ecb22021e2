"""Tokens and secrets."""

import base64
import json
import os
import signal
import time

from tests.support.e2e import OrreryTest, wait_until
from tests.support.network import SECRET, SMALL_WORLD, WITH_SECRET, last_error, request, token


class AccessTest(OrreryTest):
    def start(self, *flags, env=WITH_SECRET):
        return self.serve(self.write("small.json", SMALL_WORLD), *flags, env=env)

    def assert_refused(self, server, **hello):
        client = self.connect(server)
        client.send(type="hello", protocol=1, **hello)
        self.assertEqual(last_error(client), "unauthorized", hello)

    def test_with_no_secret_anyone_plays_and_nobody_rules(self):
        server = self.start(env=None)
        self.join(server)
        self.assert_refused(server, role="referee")
        self.assert_refused(server, role="referee", token=token(secret="", role="referee"))
        admin = token(secret="", role="admin")
        self.assertEqual(request(server.port, "PUT", "/rooms/a", bearer=admin)[0], 401)

    def test_an_optional_claim_may_be_null(self):
        server = self.start("--audience", "game")
        welcome = self.join(server, token=token(nulls=("name", "role", "nbf", "aud", "sub"))).welcome
        self.assertEqual(welcome["role"], "player")
        for required in "exp", "room":
            self.assert_refused(server, token=token(nulls=[required]))

    def test_a_refused_admin_is_logged_with_its_address(self):
        server = self.start()
        request(server.port, "PUT", "/rooms/a", bearer=token())
        server.stop()
        self.assertRegex(server.stderr, r"refused code=unauthorized client=127\.0\.0\.1:")

    def test_guests_are_a_choice_and_never_referees(self):
        self.assert_refused(self.start())
        server = self.start("--allow-guests")
        self.join(server, role="spectator")
        self.assert_refused(server, role="referee")

    def test_only_a_sound_token_opens_its_room_for_its_role(self):
        server = self.start("--log-level", "debug")
        unsound = ["x", token()[:-1], token(secret=SECRET + "x"), token(header={"alg": "none"}), token(exp=1),
                   token(exp=None), token(room=None), token(nbf=9e9), token(role="admin"), token(role="king")]
        hellos = [{"token": text} for text in unsound] + [
            {"token": token(room="a"), "room": "b"}, {"token": token(), "role": "referee"},
            {"token": token(role="referee", exp=1), "resume": "0" * 32}]
        for hello in hellos:
            self.assert_refused(server, **hello)
        server.stop()
        for private in [SECRET] + [hello["token"][-20:] for hello in hellos[1:]]:
            self.assertNotIn(private, server.stderr)

    def test_the_token_command_gives_room_role_and_name(self):
        server = self.start()
        made = self.orrery("token", "--room", "blue", "--name", "博", env=WITH_SECRET).stdout.strip()
        claims = json.loads(base64.urlsafe_b64decode(made.split(".")[1] + "=="))
        self.assertEqual((claims["room"], claims["role"], claims["name"]), ("blue", "player", "博"))
        client = self.join(server, "impostor", token=made)
        self.assertEqual(client.welcome["room"], "blue")
        self.assertEqual(client.expect("snapshot")["entities"][0]["name"], "博")
        self.assertEqual(self.join(server, token=token(role="referee")).welcome["role"], "referee")

    def test_a_resume_outlives_its_token(self):
        server = self.start()
        secret = self.join(server, token=token()).welcome["resume"]
        self.assert_refused(server, resume=secret)
        self.assertTrue(self.join(server, token=token(exp=1), resume=secret).welcome["resumed"])
        stranger = self.connect(server)
        stranger.send(type="hello", protocol=1, token=token(exp=1), resume="0" * 32)
        self.assertEqual(last_error(stranger), "bad_resume")

    def test_a_referee_comes_back_to_its_match_with_an_expired_token(self):
        flags = "--record", "match.log", "--resume-or-start"
        server = self.start(*flags)
        expiry = int(time.time()) + 3
        hellos = [{"token": token(role=role, exp=expiry)} for role in ("referee", "spectator")]
        for hello in hellos:
            hello["resume"] = self.join(server, **hello).welcome["resume"]
        self.assertNotIn("resume", self.join(self.start("--allow-guests"), role="spectator").welcome)
        time.sleep(max(0, expiry + 0.1 - time.time()))
        referee, spectator = hellos
        self.assert_refused(server, token=referee["token"])
        self.assert_refused(server, token=referee["token"], resume=spectator["resume"])
        self.assert_refused(server, **referee, room="other")
        self.join(server, **spectator)
        server.stop()
        self.assertEqual(self.join(self.start(*flags), **referee).welcome["resume"], referee["resume"])
        self.assert_refused(self.start(), **referee)

    def test_a_referee_with_a_current_token_needs_no_secret_nor_its_old_room(self):
        self.join(self.start(), token=token(role="referee"), room="gone", resume="0" * 32)

    def test_a_token_for_another_audience_is_refused_once_the_server_has_one(self):
        server = self.start("--audience", "game", "--audience", "eu")
        made = self.orrery("token", "--audience", "eu", env=WITH_SECRET).stdout.strip()
        for text in (made, token(aud="game"), token(aud=["shop", "game"]), token()):
            self.join(server, token=text)
        others = [token(aud=aud) for aud in ("shop", "Game", "", [], ["shop"], 7, {"a": "game"}, [["game"]])]
        others.append(self.orrery("token", "--audience", "shop", env=WITH_SECRET).stdout.strip())
        for text in others:
            self.assert_refused(server, token=text)
        for aud, status in (("shop", 401), ("game", 201)):
            admin = token(role="admin", aud=aud)
            self.assertEqual(request(server.port, "PUT", "/rooms/a", bearer=admin)[0], status)

        server = self.start()
        for text in others:
            self.join(server, token=text)
        server.stop()
        self.assertEqual(server.stderr.count("audience_unchecked"), 1)

    def test_a_secret_file_as_people_write_it(self):
        one, two, three, retired = (digit * 32 for digit in "1234")
        comments = ["# Signing keys for the login service, newest first", "#" * 40, f"#{retired}",
                    f"  # {retired}", "// Keep this file out of version control", "; short"]
        lines = comments + [f"{one} ", "\t" * 40, f"\t{two}  # until March", f"{three}\u00a0", SECRET]
        for encoding, line_end in (("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")):
            path = self.write("secret", line_end.join(lines).encode(encoding))
            server = self.start("--secret-file", path, env=None)
            for key in (one, f"{one} ", two, three, SECRET):
                self.join(server, token=token(key))
            for key in comments + [retired, "\t" * 40]:
                self.assert_refused(server, token=token(key))
            wait_until(lambda log=server: "line 3: it starts with #" in log.stderr, "a warning")
            made = self.orrery("token", "--secret-file", path).stdout.strip()
            self.join(self.start(env={**os.environ, "ORRERY_SECRET": one}), token=made)

    def test_a_lone_secret_may_start_with_a_hash_or_need_its_spaces(self):
        for key in ("#" + "k" * 31, "//" + "k" * 30, "k" * 31 + " "):
            self.join(self.start("--secret-file", self.write("secret", key), env=None), token=token(key))
        for text, cause in (("# only a comment, however long it may be\n", "holds no secret"),
                            (f"# keys\n{SECRET}\nshort\n", "line 3"), ("#\n" * 40000, "64 KiB"),
                            (f"\x1b[31m# {SECRET}\x1b[0m\n", "colour codes")):
            done = self.orrery("token", "--secret-file", self.write("secret", text), status=2)
            self.assertIn(cause, done.stderr)

    def test_secrets_rotate_with_no_restart(self):
        old, new = (self.orrery("token", "--new-secret").stdout.strip() for _ in range(2))
        server = self.start("--secret-file", self.write("secret", old + "\r\n"), env=None)

        def reload(text, event, count):
            self.write("secret", text)
            server.process.send_signal(signal.SIGHUP)
            wait_until(lambda: server.stderr.count(event) == count)

        self.assert_refused(server, token=token(new))
        reload(f"{new}\n{old}\n", "secrets_loaded", 1)
        self.join(server, token=token(old))
        reload(new, "secrets_loaded", 2)
        reload("short", "secrets_kept", 1)
        self.assert_refused(server, token=token(old))
        self.join(server, token=self.orrery("token", "--secret-file", self.write("new", new)).stdout.strip())

    def test_the_environment_can_hold_an_old_secret(self):
        server = self.start(env={**WITH_SECRET, "ORRERY_OLD_SECRET": SECRET[::-1]})
        self.assertEqual(self.join(server, token=token(SECRET[::-1])).welcome["role"], "player")

    def test_a_weak_or_missing_secret_is_refused_and_not_shown(self):
        done = self.orrery("token", env={**os.environ, "ORRERY_SECRET": "hunter2"}, status=2)
        self.assertIn("32", done.stderr)
        self.assertNotIn("hunter2", done.stderr)
        self.assertIn("--new-secret", self.orrery("token", status=2).stderr)
