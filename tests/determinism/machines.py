"""The builds that must agree. As a program, it makes one and prints the command that starts it."""

import argparse
import os
import shlex
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


@dataclass
class Machine:
    name: str
    settings: dict  # for make
    needs: list = field(default_factory=list)  # groups of mk/packages.txt
    launcher: list = field(default_factory=list)
    solver: str = "widest"  # the instructions that its solver runs on
    whole: bool = False  # the orrery program, rather than the bare runner
    options: list = field(default_factory=list)
    sysroot: str = ""  # the Debian architecture whose libraries it needs
    built_as: str = ""  # another machine, whose build it shares
    in_ci: bool = False


def cross(name, triplet, solver="4 lanes, no SIMD", **more):
    settings = {"CC": f"{triplet}-gcc", "OPT": "-O2", "OUTER_OPT": "-O0"}
    if not more.get("whole"):
        settings["LDFLAGS"] = "-static"
    emulator = "qemu-" + triplet.split("-")[0]
    return Machine(name, settings, [name, "emulate"], [emulator], solver, **more)


def wasm(name, flags, solver, **more):
    settings = {"CC": "clang --target=wasm32-wasi", "OPT": flags, "LDFLAGS": "-Wl,-z,stack-size=1048576"}
    # Node 20's WASI aborts now and then if its calls take V8's fast path.
    node = ["node", "--no-warnings", "--no-turbo-fast-api-calls", "--experimental-wasi-unstable-preview1",
            str(ROOT / "tests/determinism/wasi.mjs")]
    return Machine(name, settings, ["web"], node, solver, **more)


def shipped(name, **more):
    return Machine(f"x86-64-{name}", {}, built_as="x86-64", **more)


SHIPPED = Machine("x86-64", {}, whole=True, in_ci=True)
FUSED = Machine("fused", {"CC": "clang", "OPT": "-O0 -mfma", "FP_CONTRACT": "on", "LTO": "0"}, ["web"],
                whole=True, options=["--allow-unsound"])
OLD_CPU = shipped("old-cpu", needs=["emulate"], launcher=["qemu-x86_64", "-cpu", "Nehalem"], whole=True)

MACHINES = [
    SHIPPED,
    *(shipped(f"{count}-threads", whole=True, options=["--threads", count], in_ci=True)
      for count in (2, 3, 8)),
    *(shipped(solver.lower(), solver=solver, options=["--lanes", lanes], in_ci=True)
      for solver, lanes in (("scalar", 1), ("SSE2", 4), ("AVX2", 8))),
    Machine("gcc-O0", {"CC": "gcc", "OPT": "-O0"}),
    Machine("gcc-O3-native", {"CC": "gcc", "OPT": "-O3 -march=native"}, in_ci=True),
    Machine("clang-O0", {"CC": "clang", "OPT": "-O0"}, ["web"]),
    Machine("clang-O3-native", {"CC": "clang", "OPT": "-O3 -march=native"}, ["web"], in_ci=True),
    Machine("musl", {"CC": "musl-gcc", "OPT": "-O2", "LDFLAGS": "-static"}, ["musl"]),
    Machine("i686", {"CC": "i686-linux-gnu-gcc", "OPT": "-O2", "LDFLAGS": "-static"}, ["i686"]),
    cross("armhf", "arm-linux-gnueabihf"),
    cross("aarch64", "aarch64-linux-gnu", "NEON", whole=True, sysroot="arm64", in_ci=True),
    cross("riscv64", "riscv64-linux-gnu"),
    cross("s390x", "s390x-linux-gnu", whole=True, sysroot="s390x", in_ci=True),
    wasm("wasm32", "-O2", "4 lanes, no SIMD"),
    wasm("wasm32-simd", "-O2 -msimd128", "wasm SIMD", in_ci=True),
    Machine("windows", {"CC": "x86_64-w64-mingw32-gcc", "OPT": "-O2", "EXE": ".exe", "LDFLAGS": "-static"},
            ["mingw", "windows"], ["wine"]),
]


def install_tools(machines):
    groups = {group for machine in machines for group in machine.needs}
    if subprocess.run([ROOT / "mk/setup.sh", "build", *groups]).returncode:
        sys.exit(2)


def use_sysroot(architecture, settings, cache):
    """Fetches it if need be, and returns its place and the settings that build against it."""
    root = cache / f"sysroot-{architecture}"
    fetch = ["tests/determinism/sysroot.sh", architecture, root]
    subprocess.run(fetch, cwd=ROOT, stdout=sys.stderr, check=True)
    triplet = settings["CC"].removesuffix("-gcc")
    modules = root / "usr/lib" / triplet / "pkgconfig"
    pkg_config = f"env PKG_CONFIG_SYSROOT_DIR={root} PKG_CONFIG_LIBDIR={modules} pkg-config"
    # The compiler has headers of an older C library, which must not be mixed with these.
    headers = f"-isystem {root}/usr/include/{triplet} -isystem {root}/usr/include"
    return root, {**settings, "CC": f"{triplet}-gcc --sysroot={root} {headers}", "PKG_CONFIG": pkg_config}


def build(machine, build_dir, cache):
    """Builds it, and returns the command that starts it."""
    name, settings, launcher = machine.built_as or machine.name, machine.settings, machine.launcher
    directory = build_dir if name == SHIPPED.name else build_dir / "machines" / name
    if machine.sysroot:
        root, settings = use_sysroot(machine.sysroot, settings, cache)
        launcher = launcher + ["-L", str(root)]
    program = directory / (("orrery" if machine.whole else "runner") + settings.get("EXE", ""))
    make = ["make", "-s", f"-j{os.cpu_count()}", f"BUILD={directory}", "say=", str(program)]
    make += [f"{key}={value}" for key, value in settings.items()]
    if subprocess.run(make, cwd=ROOT, stdout=sys.stderr).returncode:
        raise SystemExit(f"{machine.name} did not build: {shlex.join(make)}")
    return launcher + [str(ROOT / program)]


def main():
    by_name = {machine.name: machine for machine in MACHINES if machine.whole}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("name", choices=by_name)
    args = parser.parse_args()
    install_tools([by_name[args.name]])
    print(shlex.join(build(by_name[args.name], args.build, args.cache)))


if __name__ == "__main__":
    main()
