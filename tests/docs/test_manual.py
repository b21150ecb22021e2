"""Every page of the manual: its examples, its links and the make targets that it names."""

import os
import re
import unittest
from collections import Counter

from tests.docs.examples import check_examples
from tests.docs.page import Page
from tests.support.e2e import ROOT

PATTERNS = ("README.md", "docs/*.md", "clients/*/README.md", "examples/*/README.md", "tests/*/README.md")
CHOSEN = os.environ.get("PAGES", "").split()
PAGES = [Page(path) for pattern in PATTERNS for path in sorted(ROOT.glob(pattern))
         if not CHOSEN or path.stem in CHOSEN]


def name_of(page):
    return page.path.relative_to(ROOT)


class Manual(unittest.TestCase):
    def require_none(self, problems):
        self.assertTrue(PAGES, "no page has that name")
        if problems:
            self.fail("\n" + "\n".join(problems))

    def test_examples(self):
        total, problems = Counter(), []
        for page in PAGES:
            done, failures = check_examples(page)
            total += done
            problems += [f"{name_of(page).parent}/{failure}" for failure in failures]
            for block in page.blocks:
                if "not-run" in block.marks:
                    print(f"not run: {name_of(page)}:{block.line}: {block.marks['not-run']}")
        print(f"{len(PAGES)} pages: {total['run']} examples run, {total['excerpts']} excerpts compared, "
              f"{total['not run']} marked as not run")
        self.require_none(problems)

    def test_links(self):
        self.require_none([f"{name_of(page)}: broken link {link}"
                           for page in PAGES for link in page.broken_links()])

    def test_make_targets(self):
        rules = "".join(path.read_text() for path in [ROOT / "Makefile", *ROOT.glob("mk/**/*.mk")])
        targets = " ".join(re.findall(r"^([a-z][a-z0-9 -]*):(?!=)", rules, re.MULTILINE)).split()
        self.require_none([f"{name_of(page)}: no target for `make {target}`"
                           for page in PAGES for target in page.make_targets() if target not in targets])
