"""The library raises and never dies, and does the same whether or not it is compiled."""

import os
import pickle
import subprocess
import sys

import pytest

from mexican_train import END, Event, Move, State, View, builtin, make_rules
from mexican_train.engine.board import COMPILED
from tests.support import ROOT

NAMES = ["random", "greedy", "planner", "champion"]


@pytest.fixture
def state():
    return State(make_rules(2), seed=1)


def outcomes(seed, count, **environment):
    command = [sys.executable, "-P", ROOT / "tests/library/odd_calls.py", str(seed), str(count)]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, (done.stdout[-200:], done.stderr[-2000:])
    return done.stdout.splitlines()


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "count"), [(1, 600), (2, 10_000)])
def test_both_builds_give_the_same_result_or_the_same_exception(seed, count):
    source = {"PYTHONPATH": str(ROOT / "src")}
    if not COMPILED or not (ROOT / "src/mexican_train/engine").is_dir():
        pytest.skip("this needs a compiled install, and the links in src/")
    ask = [sys.executable, "-P", "-c", "import mexican_train.engine.board as b; print(b.COMPILED)"]
    assert subprocess.check_output(ask, env=os.environ | source, text=True) == "False\n"
    compiled = outcomes(seed, count)
    pairs = zip(compiled, outcomes(seed, count, **source), strict=True)
    assert [pair for pair in pairs if pair[0] != pair[1]] == []
    assert count / 10 < sum(" gave " in line for line in compiled) < count * 0.9


@pytest.mark.parametrize("name", NAMES)
def test_a_built_in_checks_its_moves(name, state):
    bot, view, legal = builtin(name), state.view(), state.legal_moves()
    assert bot(view, tuple(legal)) is bot(view, legal)
    assert bot(view, [END]) is END
    with pytest.raises(ValueError, match="no legal moves"):
        bot(view, [])
    with pytest.raises(TypeError, match="not NoneType"):
        bot(view, [*legal, None])


@pytest.mark.parametrize("name", ["random", "planner", "champion"])
def test_a_built_in_checks_its_view(name, state):
    with pytest.raises(TypeError, match="must be a View"):
        builtin(name)(None, state.legal_moves())
    with pytest.raises(ValueError, match="blank"):
        builtin(name)(View.__new__(View), state.legal_moves())


@pytest.mark.parametrize("nodes", [-1, 2**64, float("nan"), float("inf")])
def test_a_search_without_end_is_refused(nodes, state):
    with pytest.raises(ValueError, match="nodes runs from 0"):
        builtin("champion")(state.view(), state.legal_moves(), nodes=nodes)


def test_pickling_puts_no_seat_on_turn(state):
    waiting, on_turn = state.view(1 - state.to_move), state.view()
    assert State.sample(pickle.loads(pickle.dumps(on_turn))).to_move == state.to_move
    state.play_out()
    for view in (waiting, state.view()):
        with pytest.raises(ValueError, match="on turn"):
            State.sample(pickle.loads(pickle.dumps(view)))


def test_a_view_that_release_0_1_pickled_still_loads(state):
    view = pickle.loads((ROOT / "tests/library/samples/view-0.1.pickle").read_bytes())
    assert (view.hand, view.seed) == (state.view().hand, state.view().seed)
    assert view.events == state.view().events
    assert State.sample(view).legal_moves() == state.legal_moves()


@pytest.mark.parametrize("kind", [View, Move, Event])
def test_what_comes_from_a_game_cannot_be_built_or_changed(kind, state):
    with pytest.raises(TypeError, match="from"):
        kind()
    thing = {View: state.view(), Move: END, Event: state.view().events[0]}[kind]
    with pytest.raises(AttributeError):
        setattr(thing, "pips" if kind is Move else "seat", 1)
