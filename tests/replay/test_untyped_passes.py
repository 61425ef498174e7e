"""A typed game is not called false for a pass or an end of turn that nobody wrote down."""

import re

import pytest

from mexican_train.protocol.transcript import TranscriptError
from mexican_train.referee.typed.game import TypedGame
from tests.replay.test_typed import typed_out


@pytest.mark.slow
@pytest.mark.parametrize("may_pass", ["no", "drawn", "opening", "always"])
def test_a_true_game_without_its_passes_and_ends_is_never_false(may_pass):
    outcomes = set()
    for seed in range(150):
        text, results = typed_out(seed, False, may_pass=may_pass, set=6, hand=6)
        lines = [line for line in text.split("\n") if not re.match("passed|declined|ended", line)]
        try:
            game = TypedGame("\n".join(lines))
        except TranscriptError as error:
            outcomes.add("in doubt" if "type each one" in str(error) else str(error))
            continue
        assert game.discrepancy is None, seed
        assert game.match.game.results == results[: len(game.match.game.results)]
        outcomes.add(game.status)
    assert {"verified"} <= outcomes <= {"in doubt", "verified", "unfinished"}


def test_a_play_that_may_be_in_the_chain_or_after_it_leaves_the_next_line_in_doubt():
    text = "rules hub set=6\nhand A 6-6 6-1 1-2 0-0\nhand B 5-5 5-4 4-4 3-3\nA 6-6 6-1\n{}A 1-2\n{}"
    assert TypedGame(text.format("A ends\n", "B draws 3-0")).status == "unfinished"
    with pytest.raises(TranscriptError, match=r"line 6: .*type each one"):
        TypedGame(text.format("", "B draws 3-0"))
    assert TypedGame(text.format("", "B 5-4")).discrepancy.line == 6
