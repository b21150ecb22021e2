"""Reads a Markdown page's examples, links and headings."""

import re
import shlex
import textwrap
from dataclasses import dataclass
from urllib.parse import unquote

BLOCK = re.compile(r"^(?P<indent> *)(?P<fence>```+|~~~+)(?P<info>[^\n]*)\n(?P<body>.*?)^ *(?P=fence) *$"
                   r"|^ *<!-- setup:(?P<setup>.*?)-->", re.MULTILINE | re.DOTALL)
CODE_SPAN = re.compile(r"`([^`]+)`")
LINK = re.compile(r"\]\(([^)\s]+)[^)]*\)|^\[[^\]]+\]: *(\S+)|<(?:img|a) [^>]*(?:src|href)=\"([^\"]+)",
                  re.MULTILINE)


@dataclass
class Block:
    line: int
    language: str
    marks: dict
    text: str


class Page:
    def __init__(self, path):
        self.path = path
        source = path.read_text(encoding="utf-8")
        self.blocks = [self._block(source, match) for match in BLOCK.finditer(source)]
        self.prose = BLOCK.sub(lambda match: "\n" * match[0].count("\n"), source)

    @staticmethod
    def _block(source, match):
        line = source.count("\n", 0, match.start()) + 1
        if match["setup"]:
            return Block(line, "setup", {}, match["setup"].strip() + "\n")
        language, *marks = shlex.split(match["info"]) or [""]
        return Block(line, language, dict(mark.partition("=")[::2] for mark in marks),
                     textwrap.dedent(match["body"]))

    def anchors(self):
        """The headings' anchors, as GitHub makes them."""
        found = []
        for heading in re.findall(r"^#+ +(.*)", self.prose, re.MULTILINE):
            anchor = re.sub(r"[^\w\- ]", "", re.sub(r"\]\(.*?\)", "", heading).lower()).replace(" ", "-")
            found.append(anchor)
            yield anchor + (f"-{found.count(anchor) - 1}" if found.count(anchor) > 1 else "")

    def broken_links(self):
        for match in LINK.finditer(CODE_SPAN.sub("code", self.prose)):
            link = match[match.lastindex]
            if re.match(r"\w+:", link):
                continue
            name, _, anchor = unquote(link).partition("#")
            target = self.path.parent / name if name else self.path
            is_to_heading = anchor and target.suffix == ".md"
            if not target.exists() or is_to_heading and anchor not in Page(target).anchors():
                yield link

    def make_targets(self):
        """What the page asks make for, in examples and in prose."""
        code = CODE_SPAN.findall(self.prose) + [block.text for block in self.blocks if block.language == "sh"]
        for words in re.findall(r"(?:^|&& |sudo )make ([^#&|;>\n]*)", "\n".join(code), re.MULTILINE):
            yield from (word for word in shlex.split(words) if re.fullmatch(r"[a-z][a-z0-9-]*", word))
