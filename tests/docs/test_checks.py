"""The manual's checks must fail when a page is wrong."""

from tests.docs.examples import check_examples
from tests.docs.page import Page
from tests.support.e2e import OrreryTest

WRONG = [
    ("sh", "false\ntrue"),
    ("sh", "orrery serve missing.json &"),
    ("sh", "make run"),
    ("sh until=never", "echo sometimes"),
    ("sh not-run", "true"),
    ("sh skip=yes", "true"),
    ("console", "$ printf 'one\\ntwo\\n'\ntwo\none"),
    ("console", "$ false"),
    ("json", '{"player": {"move_sped": 1}}'),
    ("json", '{"kind": "body"}'),
    ("json", '{"entities": [{"name": "ada", "kind": "player"}],\n'
             ' "expect": [{"entity": "ada", "at": 9, "height": {"above": 50}}]}'),
    ("json data", '{"a": 1} {"b"}'),
    ("python", "raise SystemExit(3)"),
    ("python file=unused.py", "pass"),
    ("js", "throw new Error();"),
    ("c", "int main(void) { return 1; }"),
    ("c from=sim/orrery.h", "orr_no_such_call();"),
    ("text", '> {"type":"input","move":1}'),
    ("text", '> {"type":"command","command":"explode"}'),
    ("", "anything"),
    ("toml", "a = 1"),
]


class Checks(OrreryTest):
    def page(self, *blocks):
        return Page(self.write("page.md", "".join(f"```{info}\n{text}\n```\n" for info, text in blocks)))

    def test_each_wrong_example_fails(self):
        page = self.page(*WRONG)
        _, failures = check_examples(page)
        self.assertEqual([int(failure.split(":")[1]) for failure in failures],
                         [block.line for block in page.blocks])
        self.assertEqual(len(failures), len(WRONG))

    def test_variables_files_and_servers_carry_on(self):
        done, failures = check_examples(self.page(
            ("sh", "room=blue\norrery serve --listen '[::]:7777' &"),
            ("console", "$ python3 show.py $room\nroom … is blue\n$ orrery bot --seconds 0.1"),
            ("python file=show.py", "import sys; print('room one is', sys.argv[1])"),
            ("sh until=ready", "echo ready; sleep 600"),
            ('sh not-run="it would fail"', "false")))
        self.assertEqual((done, failures), ({"run": 4, "not run": 1}, []))

    def test_links(self):
        self.write("other.md", "# A `title`, twice\n## A title twice\n```sh\n# comment\n```\n")
        links = ["other.md#a-title-twice-1", "#here", "https://example.com/", "gone.md", "other.md#comment"]
        text = "# Here\n`a[0](b)` " + " ".join(f"[`x`]({link})" for link in links)
        page = Page(self.write("page.md", text))
        self.assertEqual(list(page.broken_links()), links[-2:])

    def test_make_targets(self):
        page = Page(self.write("page.md", '`make one T="a b"`\n```sh\nsudo make -j2 two  # three\n```\n'))
        self.assertEqual(list(page.make_targets()), ["one", "two"])
