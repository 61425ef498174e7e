"""A likely slip in a call to the library is named."""

import numpy as np
import pytest

from mexican_train import (
    State,
    aec_env,
    builtin,
    decode,
    gym_env,
    make_rules,
    play,
    serve,
    vector_env,
)

STATE = State(make_rules(2), seed=1)


def begun(env):
    env.reset(seed=1)
    return env


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: serve("planner"), "serve takes a function"),
        (lambda: play(builtin("greedy")), "give a list of bots"),
        (lambda: vector_env(2, builtin("greedy")), "give a list of bots"),
        (lambda: State.sample(STATE.view(), 1), "is a random.Random, not 1"),
        (lambda: State.sample(STATE.view(), np.random.default_rng(1)), "is a random.Random"),
        (lambda: builtin("champion")(STATE.view(), STATE.legal_moves(), "9"), "nodes is a number"),
        (lambda: make_rules("3"), "players is a whole number, not '3'"),
        (lambda: STATE.view("1"), "a seat is a whole number, not '1'"),
        (lambda: gym_env(["greedy"], seat="1"), "a seat is a whole number, not '1'"),
        (lambda: gym_env(["greedy"]).reset(seed="7"), "a seed is a whole number, not '7'"),
        (lambda: begun(gym_env(["greedy"])).step(1.0), "an action is a whole number, not 1.0"),
        (lambda: begun(aec_env()).step("1"), "an action is a whole number, not '1'"),
        (lambda: decode(STATE.view(), 1.0), "an action is a whole number, not 1.0"),
    ],
)
def test_an_argument_of_the_wrong_kind(call, message):
    with pytest.raises(TypeError, match=message):
        call()


def test_a_numpy_integer_is_a_seed_like_any_other():
    env = gym_env(["greedy"])
    assert np.array_equal(env.reset(seed=np.int64(1))[0], env.reset(seed=1)[0])
