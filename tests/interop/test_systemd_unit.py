"""The unit's sandbox allows all that the server does. Its commands are traced, so this needs no systemd."""

import os
import re
import shlex
import shutil
import signal
from pathlib import Path

from tests.interop.test_stock_tools import run
from tests.support.e2e import ORRERY, ROOT, Server, wait_until
from tests.support.network import SECRET, metrics, request, token
from tests.support.tls import DtlsTest, issue


def read_settings(name):
    """With those that are commented out."""
    return dict(re.findall(r"^#?(\w+)=(.*)$", (ROOT / "packaging/debian" / name).read_text(), re.MULTILINE))


def system_calls(name):
    if not name.startswith("@"):
        return {name}
    members = re.findall(r"^ +([@\w-]+)$", run("systemd-analyze", "syscall-filter", name), re.MULTILINE)
    return set().union(*map(system_calls, members))


UNIT = read_settings("orrery.service")


class SystemdUnitTest(DtlsTest):
    def setUp(self):
        super().setUp()
        self.write("fullchain.pem", issue(self.dir, "site"))
        (self.dir / "site.key").rename(self.dir / "privkey.pem")

    def start(self, **changes):
        """Returns the server and the id of its main process. Its state directory is the test's."""
        settings = {**read_settings("orrery.default"), "ORRERY_LISTEN": "localhost:0", **changes}
        environment = {key: value.replace(UNIT["WorkingDirectory"], str(self.dir))
                       for key, value in settings.items() if value}
        command = [ORRERY if word == "/usr/bin/orrery" else word for word in shlex.split(UNIT["ExecStart"])]
        server = Server([shutil.which("strace"), "-fqq", "-o", "trace", *command[:-1]], cwd=self.dir,
                        env=environment)
        tracer = server.process.pid
        pid = int(Path(f"/proc/{tracer}/task/{tracer}/children").read_text())
        self.addCleanup(server.close)
        self.addCleanup(lambda: server.process.poll() is None and os.kill(pid, signal.SIGKILL))
        return server, pid

    def reload(self, pid):
        run(*shlex.split(UNIT["ExecReload"].replace("$$", "$")), env={"MAINPID": str(pid)})

    def assert_within_sandbox(self, server, pid):
        os.kill(pid, signal.SIGTERM)
        self.assertEqual(server.wait(), 0, server.stderr)
        trace = (self.dir / "trace").read_text()
        calls = set(re.findall(r"^\d+ +(\w+)\(", trace, re.MULTILINE))
        self.assertIn("listen", calls)
        self.assertEqual(calls - system_calls(UNIT["SystemCallFilter"]), set())
        self.assertLessEqual(set(re.findall(r"socket\((AF_\w+)", trace)),
                             set(UNIT["RestrictAddressFamilies"].split()))
        self.assertNotRegex(trace, r"PROT_WRITE\|PROT_EXEC|mprotect\(.*PROT_EXEC|CLONE_NEW")
        written = re.findall(r'open\w*\(.*"(.*)", O_(?:WRONLY|RDWR)', trace)
        self.assertEqual({(self.dir / path).parent for path in written} - {Path("/dev"), Path("/dev/fd")},
                         {self.dir})
        return trace

    def test_rooms_recording_reloading_draining_and_resuming(self):
        self.write("secret", SECRET)
        for _ in range(2):
            server, pid = self.start(ORRERY_THREADS="2", ORRERY_DRAIN="0.1")
            self.join(server, token=token(), image=True).expect("image")
            self.assertEqual(request(server.port, "PUT", "/rooms/a", bearer=token(role="admin"))[0], 201)
            self.assertGreater(metrics(server.port)["process_resident_memory_bytes"], 0)
            self.tie(self.offered(server, token=token())[1])
            self.reload(pid)
            wait_until(lambda: "secrets_loaded" in server.stderr)
            wait_until(lambda: server.stderr.count("certificate_loaded") == 2)
            self.assert_within_sandbox(server, pid)
        self.assertIn("match_resumed", server.stderr)

    def test_resuming_a_log_of_an_earlier_revision(self):
        shutil.copy(ROOT / "tests/fixtures/logs/physics1-served.log", self.dir / "old.log")
        server, pid = self.start(ORRERY_SECRET_FILE="", ORRERY_RECORD="old.log")
        self.assertRegex(self.assert_within_sandbox(server, pid), r'execve\("[^"]*orrery-physics1"')
        self.assertRegex(server.stderr, "match_resumed")
        self.assertNotIn("unverified", server.stderr)

    def test_a_reload_with_no_file_to_read_changes_nothing(self):
        server, pid = self.start(ORRERY_SECRET_FILE="", ORRERY_TLS_CERT="", ORRERY_TLS_KEY="")
        self.reload(pid)
        client = self.join(server)
        client.expect("snapshot", lambda snapshot: snapshot["tick"] > client.welcome["tick"] + 20)
        self.assert_within_sandbox(server, pid)
