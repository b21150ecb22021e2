"""The HTTP clients that people have at hand: curl, Node's fetch, Python's requests and a browser."""

import json
import subprocess

import requests

from tests.interop.test_stock_tools import run
from tests.support.e2e import TIMEOUT, OrreryTest, wait_until
from tests.support.network import SMALL_WORLD, WITH_SECRET, token

PARTS = ['{"max_pl', 'ayers":7}']
FETCH = """
const [url, token, ...parts] = process.argv.slice(1);
const body = (async function* () { for (const part of parts) yield Buffer.from(part); })();
fetch(url, { method: "PUT", headers: { authorization: `Bearer ${token}` }, body, duplex: "half" })
    .then((response) => response.text()).then(console.log);
"""
PAGE = """<script>
for (const offer of [[], ["binary"], ["json", "orrery"]]) {
    const socket = new WebSocket("ws://ADDRESS", offer);
    socket.onopen = () =>
        socket.send(JSON.stringify({type: "hello", protocol: 1, name: `<${socket.protocol}>`}));
}
</script>"""


class HttpClientTest(OrreryTest):
    def setUp(self):
        super().setUp()
        self.server = self.serve(self.write("world.json", SMALL_WORLD), "--allow-guests",
                                 "--allow-origin", "*", env=WITH_SECRET)
        self.rooms = f"http://{self.server.address}/rooms"
        self.admin = token(role="admin")

    def test_curl(self):
        # Without an answer to its Expect it would wait for longer than the test does.
        curl = ["curl", "-qsS", "--noproxy", "*", "--expect100-timeout", 2 * TIMEOUT, "--oauth2-bearer",
                self.admin]
        ways = [["-T", "-"], ["-XPUT", "-d@-", "-H", "Expect: 100-continue"], ["-XPUT", "-d@-", "--http2"]]
        for number, way in enumerate(ways):
            answer = run(*curl, *way, f"{self.rooms}/r{number}", input="".join(PARTS))
            self.assertEqual(json.loads(answer)["max_players"], 7, way)

    def test_fetch(self):
        answer = run("node", "-e", FETCH, f"{self.rooms}/a", self.admin, *PARTS)
        self.assertEqual(json.loads(answer)["max_players"], 7)

    def test_requests(self):
        with requests.Session() as session:
            session.trust_env = False
            session.headers["Authorization"] = f"Bearer {self.admin}"
            for name in "ab":
                answer = session.put(f"{self.rooms}/{name}", (part.encode() for part in PARTS),
                                     timeout=TIMEOUT)
                self.assertEqual((answer.status_code, answer.json()["max_players"]), (201, 7))

    def test_a_browser_gets_a_subprotocol_that_it_asked_for(self):
        page = self.write("page.html", PAGE.replace("ADDRESS", self.server.address))
        browser = subprocess.Popen(
            ["chromium", "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking",
             "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
             "--remote-debugging-port=0", f"--user-data-dir={self.dir}/profile", page.as_uri()],
            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        self.addCleanup(browser.wait)
        self.addCleanup(browser.terminate)
        wait_until(lambda: all(f"name=<{name}>" in self.server.stderr for name in ("", "binary", "orrery")))
