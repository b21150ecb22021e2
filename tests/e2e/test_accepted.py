"""Whatever the server answered with `ok` replays, resumes, clips and compares.

ACCEPTED_SEEDS (such as "1-50") makes a longer run.
"""

import json
import os
import random
import signal

from tests.support.logs import RefereedLogTest, play, read_events

FIRST_SEED, _, LAST_SEED = os.environ.get("ACCEPTED_SEEDS", "1-2").partition("-")
ROUNDS = 30


class Raw(str):
    """JSON as it is to be sent, which json.dumps would not write."""


NUMBERS = [Raw(text) for text in (
    "0", "-0", "-0.0", "1", "-1", "0.1", "0.30000000000000004", "5e-324", "1e-320", "2.2250738585072014e-308",
    "1e-400", "1.401298464324817e-45", "1e-46", "16777217", "4294967296", "9007199254740993", "1E+2", "1e21",
    "18446744073709551616", "3.4028236e38", "1.7976931348623157e308", "0." + "3" * 61, "9" * 63)]
STRINGS = ["", " ", "\n", "\r\n", "\x01\x1f\x7f", "\u2028", "\ufeff", "\ufffd\uffff", "é", "😀", "\\", '"',
           "%s%n", "\U0010ffff", '{"type":"end"}', "x" * 128, "é" * 64, "type", "keyframe", "mesh_slot",
           "mesh_bytes"]
REFUSED = [Raw(text) for text in ('{"a":1,"a":2}', '{"a":1,"\\u0061":2}', '"\\u0000"', '"\\ud800"', "1e999")]
CUBE = [[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)]


def spell(value, dice):
    if isinstance(value, Raw):
        return value
    if isinstance(value, dict):
        return "{" + ",".join(f"{spell(key, dice)}: {spell(item, dice)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(spell(item, dice) for item in value) + "]"
    return json.dumps(value, ensure_ascii=dice.random() < 0.5)


class Generator:
    """Commands near every limit, on both sides of it."""

    def __init__(self, dice):
        self.dice, self.pick, self.entities = dice, dice.choice, [1]

    def nested(self, depth):
        value = self.pick(NUMBERS + STRINGS)
        for _ in range(depth):
            value = self.pick([[value], {self.pick(STRINGS): value}])
        return value

    def data(self):
        return self.pick([
            lambda: self.pick(NUMBERS + STRINGS + REFUSED + [None, True, [], {}]),
            lambda: self.nested(self.dice.randint(20, 32)),
            lambda: self.nested(self.pick([23, 24, 31])),
            lambda: {key: self.pick(NUMBERS + STRINGS) for key in self.dice.sample(STRINGS, 9)},
            lambda: self.pick(["x" * 65534, "x" * 65535, "\x01" * 10922, [Raw("1e20")] * 3000]),
            lambda: [self.mesh(), {"mesh_slot": 0}][:self.dice.randint(1, 2)],
        ])()

    def number(self, low, high):
        return self.pick(NUMBERS) if self.dice.random() < 0.15 else self.dice.uniform(low, high)

    def vector(self, reach, count=3):
        return [self.number(-reach, reach) for _ in range(count)]

    def mesh(self):
        count = self.pick([3, 40])
        points = [[i, self.pick([0.1, 1 / 3, Raw("-0.0")]), i * i % 7] for i in range(count)]
        members = [("points", points), ("triangles", [[i, i + 1, i + 2] for i in range(count - 2)])]
        return dict(self.dice.sample(members, 2))

    def shape(self):
        return self.pick([{"sphere": self.number(0.1, 2)}, {"box": [self.number(0.1, 2) for _ in range(3)]},
                          {"hull": CUBE + [self.vector(2)]}, {"mesh": self.mesh()}, {"mesh": "rock"},
                          {"hull": "rock"}])

    def some(self, **members):
        return {key: value for key, value in members.items() if self.dice.random() < 0.4}

    def place(self):
        if self.dice.random() < 0.3:
            return {"at": {"lat_deg": self.number(-90, 90), "lon_deg": self.number(-180, 180)}}
        return {"position": [self.number(-9, 9), self.dice.uniform(50, 60), self.number(-9, 9)],
                **self.some(rotation=self.vector(1, 4))}

    def definition(self, kind):
        if kind in ("player", "car"):
            return self.some(tuning={"move_speed" if kind == "player" else "mass": self.number(1, 900)})
        if kind == "zone":
            return {"shape": self.shape()}
        return {"shape": self.shape(), **self.some(friction=self.number(0, 1)),
                **(self.some(mass=self.number(1, 9), lifetime=self.number(0, 1)) if kind == "body" else {})}

    def entity(self):
        kind = self.pick(["player", "car", "body", "body", "static", "platform", "zone"])
        looks = self.pick([{"any": self.data()}, {self.pick(STRINGS): 1}, self.data()])
        return {"kind": kind, **self.definition(kind), **self.place(),
                **self.some(name=self.pick(STRINGS + [f"e{self.dice.random()}"] * 30), data=self.data(),
                            appearance=looks)}

    def command(self, tick):
        entity = self.pick(self.entities)
        name, members = self.pick([
            lambda: ("spawn", {"entity": self.entity()}),
            lambda: ("spawn", {"entity": self.entity()}),
            lambda: ("spawn", {"entity": {"kind": "joint", "type": self.pick(["ball", "hinge", "distance"]),
                                          "between": [entity, self.pick(self.entities)], **self.place()}}),
            lambda: ("set_data", {"data": self.data(), **self.some(entity=entity)}),
            lambda: ("message", {"data": self.data(), **self.some(entity=[entity])}),
            lambda: ("retune", {"entity": entity,
                                **self.definition(self.pick(["player", "car", "body", "static"]))}),
            lambda: ("teleport", {"entity": entity, **self.place()}),
            lambda: ("impulse", {"entity": entity, "impulse": self.vector(99),
                                 **self.some(point=self.vector(60))}),
            lambda: ("set_velocity", {"entity": entity, **self.some(velocity=self.vector(9),
                                                                    angular_velocity=self.vector(9))}),
            lambda: ("displace", {"entity": entity, "displacement": self.vector(3),
                                  "ticks": self.pick([1, 9])}),
            lambda: (self.pick(["knock_down", "get_up", "despawn"]), {"entity": entity}),
            lambda: ("seat", {"entity": entity, "car": self.pick(self.entities + [None])}),
        ])()
        if self.dice.random() < 0.2:
            members.update(self.some(tick=tick + self.dice.randint(1, 9), unknown=self.data(),
                                     id=self.pick(STRINGS)))
        return {"type": "command", "command": name, **members}

    def scenario(self):
        def thing(number):
            return {"kind": "static", "shape": {"box": [1, 1, 1]}, "position": [3 * number, 70, 0],
                    "name": "é" * 40 + str(number), "data": self.nested(24),
                    "appearance": {"a": self.nested(23)}}

        rock = {"points": CUBE, "triangles": [[0, 1, 2], [5, 6, 7]]}
        script = [{"tick": 2, "command": "spawn", "entity": thing(-1)},
                  {"tick": 3, "command": "set_data", "data": self.nested(24)}]
        return {"planets": [{"radius": 50}], "meshes": {"rock": rock}, "data": self.nested(24),
                "script": script, "entities": [thing(number) for number in range(self.pick([1, 70]))]}


class Accepted(RefereedLogTest):
    def send_commands(self, referee, generator, tick):
        """Returns how many were accepted at once."""
        for _ in range(12):
            referee.socket.sendall(spell(generator.command(tick), generator.dice).encode() + b"\n")
        referee.send(type="ping")
        accepted = 0
        while (answer := referee.receive())["type"] != "pong":
            accepted += answer.get("ok", False)
            if answer.get("ok") and "entity" in answer:
                generator.entities.append(answer["entity"])
        return accepted

    def look(self, server):
        """All that a referee can learn of the room."""
        referee = self.referee(server, since=0)
        events = read_events(referee)
        referee.close()
        return referee.welcome["tick"], referee.welcome["scenario"], events[-50:]

    def run_seed(self, seed):
        generator = Generator(dice := random.Random(seed))
        log, accepted, seen = f"{seed}{dice.choice(['.log', '.log.zst'])}", 0, None
        world = self.write("world.json", spell(generator.scenario(), dice))
        for how in signal.SIGKILL, signal.SIGINT, signal.SIGKILL:
            server = self.start(world, "--record", log, "--resume-or-start")
            if seen:
                self.assertEqual(self.look(server), seen)
            referee, player = self.referee(server), self.join(server, dice.choice(STRINGS[7:]))
            for _ in range(ROUNDS // 3):
                accepted += self.send_commands(referee, generator, player.welcome["tick"] + player.seq)
                generator.entities = [one for one in generator.entities if one != player.welcome["entity"]]
                last = play(player, dice.randint(1, 3))
            seen = self.look(server)
            server.stop(how)
        self.assertGreater(accepted, 2 * ROUNDS)
        replayed = self.orrery_json("replay", log, "--record", "again.log", "--overwrite")
        self.assertEqual(replayed["hash"], last["hash"])
        self.orrery("diff", log, "again.log")
        self.orrery("clip", log, "clip.log.zst", "--from", dice.randint(1, last["tick"]), "--overwrite")
        self.assertEqual(self.orrery_json("replay", "clip.log.zst")["hash"], last["hash"])
        self.orrery("diff", log, "clip.log.zst", "--overlap")
        self.orrery("info", log)
        for name, source in ("a.dump", log), ("b.dump", "again.log"):
            self.write(name, self.orrery("replay", source, "--dump", "--from", last["tick"] - 2).stdout)
        self.orrery("diff", "a.dump", "b.dump")

    def test_it_replays_resumes_clips_and_compares(self):
        for seed in range(int(FIRST_SEED), int(LAST_SEED or FIRST_SEED) + 1):
            with self.subTest(seed=seed):
                self.run_seed(seed)

    def test_one_tick_takes_no_more_commands_than_its_line_can_hold(self):
        referee = self.referee(server := self.start())
        message = {"type": "command", "command": "message", "entity": [], "data": 0}
        line = (json.dumps(message) + " " * ((1 << 20) - 100) + "\n").encode()
        codes = []
        for _ in range(129):
            referee.socket.sendall(line)
            codes.append(referee.expect("result").get("code"))
        self.assertEqual(codes, [None] * 128 + ["full"])
        play(self.join(server), 1)
        referee.send(**message)
        self.assertTrue(referee.expect("result")["ok"])
