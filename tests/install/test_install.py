"""Orrery as its users get it: from the Debian package, from the source archive, and from a clone."""

import os
import re
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path
from unittest import mock

from tests.support import e2e
from tests.support.e2e import ROOT, OrreryTest
from tests.support.releases import read_releases

BUILD = Path(os.environ["BUILD"])
VERSION = os.environ["VERSION"]
ARCHIVE = BUILD / f"orrery-{VERSION}.tar.gz"
ROLLBACK = ROOT / "tests/install/rollback.c"
WALK = ROOT / "clients/c/example/walk.c"
CORE_WALK = ROOT / "tests/install/core_walk.c"


def shell(script, *args, cwd=None, **environment):
    """Runs in an environment that owes nothing to the make that started the tests."""
    clean = {name: os.environ[name] for name in ("PATH", "HOME")}
    done = subprocess.run(["bash", "-ec", script, "bash", *map(str, args)], cwd=cwd, text=True,
                          env={**clean, **environment}, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if done.returncode:
        raise AssertionError(f"{script}\n{done.stdout}")
    return done.stdout


class Installed:
    """What must hold of any installation. A subclass's `install` fills `cls.root` with a tree for /usr."""

    @classmethod
    def setUpClass(cls):
        cls.place = Path(tempfile.mkdtemp(prefix="orrery-install-"))
        cls.addClassCleanup(shutil.rmtree, cls.place)
        cls.root = cls.place / "installed here"
        cls.install()
        cls.usr = cls.root / "usr"
        cls.lib = next(cls.usr.glob("lib/**/liborrery.a")).parent
        patch = mock.patch.object(e2e, "ORRERY", str(cls.usr / "bin/orrery"))
        patch.start()
        cls.addClassCleanup(patch.stop)

    def compile_and_run(self, source, flags, *args):
        (self.dir / "root").symlink_to(self.root)  # pkg-config's output cannot hold the space
        lib = self.dir / "root" / self.lib.relative_to(self.root)
        return shell(f'cc "$1" {flags} -o program; shift; ./program "$@"', source, *args, cwd=self.dir,
                     PKG_CONFIG_PATH=f"{lib}/pkgconfig", PKG_CONFIG_SYSROOT_DIR=f"{self.dir}/root",
                     LD_LIBRARY_PATH=str(lib))

    def test_serve_play_record_and_replay(self):
        server = self.serve("--lockstep", "--record", "match.log.zst")
        player = self.join(server)
        for _ in range(30):
            seq = player.send_input(move=[0, 1])
        player.expect("snapshot", lambda snapshot: snapshot["ack"] == seq)
        self.assertEqual(server.stop(), 0)
        verdict = self.orrery_json("replay", "match.log.zst")
        self.assertTrue(verdict["identical"] and verdict["complete"])
        self.assertGreaterEqual(verdict["ticks"], 30)

    def test_the_logs_of_every_release_verify(self):
        for log in (ROOT / "tests/fixtures/logs").iterdir():
            self.assertTrue(self.orrery_json("replay", log)["verified"])

    def test_scenarios_come_with_the_files_they_name(self):
        scenarios = [path for path in (self.usr / "share/orrery/scenarios").rglob("*.json")
                     if "schema" not in path.name]
        self.assertGreater(len(scenarios), 1)
        for path in scenarios:
            self.orrery("check", path)

    def test_a_program_embeds_the_shared_library(self):
        output = self.compile_and_run(ROLLBACK, "$(pkg-config --cflags --libs orrery)")
        self.assertEqual(output, "the same second, twice\n")
        self.assertIn("liborrery.so.1", shell("objdump -p program", cwd=self.dir))

    def test_a_program_embeds_the_static_library(self):
        output = self.compile_and_run(ROLLBACK, "-static $(pkg-config --static --cflags --libs orrery)")
        self.assertEqual(output, "the same second, twice\n")

    def test_a_program_plays_through_the_client_library(self):
        server = self.serve("--lockstep", "--ticks", 30)
        output = self.compile_and_run(WALK, "$(pkg-config --cflags --libs orrery-client)", server.address)
        self.assertGreater(len(set(re.findall(r"(?m)^[-\d. ]+$", output))), 20, output)

    def test_a_program_predicts_with_the_client_core(self):
        output = self.compile_and_run(CORE_WALK, "$(pkg-config --cflags --libs orrery-core orrery)")
        self.assertIn("with 0 corrections", output)

    def test_libraries_export_their_headers_and_nothing_else(self):
        for name, headers in (("orrery", ["orrery.h"]), ("orrery-client", ["orrery_client.h"]),
                              ("orrery-core", ["orrery_core.h", "orrery_mesh.h"])):
            text = "".join((self.usr / "include" / header).read_text() for header in headers)
            code = re.sub(r"(?m)//.*|^typedef .*", "", text)
            declared = set(re.findall(r"\b(orr\w+)\(", code))
            for listing in (f"nm -g lib{name}.a", f"nm -D lib{name}.so"):
                symbols = shell(f"{listing} --defined-only", cwd=self.lib)
                self.assertEqual(set(re.findall(r"(?m)^\w+ \w (\w+)$", symbols)), declared, listing)

    def test_the_man_page_has_every_option(self):
        page = shell('man --warnings -M "$1" orrery', self.usr / "share/man", LC_ALL="C.UTF-8")
        self.assertNotIn("warning:", page)
        for command in re.findall(r"(?m)^  (\w+)  ", self.orrery("--help").stdout):
            self.assertIn(f"orrery {command}", page)
            for option in re.findall(r"(?m)^  (--[\w-]+)", self.orrery(command, "--help").stdout):
                self.assertIn(option, page)

    def test_completion_offers_commands_and_options(self):
        script = """. "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
                    _orrery "$1"; echo "${COMPREPLY[@]}" """
        start = [self.usr / "share/bash-completion/completions/orrery", e2e.ORRERY]
        self.assertEqual(shell(script, *start, "rep"), "replay\n")
        self.assertEqual(shell(script, *start, "serve", "--locks"), "--lockstep\n")


class FromThePackage(Installed, OrreryTest):
    @classmethod
    def install(cls):
        cls.package = next(BUILD.glob(f"orrery_{VERSION}_*.deb"))
        shell('dpkg -x "$1" "$2"', cls.package, cls.root)

    def test_it_depends_on_the_libraries_that_it_links(self):
        self.assertIn("libuv1", shell('dpkg -f "$1" Depends', self.package))

    def test_the_unit_is_valid(self):
        unit = (self.usr / "lib/systemd/system/orrery.service").read_text()
        self.write("orrery.service", unit.replace("/usr/bin/orrery", f'"{e2e.ORRERY}"'))
        self.assertNotIn("orrery", shell("systemd-analyze verify --man=no ./orrery.service", cwd=self.dir))

    def test_the_units_settings_record_each_start_in_a_log_of_its_own(self):
        settings = dict(re.findall(r"(?m)^(\w+)=(.*)", (self.root / "etc/default/orrery").read_text()))
        self.assertEqual(settings.pop("ORRERY_RECORD_DIR"), "/var/lib/orrery")
        for _ in range(2):
            server = self.serve(env={**settings, "ORRERY_RECORD_DIR": str(self.dir)})
            self.join(server).expect("snapshot")
            self.assertEqual(server.stop(), 0)
        verdicts = [self.orrery_json("replay", log)["identical"] for log in self.dir.glob("*.log*")]
        self.assertEqual(verdicts, [True, True])

    def test_it_serves_the_browser_client(self):
        page = shell('curl -sf --noproxy "*" "http://$1/"', self.serve().address)
        self.assertIn("<script", page)


class FromTheArchive(Installed, OrreryTest):
    """With no history at hand, and an empty cache."""

    @classmethod
    def install(cls):
        shell('mkdir tree; tar -xf "$1" -C tree --strip-components 1', ARCHIVE, cwd=cls.place)
        cls.make = 'make -C tree -j"$(nproc)" PREFIX=/usr CACHE="$PWD/cache"'
        shell(f'{cls.make} install DESTDIR="$1"', cls.root, cwd=cls.place)

    def test_it_holds_the_files_of_the_commit_and_the_releases(self):
        with tarfile.open(ARCHIVE) as archive:
            names = {member.name.split("/", 1)[1] for member in archive if not member.isdir()}
        releases = {f"releases/orrery-{release.version}.tar.gz" for release in read_releases(ROOT)}
        tracked = shell("git ls-tree -r --name-only HEAD", cwd=ROOT).splitlines()
        self.assertEqual(names, releases | set(tracked))

    def test_building_adds_only_what_git_ignores(self):
        status = shell('git clone -q --no-checkout "file://$1" clone; cd clone; git reset -q;'
                       'git --work-tree="$2" status --porcelain', ROOT, self.place / "tree", cwd=self.dir)
        self.assertEqual(status, "?? releases/\n")

    def test_uninstall_leaves_no_file(self):
        for target in ("install", "uninstall"):
            shell(f'{self.make} {target} DESTDIR="$1"', self.dir, cwd=self.place)
        self.assertEqual([path for path in self.dir.rglob("*") if not path.is_dir()], [])


class FromAShallowClone(OrreryTest):
    def test_it_is_told_how_to_get_the_revisions(self):
        shell('git clone -q --depth 1 "file://$1" .', ROOT, cwd=self.dir)
        for goal in ("! make revisions", "! make dist", "make revisions-if-possible"):
            self.assertIn("git fetch --unshallow", shell(f'{goal} CACHE="$PWD/cache"', cwd=self.dir))
