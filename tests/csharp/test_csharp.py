"""The packed C# client against real servers. Each test runs a check from clients/csharp/tests."""

import hashlib
import json
import os
import re
import shutil
import ssl
import subprocess
import tarfile
import zipfile
from contextlib import closing
from pathlib import Path, PurePosixPath
from unittest import skipIf

from tests.clients.datagram_relay import DatagramRelay
from tests.clients.runner import check_cases, earlier_program
from tests.clients.slow_link import SlowLink
from tests.support.e2e import ORRERY, ROOT, OrreryTest, Server
from tests.support.network import WITH_SECRET, token

SOURCE = ROOT / "clients/csharp"
BUILD = Path(ORRERY).parent
PACKED = BUILD / "csharp"
DOTNET = os.environ["DOTNET"]
ON_MONO = os.environ["CHECKS"] == "mono"
SCENES = json.loads(Path(__file__).with_name("scenes.json").read_text())
SCENES["herald"] = json.loads((ROOT / "tests/rules/herald.json").read_text())
FUZZ_SCALE = int(os.environ.get("FUZZ_SCALE", "1"))
NATIVE = ["linux-x64/liborrery-core.so", "linux-x64/liborrery-tls.so", "win-x64/orrery-core.dll"]
only_dotnet = skipIf(ON_MONO, "it needs more than .NET Standard")


def checks(folder=PACKED / os.environ["CHECKS"]):
    return ["mono" if ON_MONO else DOTNET, folder / "Checks.dll"]


def environment(libraries=PACKED / "runtimes/linux-x64/native"):
    """Mono, unlike .NET and Unity, does not look in a package for native libraries."""
    return {**os.environ, "LD_LIBRARY_PATH": str(libraries)} if ON_MONO else os.environ


class CSharpTest(OrreryTest):
    def scene(self, name):
        for module in (BUILD / "rules").glob("*.wasm"):
            shutil.copy(module, self.dir)
        return self.write(f"{name}.json", SCENES[name])

    def start(self, name, *flags):
        return self.serve(self.scene(name), "--allow-guests", *flags, env=WITH_SECRET)

    def start_earlier(self, name):
        command = [earlier_program(), "serve", self.scene(name), "--listen", "127.0.0.1:0"]
        return self.keep(Server(command, cwd=self.dir))

    def keep(self, thing):
        self.addCleanup(thing.close)
        return thing

    def start_behind(self, relay, name):
        server = self.start(name, *self.keep(relay).flags)
        relay.server_port = server.port
        return server

    def call(self, *command, relay=None, **options):
        """Returns what it printed, but for lines such as `> block`, which are for the relay."""
        said = ""
        with subprocess.Popen(["timeout", "600", *map(str, command)], cwd=self.dir, text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options) as process:
            for line in process.stdout:
                if line.startswith("> "):
                    getattr(relay, line.split()[1])()
                else:
                    said += line
        self.assertEqual(process.returncode, 0, said)
        return said

    def check(self, name, *arguments, relay=None):
        if said := self.call(*checks(), name, *arguments, relay=relay, env=environment()):
            print(f"\n{self.id().split('.')[-1]}: {said}", end="", flush=True)


def thumbprint(server):
    certificate = ssl.get_server_certificate(("127.0.0.1", server.port))
    return hashlib.sha1(ssl.PEM_cert_to_DER_cert(certificate)).hexdigest().upper()


class Play(CSharpTest):
    def test_it_walks_jumps_and_drives_and_the_log_verifies(self):
        server = self.start("herald", "--record", "match.log")
        self.check("Play.WalkJumpAndDrive", server.address)
        server.stop()
        self.orrery("replay", "match.log")

    def test_a_dash_is_predicted(self):
        self.check("Play.Dash", self.keep(SlowLink(self.start("athlete").port, 0.6, 0)).address)

    def test_fields_and_events(self):
        self.check("Play.Rules", self.start("herald").address)

    def test_a_referees_changes(self):
        self.check("Play.WorldChanges", self.start("herald").address, token(role="referee"))

    def test_a_spectator(self):
        self.check("Play.Watch", self.start("hills").address)


class Connecting(CSharpTest):
    def test_the_shared_cases(self):
        check_cases(self, [*checks(), "Driver.Run"], predicts=True, jobs=2, environment=environment())

    def test_a_dropped_connection(self):
        self.check("Connecting.Resume", self.start("herald").address)

    def test_rooms(self):
        self.check("Connecting.Rooms", self.start("hills").address)

    def test_cancelling_and_failing(self):
        self.check("Connecting.NoServer")

    def test_handlers_that_throw_or_dispose(self):
        self.check("Connecting.Handlers", self.start("herald").address)

    def test_tls(self):
        server = self.start("hills", "--datagrams")
        self.check("Connecting.Tls", server.address, thumbprint(server))

    def test_datagrams_that_come_and_go(self):
        relay = DatagramRelay()
        self.check("Connecting.Datagrams", self.start_behind(relay, "hills").address, relay=relay)

    def test_with_no_offer_it_says_so(self):
        self.check("Connecting.NoDatagrams", self.start("hills").address, "the server has offered none")

    def test_with_no_dtls_it_says_so(self):
        folder = self.dir / "checks"
        shutil.copytree(checks()[1].parent, folder, ignore=shutil.ignore_patterns("*-tls.so"))
        shutil.copy(PACKED / "runtimes/linux-x64/native/liborrery-core.so", self.dir)
        self.call(*checks(folder), "Connecting.NoDatagrams", self.start("hills", "--datagrams").address,
                  "the library orrery-tls is not here", env=environment(self.dir))


class Trials(CSharpTest):
    def trial(self, name, scene):
        self.check(f"Trials.{name}", self.keep(SlowLink(self.start(scene).port)).address)

    def test_walking(self):
        self.trial("Walking", "hills")

    def test_walking_on_datagrams(self):
        server = self.start_behind(DatagramRelay(0.15, 0.03), "hills")
        self.check("Trials.Walking", self.keep(SlowLink(server.port)).address)

    def test_driving(self):
        self.trial("Driving", "hills with a car")

    def test_changing_planets(self):
        self.trial("ChangingPlanets", "twins")

    def test_being_pushed(self):
        server = self.start("hills")
        link = self.keep(SlowLink(server.port))
        self.check("Trials.Pushed", link.address, server.address, token(role="referee"))


class Geometry(CSharpTest):
    def test_the_change_of_axes(self):
        self.check("Geometry.Properties")

    def test_unitys_axes_in_play(self):
        self.check("Geometry.InPlay", self.start("shapes").address)

    def test_every_shape_is_meshed_and_wound(self):
        self.check("Geometry.Meshes", self.start("shapes").address)

    def test_the_ground_is_underfoot(self):
        for name in ("hills", "mapped", "earth"):
            with self.subTest(name):
                self.check("Geometry.GroundUnderfoot", self.start(name).address)

    def test_the_ground_of_an_earlier_revision(self):
        self.check("Geometry.GroundUnderfoot", self.start_earlier("hills").address)


@only_dotnet
class Garbage(CSharpTest):
    def steady(self, transport):
        server = self.start("herald", "--datagrams")
        self.check("Garbage.SteadyFrames", server.address, transport, thumbprint(server))

    def test_tcp(self):
        self.steady("Tcp")

    def test_tls(self):
        self.steady("Tls")

    def test_datagrams(self):
        self.steady("Datagrams")

    def test_json_deltas(self):
        self.check("Garbage.SteadyFrames", self.start_earlier("speaking").address, "Tcp", "")


@only_dotnet
class Fuzz(CSharpTest):
    def transcript(self, **hello):
        """All that a player is sent while it joins and speaks."""
        with closing(self.connect(self.start("herald"))) as client:
            client.send(type="hello", protocol=1, deltas=True, image=True, exact=True, have_level="",
                        have_image="", **hello)
            lines = []
            while len(lines) < 16 or b'"event":"cheer"' not in b"".join(lines):
                lines.append(client.reader.readline())
                self.assertLess(len(lines), 500)
                client.send_input(move=[0, 1], buttons=["speak"] * (len(lines) % 2))
        return self.write("transcript", b"".join(lines))

    def test_the_parser(self):
        self.check("Fuzz.Parser", self.transcript(), 20000 * FUZZ_SCALE)

    def test_deltas(self):
        self.check("Fuzz.Messages", self.transcript(), 400 * FUZZ_SCALE)

    def test_the_compact_form(self):
        self.check("Fuzz.Messages", self.transcript(compact=True), 400 * FUZZ_SCALE)


@only_dotnet
class Packages(CSharpTest):
    def test_a_newcomer_follows_the_manual(self):
        self.call(DOTNET, "new", "console", "-n", "walk", "-o", ".", "--no-restore", "--no-update-check")
        self.write("nuget.config", "<configuration><packageSources><clear/></packageSources></configuration>")
        self.call(DOTNET, "add", "package", "Orrery.Client", "--source", PACKED / "feed")
        shutil.copy(SOURCE / "example/Program.cs", self.dir)
        said = self.call(DOTNET, "run", "--", self.serve().address)
        self.assertRegex(said, r"ada joined\nwalked to \(.*\) on Tcp, with prediction On")

    def test_nuget_has_each_platform_and_no_dependency(self):
        with zipfile.ZipFile(*PACKED.glob("feed/*.nupkg")) as package:
            found = {name.removeprefix("runtimes/").replace("native/", "") for name in package.namelist()}
            self.assertLessEqual({"lib/netstandard2.1/Orrery.Client.dll", *NATIVE}, found)
            self.assertNotIn(b"<dependency ", package.read("Orrery.Client.nuspec"))

    def test_the_windows_library_exports_all_that_is_imported(self):
        library = PACKED / "runtimes/win-x64/native/orrery-core.dll"
        exported = self.call("x86_64-w64-mingw32-objdump", "-p", library)
        native = SOURCE / "Runtime/Native"
        sources = (native / "Core.cs").read_text() + (native / "Meshes.cs").read_text()
        imported = set(re.findall(r"extern \S+ (\w+)\(", sources))
        self.assertGreater(len(imported), 50)
        self.assertEqual(imported - set(exported.split()), set())

    def test_unity_finds_a_meta_file_for_everything(self):
        with tarfile.open(*PACKED.glob("*.tgz")) as package:
            files = {item.name.removeprefix("package/"): package.extractfile(item).read() for item in package}
        assets = {str(item) for name in files if not name.endswith(".meta")
                  for item in [PurePosixPath(name), *PurePosixPath(name).parents]} - {".", "Samples~"}
        guids = {re.search(rb"guid: ([0-9a-f]{32})\n", files[f"{name}.meta"])[1] for name in assets}
        self.assertEqual(len(guids), len(assets))
        self.assertLessEqual({"Runtime/Orrery.Client.asmdef", *(f"Plugins/{n}" for n in NATIVE)}, assets)
        manifest = json.loads(files["package.json"])
        self.assertIn(manifest["version"], self.orrery("--version").stdout)
        self.assertIn(manifest["samples"][0]["path"], assets)
