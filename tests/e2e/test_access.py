"""Tokens and secrets."""

import base64
import json
import os
import signal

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
