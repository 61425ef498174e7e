"""Prints what was proved and what was not."""

import textwrap
from collections.abc import Sequence

from mexican_train.referee.common.findings import Finding
from mexican_train.referee.reports.terminal import say

_WIDTH = 80


def print_findings(findings: Sequence[Finding]) -> None:
    # A key's fingerprint, a beacon's value or an option has to stay whole, to be copied.
    wrapper = textwrap.TextWrapper(
        _WIDTH, "  - ", "    ", break_long_words=False, break_on_hyphens=False
    )
    for heading, proved in (("Proved:", True), ("Not proved:", False)):
        if texts := [each.text for each in findings if each.proved == proved]:
            say(heading, bold=True)
            for text in texts:
                for line in wrapper.wrap(text):
                    say(line)
