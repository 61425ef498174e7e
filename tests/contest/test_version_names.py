"""No default name can be taken for a version of another entrant."""

import os
import shutil

import pytest

from mexican_train.referee.programs import names
from mexican_train.referee.programs.find import find_bots
from tests.contest.test_season import games_of, hand_in, play
from tests.contest.test_versions import WEEK, entrant, week
from tests.programs.bots import shell, write
from tests.support import need


def test_a_default_name_never_ends_as_a_versions_does():
    need("sh")
    paths = ["ann@2/b.sh", "bob@1.sh", "named/b.sh", "dee@home/b.sh", "eve@2026123/b.sh"]
    write(dict.fromkeys(paths, shell()) | {"named/entry.toml": 'name = "cy@12"'})
    bots = ["ann@2", "bob@1.sh", "named", "dee@home", "eve@2026123", "fay@2=greedy"]
    found = [each.name for each in find_bots(bots)]
    assert found == ["ann_2", "bob_1", "cy_12", "dee@home", "eve@2026123", "fay@2"]


@pytest.mark.parametrize("is_ann_absent", [False, True])
def test_a_hand_in_does_not_get_the_row_of_anothers_version(is_ann_absent):
    for name in ("ann", "bob"):
        hand_in(name, on_game=f": {name}")
    play(*WEEK, "--games", 1)
    week(ann="second")
    shutil.copy("cup/ann.zip", "cup/ann@2.zip")
    if is_ann_absent:
        os.remove("cup/ann.zip")
    summary = week(*["--retire", "ann"] * is_ann_absent)
    assert entrant(summary, "ann")["versions"] == ["ann", "ann@2"]
    assert entrant(summary, "ann_2")["state"] == "playing"


def test_a_league_keeps_such_a_name_that_it_was_begun_with(monkeypatch):
    for name in ("ann@2", "bob"):
        hand_in(name, on_game=f": {name}")
    with monkeypatch.context() as earlier:
        earlier.setattr(names, "word_for", str)
        play(*WEEK, "--games", 1)
    assert games_of(play(*WEEK, "--games", 2)) == {"ann@2": 2, "bob": 2}
