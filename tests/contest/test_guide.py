"""Follows docs/running-a-competition.md as a reader does, and makes a reader's slips."""

import re
import shlex
from pathlib import Path

import pytest

from tests.contest.bots import write_entry
from tests.contest.commands import QUICK, call, call_json, refusal
from tests.support import ROOT, need_sandbox

GUIDE = (ROOT / "docs/running-a-competition.md").read_text("utf-8")
BARE = ("--choices", 0, "--pages", 1)


@pytest.mark.slow
def test_the_guide_leads_to_a_site_and_a_verified_contest():
    need_sandbox()
    for language, text in re.findall(r"(?ms)^```(sh|toml)\n(.*?)^```", GUIDE):
        if language == "toml":
            # Fewer games, and a clock that a busy machine cannot run out.
            text = text.replace("games = 40", "games = 4").replace("= 1000", "= 60000")
            Path("cup.toml").write_text(text + 'rule = ["rounds=1"]\n')
            continue
        for line in text.splitlines():
            _, *words = shlex.split(line)
            last = call(*words, *BARE * (words[0] == "tournament"))
    assert "Verified: all 4 games" in last.stdout
    summary = call_json("results", "cup.db")
    assert {row["name"] for row in summary["standings"]} == {"ann", "bob", "planner", "random"}
    assert summary["sandbox"]
    assert Path("site/index.html").is_file()


@pytest.mark.parametrize("name", ["site", "site/"])
def test_a_site_with_no_suffix_is_a_folder_that_can_be_written_again(name):
    call("tournament", "greedy", "random", *QUICK, "--games", 2, "--html", name, *BARE)
    call("results", "t.db", "--html", name, *BARE)
    assert {it.name for it in Path("site").iterdir()} == {"index.html", "index-bots", "index-games"}


def test_a_folder_of_other_things_is_not_taken_for_the_site():
    write_entry("cup/ann", "ann")
    assert "cannot write cup" in refusal("tournament", "greedy", "random", *QUICK, "--html", "cup")
    assert [it.name for it in Path("cup").iterdir()] == ["ann"]


@pytest.mark.parametrize("seed", [(), ("--seed", "7")])
def test_a_short_seed_is_pointed_out_to_whoever_confines_the_bots(seed):
    done = call("tournament", "greedy", "random", "--sandbox", "--games", 1, *QUICK[:4], *seed)
    assert ("can guess" in done.stderr) == bool(seed)
