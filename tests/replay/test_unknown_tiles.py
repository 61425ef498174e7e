"""Typed games that leave hands and draws unknown."""

import random
import re

import pytest

from mexican_train.protocol.transcript import TranscriptError
from mexican_train.referee.typed.game import TypedGame
from tests.replay.test_typed import FRIDAY, HANDS, typed_out
from tests.support import run, run_json

ONE_HAND = "rules set=6\nplayers Ann Bob\nhand Ann 6-5 5-5 5-2 3-1\n"
BOB_UNKNOWN = FRIDAY.replace("6-4 4-1 3-3 2-0", "?").replace("4-1", "4-1@m")


@pytest.mark.parametrize("terse", [False, True])
def test_hiding_tiles_never_makes_a_true_game_fail_or_changes_a_known_score(terse):
    statuses = set()
    for seed in range(60):
        text, results = typed_out(seed, terse)
        if "engine=aside" not in text or "may_pass=always" in text:
            continue
        chance = random.Random(seed)
        lines = []
        for line in text.split("\n"):
            if line.startswith("hand") and chance.random() < 0.6:
                line = " ".join([*line.split()[:2], "?"])
            elif "drew" in line and chance.random() < 0.6:
                line = re.sub(r" \d+-\d+", "", line)
            lines.append(line)
        game = TypedGame("\n".join(lines))
        assert game.discrepancy is None, seed
        assert game.status == ("incomplete" if game.gaps else "verified"), seed
        statuses.add(game.status)
        for judged, true in zip(game.match.game.results, results, strict=True):
            known = game.known(judged.scores, judged.number)
            assert all(it in (None, score) for it, score in zip(known, true.scores, strict=True))
    assert "incomplete" in statuses


@pytest.mark.parametrize(
    ("moves", "line", "rule", "reason"),
    [
        ("Ann 6-5\nBob 5-5", 5, 6, "Bob does not hold 5-5"),
        ("Ann 6-5\nBob 5-4 on Ann", 5, 8, "Ann's train is another player's"),
        ("Ann 6-5\nAnn 5-5", 5, 5, "it is Bob's turn"),
        ("Ann 6-5\nBob draws\nBob passes\nAnn 5-5 5-2\nBob 6-4@m", 6, 10, "line 8 shows that 6-4"),
        ("Ann 6-5\nBob draws\nBob 6-4@m\nAnn 5-5 5-2\nBob 6-3", 8, 10, "must have held 6-3 at 1:2"),
    ],
)
def test_what_can_be_judged_is_judged(moves, line, rule, reason):
    found = TypedGame(ONE_HAND + moves).discrepancy
    assert (found.line, found.rule) == (line, rule)
    assert reason in found.reason


def test_a_stall_that_only_the_hands_could_show_is_not_guessed():
    text = "rules set=6 hand=13 may_pass=always\nplayers A B\nhand A ?\nA draws"
    with pytest.raises(TranscriptError, match=r"line 4: .*needs every hand"):
        TypedGame(text)


def test_a_game_whose_unknown_tiles_are_all_played_is_verified():
    game = TypedGame(FRIDAY.replace("6-5 5-5 5-2 3-1", "6-5 ? ? ?").replace("1-3", "1-3@m"))
    assert (game.status, game.match.game.totals) == ("verified", (0, 8))


@pytest.mark.parametrize("hunt", ["", "Ann draws 0-0\nBob draws\n"])
def test_whoever_is_typed_as_laying_the_engine_held_it(hunt):
    game = TypedGame(ONE_HAND.replace("set=6", "hub set=6") + hunt + "Bob 6-6 6-1 1-4\nAnn 6-5")
    assert (game.discrepancy, game.moments[-1].round.starter) == (None, 1)
    assert game.moments[-1].round.ends[:2] == (5, 4)


@pytest.mark.slow
def test_no_score_or_winner_is_given_that_is_not_known():
    done = run("replay", "-", input=BOB_UNKNOWN + "scores 0 99", status=1)
    assert "Round 1 scores: Ann 0, Bob unknown." in done.stdout
    assert "incomplete, legal as far as can be known" in done.stdout
    assert "Winner" not in done.stdout
    verdict = run_json("replay", "-", "--at", "1:end", input=BOB_UNKNOWN, status=1)
    assert [(each["total"], each["rank"]) for each in verdict["players"]] == [
        (0, None),
        (None,) * 2,
    ]
    assert verdict["unknown"] == [{"round": 1, "seat": 1, "tiles": 2}]
    assert "needs every hand" in run("view", "-", input=BOB_UNKNOWN, status=2).stderr


def test_an_unknown_draw_is_shown_as_unknown():
    text = HANDS.replace("6-4 4-1", "4-4 4-1") + "Ann 6-5\nBob draws\nBob passes\nAnn 5-5 5-2"
    done = run("replay", "-", "--at", "1:2.2", "--why", "6-1 mine", input=text, status=1)
    assert "1:2.1  drew 1\n" in done.stdout
    assert "holds 4-4 4-1 3-3 2-0 ?" in done.stdout
    assert "if Bob holds 6-1, 6-1@1 is legal" in done.stdout
    assert "unfinished, legal as far as can be known" in done.stderr
