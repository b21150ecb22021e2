"""Matches on a real Nomad cluster, through crashes and a drain. `make fleet-test` runs this."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from tests.fleet.cluster import MATCHMAKER, NODES, api, command, start_cluster
from tests.support.e2e import ORRERY, ROOT, TIMEOUT, OrreryTest, last_json, wait_until
from tests.support.network import metrics, request
from tests.support.python_client import Client, OrreryError

BOTS = 4
EMPTY_SECONDS = 10
DRAIN_SECONDS = 5


def matchmaker(*args):
    return subprocess.run([sys.executable, MATCHMAKER, *args], capture_output=True, text=True,
                          timeout=TIMEOUT)


class Match:
    def __init__(self, scenario):
        done = matchmaker("--scenario", scenario, "ada", "bot")
        assert done.returncode == 0, done.stderr
        ticket = json.loads(done.stdout)
        self.job, self.address, self.tokens = ticket["job"], ticket["address"], ticket["players"]
        (allocation,) = api("GET", f"job/{self.job}/allocations")
        self.id, self.node, self.node_id = allocation["ID"], allocation["NodeName"], allocation["NodeID"]
        ports = self.allocation()["AllocatedResources"]["Shared"]["Ports"]
        self.admin_port = next(port["Value"] for port in ports if port["Label"] == "admin")

    def allocation(self):
        return api("GET", f"allocation/{self.id}")

    def start_bots(self):
        self.bots = subprocess.Popen(
            [ORRERY, "bot", "--connect", self.address, "--token", self.tokens["bot"], "--count", str(BOTS),
             "--seconds", "0", "--deltas", "--datagrams", "--reconnect", "--json"],
            stdout=subprocess.PIPE, text=True)
        self.wait_for_play()

    def stop_bots(self):
        self.bots.send_signal(signal.SIGINT)
        return last_json(self.bots.communicate(timeout=TIMEOUT)[0])

    def metric(self, name):
        with suppress(OSError):
            return metrics(self.admin_port)[name]
        return 0

    def wait_for_play(self):
        wait_until(lambda: self.metric("orrery_datagram_clients") == BOTS, "the bots to be on datagrams")
        goal = self.metric("orrery_frames_total") + 60 * BOTS
        wait_until(lambda: self.metric("orrery_frames_total") > goal, "the bots to play")

    def process_id(self):
        """Only this test's own processes are in its /proc."""
        for path in Path("/proc").glob("[0-9]*/cmdline"):
            with suppress(OSError):
                if f"{self.id}.log.zst" in path.read_text():
                    return int(path.parent.name)
        raise AssertionError(f"{self.job} has no process")

    def wait_for_end(self):
        """Returns how often it was restarted, and its last exit status."""
        wait_until(lambda: self.allocation()["ClientStatus"] == "complete", "a match to end")
        task = self.allocation()["TaskStates"]["serve"]
        exits = [event["ExitCode"] for event in task["Events"] if event["Type"] == "Terminated"]
        return task["Restarts"], exits[-1]


class Fleet(OrreryTest):
    def setUp(self):
        super().setUp()
        for agent in start_cluster(self.dir):
            self.addCleanup(agent.wait)
            self.addCleanup(agent.kill)
        (self.dir / "logs").mkdir()
        variables = {"program": ORRERY, "scenarios": ROOT / "scenarios", "logs": self.dir / "logs",
                     "empty_seconds": EMPTY_SECONDS, "drain_seconds": DRAIN_SECONDS}
        command("job", "run", *(f"-var={name}={value}" for name, value in variables.items()),
                ROOT / "deploy/nomad/match.nomad.hcl")
        self.matches = []

    def dispatch(self, scenario="default"):
        match = Match(scenario)
        self.matches.append(match)
        print(f"{match.job}: {scenario} on {match.node} at {match.address}")
        return match

    def refusal(self, match, token):
        with self.assertRaises(OrreryError) as caught:
            Client(match.address, token=token).close()
        return caught.exception.code

    def interrupt(self, match, how):
        with Client(match.address, token=match.tokens["ada"], patience=TIMEOUT) as ada:
            before, entity = ada.step({"move": [0, 1]}), ada.me["id"]
            process, began = match.process_id(), time.monotonic()
            os.kill(process, how)
            while not ada.welcome["resumed"]:
                ada.step({"move": [0, 1]})
            print(f"{how.name} to process {process}: a player resumed in {time.monotonic() - began:.1f} s")
            self.assertEqual((ada.me["id"], ada.me["name"]), (entity, "ada"))
            self.assertGreaterEqual(ada.welcome["tick"], before["tick"])
        self.assertNotEqual(match.process_id(), process)
        wait_until(lambda: match.metric("orrery_resumes_total") == BOTS + 1, "the bots to resume")
        match.wait_for_play()
        self.assertEqual(self.replay(match, "--to", before["tick"])["hash"], before["hash"])
        report = match.stop_bots()
        self.assertEqual((report["joins"], report["resumes"]), (BOTS, BOTS))

    def drain(self, match):
        command("node", "drain", "-enable", "-yes", "-detach", "-deadline", "1h", match.node_id)
        self.assertNotEqual(self.dispatch().node, match.node)
        match.wait_for_play()
        self.assertEqual(request(match.admin_port, "GET", "/healthz")[0], 200)
        print(f"draining {match.node}: its match plays on, and a new one went elsewhere")

        with Client(match.address, token=match.tokens["ada"], patience=0) as ada:
            command("node", "drain", "-enable", "-yes", "-detach", "-force", match.node_id)
            wait_until(lambda: request(match.admin_port, "GET", "/healthz")[0] == 503, "the match to drain")
            self.assertEqual(self.refusal(match, match.tokens["ada"]), "shutting_down")
            ada.step({})
            with self.assertRaisesRegex(OrreryError, "shutting_down"):
                list(ada)
        match.stop_bots()
        print(f"past the deadline: its players had {DRAIN_SECONDS} s more, and were told")

    def replay(self, match, *flags):
        return self.orrery_json("replay", f"logs/{match.id}.log.zst", *flags)

    def test_matches_survive_crashes_drain_and_verify(self):
        for scenario in ("default", "small-planet", "default"):
            self.dispatch(scenario).start_bots()
        killed, frozen, drained = self.matches
        self.dispatch()  # which nobody joins
        self.assertEqual({match.node for match in self.matches}, set(NODES))
        self.assertEqual(self.refusal(killed, drained.tokens["ada"]), "unauthorized")

        self.interrupt(killed, signal.SIGKILL)
        self.interrupt(frozen, signal.SIGSTOP)
        self.drain(drained)

        for match in self.matches:
            restarts = int(match in (killed, frozen))
            self.assertEqual(match.wait_for_end(), (restarts, 0))
            verdict = self.replay(match)
            self.assertTrue(verdict["identical"] and verdict["complete"], verdict)
            self.assertEqual(self.orrery_json("info", f"logs/{match.id}.log.zst")["resumes"], restarts)
            print(f"{match.job}: exited, and {verdict['compared']} ticks of its log verify")
        self.assertEqual(len(list((self.dir / "logs").iterdir())), len(self.matches))
        wait_until(lambda: not api("GET", "service/orrery-match"), "the service's entries to go")

        done = matchmaker("--scenario", "missing", "--patience", "3", "ada")
        self.assertEqual((done.returncode, done.stdout), (1, ""))
        self.assertIn("no healthy match", done.stderr)
