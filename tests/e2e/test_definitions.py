"""A match frees definitions and uses their indices again, at other ticks than its replay does."""

import random
import signal

from tests.support.logs import RefereedLogTest, play


class Definitions(RefereedLogTest):
    def test_debris_and_retunes_replay_across_crashes(self):
        dice = random.Random(1)
        for run in range(3):
            server = self.start_or_resume("m.log")
            referee, ada = self.referee(server), self.join(server)
            for _ in range(20):
                debris = [{"kind": "body", "shape": {"sphere": dice.uniform(0.1, 0.3)}, "lifetime": 0.05,
                           "position": [i, 300, 0]} for i in range(40)]
                self.command(referee, *({"command": "spawn", "entity": entity} for entity in debris),
                             {"command": "retune", "entity": ada.welcome["entity"],
                              "tuning": {"mass": dice.uniform(50, 90)}})
                hash = play(ada, 15)["hash"]
            server.stop(signal.SIGINT if run == 2 else signal.SIGKILL)
        for flags in [], ["--from", 500]:
            self.assertEqual(self.orrery_json("replay", "m.log", *flags)["hash"], hash)
        lines = self.read_lines("m.log")
        self.assertEqual(sum(len([action for action in line.get("actions", []) if "apply" in action])
                             for line in lines), 3 * 20 * 41)
        indices = [row["index"] for line in lines for row in line.get("definitions", []) if "index" in row]
        # Each run made 820, and the checkpoints for queries of the past keep a second's worth.
        self.assertLess(max(indices), 500)
