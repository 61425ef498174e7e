"""`vector_env`, against Gymnasium's own `SyncVectorEnv` of `gym_env`."""

import pickle
from functools import partial
from random import Random

import numpy as np
import pytest
from gymnasium import vector
from gymnasium.wrappers import vector as wrappers

from mexican_train import END, IllegalMove, builtin, gym_env, make_rules, vector_env
from mexican_train.engine.board import last_round
from tests.engine.tables import choose_rules

SHORT = make_rules(3, "hub", {"set": 6, "rounds": 2})
MODES = ["NextStep", "SameStep", "Disabled"]


def attentive(view, legal):
    """Its move depends on all that a view remembers."""
    past = last_round(view)
    heard = f"{view.events} {view.seed} {view.totals} {past and past.events}"
    return Random(heard).choice(legal)


def both(count, opponents, rules, seat=0, mode="NextStep"):
    makers = [partial(gym_env, opponents, rules, seat=seat)] * count
    theirs = vector.SyncVectorEnv(makers, autoreset_mode=mode)
    return vector_env(count, opponents, rules, seat=seat, autoreset_mode=mode), theirs


def assert_same(ours, theirs):
    if isinstance(theirs, dict):
        if "illegal" not in theirs and "illegal" in ours:  # Theirs has it only if a game stepped.
            ours = dict(ours)
            assert not (ours.pop("illegal") | ours.pop("_illegal")).any()
        assert ours.keys() == theirs.keys()
        for key in theirs:
            assert_same(ours[key], theirs[key])
    elif isinstance(theirs, tuple) or getattr(theirs, "dtype", None) == np.object_:
        for pair in zip(ours, theirs, strict=True):
            assert_same(*pair)
    else:
        np.testing.assert_array_equal(ours, theirs, strict=True)


def choose(masks, chance):
    """Mostly legal actions."""
    return (chance.random(masks.shape) + masks * (chance.random((len(masks), 1)) < 0.9)).argmax(1)


def compare(ours, theirs, steps, seed=3, resets=False):
    """Returns how many games ended, and how many actions were illegal."""
    chance, ended, illegal = np.random.default_rng(0), 0, 0
    assert_same(ours.reset(seed=seed), theirs.reset(seed=seed))
    for _ in range(steps):
        actions = choose(ours.unwrapped.action_masks(), chance)
        result = ours.step(actions)
        assert_same(result, theirs.step(actions))
        ended, illegal = ended + result[2].sum(), illegal + result[4]["illegal"].sum()
        if resets and result[2].any():
            fresh = [env.reset(options={"reset_mask": result[2]})[0] for env in (ours, theirs)]
            assert_same(*fresh)
    return ended, illegal


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("opponents", [["random", "planner"], [attentive, "greedy"]])
def test_it_gives_what_gymnasiums_own_gives(mode, opponents):
    ours, theirs = both(3, opponents, SHORT, 1, mode)
    for name in ("action_space", "observation_space"):
        assert getattr(ours, name) == getattr(theirs, name)
        assert getattr(ours, f"single_{name}") == getattr(theirs, f"single_{name}")
    assert ours.metadata.get("autoreset_mode") == theirs.metadata.get("autoreset_mode")
    ended, illegal = compare(ours, theirs, 60, resets=mode == "Disabled")
    assert ended > 6
    assert illegal > 6
    assert_same(ours.reset(), theirs.reset())
    assert_same(ours.reset(seed=[9, None, 2**70]), theirs.reset(seed=[9, None, 2**70]))


@pytest.mark.parametrize(
    "seeds", [range(25), pytest.param(range(25, 200), marks=pytest.mark.slow)], ids=["few", "many"]
)
def test_it_does_so_under_any_rules(seeds):
    ended = 0
    for chance in map(Random, seeds):
        rules = choose_rules(chance)
        rules = rules._replace(rounds=min(rules.rounds, 3), hand=min(rules.hand, 8))
        opponents = chance.choices(["random", "greedy", "planner"], k=rules.players - 1)
        opponents[0] = chance.choice([opponents[0], attentive])
        ours, theirs = both(2, opponents, rules, chance.randrange(rules.players))
        try:
            theirs.reset(seed=3)
        except ValueError:
            with pytest.raises(ValueError, match="no choice in 1000 games"):
                ours.reset(seed=3)
        else:
            ended += compare(ours, theirs, 25)[0]
    assert ended > len(seeds)


def test_rounds_before_the_first_choice_are_paid_and_games_without_one_passed_over():
    rules = make_rules(2, changes={"set": 6, "hand": 1, "rounds": 3})
    assert compare(*both(20, ["greedy"], rules), 10)[0] > 20


@pytest.mark.filterwarnings("error")
def test_gymnasiums_wrappers_take_it():
    def wrapped(env):
        return wrappers.NormalizeReward(wrappers.NormalizeObservation(env))

    assert compare(*map(wrapped, both(3, ["random"] * 2, SHORT)), 30)[0]
    env = wrappers.RecordEpisodeStatistics(vector_env(2, ["greedy"] * 2, SHORT))
    env.reset(seed=1)
    earned, terminated = 0, [False]
    while not terminated[0]:
        _, rewards, terminated, _, infos = env.step(env.unwrapped.action_masks().argmax(1))
        earned += rewards[0]
    assert infos["episode"]["r"][0] == earned
    infos = wrappers.DictInfoToList(env.unwrapped).step([0, 0])[4]
    assert set(infos[0]) == {"total", "action_mask"}
    env.close()


def test_what_it_returns_is_the_callers_to_keep_or_change():
    env, twin = vector_env(2, ["random"] * 2, SHORT), vector_env(2, ["random"] * 2, SHORT)
    env.reset(seed=1), twin.reset(seed=1)
    kept = []
    for _ in range(30):
        *arrays, infos = env.step([0, 0])
        kept.append(twin.step([0, 0]))
        assert_same((*arrays, infos), kept[-1])
        for array in (*arrays, *infos.values()):
            array[...] = 1
    env.reset(seed=1)
    for result in kept:
        assert_same(env.step([0, 0]), result)


def test_a_pickled_environment_goes_on_alike():
    env = pickle.loads(pickle.dumps(vector_env(3, [attentive, "random"], SHORT)))
    env.reset(seed=2)
    for _ in range(25):
        twin = pickle.loads(pickle.dumps(env))
        actions = env.action_masks().argmax(1)
        assert_same(env.step(actions), twin.step(actions))


@pytest.mark.parametrize("mode", MODES[:2])
@pytest.mark.parametrize("failure", [KeyboardInterrupt, IllegalMove, TypeError])
def test_a_call_in_which_an_opponent_fails_changes_no_game(mode, failure):
    chance, failures = Random(1), 0

    def unreliable(view, legal):
        if chance.random() > 0.1:
            return attentive(view, legal)
        if failure is KeyboardInterrupt:
            raise KeyboardInterrupt
        return END if failure is IllegalMove else None

    def at_last(call, *arguments, **keywords):
        nonlocal failures
        while True:
            try:
                return call(*arguments, **keywords)
            except failure:
                failures += 1

    rules = make_rules(2, changes={"set": 6, "hand": 5, "rounds": 2})
    env, steady = [
        vector_env(3, [bot], rules, seat=1, autoreset_mode=mode) for bot in (unreliable, attentive)
    ]
    for seed in (1, None, None):
        assert_same(at_last(env.reset, seed=seed), steady.reset(seed=seed))
        for _ in range(25):
            actions = steady.action_masks().argmax(1)
            assert_same(at_last(env.step, actions), steady.step(actions))
    assert failures > 10


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"count": 0}, "count runs from 1 to 65,536"),
        ({"count": 10**9}, "count runs from 1 to 65,536"),
        ({"count": 2.0}, "count is a whole number"),
        ({"opponents": "greedy"}, "list of bots"),
        ({"opponents": [None]}, "a function or"),
        ({"opponents": ["gredy"]}, "no built-in 'gredy'"),
        ({"rules": SHORT}, "need 2 opponents"),
        ({"seat": 2}, "no seat 2"),
        ({"autoreset_mode": "next"}, "'NextStep', 'SameStep' or 'Disabled'"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        vector_env(**{"count": 2, "opponents": ["greedy"]} | arguments)


def test_bad_calls_are_refused_and_change_no_game():
    env, twin = [vector_env(3, [builtin("greedy")] * 2, SHORT) for _ in range(2)]
    some = {"reset_mask": np.array([True, False, True])}
    for early in (lambda: env.step([0] * 3), env.action_masks, lambda: env.reset(options=some)):
        with pytest.raises(RuntimeError, match=r"call reset\(\) first"):
            early()
    env.reset(seed=1), twin.reset(seed=1)
    for actions, message in [
        ([0, 0], r"shape \(3,\), not \(2,\)"),
        ([[0], [0], [0]], r"shape \(3,\)"),
        (0, r"shape \(3,\)"),
        ([0, 0, 1.0], "integers, not float64"),
        ([0, 0, None], "integers"),
        ([True] * 3, "integers"),
        ([0, -1, 113], "0 to 112, not -1 in game 1, 113 in game 2"),
        ([0, 0, 2**32], "not 4294967296 in game 2"),
    ]:
        with pytest.raises((TypeError, ValueError), match=message):
            env.step(actions)
    for arguments, message in [
        ({"seed": [1, 2]}, "one seed, or 3"),
        ({"seed": [1, 2, -3]}, "negative"),
        ({"seed": "1"}, "whole number"),
        ({"options": {"reset_mask": [1, 0, 1]}}, "3 booleans"),
        ({"options": [1]}, "a dict"),
    ]:
        with pytest.raises((TypeError, ValueError), match=message):
            env.reset(**arguments)
    for kind in [np.uint8, np.int16, np.uint64] * 10:
        actions = env.action_masks().argmax(1)
        assert_same(env.step(actions.astype(kind)), twin.step(actions.tolist()))


def test_without_autoreset_a_finished_game_must_be_reset():
    env = vector_env(2, ["greedy"] * 2, SHORT, autoreset_mode=vector.AutoresetMode.DISABLED)
    env.reset(seed=1)
    while not (terminated := env.step([0, 0])[2]).any():
        pass
    with pytest.raises(RuntimeError, match=r"game \d is over"):
        env.step([0, 0])
    assert env.reset(options={"reset_mask": terminated})[1]["action_mask"].any(1).all()
