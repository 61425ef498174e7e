"""Follows docs/settling-a-dispute.md as a reader does."""

import re
import shlex
from pathlib import Path

import pytest

from tests.support import ROOT, run, run_json

GUIDE = (ROOT / "docs/settling-a-dispute.md").read_text("utf-8")
TYPED = (ROOT / "docs/typed-games.md").read_text("utf-8")


def texts(page):
    return re.findall(r"```text\n(.*?)```", page, re.DOTALL)


@pytest.mark.slow
def test_the_guides_commands_print_what_it_shows():
    Path("friday.txt").write_text(texts(GUIDE)[0])
    (first, _), *examples = re.findall(r"^\$ mt-referee (.*)\n([^$`]*)", GUIDE, re.MULTILINE)
    # A busy machine must not cause a fault.
    run(*shlex.split(first), "--movetime", 20000)
    true, forged = re.search(r"change\s`(.*?)` to `(.*?)`", GUIDE).groups()
    game = Path("game.mtlog").read_text("utf-8")
    Path("forged.mtlog").write_text(game.replace(true, forged), "utf-8")
    assert examples
    for command, shown in examples:
        printed = run(*shlex.split(command), status=int("failed" in shown)).stdout
        assert re.match("(?:.*\n)*".join(map(re.escape, shown.split("...\n"))), printed), printed


def test_the_examples_of_typed_games_get_the_verdicts_that_their_page_says():
    game, pad = texts(TYPED)
    assert [game] == texts(GUIDE)
    assert run_json("replay", "-", input=pad, status=1)["status"] == "incomplete"
