"""Runs docs/walkthrough.md from top to bottom, and compares its verdicts with those on the page."""

import re

from support import output_of
from test_manual import blocks


def verdicts(text):
    """The first line of each report, without its counts."""
    lines = re.findall(r"^(?:PASSED|FAILED) .*", text, re.MULTILINE)
    return [re.sub(r"\d+", "N", line) for line in lines]


def test_each_step_ends_as_the_page_says():
    source, shown = ("\n".join(blocks("docs/walkthrough.md", kind)) for kind in ("python", "text"))
    assert len(verdicts(shown)) == 3
    assert verdicts(output_of(source)) == verdicts(shown)
