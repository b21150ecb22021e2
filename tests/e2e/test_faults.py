"""Seeded faults against a recording server: clients that misbehave, crashes, a stalled log, scarce memory.

FAULT_SEEDS (such as "1-50") and FAULT_STEPS make a longer run. A seed fixes what the clients do, but not
how it interleaves with the server's threads.
"""

import collections
import contextlib
import json
import os
import random
import re
import signal
import time

from tests.support.e2e import OrreryTest, json_lines, wait_until
from tests.support.logs import BlockableLog
from tests.support.network import WITH_SECRET, metrics, request, token
from tests.support.referee import WORLD, Referee
from tests.support.scarce_memory import MAY_LEAK, ScarceServer
from tests.support.troublemaker import ROOMS, Troublemaker

FIRST_SEED, _, LAST_SEED = os.environ.get("FAULT_SEEDS", "1-2").partition("-")
STEPS = int(os.environ.get("FAULT_STEPS", 600))
FLAGS = ["world.json", "--allow-guests", "--snapshot-rate", 60, "--room-threads", 3, "--threads", 2,
         "--grace", 0.2, "--empty-room-timeout", 0, "--keyframe-interval", 0.5]


class FaultTest(OrreryTest):
    def for_each_seed(self, run):
        self.write("world.json", WORLD)
        for seed in range(int(FIRST_SEED), int(LAST_SEED or FIRST_SEED) + 1):
            with self.subTest(seed=seed):
                logs = self.dir / f"logs{seed}"
                logs.mkdir()
                self.seen, self.accepted = {}, collections.Counter()
                run(logs, random.Random(seed))

    @contextlib.contextmanager
    def crowd(self, server, dice):
        with contextlib.ExitStack() as stack:
            members = (Troublemaker(server.port, random.Random(dice.random())) for _ in range(12))
            yield [stack.enter_context(contextlib.closing(member)) for member in members]

    def make_trouble(self, server, dice, steps):
        """Notes the hashes that a well-behaved spectator sees meanwhile, and what a referee gets accepted."""
        witness, referee = self.join(server, role="spectator"), Referee(server.port, dice)
        chores = [referee.scatter_debris, referee.retune, referee.send_deep_messages]
        pile_step = dice.randrange(steps)
        with contextlib.closing(witness), contextlib.closing(referee), self.crowd(server, dice) as crowd:
            for step in range(steps):
                dice.choice(crowd).act()
                if step == pile_step:
                    referee.pile_up()
                if step % 20 == 0:
                    chores[step // 20 % len(chores)]()
                    witness.send(type="ping", id=step)
                    witness.expect("pong")
                    snapshot = witness.expect("snapshot")
                    self.seen[snapshot["tick"]] = snapshot["hash"]
                if dice.random() < 0.01:
                    room = dice.choice(ROOMS[1:])
                    request(server.port, "DELETE", f"/rooms/{room}", bearer=token(role="admin"))
        self.accepted += referee.accepted

    def check_log(self, log):
        """It has all that the spectator saw and the referee was promised."""
        trace = self.orrery("replay", log, "--trace").stdout
        hashes = {state["tick"]: state["hash"] for state in map(json.loads, trace.splitlines())}
        self.assertEqual({tick: hashes[tick] for tick in self.seen}, self.seen)
        self.assertNotRegex(trace, r"[\[,]null[,\]]", "a number is not finite")
        self.orrery("clip", log, "plain.log", "--overwrite")
        lines = json_lines((self.dir / "plain.log").read_text())
        logged = collections.Counter(action["apply"]["command"] for line in lines
                                     for action in line.get("actions", []) if "apply" in action)
        self.assertEqual(set(self.accepted), {"spawn", "despawn", "retune", "message"})
        self.assertEqual({command: logged[command] for command in self.accepted}, self.accepted)

    def outlast_clients(self, logs, dice):
        server = self.serve(*FLAGS, "--record", logs / "main.log", env=WITH_SECRET)
        self.make_trouble(server, dice, STEPS)
        at_rest = {"orrery_connections": 1, "orrery_rooms": 1, 'orrery_clients{role="player"}': 0,
                   "orrery_dropped_players": 0}
        wait_until(lambda: metrics(server.port).items() >= at_rest.items(), "all to be let go")
        self.assertGreater(metrics(server.port)["orrery_frames_total"], STEPS)
        self.assertEqual(server.stop(), 0, server.stderr[-2000:])
        for log in logs.iterdir():
            self.assertTrue(self.orrery_json("replay", log)["complete"])
        self.check_log(logs / "main.log")

    def test_the_server_outlasts_its_clients_and_every_log_replays(self):
        self.for_each_seed(self.outlast_clients)

    def crash_and_resume(self, logs, dice):
        log = logs / dice.choice(["main.log", "main.log.zst"])
        self.orrery("run", "world.json", "--ticks", 1, "--record", log)
        os.truncate(log, dice.randint(1, 400))
        for life, end in enumerate([signal.SIGKILL, signal.SIGKILL, signal.SIGINT]):
            # With `stop`, no output gets ahead of the log, however slow this machine's disk is.
            server = self.serve(*FLAGS, "--record", log, "--resume-or-start", "--on-record-failure", "stop",
                                env=WITH_SECRET)
            wait_until(lambda: ("match_resumed" if life else "torn_log_replaced") in server.stderr)
            self.make_trouble(server, dice, max(60, STEPS // 10))
            self.assertEqual(server.stop(end), 0 if end == signal.SIGINT else -end, server.stderr[-2000:])
        self.check_log(log)

    def test_a_torn_header_and_crashes_lose_nothing(self):
        self.for_each_seed(self.crash_and_resume)

    def stall_the_log(self, logs, dice):
        with contextlib.closing(BlockableLog(logs / "pipe")) as log:
            server = self.serve(*FLAGS, "--record", logs / "pipe", env=WITH_SECRET)
            log.block()
            self.make_trouble(server, dice, 60)
            wait_until(lambda: "recording_stalled room=main" in server.stderr)
            log.unblock()
            wait_until(lambda: "recording_caught_up room=main" in server.stderr)
            self.assertEqual(server.stop(), 0, server.stderr[-2000:])
            self.check_log(self.write("copy.log", log.contents()))

    def test_play_goes_on_while_the_log_is_stalled(self):
        self.for_each_seed(self.stall_the_log)

    def fail_allocation(self, server, crowd, dice, number):
        """Returns whether the server came to that one during a little trouble."""
        server.fail_allocation(number)
        for _ in range(10):
            dice.choice(crowd).act()
        request(server.port, "GET", "/healthz")
        time.sleep(0.02)
        return server.fail_allocation(0)

    def run_short_of_memory(self, logs, dice):
        """The allocation may be the default room's. The server then stops, and must be able to resume."""
        flags = [*FLAGS, "--record", logs / "main.log", "--resume-or-start"]
        with contextlib.closing(ScarceServer(self.dir, *flags, **MAY_LEAK)) as server:
            referee, failures = Referee(server.port, dice), 0
            referee.scatter_debris()
            referee.close()
            try:
                with self.crowd(server, dice) as crowd:
                    for _ in range(STEPS // 15):
                        failures += self.fail_allocation(server, crowd, dice, dice.randint(1, 12))
                    # A server that is short of time may have made too few.
                    failures = failures or wait_until(lambda: self.fail_allocation(server, crowd, dice, 1))
            except ConnectionError:
                failures += server.fail_allocation(0)
            self.assertGreater(failures, 0)
            status = server.stop()
            reported = re.search("recording_failed|room_failed room=main", server.stderr)
            self.assertEqual(status, 2 if reported else 0, server.stderr[-2000:])
        self.accepted += referee.accepted
        server = self.serve(*flags, env=WITH_SECRET)
        self.make_trouble(server, dice, 60)
        self.assertEqual(server.stop(), 0, server.stderr[-2000:])
        self.check_log(logs / "main.log")

    def test_allocations_fail_and_the_match_goes_on(self):
        self.for_each_seed(self.run_short_of_memory)
