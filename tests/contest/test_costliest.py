"""The costliest moves over a results file."""

import shutil

import pytest

from mexican_train.engine.errors import InputError
from mexican_train.referee.competitions.figures.costliest import costliest_moves
from mexican_train.referee.replay.verdict import Verdict
from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.workbench.coach import choices_among, mark, mistakes
from tests.support import ROOT


@pytest.fixture
def results():
    shutil.copy(ROOT / "tests/contest/samples/v1/cup.db", "cup.db")
    with ResultsFile("cup.db") as opened:
        yield opened


def test_with_room_for_every_choice_it_is_the_analysis_of_each_game(results):
    review = costliest_moves(results, "BOB", games=2, shortlist=999, nodes=100)
    expected, choices = [], 0
    for game in results.games():
        if game.id in review.games:
            moments = Verdict("-", text=results.transcript(game.id).decode()).moments
            own = choices_among(moments, game.names.index("bob"))
            expected += [(game.id, each) for each in mistakes(mark(one, 100) for one in own)]
            choices += len(own)
    expected.sort(key=lambda each: -each[1].cost)
    assert expected
    assert [(each.game, each.mark) for each in review.costliest] == expected
    assert (len(review.games), review.choices, review.valued) == (2, choices, choices)
    assert review.out_of == sum("bob" in game.names for game in results.counting_games())


def test_a_small_budget_takes_one_game(results):
    review = costliest_moves(results, "0", 1, shortlist=1, nodes=16)
    assert (review.games, review.out_of, review.valued) == ([1], results.count() - 1, 1)


def test_a_stranger_is_refused_with_the_names(results):
    with pytest.raises(InputError, match=r"nobody is called 'zed'; give .* one of ann, bob, cy"):
        costliest_moves(results, "zed")
