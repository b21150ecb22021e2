"""Runs a page's examples. README.md in this folder gives the convention."""

import json
import re
from collections import Counter

from tests.docs.terminal import Failure, Terminal
from tests.docs.transcripts import SENT, check_transcript
from tests.support.e2e import ROOT

MARKS = {"data", "file", "from", "until", "not-run"}
PROGRAMS = {
    "python": ("example.py", "python3 example.py"),
    "js": ("example.mjs", "node example.mjs"),
    "c": ("example.c", "cc -Wall -Werror example.c $(pkg-config --cflags --libs orrery orrery-client) -lm "
                       "-o example\n./example"),
}


def require_in_order(wanted, text, where):
    """Each wanted line must be part of a later line of the text than the last. … matches anything."""
    lines = (" ".join(line.split()) for line in text.splitlines())
    for line in wanted:
        if not re.fullmatch(r"\s*(//|#)?\s*…?\s*", line):
            pattern = ".*".join(re.escape(" ".join(part.split())) for part in line.split("…"))
            if not any(re.search(pattern, candidate) for candidate in lines):
                raise Failure(f"{line.strip()!r} is not in {where}")


def check_console(terminal, block):
    before, *exchanges = re.split(r"^\$ ", block.text, flags=re.MULTILINE)
    if before or not exchanges:
        raise Failure("a console block starts with '$ '")
    for exchange in exchanges:
        command, *wanted = exchange.replace("\\\n", "").splitlines()
        printed = terminal.run(command, block.marks.get("until"), any_status=bool(wanted))
        require_in_order(wanted, printed, f"what `{command}` printed:\n{printed[-3000:]}")


def check_data(text):
    while text := text.lstrip():
        try:
            text = text[json.JSONDecoder().raw_decode(text)[1]:]
        except ValueError as error:
            raise Failure(f"not JSON: {error}") from None


def check_scenario(terminal, block):
    text, planets = block.text.strip(), '{"planets": [{"radius": 200}], '
    if '"planets"' not in text:
        is_entity = re.match(r'\{[^{\[]*"kind"', text)
        text = f'{planets}"entities": [{text}]}}' if is_entity else planets + text[1:]
    name = block.marks.get("file", "example.json")
    terminal.write(name, text)
    terminal.run(f"orrery {'run' if re.search(r'.expect.:', text) else 'check'} {name}")


def check_program(terminal, block):
    name, script = PROGRAMS[block.language]
    terminal.write(name, block.text)
    if "7777" in block.text and not terminal.is_serving():
        terminal.run("orrery serve")
    terminal.run(script, block.marks.get("until"))


def check_used(page, block):
    name = block.marks["file"]
    users = [other for other in page.blocks if other.language in ("sh", "console", "setup")]
    if not any(name in other.text and "not-run" not in other.marks for other in users):
        raise Failure(f"no example that is run uses {name}")


def check_block(terminal, page, block):
    """Returns what was done with it."""
    marks = block.marks
    if not marks.keys() <= MARKS or any(not marks[mark] for mark in marks.keys() - {"data"}):
        raise Failure(f"the marks are data, and these with a value: {', '.join(sorted(MARKS - {'data'}))}")
    if "file" in marks:
        terminal.write(marks["file"], block.text)
    if "not-run" in marks:
        return "not run"
    if "from" in marks:
        if not (ROOT / marks["from"]).is_file():
            raise Failure(f"there is no {marks['from']}")
        require_in_order(block.text.splitlines(), (ROOT / marks["from"]).read_text("utf-8"), marks["from"])
        return "excerpts"
    if block.language in ("sh", "setup"):
        terminal.run(block.text, marks.get("until"))
    elif block.language == "console":
        check_console(terminal, block)
    elif block.language == "json":
        check_data(block.text) if "data" in marks else check_scenario(terminal, block)
    elif "file" in marks:
        check_used(page, block)
    elif block.language in PROGRAMS:
        check_program(terminal, block)
    elif block.language == "text" and SENT.search(block.text):
        check_transcript(terminal, block)
    elif block.language == "text":
        return "text"
    else:
        raise Failure(f"nothing runs the language {block.language!r}: see tests/docs/README.md")
    return "setup" if block.language == "setup" else "run"


def check_examples(page):
    """Returns a count of what was done, and the failures by line."""
    done, failures = Counter(), []
    with Terminal() as terminal:
        # A page may show a command before the file that it needs.
        for block in reversed(page.blocks):
            if block.marks.get("file"):
                terminal.write(block.marks["file"], block.text)
        for block in page.blocks:
            try:
                done[check_block(terminal, page, block)] += 1
            except Failure as failure:
                failures.append(f"{page.path.name}:{block.line}: {failure}")
        try:
            terminal.run("orrery --stop")
        except Failure as failure:
            failures.append(f"{page.path.name}: its last server {failure}")
    return done, failures
