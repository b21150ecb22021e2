"""`orrery view` and the page's routes, without a browser. clients/web/tests has the tests with one."""

import http.client
import json

from tests.support.e2e import OrreryTest, json_lines

CRATE = {"name": "crate", "kind": "body", "shape": {"box": [1, 1, 1]}, "position": [3, 24, 0]}
WALL = {"name": "wall", "kind": "static", "shape": {"sphere": 1}, "position": [0, 40, 0]}


class ViewTest(OrreryTest):
    def record(self, name, *script):
        scenario = {"planets": [{"radius": 20}], "entities": [{"name": "ada", "kind": "player"}, CRATE],
                    "script": [{"tick": 1, "entity": "ada", "move": [0, -1]}, *script]}
        self.orrery("run", self.write("scenario.json", scenario), "--ticks", 700, "--record", name)
        return name

    def get(self, server, path, status=200):
        connection = http.client.HTTPConnection(server.address)
        self.addCleanup(connection.close)
        connection.request("GET", path)
        response = connection.getresponse()
        self.assertEqual(response.status, status)
        return response.read()

    def segment(self, server, start, shots, every=1):
        query = f"log=0&from={start}&shots={shots}&every={every}&debug=1&world=1"
        return json.loads(self.get(server, f"/segment?{query}"))

    def test_serve_has_a_page_and_no_other_files(self):
        server = self.serve()
        self.assertIn(b"<title>Orrery</title>", self.get(server, "/"))
        for path in "/scenarios/default.json", "/view.html", "/../selftest/scene.json", f"/{99 * 'a'}.js":
            self.get(server, path, 404)

    def test_segments_match_the_trace_in_any_order(self):
        log = self.record("a.jsonl.zst", {"tick": 655, "command": "spawn", "entity": WALL})
        hashes = [line["hash"] for line in json_lines(self.orrery("replay", log, "--trace").stdout)]
        server = self.serve(log, command="view")
        for start, ticks in [(650, [650, 658, 666]), (0, [0, 8, 16]), (690, [690, 698, 700]), (900, [700])]:
            segment = self.segment(server, start, 2, every=8)
            self.assertEqual([(shot["tick"], shot["hash"]) for shot in segment["shots"]],
                             [(tick, hashes[tick]) for tick in ticks])
            self.assertEqual([event["name"] for event in segment["events"]], ["wall"] if start == 650 else [])
            self.assertEqual(len(segment["scenario"]["entities"]), 3 if start > 655 else 2)
        self.assertEqual(server.stop(), 0)

    def test_a_brief_segment_gives_what_lies_still_by_its_id(self):
        server = self.serve(self.record("a.jsonl", {"tick": 610, "command": "despawn", "entity": "ada"}),
                            command="view")
        query = "/segment?log=0&from=600&shots=20&every=1&debug=0&world=0"
        whole, brief = (json.loads(self.get(server, query + more))["shots"] for more in ("", "&brief=1"))
        crate = whole[0]["entities"][1]
        self.assertEqual([shot["entities"][-1] for shot in brief], [crate] + [crate["id"]] * 20)
        self.assertEqual([[*shot["entities"][:-1], crate] for shot in brief],
                         [shot["entities"] for shot in whole])

    def test_two_logs_give_their_first_difference(self):
        a = self.record("a.jsonl")
        b = self.record("b.jsonl", {"tick": 200, "entity": "ada", "jump": True})
        difference = json.loads(self.get(self.serve(a, b, command="view"), "/info"))["difference"]
        self.assertEqual((difference["tick"], difference["fields"][0]["place"]),
                         (200, "ada (id 1): input.jump"))
        self.assertEqual(difference["report"], self.orrery("diff", a, b, status=1).stdout)
        self.assertNotIn("difference", json.loads(self.get(self.serve(a, a, command="view"), "/info")))

    def test_a_damaged_line_ends_the_segment_and_is_named(self):
        lines = (self.dir / self.record("a.jsonl")).read_text().splitlines(keepends=True)
        lines[100] = "{oops\n"
        server = self.serve(self.write("damaged.jsonl", "".join(lines)), command="view")
        segment = self.segment(server, 90, 30)
        self.assertIn("damaged.jsonl, line 101", segment["error"])
        self.assertLess(segment["shots"][-1]["tick"], 100)
        self.assertNotIn("error", self.segment(server, 0, 30))

    def test_bad_requests_and_files_are_refused(self):
        server = self.serve(self.record("a.jsonl"), command="view")
        for query in ["", "log=1&from=0&shots=1&every=1&debug=0&world=0",
                      "log=0&from=-1&shots=1&every=1&debug=0&world=0",
                      "log=0&from=0&shots=121&every=1&debug=0&world=0"]:
            self.get(server, f"/segment?{query}", 400)
            self.get(server, f"/reel?{query}", 400)
        self.assertIn("missing.jsonl", self.orrery("view", "a.jsonl", "missing.jsonl", status=2).stderr)
        self.assertIn("needs a file", self.orrery("view", "-", status=2).stderr)
