"""Runs WebAssembly's own test suite, from a folder of .wast files, on the interpreter."""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.wasm.driver import FUNCTION, GLOBAL, Driver, Refused

TEXT = "they test the text format, and rules are binary"
LINKING = "they test the matching of imports, which the host does against its own list of calls"
SHARING = "they need modules to share a memory, a table or a mutable global, and rules are one module"

# What the suite's own host module exports, as the driver takes it.
SPECTEST = {"global_i32": [666], "global_i64": [666], "global_f32": [0x4426a666],
            "global_f64": [0x4084d4cccccccccd], "table": [10, 20], "memory": [1, 2]}

# The start of the suite's words for a trap, and part of ours.
TRAPS = {"unreachable": "unreachable", "integer divide by zero": "divided by zero",
         "integer overflow": "overflows|too large", "invalid conversion": "NaN",
         "out of bounds memory": "outside the memory", "out of bounds table": "outside its table",
         "undefined element": "outside its table", "uninitialized element": "null function",
         "indirect call type mismatch": "wrong type", "call stack exhausted": "nested too deeply"}

QUIET_NAN = {"f32": 0x7fc00000, "f64": 0x7ff8 << 48}
SIGN = {"f32": 1 << 31, "f64": 1 << 63}


class LeftOut(Exception):
    pass


class Miss(Exception):
    pass


def bits_of(value):
    if value["type"].endswith("ref"):
        return 0 if value["value"] == "null" else int(value["value"]) + 1
    return int(value["value"])


def matches(bits, wanted):
    if wanted["value"] == "nan:canonical":
        return bits & ~SIGN[wanted["type"]] == QUIET_NAN[wanted["type"]]
    if wanted["value"] == "nan:arithmetic":
        return bits & QUIET_NAN[wanted["type"]] == QUIET_NAN[wanted["type"]]
    return bits == bits_of(wanted)


def refusal(action):
    try:
        action()
    except Refused as reason:
        return str(reason)
    raise Miss("it was neither refused nor trapped")


def require_trap(command, action):
    reason = refusal(action)
    if not any(command["text"].startswith(theirs) and re.search(ours, reason)
               for theirs, ours in TRAPS.items()):
        raise Miss(f"expected \"{command['text']}\", got \"{reason}\"")


class Script:
    """One file's modules. Each public method is a command of wast2json's."""

    def __init__(self, driver, folder):
        self.driver, self.folder = driver, folder
        self.named, self.registered, self.sharing = {}, {}, set()
        self.callees = {}  # the modules whose functions each one imports

    def _load(self, command):
        return self.driver.ask("load", (self.folder / command["filename"]).read_bytes())[0]

    def _link(self, module):
        words = []
        for source, name, space, mutable in self.driver.rows("imports", module, 4):
            other = self.registered.get(source.decode())
            if other is None:
                words += [0] if space == FUNCTION else SPECTEST[name.decode()]
            elif space == FUNCTION:
                words += [other + 1, name]
                self.callees.setdefault(module, set()).add(other)
            elif space == GLOBAL and not mutable:
                words += self.driver.ask("get", other, name)
            else:
                self.sharing |= {module, other}
        if module in self.sharing:
            raise LeftOut(SHARING)
        return words

    def module(self, command):
        self.named[None] = None
        module = self.named[None] = self.named[command.get("name")] = self._load(command)
        self.driver.ask("instantiate", module, *self._link(module))

    def register(self, command):
        self.registered[command["as"]] = self.named[command.get("name")]

    def action(self, command):
        action = command["action"]
        module = self.named[action.get("module")]
        if module is None:
            raise Miss("its module was refused")
        if self.sharing & {module, *self.callees.get(module, ())}:
            raise LeftOut(SHARING)
        return self.driver.ask("call" if action["type"] == "invoke" else "get", module, action["field"],
                               *map(bits_of, action.get("args", [])))

    def assert_return(self, command):
        results, wanted = self.action(command), command["expected"]
        if len(results) != len(wanted) or not all(map(matches, results, wanted)):
            raise Miss(f"expected {wanted}, got {results}")

    def assert_trap(self, command):
        require_trap(command, lambda: self.action(command))

    def assert_invalid(self, command):
        if command["module_type"] == "text":
            raise LeftOut(TEXT)
        refusal(lambda: self._load(command))

    def assert_uninstantiable(self, command):
        module = self._load(command)
        words = self._link(module)
        require_trap(command, lambda: self.driver.ask("instantiate", module, *words))

    def assert_unlinkable(self, command):
        self._load(command)
        raise LeftOut(LINKING)

    assert_exhaustion = assert_trap
    assert_malformed = assert_invalid


def convert(source, folder):
    """wabt 1.0.32 wants the table's index, which the format lets one leave out if it is 0."""
    text = re.sub(rb"\b(table\.(?:get|set|size|grow|fill))(?=\s*[()])", rb"\1 0", source.read_bytes())
    (folder / source.name).write_bytes(text)
    subprocess.run(["wast2json", source.name, "-o", "script.json"], cwd=folder, check=True)
    return json.loads((folder / "script.json").read_text())["commands"]


def run_file(source, driver_command, passed, left_out, missed):
    with tempfile.TemporaryDirectory() as folder, Driver(driver_command) as driver:
        script = Script(driver, Path(folder))
        for command in convert(source, Path(folder)):
            try:
                getattr(script, command["type"])(command)
                passed[command["type"]] += 1
            except LeftOut as why:
                left_out.setdefault(str(why), Counter())[source.stem] += 1
            except (Miss, Refused) as why:
                missed.append(f"{source.name}:{command['line']}: {command['type']}: {why}")
                print(missed[-1], flush=True)


def listed(counts):
    return ", ".join(f"{name} {count}" for name, count in sorted(counts.items()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("driver", nargs="+", help="the command that runs driver.c")
    args = parser.parse_args()
    sources = sorted(args.folder.glob("*.wast"))
    if not sources:
        sys.exit(f"wasm-spec: there is no .wast file in {args.folder}")
    passed, left_out, missed = Counter(), {}, []
    for source in sources:
        run_file(source, args.driver, passed, left_out, missed)
    for why, files in left_out.items():
        print(f"Left out {sum(files.values())}, as {why}:\n    {listed(files)}")
    print(f"Passed: {listed(passed)}")
    print(f"wasm-spec: {len(sources)} files, {sum(passed.values())} passed, {len(missed)} failed, "
          f"{sum(sum(files.values()) for files in left_out.values())} left out")
    sys.exit(bool(missed) or not passed)


if __name__ == "__main__":
    main()
