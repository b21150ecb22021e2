"""The page's trials of prediction, played by Godot over a slow link. $TRIAL_SECONDS makes them longer."""

import json
import os
import subprocess
from contextlib import closing

from tests.clients.datagram_relay import DatagramRelay
from tests.clients.slow_link import SlowLink
from tests.godot.harness import BUILD, GodotTest

ROUND_TRIP, JITTER = 0.15, 0.03
SECONDS = os.environ.get("TRIAL_SECONDS", "5")
# Enough frames for a busy machine to go on for two minutes.
EXPORT = """
const { scenario, frame } = (await import(process.argv[1])).trials[process.argv[2]];
const frames = Array.from({ length: 60 * (+process.argv[3] + 120) }, (_, n) => frame(n));
console.log(JSON.stringify([scenario, frames]));
"""


class Trials(GodotTest):
    def trial(self, name, transport, *more):
        export = ["node", "--input-type=module", "-e", EXPORT, BUILD / "trials.mjs", name, SECONDS]
        scenario, frames = json.loads(subprocess.check_output(export))
        reports = []
        with closing(DatagramRelay(ROUND_TRIP, JITTER)) as udp:
            udp.server_port = self.host(scenario, *(udp.flags if transport == "DTLS" else [])).port
            with closing(SlowLink(self.server.port, ROUND_TRIP, JITTER)) as tcp:
                self.play("trial", "play", name, self.write("frames.json", frames), SECONDS, *more,
                          address=tcp.address, report=reports.append)
        self.server.stop()
        print(name, *more, json.dumps(reports[0]))
        self.assertEqual(reports[0]["transport"], transport)
        self.assertGreater(reports[0]["round_trip"], ROUND_TRIP - 2 * JITTER)
        return reports[0]["corrected"]

    def test_nothing_is_corrected_while_frames_are_in_time(self):
        for name in "walking", "driving", "changing planets", "dashing":
            for transport in "TCP", "DTLS":
                with self.subTest(name=name, transport=transport):
                    self.assertEqual(self.trial(name, transport), 0)

    def test_a_referees_shoves_are_counted_as_corrections(self):
        self.assertGreater(self.trial("walking", "TCP", "shoved"), 0)
