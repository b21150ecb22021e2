"""A player's change of name."""

import signal

from tests.e2e.test_private import Refereed
from tests.support.network import token
from tests.support.python_client import OrreryError, until


class Rename(Refereed):
    def names(self, client, id):
        shown = next(entity for entity in client.snapshot["entities"] if entity["id"] == id)
        return {shown.get("name"), client.world.definitions[id].get("name")}

    def check_refused(self, client, pattern, **fields):
        client.send({"type": "rename", **fields})
        with self.assertRaisesRegex(OrreryError, pattern):
            until(client, type="error")

    def test_everyone_sees_it_and_the_log_keeps_it(self):
        ada, whole, deltas = self.client(name="ada"), self.client(deltas=False), self.client(deltas=True)
        id = ada.welcome["entity"]
        self.step(ada, whole, deltas, ticks=3)
        for name in ("wall", "<b>Ада \U0001f680"):  # a player may share a name with anything
            ada.send({"type": "rename", "name": name})
            self.step(ada, whole, deltas)
            self.assertEqual([self.names(client, id) for client in (ada, whole, deltas)], [{name}] * 3)
        self.assertEqual(self.judge().world.definitions[id]["name"], name)
        self.server.stop(signal.SIGKILL)
        self.orrery("replay", "m.log")
        self.server = self.restart()
        self.assertEqual(self.judge().world.definitions[id]["name"], name)

    def test_a_token_fixes_the_name_but_not_for_a_referee(self):
        referee, ada = self.judge(), self.client(token=token(name="ada"))
        id = ada.welcome["entity"]
        self.check_refused(ada, "not_allowed: .*token", name="eve")
        referee.command("set_name", entity=id, name="Countess")
        self.step(ada)
        self.assertEqual(self.names(ada, id), {"Countess"})
        self.assertEqual(self.refusal(referee, "set_name", entity="wall", name="x")[0], "wrong_kind")

    def test_what_is_no_name_is_refused(self):
        ada = self.client(name="ada")
        for fields in ({}, *({"name": name} for name in (None, 3, "", "a\nb", "x" * 129))):
            with self.subTest(fields):
                self.check_refused(ada, "bad_field: .*name", **fields)
        self.step(ada)
        self.assertEqual(self.names(ada, ada.welcome["entity"]), {"ada"})
