"""`orrery new`, and the two SDKs as a game that it wrote uses them."""

import json
import math
import os
import re
import subprocess

from tests.support.e2e import ROOT, OrreryTest

# Each faces a direction while standing on a side of a planet, and turns one into the other.
POSES = [((0, 0, -1), (0, 1, 0)), ((1, 0, 0), (0, -1, 0)), ((0, 3, 1), (1, 0, 0)), ((-1, 2, 0), (1, -2, 3))]
C_PROBE = """
void on_start(void)
{
    static const Vec3 poses[][2] = {%s};
    for (int i = 0; i < 4; i++) {
        Quat q = facing(poses[i][0], poses[i][1]);
        print_vector("pose", forward_of(q));
        print_vector("pose", up_of(multiply(turn_about(forward_of(q), PI / 2), q)));
        print_vector("pose", (Vec3){turn_toward(forward_of(q), right_of(q), up_of(q)), 0, 0});
    }
}
""" % ", ".join("{{%d, %d, %d}, {%d, %d, %d}}" % (*forward, *up) for forward, up in POSES)
ASSEMBLYSCRIPT_PROBE = """
function show(forward: orrery.Vec3, up: orrery.Vec3): void {
  const q = orrery.Quat.facing(forward, up);
  orrery.print('pose', 3, q.forward());
  orrery.print('pose', 3, orrery.Quat.turnAbout(q.forward(), Math.PI / 2).multiply(q).up());
  orrery.print('pose', 3, new orrery.Vec3(q.forward().turnToward(q.right(), q.up())));
}
export function on_start(): void { %s }
""" % " ".join(f"show(new orrery.Vec3{forward}, new orrery.Vec3{up});" for forward, up in POSES)


def unit(v):
    return [x / math.hypot(*v) for x in v]


def expected_numbers():
    for forward, up in POSES:
        u = unit(up)
        rise = sum(a * b for a, b in zip(forward, u))
        f = unit([a - rise * b for a, b in zip(forward, u)])
        yield from f
        yield from (f[1] * u[2] - f[2] * u[1], f[2] * u[0] - f[0] * u[2], f[0] * u[1] - f[1] * u[0])
        yield from (math.pi / 2, 0, 0)


class New(OrreryTest):
    def make(self, game, *targets):
        # As from a user's shell, which has none of this build's settings.
        settings = {"PATH": os.environ["PATH"], "HOME": os.environ["HOME"]}
        done = subprocess.run(["make", "-C", game, *targets], env=settings, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done

    def build(self, language, source, probe):
        game = self.dir / "my games" / language
        self.orrery("new", game, "--language", language)
        (game / source).write_text((game / source).read_text() + probe)
        if language == "assemblyscript":  # fetched once, by the example
            (game / "sdk/assemblyscript/node_modules").symlink_to(ROOT / "sdk/assemblyscript/node_modules")
            os.utime(game / "sdk/assemblyscript/package-lock.json", (0, 0))
        done = self.make(game, "test")
        self.assertIn("3 of 3 expectations held", done.stdout)
        printed = " ".join(re.findall(r"pose(.*)", done.stdout + done.stderr)[:12])
        numbers = [float(word) for word in re.findall(r"-?\d[\d.e+-]*", printed)]
        self.assertEqual(len(numbers), 36, printed)
        for number, wanted in zip(numbers, expected_numbers()):
            self.assertAlmostEqual(number, wanted, 4, printed)
        self.orrery("check", game / "scenario.json")
        return self.orrery_json("run", game / "test.json")["hash"]

    def test_both_languages_build_and_play_alike(self):
        self.assertEqual(self.build("c", "rules.c", C_PROBE),
                         self.build("assemblyscript", "rules.ts", ASSEMBLYSCRIPT_PROBE))

    def test_what_is_built_is_ignored_unless_the_folder_has_its_own_list(self):
        self.orrery("new", "fresh")
        self.assertEqual((self.dir / "fresh/.gitignore").read_text().split(),
                         ["*.o", "*.wasm", "node_modules/"])
        (self.dir / ".gitignore").write_text("mine\n")
        self.orrery("new", ".")
        self.assertEqual((self.dir / ".gitignore").read_text(), "mine\n")

    def test_a_misspelt_hook_in_c_draws_a_warning(self):
        self.orrery("new", ".")
        self.assertEqual(self.make(self.dir).stderr, "")
        (self.dir / "more.c").write_text('#include "orrery_rules.h"\nvoid on_tik(void) {}\n')
        self.assertIn("on_tik", self.make(self.dir).stderr)

    def test_nothing_is_overwritten(self):
        mine = self.write("scenario.json", {"mine": True})
        self.assertIn("scenario.json exists already", self.orrery("new", ".", status=2).stderr)
        self.assertEqual(list(self.dir.iterdir()), [mine])
        self.assertEqual(json.loads(mine.read_text()), {"mine": True})
        self.assertIn("Not a directory", self.orrery("new", mine, status=2).stderr)
