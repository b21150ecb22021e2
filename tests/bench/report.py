"""Medians, verdicts, and Markdown tables for a terminal or a page of the manual."""

import re
import statistics


def medians(runs):
    """One result from several: the median of each number, and the first run's text."""
    return {key: value if isinstance(value, str) else statistics.median(run[key] for run in runs)
            for key, value in runs[0].items()}


def verdict(met):
    return "met" if met else "MISSED"


def table(headings, rows):
    lines = [headings, ["---"] * len(headings), *rows]
    widths = [max(len(line[column]) for line in lines) for column in range(len(headings))]
    return "\n".join("| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in lines)


def rewrite_page(page, name, text):
    marked = re.compile(rf"(<!-- {name} -->\n).*?(<!-- end -->)", re.DOTALL)
    page.write_text(marked.sub(lambda match: f"{match[1]}{text}\n{match[2]}", page.read_text()))
