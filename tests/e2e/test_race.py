"""The example game, played by its own bots in lockstep."""

import json
import math
import os
import runpy
import signal
import subprocess
import sys

from tests.support.e2e import ORRERY, ROOT, TIMEOUT, OrreryTest, Server, wait_until
from tests.support.network import WITH_SECRET, rooms, token
from tests.support.python_client import Client, until

RACE = ROOT / "examples/race"
Bot = runpy.run_path(RACE / "bot.py")["Bot"]
GATES = 8
MAX_TICKS = 6000


class Race(OrreryTest):
    def start(self, laps, *names):
        scenario = json.loads((RACE / "race.json").read_text())
        scenario["data"]["laps"] = laps
        self.write("race.json", scenario)
        self.start_server("127.0.0.1:0")
        self.bots = [Bot(Client(self.server.address, name=name, view_limit=1)) for name in names]
        for bot in self.bots:
            self.addCleanup(bot.client.close)
        self.start_referee()

    def start_server(self, address):
        self.server = self.serve("race.json", "--lockstep", "--allow-guests", "--record", "race.log.zst",
                                 "--resume-or-start", "--grace", TIMEOUT, listen=address, env=WITH_SECRET)

    @property
    def world(self):
        return self.bots[0].client.world

    def start_referee(self):
        self.referee = subprocess.Popen([sys.executable, RACE / "referee.py", self.server.address],
                                        env={**os.environ, "ORRERY_TOKEN": token(role="referee")})
        self.addCleanup(self.referee.wait)
        self.addCleanup(self.referee.kill)
        self.wait_for_referees(1)

    def wait_for_referees(self, count):
        wait_until(lambda: rooms(self.server.port)["main"]["referees"] == count, f"{count} referees")

    def stop_referee(self):
        self.referee.kill()
        self.wait_for_referees(0)

    def racers(self):
        return self.world.data.get("racers", [])

    def play_until(self, condition, decide=Bot.decide):
        for _ in range(MAX_TICKS):
            for bot in self.bots:
                bot.client.input(decide(bot))
            for bot in self.bots:
                bot.client.wait()
            if condition():
                return
        self.fail(f"not within {MAX_TICKS} ticks: {self.world.data}")

    def test_bots_finish_through_restarts_and_the_log_replays_with_no_referee(self):
        self.start(2, "ada", "bo", "<b>cy")
        self.play_until(lambda: self.racers() and self.racers()[-1]["passed"] >= 3)
        start = self.world.data["start"]
        self.stop_referee()
        self.start_referee()
        self.play_until(lambda: self.racers()[-1]["passed"] >= GATES)
        self.server.stop(signal.SIGKILL)
        self.start_server(self.server.address)
        self.wait_for_referees(1)
        for bot in self.bots:
            until(bot.client, resumed=True)
        self.play_until(lambda: self.racers()[-1]["passed"] == 2 * GATES)
        results = self.world.data
        self.assertEqual(results["start"], start)
        times = [racer["time"] for racer in results["racers"]]
        self.assertEqual(times, sorted(times))
        self.assertGreater(times[0], 2 * 370 / 25)  # two laps of the planet, at more than the top speed
        self.assertEqual(sorted(line.split()[1:3] for line in results["text"].splitlines()[:3]),
                         [[name, "finished"] for name in ("<b>cy", "ada", "bo")])
        self.play_until(lambda: self.world.data["start"] > start)
        self.assertEqual([racer["passed"] for racer in self.racers()], [0, 0, 0])

        last = self.bots[0].client.snapshot
        self.referee.kill()
        self.assertEqual(self.server.stop(), 0)
        verdict = self.orrery_json("replay", "race.log.zst", "--to", last["tick"])
        self.assertEqual((verdict["identical"], verdict["hash"]), (True, last["hash"]))

    def test_no_false_start_no_short_cut_no_gate_lost_and_a_way_back(self):
        self.start(1, "ada", "bo")
        ada = self.bots[0].client
        self.play_until(lambda: self.world.data.get("count") in (1, 2), lambda bot: {"move": [0, 1]})
        self.assertEqual(ada.me["mode"], "driving")
        self.assertLess(math.hypot(*ada.me["velocity"]), 1)

        self.bots.pop().client.close()
        self.play_until(lambda: len(self.racers()) == 1 and self.racers()[0]["passed"] == 1)
        gates = {entity.get("name"): entity["position"] for entity in self.world.definitions.values()}
        car = self.racers()[0]["car"]
        self.assertEqual([name for name in gates if name and name.startswith("car")], [car])

        def visit(gate):
            with Client(self.server.address, token=token(role="referee")) as cheat:
                cheat.command("teleport", entity=car, position=gates[gate])
            self.play_until(lambda: math.dist(ada.me["position"], gates[gate]) < 4, lambda bot: {})

        self.stop_referee()
        visit("gate2")
        visit("gate5")
        self.start_referee()
        self.play_until(lambda: math.dist(ada.me["position"], gates["gate2"]) < 4,
                        lambda bot: {"buttons": ["reset"]})
        self.assertEqual(self.racers()[0]["passed"], 2)

    def test_a_gate_counts_though_the_server_died_before_the_referee_was_heard(self):
        self.start(1, "ada")
        ada = self.bots[0].client
        self.play_until(lambda: self.racers() and self.racers()[0]["passed"] == 1)
        self.referee.send_signal(signal.SIGSTOP)
        self.play_until(lambda: any(event.get("zone_name") == "gate2" for event in ada.snapshot["events"]))
        self.server.stop(signal.SIGKILL)
        self.referee.send_signal(signal.SIGCONT)  # it reads the event now, and answers nobody
        self.start_server(self.server.address)
        until(ada, resumed=True)
        self.wait_for_referees(1)
        self.play_until(lambda: self.racers()[0]["passed"] == 2, lambda bot: {"brake": 1})

    def test_the_script_starts_everything_and_ctrl_c_ends_it(self):
        game = Server([RACE / "play.sh", "--listen", "127.0.0.1:0"], start_new_session=True,
                      env={**os.environ, "ORRERY": ORRERY, "PYTHON": sys.executable, "BOTS": "1",
                           "STATE": str(self.dir)})
        self.addCleanup(game.close)
        try:
            with Client(game.address, role="spectator", snapshots=False) as watcher:
                while "bot 1" not in watcher.world.data["text"]:
                    until(watcher, kind="data")
        finally:
            os.killpg(game.process.pid, signal.SIGINT)
        # Every process of the game holds this output open.
        self.assertIn(b"stopped at tick", game.process.communicate(timeout=TIMEOUT)[0])
        self.assertNotIn("Traceback", game.stderr)
