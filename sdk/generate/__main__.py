"""Usage: python -m sdk.generate DESCRIBE [--check]. Rewrites its files, or fails if one is stale."""

import json
import subprocess
import sys
from pathlib import Path

from sdk.generate import assemblyscript, c, manual
from sdk.generate.interface import read_interface

ROOT = Path(__file__).resolve().parents[2]


def main() -> int:
    described = json.loads(subprocess.run([sys.argv[1]], check=True, capture_output=True).stdout)
    interface = read_interface(described, (ROOT / "sim/orrery.h").read_text(encoding="utf-8"))
    page = ROOT / "docs/rules-interface.md"
    files = {
        ROOT / "sdk/c/orrery_interface.h": c.write(interface),
        ROOT / "sdk/assemblyscript/interface.ts": assemblyscript.write(interface),
        ROOT / f"sdk/assemblyscript/{interface.name}.ts": assemblyscript.write_imports(interface),
        page: manual.write(interface, page.read_text(encoding="utf-8")),
    }
    stale = [path for path, text in files.items() if not path.exists() or path.read_bytes() != text.encode()]
    if "--check" in sys.argv:
        for path in stale:
            print(f"{path.relative_to(ROOT)} is out of date. Run: make sdk", file=sys.stderr)
        return 1 if stale else 0
    for path in stale:
        path.write_text(files[path], encoding="utf-8")
    return 0


sys.exit(main())
