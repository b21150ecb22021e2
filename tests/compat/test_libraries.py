"""The release's C programs, as they were built then and when they are built again."""

import re

from tests.compat.release import BUILD, RELEASE, SO_VERSION, ReleaseTest, shared_library
from tests.support.e2e import ROOT

HEADERS = {"orrery": "sim/orrery.h", "orrery-client": "clients/c/orrery_client.h"}


class Libraries(ReleaseTest):
    def test_every_function_is_still_exported(self):
        for name, header in HEADERS.items():
            code = re.sub(r"(?m)//.*|^typedef .*", "", (RELEASE / header).read_text())
            declared = set(re.findall(r"\b(orr\w+)\(", code))
            self.assertGreater(len(declared), 5)
            for library in shared_library(name), BUILD / f"lib{name}.a", *BUILD.glob(f"lib{name}.so.*.*.*"):
                symbols = self.call("nm", "-g" if library.suffix == ".a" else "-D", "--defined-only", library)
                self.assertEqual(declared - set(re.findall(r"(?m) (\w+)$", symbols)), set(), library)

    def builds(self, source, name):
        """With the release's headers for the shared library, and with today's for the static one."""
        (self.dir / f"lib{name}.so.{SO_VERSION}").symlink_to(shared_library(name))
        for tree, library in (RELEASE, shared_library(name)), (ROOT, BUILD / f"lib{name}.a"):
            self.call("cc", RELEASE / source, *(f"-I{(tree / header).parent}" for header in HEADERS.values()),
                      "-Werror=implicit-function-declaration", "-Werror=incompatible-pointer-types",
                      library, "-lcjson", "-lm", "-o", "program")
            yield self.dir / "program"

    def test_its_embedding_example_rolls_back(self):
        for program in self.builds("tests/install/rollback.c", "orrery"):
            self.assertEqual(self.call(program, LD_LIBRARY_PATH=str(self.dir)), "the same second, twice\n")

    def test_its_client_example_walks(self):
        for program in self.builds("clients/c/example/walk.c", "orrery-client"):
            server = self.serve("--lockstep", "--ticks", 30)
            places = re.findall(r"(?m)^[-\d. ]+$",
                                self.call(program, server.address, LD_LIBRARY_PATH=str(self.dir)))
            self.assertGreater(len(set(places)), 20)
