"""Runs Check programs and unittest files side by side, and adds up their counts."""

import argparse
import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

COUNT = re.compile(r"Checks: (\d+),|^Ran (\d+) tests? in", re.MULTILINE)


def run_timed(command):
    """Returns the exit status, the output, and the CPU seconds, with those of children that were awaited."""
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          text=True, errors="replace") as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    return process.returncode, output, usage.ru_utime + usage.ru_stime


def run_suite(path):
    """Returns whether the suite passed, how many tests it ran, and what to print."""
    command = [sys.executable, "-m", "unittest", path] if path.endswith(".py") else [path]
    start = time.monotonic()
    status, output, cpu = run_timed(command)
    count = sum(int(checks or tests) for checks, tests in COUNT.findall(output))
    passed = status == 0 and count > 0
    verdict = "ok  " if passed else "FAIL"
    title = f"{verdict} {Path(path).name} ({time.monotonic() - start:.1f} s, {cpu:.1f} s of CPU)"
    lines = [line for line in output.splitlines() if line.strip("-. ")]
    lines = [line for line in lines if not line.startswith("Running suite")]
    return passed, count, "\n".join([title] + lines)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("suites", nargs="*")
    args = parser.parse_args()
    if not args.suites:
        sys.exit("no test has that name")
    total, failed = 0, []
    with ThreadPoolExecutor(args.jobs) as pool:
        paths = {pool.submit(run_suite, path): path for path in args.suites}
        for future in as_completed(paths):
            passed, count, report = future.result()
            print(report, flush=True)
            total += count
            if not passed:
                failed.append(Path(paths[future]).name)
    print(f"{total} tests in {len(args.suites)} suites; {len(failed)} suites failed", *sorted(failed))
    sys.exit(1 if failed else 0)


if __name__ == "__main__":
    main()
