"""The place where one page's examples run: a scratch folder, a shell's variables, and ports of its own."""

import os
import re
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

from tests.support.e2e import ROOT, TIMEOUT

INSTALLED = Path(os.environ["INSTALLED"])
STAND_IN = ROOT / "tests/docs/orrery.sh"
COPIED = ("scenarios", "examples", "clients", "deploy", "sim")
PORTS = ("7777", "7778")
# These would change the machine or reach beyond it.
REFUSED = ("sudo", "npm", "pip", "apt", "apt-get", "systemctl", "haproxy", "nomad")
# Orrery's own Makefile may install packages, so only that of a game in C is run.
MAKE = f"""#!/bin/sh
[ -f sdk/c/rules.mk ] && exec {shutil.which("make")} "$@"
echo 'mark make as not-run' >&2; exit 1
"""
# Programs must print line by line, as they would to a terminal.
SHELL = ["stdbuf", "-oL"] * bool(shutil.which("stdbuf")) + ["bash", "-c"]
PROLOGUE = """. "$DOCS_STATE/variables"
trap 'export -p >"$DOCS_STATE/variables"; pwd >"$DOCS_STATE/folder"' EXIT
set -ae -o pipefail
"""


class Failure(AssertionError):
    pass


class Terminal(ExitStack):
    def __init__(self):
        super().__init__()
        self.state = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="orrery-docs-")))
        (self.state / "folder").write_text(str(self.state / "work"))
        self.ports = {port: self._reserve_port() for port in PORTS}
        self._furnish()
        self.environment = {
            "PATH": f"{self.state}/bin:{os.environ['PATH']}", "HOME": str(self.state), "LANG": "C.UTF-8",
            "DOCS_STATE": str(self.state), "DOCS_ORRERY": str(INSTALLED / "bin/orrery"),
            "ORRERY_LISTEN": self.localise("127.0.0.1:7777"),
            "PKG_CONFIG_PATH": str(INSTALLED / "lib/pkgconfig"), "LD_LIBRARY_PATH": str(INSTALLED / "lib"),
            "PYTHONPATH": str(ROOT / "clients/python"), "PYTHONUNBUFFERED": "1",
        }

    @property
    def folder(self):
        """Where the last script ended."""
        return Path((self.state / "folder").read_text().rstrip("\n"))

    def _reserve_port(self):
        """A socket that is bound and does not listen keeps a port from others, and lets a server take it."""
        holder = self.enter_context(socket.socket())
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        return str(holder.getsockname()[1])

    def _furnish(self):
        for name in COPIED:
            shutil.copytree(ROOT / name, self.folder / name, copy_function=self._copy,
                            ignore=shutil.ignore_patterns("web", "__pycache__", "node_modules"))
        links = {"bin/orrery": STAND_IN, "work/build/orrery": STAND_IN,
                 "node_modules/orrery-client": ROOT / "clients/typescript"}
        for name, target in links.items():
            (self.state / name).parent.mkdir(exist_ok=True)
            (self.state / name).symlink_to(target)
        scripts = {name: f"#!/bin/sh\necho 'mark {name} as not-run' >&2; exit 1\n" for name in REFUSED}
        for name, script in {**scripts, "make": MAKE}.items():
            (self.state / "bin" / name).write_text(script)
            (self.state / "bin" / name).chmod(0o755)
        (self.state / "variables").touch()

    def _copy(self, source, target):
        shutil.copy(source, target)
        if Path(source).suffix in (".py", ".js", ".c", ".sh"):
            self.write(target, Path(source).read_text(encoding="utf-8"))

    def localise(self, text):
        text = re.sub(r"(\[::\]|0\.0\.0\.0):(?=\d)", "127.0.0.1:", text)
        return re.sub(rf"(?<![\d.])({'|'.join(PORTS)})\b", lambda match: self.ports[match[0]], text)

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(self.localise(text), encoding="utf-8")

    def is_serving(self):
        return (self.state / "server.pid").exists()

    def run(self, script, until=None, any_status=False):
        """Returns what the script printed. With `until`, it is left running once it has printed that."""
        script = re.sub(r"(orrery (?:serve|view).*?) &( +#.*)?$", r"\1", self.localise(script), flags=re.M)
        output = self.enter_context(tempfile.NamedTemporaryFile(dir=self.state))
        shell = subprocess.Popen([*SHELL, PROLOGUE + script], cwd=self.folder, env=self.environment,
                                 stdin=subprocess.DEVNULL, stdout=output, stderr=output,
                                 start_new_session=True)
        self.callback(self._end, shell)
        deadline = time.monotonic() + TIMEOUT
        while True:
            status, printed = shell.poll(), self._read(output.name)
            if until in printed if until else status == 0 or any_status and status is not None:
                return printed
            if status is not None or time.monotonic() > deadline:
                outcome = "timed out" if status is None else f"ended with status {status}"
                awaited = f" before printing {until!r}" if until else ""
                raise Failure(f"{outcome}{awaited}:\n{printed[-1000:]}")
            time.sleep(0.01)

    def _read(self, path):
        printed = Path(path).read_text(errors="replace")
        for shown, real in self.ports.items():
            printed = printed.replace(f":{real}", f":{shown}")
        return printed

    @staticmethod
    def _end(shell):
        with suppress(ProcessLookupError):
            os.killpg(shell.pid, signal.SIGKILL)
        shell.wait()
