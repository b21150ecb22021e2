"""The demo's two games, served as `make godot` serves them."""

import unittest

from tests.godot.harness import run, script
from tests.support.e2e import ORRERY, ROOT


class Demo(unittest.TestCase):
    def play(self, game):
        run(["clients/godot/demo.sh", ORRERY, *script("demo", game)], cwd=ROOT)

    def test_walking_jumping_and_driving_in_the_default_world(self):
        self.play("default_world")

    def test_car_ball(self):
        self.play("car_ball")
