"""Checks that each folder includes only itself and those before it: see docs/architecture.md."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PUBLIC_HEADER = "sim/orrery.h"
# "." stands for the files at the top. A folder that is not named belongs to the one that holds it.
ORDER = {
    "sim": "math collide state world dynamics controllers/platform controllers/player controllers/car "
           "controllers/modes controllers rules/wasm rules .",
    "proto": "base json assets scenario match expect wire log replay",
    "server": "ops auth room net hosting page routes cli selftest bots forensics viewer commands .",
}
LAYERS = [Path(top, name) for top, names in ORDER.items() for name in names.split()]
# The client libraries know only the protocol. The core is built with the simulation.
MAY_INCLUDE = {
    "clients/c": ("clients/c/", "clients/core/", "clients/tls/"),
    "clients/core": ("clients/core/", PUBLIC_HEADER, "sim/math/", "proto/wire/fields.h",
                     "proto/wire/compact.h"),
}


def layer_of(path):
    """Its index in LAYERS, or None in a folder that has no place there."""
    for folder in path.parents:
        if folder in LAYERS and (len(folder.parts) > 1 or folder == path.parent):
            return LAYERS.index(folder)
    return None


def fault(source, included):
    """Why `source` may not include that, or None."""
    for folder, allowed in MAY_INCLUDE.items():
        if source.is_relative_to(folder):
            return None if included.startswith(allowed) else f"{folder} may include only {', '.join(allowed)}"
    is_client = included.startswith(("clients/c/", "clients/core/"))
    if included == PUBLIC_HEADER or (is_client and source.parts[0] == "server"):
        return None
    if included.startswith("sim/") and source.parts[0] != "sim":
        return f"outside sim/, only {PUBLIC_HEADER} is seen"
    own, other = layer_of(source), layer_of(Path(included))
    if own is None or other is None:
        return f"{(source if own is None else Path(included)).parent} has no place in ORDER"
    return f"{LAYERS[other]} comes after {LAYERS[own]}" if other > own else None


def faults(root):
    for folder in [*ORDER, *MAY_INCLUDE]:
        for path in sorted((root / folder).rglob("*.[ch]")):
            source = path.relative_to(root)
            if "example" in source.parts or "node_modules" in source.parts:
                continue
            for number, line in enumerate(path.read_text().splitlines(), 1):
                if (found := re.match(r'\s*#\s*include\s*"(.*)"', line)) and (why := fault(source, found[1])):
                    yield f"{source}:{number}: includes {found[1]}, but {why}"


if __name__ == "__main__":
    found = list(faults(ROOT))
    print("\n".join(found) or f"layers: {len(LAYERS)} folders include only those before them")
    sys.exit(bool(found))
