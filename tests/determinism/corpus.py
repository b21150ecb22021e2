"""Seeded scenarios that between them use every feature of the simulation."""

import json
import math
import random
import shutil
from dataclasses import dataclass

from tests.games import plays


@dataclass
class Recipe:
    ticks: int
    radius: float = 0
    players: int = 0
    cars: int = 0
    bodies: int = 0
    ground: str = "bare"  # or "noise" or "height_map"
    center: tuple = (0, 0, 0)
    tick_rate: int = 60
    command_every: int = 8  # ticks
    served: bool = False  # recorded by `orrery serve`, with clients that come and go
    module: str = ""  # its rules, by their name in tests/rules
    is_game: bool = False  # the example of its name, as its tests play it


SCENES = {
    "sampler": Recipe(900, radius=14, players=8, cars=3, bodies=16),
    "hills": Recipe(400, radius=22, players=8, cars=4, bodies=12, ground="noise", tick_rate=30),
    "far-away": Recipe(600, radius=18, players=6, cars=2, bodies=10, ground="height_map",
                       center=(6.4e6, -3e5, 1e7), tick_rate=120),
    # Enough of everything to fill the solver's lanes and to be shared among threads.
    "crowd": Recipe(80, radius=40, players=300, cars=40, bodies=300, command_every=2),
    "served": Recipe(300, radius=14, players=2, cars=2, bodies=8, served=True),
    "meddled": Recipe(600, radius=14, players=6, cars=2, bodies=8, module="meddler"),
    "carball": Recipe(1000, is_game=True),
    "flag": Recipe(700, is_game=True),
    # Its cast is small because an emulated processor is a hundred times slower.
    "busy": Recipe(36000, radius=14, players=4, cars=2, bodies=6, command_every=40),
}
SHORT = ["hills", "crowd", "served", "carball", "flag"]  # for CI
JOINT_TICKS = 1200  # the direct solver would take most of a long scene's time


def order(command, entity, **fields):
    return {"command": command, "entity": entity, **fields}


class Author:
    """Writes one scenario. It draws only on random.random, whose sequence every Python keeps."""

    def __init__(self, name):
        self.recipe = SCENES[name]
        self.draw = random.Random(name).random
        self.entities, self.script = [], []
        self.names = {kind: [] for kind in ("player", "car", "body", "static", "platform", "zone", "joint")}
        self.passing = []  # what the script has spawned and not yet removed

    def number(self, low, high):
        return round(low + (high - low) * self.draw(), 3)

    def choice(self, *options):
        return options[int(self.draw() * len(options))]

    def vector(self, size):
        return [self.number(-size, size) for _ in range(3)]

    def any_of(self, *kinds):
        return self.choice(*self.names[self.choice(*kinds)])

    def at(self, height=0.0):
        latitude = round(math.degrees(math.asin(self.number(-1, 1))), 2)
        return {"planet": "home", "lat_deg": latitude, "lon_deg": self.number(-180, 180),
                "heading_deg": self.number(0, 360), "height": height}

    def over_pole(self, x, height, z):
        """A position near the north pole, where up is +Y. `height` counts from the highest ground."""
        top = self.recipe.radius + (0 if self.recipe.ground == "bare" else 2)
        return [round(a + b, 3) for a, b in zip(self.recipe.center, (x, top + height, z))]

    def add(self, kind, **keys):
        name = f"{kind}{len(self.names[kind])}"
        self.names[kind].append(name)
        self.entities.append({"name": name, "kind": kind, **keys})
        return name

    def shape(self, index, size):
        radius = self.number(0.2 * size, 0.4 * size)
        return [{"box": [self.number(0.3 * size, size) for _ in range(3)]},
                {"sphere": radius},
                {"capsule": [radius, self.number(0.9 * size, 1.5 * size)]},
                {"hull": [self.vector(0.6 * size) for _ in range(12)]}][index % 4]

    def bumpy_mesh(self, cells):
        points = [[1.5 * (i - cells / 2), self.number(0, 0.5), 1.5 * (j - cells / 2)]
                  for i in range(cells + 1) for j in range(cells + 1)]
        corners = [i * (cells + 1) + j for i in range(cells) for j in range(cells)]
        triangles = [triangle for a in corners
                     for triangle in ([a, a + 1, a + cells + 1], [a + 1, a + cells + 2, a + cells + 1])]
        return {"mesh": {"points": points, "triangles": triangles}}

    def planets(self):
        home = {"name": "home", "center": self.recipe.center, "radius": self.recipe.radius}
        if self.recipe.ground == "noise":
            home["terrain"] = {"height": 2, "wavelength": 12, "cell_size": 1.5, "seed": 7}
        if self.recipe.ground == "height_map":
            samples = [int(self.draw() * 65536) for _ in range(16 * 8)]
            home["terrain"] = {"height": 2, "height_map": {"columns": 16, "samples": samples}}
        moon = {"name": "moon", "center": self.over_pole(9, 9, 0), "radius": 4, "gravity": 9.81,
                "friction": 0.2, "restitution": 0.3}
        return [home, moon]

    def add_scenery(self):
        for index in range(int(self.recipe.radius)):
            self.add("static", shape=self.shape(index, 3), at=self.at(), friction=self.number(0.1, 1))
            self.add("static", shape={"box": [3, self.number(0.1, 0.4), 3]}, at=self.at())
        self.add("static", shape=self.bumpy_mesh(6), position=self.over_pole(0, 0, -6))
        self.add("platform", shape={"box": [5, 0.3, 5]}, position=self.over_pole(0, 0.1, 4),
                 angular_velocity=[0, 0.7, 0])
        self.add("platform", shape=self.bumpy_mesh(2), at=self.at(0.2), angular_velocity=self.vector(0.3))
        for index, path in enumerate(("loop", "back_and_forth", "once")):
            stops = [{"position": self.over_pole(-5, height, 3 * index - 3), "wait": 0.3}
                     for height in (-0.6, 3)]
            self.add("platform", shape={"box": [2.5, 0.4, 2.5]}, position=stops[1]["position"],
                     waypoints=stops, speed=3, path=path)
        quay = {"lat_deg": -10, "lon_deg": 40, "height": 2}
        self.add("platform", shape={"box": [3, 0.3, 4]}, at=quay, speed=9, waypoints=[
            {"at": {**quay, "lon_deg": 55, "heading_deg": 30}, "wait": 0.1},
            {"at": {"lat_deg": -50, "height": 3}}])
        self.entities.append({"kind": "player", "at": {**quay, "height": 2.4}})

    def add_zones(self):
        effects = [{"gravity": "point", "strength": 15}, {"gravity": "none"},
                   {"gravity": "direction", "direction": [0.6, -0.8, 0], "strength": 12, "priority": 1},
                   {"gravity": "axis", "direction": [1, 0, 0], "strength": -8},
                   {"launch": [0, 14, 2]}, {"boost": [0, 0, -30]}, {}]
        for index, effect in enumerate(effects):
            self.add("zone", shape=self.shape(index, 7), at=self.at(-1), **effect)

    def add_players(self):
        for index in range(self.recipe.players):
            tuning = {"facing": self.choice("travel", "camera", "fixed"), "move_speed": self.number(4, 9),
                      "height": self.choice(1, 1.8), "deceleration": self.choice(30, 30, 0)}
            place = [{"position": self.over_pole(0, 1.5, 4)}, {"position": self.over_pole(0, 2, -6)},
                     {"position": self.over_pole(-5, 0.3, 0)}, {"position": self.over_pole(9, 14, 0)}, {}]
            self.add("player", tuning=tuning, **(place[index] if index < len(place) else {"at": self.at()}))

    def car_tuning(self, index):
        return {"driven_wheels": ("all", "rear", "front")[index % 3], "wheels": ("ray", "swept")[index % 2],
                "differential": self.choice("open", "limited_slip"), "air_righting": index % 3 != 1,
                "tire_friction": self.number(0.7, 1.4)}

    def add_cars(self):
        for index in range(self.recipe.cars):
            self.add("car", at=self.at(0.2), tuning=self.car_tuning(index), driver=self.add("player"))

    def body(self, index):
        return {"shape": self.shape(index, 1.2), "mass": self.number(2, 80), "friction": self.number(0.1, 1),
                "restitution": self.choice(0, 0, 0.6), "layer": self.choice(1, 1, 1, 2),
                "mask": self.choice(3, 3, 3, 1)}

    def add_bodies(self):
        for index in range(self.recipe.bodies):
            x, z = self.choice((0, 4), (0, -6), (4, 0))
            heap = self.over_pole(x + self.number(-2, 2), self.number(1, 6), z + self.number(-2, 2))
            place = {"position": heap} if index % 3 == 0 else {"at": self.at(self.number(0, 2))}
            self.add("body", angular_velocity=self.vector(4), **place, **self.body(index))
        stack = self.at()
        for level in range(3):
            self.add("body", shape={"box": [1, 1, 1]}, mass=20, at={**stack, "height": level})

    def add_solver_yard(self):
        """High over the pole, for a second: a weight that falls on a light crate, a column of dice, a wheel
        on a light slab, a bouncing plank, a beam, a door that slams, and a ragdoll thrown at a pole."""
        def place(x, height, z):
            return self.over_pole(x, height + 70, z)

        def put(kind, size, x, height, z, **keys):
            self.entities.append({"kind": kind, "shape": {"box": size}, "position": place(x, height, z),
                                  **({"lifetime": 1.2} if kind == "body" else {}), **keys})

        put("zone", [30, 20, 30], 0, 9, 0, priority=2, gravity="direction", direction=[0, -1, 0], strength=24)
        put("static", [30, 1, 30], 0, -0.5, 0)
        put("body", [1, 1, 1], -9, 0.5, 0, mass=1)
        put("body", [1, 1, 1], -8.9, 4, 0, mass=100)
        for level in range(8):
            put("body", [0.05] * 3, -6 + level % 3 / 200, 0.025 + 0.051 * level, 0)
        put("body", [0.5, 0.1, 0.5], 0.8, 0.05, -1.3, mass=2)
        self.entities.append({"kind": "car", "position": place(0, 0.9, 0)})
        put("body", [2, 0.1, 0.3], 5, 2, 0, restitution=0.9, angular_velocity=[30, 2, 5])
        for part in range(3):
            put("body", [1, 0.3, 0.3], part + 0.5, 5, 8, name=f"beam{part}", mass=1 + 4 * part)
            self.entities.append({"kind": "joint", "type": "fixed", "position": place(part, 5, 8),
                                  "between": [f"beam{part}", f"beam{part - 1}" if part else None]})
        put("body", [1, 2, 0.1], 0.5, 5, -8, name="door", velocity=[0, 0, -25], angular_velocity=[0, 50, 0])
        self.entities.append({"kind": "joint", "type": "hinge", "between": ["door"], "min_twist_deg": -179,
                              "max_twist_deg": 179, "position": place(0, 5, -8)})
        put("static", [0.05, 8, 0.05], 10.05, 4, -3)
        self.entities.append({"name": "thrown", "kind": "player", "position": place(10, 3, 0)})
        self.script.append({"tick": 2, **order("knock_down", "thrown", impulse=[0, 0, -2500])})

    def add_chain(self):
        """Links that hang from the world by each type of joint."""
        holder = None
        for index, kind in enumerate(("ball", "hinge", "fixed", "ball")):
            link = self.add("body", shape={"box": [0.8, 0.2, 0.2]}, mass=5,
                            position=self.over_pole(index + 0.5, 4, 0))
            self.add("joint", type=kind, between=[link, holder], position=self.over_pole(index, 4, 0),
                     **({"min_twist_deg": -40, "max_twist_deg": 60, "max_swing_deg": 70, "friction_torque": 1}
                        if index else {}))
            holder = link

    def add_machines(self):
        """High over the pole: a lift with a windmill on it, which swings a rod, a rope and a spring until the
        last of them snaps."""
        def put(name, x, height, z, **joint):
            position = self.over_pole(x, height + 60, z)
            self.entities.append({"name": name, "kind": "body", "shape": {"box": [0.6, 0.2, 0.2]}, "mass": 4,
                                  "position": position})
            self.entities.append({"name": f"{name}_joint", "kind": "joint", "position": position, **joint})

        put("hoist", 0, 0, 0, type="slider", between=["hoist"], max_travel=1, motor_speed=1,
            motor_strength=900)
        put("mill", 0, -0.5, 0, type="hinge", between=["mill", "hoist"], motor_speed=4, motor_strength=15)
        put("bob", 1, -2, 0, type="distance", between=["bob", "mill"], other_anchor=[0.3, 0, 0])
        put("sack", 1, -3, 1, type="distance", between=["sack", "bob"], rope=True, length=2)
        put("toy", 2, -4, 1, type="distance", between=["toy", "sack"], stiffness=300, damping=2)
        self.script += [{"tick": 50, **order("retune", "hoist_joint", motor_speed=-0.02)},
                        {"tick": 60, **order("retune", "toy_joint", break_force=10)}]

    def add_controller_yard(self):
        """High over the pole: a stack of players on a lift, a ball thrown at them, one who waits for room
        to grow and then walks off a drop, and a car that scrapes a mesh wall and mounts a kerb."""
        def place(x, height, z):
            return self.over_pole(x - 20, height + 40, z)

        def add_block(size, *position):
            self.entities.append({"kind": "static", "shape": {"box": size}, "position": place(*position)})

        wall = {"points": [[0, y, z] for z in range(-12, 13, 2) for y in (0, 0.5, 2)],
                "triangles": [triangle for a in range(36) if a % 3 < 2
                              for triangle in ([a, a + 1, a + 3], [a + 1, a + 4, a + 3])]}
        add_block([24, 1, 40], 0, -0.5, 0)
        add_block([4, 0.15, 10], 6, 0.075, -6)
        add_block([2, 0.4, 2], 0, 0.2, 0)
        add_block([2, 0.2, 2], 0, 1.7, 0)
        self.entities += [
            {"kind": "zone", "shape": {"box": [24, 20, 40]}, "position": place(0, 9, 0), "priority": 2,
             "gravity": "direction", "direction": [0, -1, 0], "strength": 15},
            {"kind": "static", "shape": {"mesh": wall}, "position": place(7, 0, 0), "friction": 0.1},
            {"kind": "car", "position": place(6, 0.75, 5), "velocity": [1.5, 0, -12],
             "tuning": {"wheels": "swept"}},
            {"kind": "platform", "shape": {"box": [3, 0.2, 3]}, "position": place(-6, 0.2, 0),
             "velocity": [0, 1, 0], "angular_velocity": [0, 0.5, 0]},
            *({"kind": "player", "position": place(-5.5, 0.81 + 1.01 * level, 0)} for level in range(3)),
            {"kind": "body", "shape": {"sphere": 0.3}, "restitution": 0.7, "position": place(-5.5, 2.2, 2),
             "velocity": [0, 1, -12]},
            {"name": "croucher", "kind": "player", "position": place(0, 0.91, 0)}]
        self.script += [{"tick": 3, **order("retune", "croucher", tuning={"height": 1.8})},
                        {"tick": 5, "entity": "croucher", "move": [0, 1]},
                        {"tick": 70, "entity": "croucher", "move": [0, 0]}]

    def add_contact_yard(self):
        """High over the pole: rollers that land on flush boxes and meshes, a blow that is passed on to a
        loose plate, and a hinged and a driven blade with something in their circles."""
        def put(kind, shape, x, height, z, **keys):
            self.entities.append({"kind": kind, "shape": shape, **keys,
                                  "position": self.over_pole(x + 20, height + 40, z)})

        tile = {"mesh": {"points": [[x, 0, z] for x in (-2, 2) for z in (-2, 2)],
                         "triangles": [[0, 1, 2], [2, 1, 3]]}}
        put("zone", {"box": [24, 20, 40]}, 0, 9, 0, priority=2, gravity="direction", direction=[0, -1, 0],
            strength=15)
        for z in range(-8, 9, 4):
            put("static", {"box": [4, 1, 4]}, -2, -0.5, z)
            put("static", tile, 2, 0, z)
        for index in range(4):
            put("body", self.shape(index, 0.6), index * 1.5 - 2.5, 0.5, 9, velocity=[0, -4, -25],
                angular_velocity=[-40, 0, 0], lifetime=1)
        put("body", {"box": [2, 2, 0.05]}, 0, 8, -1, mass=200, lifetime=1)
        for z, mass, speed in ((-0.6, 1, 0), (0, 1, 0), (5, 20, 90)):
            put("body", {"sphere": 0.1}, z / 100, 8, z, mass=mass, velocity=[0, 0, -speed], lifetime=1)
        put("platform", {"box": [4, 0.6, 0.05]}, -8, 8, 0, angular_velocity=[0, 40, 0])
        put("body", {"box": [0.2, 0.2, 0.2]}, -8, 8, 1.5, mass=1, lifetime=1)
        put("body", {"capsule": [0.05, 2]}, 8, 9, 0, name="flail", velocity=[0, 0, 50],
            angular_velocity=[50, 0, 0])
        put("static", {"box": [1, 0.05, 0.05]}, 8, 8, 1.6)
        self.entities.append({"kind": "joint", "between": ["flail"], "position": self.over_pole(28, 48, 0)})

    def add_furniture(self):
        """Compounds of every kind, which fall on each other and on the ground."""
        def compound(count, size):
            return {"compound": [{"shape": self.shape(index, size), "position": self.vector(0.6 * size),
                                  "rotation_deg": self.vector(180)} for index in range(count)]}

        spot = self.at()
        self.add("static", shape=compound(5, 2), at=spot)
        self.add("zone", shape=compound(3, 3), at=spot)
        self.add("platform", shape=compound(3, 2), at=self.at(), angular_velocity=self.vector(1))
        for level in range(3):
            self.add("body", shape=compound(4, 0.8), at={**spot, "height": 3 + 1.5 * level},
                     angular_velocity=self.vector(12), lifetime=5)
        self.add("car", at=self.at(0.3), driver=self.add("player"), shape={"compound": [
            {"shape": {"box": [1.8, 0.4, 4]}},
            {"shape": {"ramp": [1.6, 0.8, 1.5]}, "position": [0, 0.6, -1]}]})

    def add_coach_party(self):
        """A steered driver with passengers, one of whom carries a flag while it rides, falls and leaves."""
        start = self.at(0.3)
        self.entities += [
            {"name": "coach", "kind": "car", "at": start, "driver": "chauffeur",
             "tuning": {"seats": [[-0.4, 0.4, 0], [0.4, 0.4, 0], [0, 0.5, 1.2]]}},
            *({"name": name, "kind": "player"} for name in ("chauffeur", "bearer", "gunner")),
            *({"name": name, "kind": "body", "shape": {"box": [0.3, 0.6, 0.3]}}
              for name in ("flag", "turret"))]
        self.script += [{"tick": tick, **command} for tick, command in (
            (1, order("input", "chauffeur", move=[0.3, 1])),
            (1, order("input", "bearer", move=[1, 1], look=[0.02, 0])),
            (2, order("attach", "flag", to="bearer", offset=[0, 0.9, 0.3])),
            (2, order("attach", "turret", to="coach", offset=[0, 1, -1], rotation=[0, 0.6, 0, 0.8])),
            (10, order("seat", "bearer", car="coach")),
            (10, order("seat", "gunner", car="coach")),
            (35, order("retune", "coach", tuning={"seats": [[0, 0.4, 0], [0.4, 0.4, 1]]})),
            (45, order("detach", "turret")),
            (50, order("knock_down", "bearer")),
            (70, order("despawn", "bearer")),
            (75, order("input", "chauffeur", brake=1)))]

    def add_inputs(self, player):
        tick = 1
        while tick <= self.recipe.ticks:
            move = self.choice([0, 1], [0, 0], [self.number(-1, 1), 1], self.vector(1)[:2])
            aim = self.choice(self.vector(1), *[[0, 0, 0]] * 7)
            self.script.append({
                "tick": tick, "entity": player, "move": move, "aim": aim,
                "look": [self.number(-0.03, 0.03), self.number(-0.01, 0.01)],
                "jump": self.draw() < 0.3, "interact": self.draw() < 0.1, "handbrake": self.draw() < 0.1,
                "brake": self.choice(0, 0, 0, 0, 0, 0.6), "buttons": self.choice([], [], [], ["fire"])})
            tick += int(self.number(8, 70))

    def spawn_or_despawn(self, tick):
        if len(self.passing) > 3:
            return order("despawn", self.passing.pop(0))
        self.passing.append(f"passing{tick}")
        kind = self.choice({"kind": "body", "velocity": self.vector(6), **self.body(tick)},
                           {"kind": "player"}, {"kind": "car"},
                           {"kind": "static", "shape": self.shape(tick, 2)})
        return order("spawn", {"name": self.passing[-1], "at": self.at(1), **kind})

    def commands(self, tick):
        """Groups of commands for one tick. Some are refused, which too must be the same everywhere."""
        player, car, body = self.any_of("player"), self.any_of("car"), self.any_of("body")
        mover = self.any_of("player", "car", "body")
        bullet = {"kind": "body", "shape": self.shape(tick, 0.3), "mass": 1, "lifetime": 1.5,
                  "position": self.over_pole(0, 8, self.choice(-6, 0, 4)),
                  "velocity": [self.number(-40, 40), -150, self.number(-40, 40)]}
        near_pole = self.over_pole(*self.choice((0, 2, 4), (0, 2, -6), (-5, 0.3, 0), (-5, 5, -3), (9, 14, 0)))
        return [
            [order("spawn", bullet)],
            [order("teleport", self.any_of("player", "car", "static"), at=self.at(0.5))],
            [order("teleport", player, position=near_pole)],
            [order("teleport", player, respawn=True), order("teleport", body, at=self.at(1))],
            [order("impulse", mover, impulse=self.vector(400))],
            [order("impulse", body, impulse=self.vector(50), point=near_pole)],
            [order("set_velocity", mover, velocity=self.vector(15))],
            [order("set_velocity", "platform1", angular_velocity=self.vector(0.3))],
            [order("displace", player, displacement=self.vector(4), ticks=20)],
            [order("knock_down", player, impulse=self.vector(300)),
             order("set_velocity", player, velocity=self.vector(5))],
            [order("knock_down", "player0", hold=True), order("get_up", player)],
            [order("seat", player, car=car)],
            [order("seat", player, car=car), self.choice(order("seat", player, car=None),
                                                         order("knock_down", player))],
            [order("retune", car, tuning=self.car_tuning(tick))],
            [order("retune", player, tuning={"step_height": self.choice(0.2, 0.3, 0.4),
                                             "height": self.choice(0.7, 1, 1.8)})],
            [order("retune", body, mass=self.number(5, 40)),
             order("retune", "joint1", friction_torque=self.number(0, 3))],
            [order("set_data", player, data={"score": tick}), order("get_up", "player0")]]

    def add_commands(self):
        """They come in turn, so that even a short scene has each."""
        for turn, tick in enumerate(range(5, self.recipe.ticks, self.recipe.command_every)):
            groups = self.commands(tick)
            arrivals = [self.spawn_or_despawn(tick)] if turn % 4 == 0 else []
            self.script += [{"tick": tick, **command} for command in groups[turn % len(groups)] + arrivals]

    def add_player_pile(self):
        """In a crowd, enough of them that each meets only the nearest."""
        self.script += [{"tick": 40, **order("teleport", player, position=self.over_pole(8, 1, -8))}
                        for player in self.names["player"][-40:] if self.recipe.players > 40]

    def add_rules(self):
        """Returns the top-level keys. The fuel is ample, since how much is used depends on the compiler."""
        for tick in range(7, self.recipe.ticks, 25):
            player = self.any_of("player")
            pellet = {"kind": "body", "shape": {"sphere": 0.2}, "at": self.at(1), "fields": {"secret": tick}}
            self.script += [{"tick": tick, **command} for command in (
                order("event", player, event="ping", other=self.any_of("car"), amount=self.number(-1, 1),
                      vector=self.vector(1), text="\u00e9"),
                order("set_field", player, fields={"secret": tick, "mark": self.vector(9)}),
                order("spawn", pellet))]
        return {"rules": {"file": f"{self.recipe.module}.wasm", "fuel": 100_000_000}, "fields": {"sum": 0.1},
                "templates": {"pellet": {"kind": "body", "shape": {"sphere": 0.2}, "lifetime": 1}}}

    def scenario(self):
        planets = self.planets()
        for part in (self.add_scenery, self.add_zones, self.add_players, self.add_cars, self.add_bodies,
                     self.add_chain, self.add_solver_yard, self.add_controller_yard, self.add_contact_yard,
                     self.add_coach_party, self.add_machines, self.add_furniture):
            part()
        for player in self.names["player"]:
            self.add_inputs(player)
        self.add_commands()
        self.add_player_pile()
        if self.recipe.ticks > JOINT_TICKS:
            self.script += [{"tick": JOINT_TICKS, **order("despawn", joint)} for joint in self.names["joint"]]
        rules = self.add_rules() if self.recipe.module else {}
        return {"version": 1, "tick_rate": self.recipe.tick_rate, "buttons": ["fire"], "planets": planets,
                "entities": self.entities, "script": sorted(self.script, key=lambda entry: entry["tick"]),
                **rules}


def write(directory, names, modules):
    directory.mkdir(parents=True, exist_ok=True)
    for name in names:
        if SCENES[name].is_game:
            scenario = {**getattr(plays, name)(), "rules": f"{name}.wasm"}
            shutil.copy(plays.EXAMPLES / name / "rules.wasm", directory / f"{name}.wasm")
        else:
            scenario = Author(name).scenario()
        (directory / f"{name}.json").write_text(json.dumps(scenario))
        if module := SCENES[name].module:
            shutil.copy(modules / f"{module}.wasm", directory)


def has_run(done):
    """Whether `orrery run --json` got to its end. Rules trap on purpose here, which makes its status 1."""
    return done.returncode == 0 or (done.returncode == 1 and '"traps":' in done.stdout)
