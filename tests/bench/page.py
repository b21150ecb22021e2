"""What the page is sent at the default spawn. The room and the client core share a process and a made-up
clock, so one run is enough."""

import json
import subprocess

from tests.bench.report import table, verdict
from tests.support.e2e import ROOT

FORMS = {"deltas": "JSON deltas", "compact": "compact, on the stream", "datagrams": "compact, by datagram"}
MOST_KB = 25
# As in `make bench-prediction`: a player alone who circles among the cars and crates, over a slow link.
OTHERS, TURN, SECONDS, DELAY, JITTER = 0, 4.8, 20, 0.075, 0.03


def measure_row(build):
    def down_kb(form):
        command = [build / "bench" / "client-core", ROOT / "scenarios" / "default.json", form,
                   OTHERS, TURN, SECONDS, DELAY, JITTER]
        return json.loads(subprocess.check_output(list(map(str, command))))["down"] / 1000

    return {form: down_kb(form) for form in FORMS}


def describe(row):
    def target(form):
        return "" if form == "deltas" else f"{MOST_KB}, {verdict(row[form] <= MOST_KB)}"

    return table(["Down to the page at the default spawn", "kB/s", "At most"],
                 [[title, f"{row[form]:.1f}", target(form)] for form, title in FORMS.items()])
