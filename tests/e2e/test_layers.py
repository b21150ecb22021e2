"""The check of layers, on a tree that breaks each rule."""

from tests.layers import faults
from tests.support.e2e import OrreryTest


class Layers(OrreryTest):
    def test_only_includes_that_point_up_are_reported(self):
        cases = {("sim/collide/a.c", "sim/math/a.h"): None, ("sim/math/b.h", "sim/orrery.h"): None,
                 ("sim/c.c", "sim/dynamics/wide/a.h"): None, ("server/net/a.c", "proto/log/a.h"): None,
                 ("sim/collide/d.c", "sim/world/a.h"): "sim/world comes after sim/collide",
                 ("sim/controllers/car/a.c", "sim/controllers/a.h"): "sim/controllers comes after",
                 ("sim/state/a.c", "sim/a.h"): "sim comes after sim/state",
                 ("proto/log/a.c", "server/ops/a.h"): "server/ops comes after proto/log",
                 ("proto/log/b.c", "sim/math/a.h"): "only sim/orrery.h is seen",
                 ("sim/new/a.c", "sim/math/a.h"): "sim/new has no place",
                 ("clients/c/a.c", "proto/base/a.h"): "may include only"}
        for source, included in cases:
            (self.dir / source).parent.mkdir(parents=True, exist_ok=True)
            self.write(source, f'#include "{included}"\n')
        found = {line.split(":")[0]: line for line in faults(self.dir)}
        self.assertEqual(set(found), {source for (source, _), why in cases.items() if why})
        for (source, _), why in cases.items():
            self.assertIn(why or "", found.get(source, ""))
