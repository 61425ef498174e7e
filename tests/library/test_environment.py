"""The PettingZoo environment."""

import copy
import subprocess
import sys

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

from mexican_train import END, PASS, IllegalMove, State, aec_env, builtin, make_rules, play
from mexican_train._episode import Encoding
from mexican_train.engine.tiles import full_set

HOUSE = make_rules(
    2,
    changes={"set": 6, "hand": 3, "engine": "unused", "mexican": "second_lap", "draws": "once"}
    | {"may_pass": "always", "blank_half": 1000, "out_bonus": 1000},
)
RULES = [
    None,
    make_rules(2, "hub", {"set": 6, "announce": "player"}),
    make_rules(16, "hub", {"set": 18, "rounds": 1}),
    HOUSE,
]


# Only the agent on turn has legal actions, as in PettingZoo's own board games.
@pytest.mark.filterwarnings("ignore:Action mask numpy array is all zeros")
@pytest.mark.parametrize("rules", RULES)
def test_pettingzoos_own_tests(rules):
    api_test(aec_env(rules), num_cycles=300)
    seed_test(lambda: aec_env(rules), num_cycles=100)


def test_house_rules_add_an_action_and_parts_at_the_end():
    usual, env = Encoding(make_rules(2, changes={"set": 6})), aec_env(HOUSE)
    env.reset(seed=1)
    assert env.move_of(usual.actions) is PASS
    assert env.action_of(END) == usual.actions - 1
    env.step(usual.actions)
    further = env.last()[0]["observation"][len(usual.highs) :]
    assert list(further) == [0] * 7 + [0] + [1, 0] + [0]
    engines = {}
    while not env.terminations[env.agent_selection]:
        view, observation = env.view(), env.last()[0]
        assert env.observation_space(env.agent_selection).contains(observation)
        used = observation["observation"][len(usual.highs) :][:7]
        engines[view.round] = view.engine
        assert set(np.flatnonzero(used)) >= set(engines.values()) - {view.engine}
        assert used.sum() == view.round - 1
        env.step(env.action_of(env.legal_moves()[0]))
    assert min(info["total"] for info in env.infos.values()) < 0


@pytest.mark.parametrize("preset", ["classic", "hub"])
def test_an_episode_is_the_game_that_play_gives(preset):
    rules = make_rules(3, preset, {"rounds": 4})
    env = aec_env(rules)
    env.reset(seed=9)
    returns, totals = dict.fromkeys(env.agents, 0), {}
    for agent in env.agent_iter():
        observation, reward, terminated, _, info = env.last()
        returns[agent] += reward
        totals[agent] = info["total"]
        allowed = [env.move_of(action) for action in np.flatnonzero(observation["action_mask"])]
        assert sorted(allowed, key=str) == sorted(env.legal_moves(), key=str)
        if terminated:
            env.step(None)
        else:
            others = [env.observe(each)["action_mask"] for each in env.agents if each != agent]
            assert not np.any(others)
            env.step(env.action_of(builtin("random")(env.view(), env.legal_moves())))
    expected = play(["random"] * 3, rules, seed=9).totals
    assert tuple(totals[agent] for agent in env.possible_agents) == expected
    assert list(returns.values()) == [(sum(expected) - own) / 2 - own for own in expected]


def test_the_layout_is_the_documented_one():
    state = State(make_rules(3, "hub", {"set": 6}), seed=1)
    encoding = Encoding(state.view().rules)
    tiles = [(high, low) for high in range(6, -1, -1) for low in range(high, -1, -1)]
    seen = set()
    while not state.is_over or state.next_round():
        if state.is_over:
            continue
        view = state.view()
        seats = [(view.seat + step) % 3 for step in range(3)]
        trains = [*seats, -1]
        laid = [{move.tile for move in train} for train in view.trains]
        assert encoding.observation(view).tolist() == [
            *[tile in view.hand for tile in tiles],
            *[tile in laid[train] for train in trains for tile in tiles],
            *[view.ends[train] == number for train in trains for number in range(7)],
            *[view.engine == number for number in range(7)],
            *[seat in view.markers for seat in seats],
            *[view.doubles.index(train) + 1 if train in view.doubles else 0 for train in trains],
            *[view.owed == train for train in trains],
            *[view.starter == seat for seat in seats],
            view.phase == "opening",
            *[view.counts[seat] for seat in seats],
            view.yard,
            *[view.totals[seat] for seat in seats],
        ]
        move = builtin("random")(view, state.legal_moves())
        action = 4 * 28 if move.is_end else trains.index(move.train) * 28 + tiles.index(move.tile)
        assert encoding.action(view.seat, move) == action
        parts = {"end": move.is_end, "marker": view.markers, "owed": view.owed is not None}
        seen |= {name for name, is_there in parts.items() if is_there}
        state.play(move)
    assert seen == {"end", "marker", "owed"}


def test_later_games_differ_and_follow_from_the_seed():
    def first_hands(env):
        env.reset(seed=1)
        yield env.view().hand
        env.reset()
        yield env.view().hand

    first, second = first_hands(aec_env())
    assert first != second
    assert [first, second] == list(first_hands(aec_env()))


def test_mistakes_are_named_and_change_nothing():
    env = aec_env(render_mode="ansi")
    with pytest.raises(RuntimeError, match="reset"):
        env.step(0)
    env.reset(seed=1)
    before, mask = env.render(), env.last()[0]["action_mask"]
    with pytest.raises(IllegalMove):
        env.step(mask.argmin())
    for action in (-1, len(mask), None):
        with pytest.raises(ValueError, match="action"):
            env.step(action)
    copy.deepcopy(env).step(mask.argmax())
    assert env.render() == before
    assert before.startswith("position seat ")
    with pytest.raises(ValueError, match="render_mode"):
        aec_env(render_mode="rgb_array")


def test_the_state_shows_every_hand_and_the_turn():
    env = aec_env(make_rules(3, "hub", {"set": 6, "rounds": 1}))
    env.reset(seed=3)
    truth, tiles = State(env.rules, seed=3), full_set(6)
    while not truth.is_over:
        state = env.state()
        assert state in env.state_space
        first, *hands, turn = np.split(state, [-59, -31, -3])
        assert (first == env.observe("player_0")["observation"]).all()
        for seat, hand in enumerate(hands, 1):
            assert tuple(tiles[index] for index in np.flatnonzero(hand)) == truth.view(seat).hand
        assert list(np.flatnonzero(turn)) == [truth.to_move]
        move = truth.legal_moves()[0]
        env.step(env.action_of(move))
        truth.play(move)
    assert not env.state()[-3:].any()


@pytest.mark.parametrize(
    ("imports", "prefix"),
    [
        ("gymnasium, mexican_train", ""),
        ("mexican_train, gymnasium", ""),
        ("gymnasium", "mexican_train:"),
    ],
)
def test_gymnasium_knows_the_game_whichever_is_imported_first(imports, prefix):
    code = f"""
import {imports}
name = "{prefix}MexicanTrain-v0"
made = gymnasium.make(name), gymnasium.make_vec(name, 2, opponents=["greedy"], rules="hub", seat=1)
from mexican_train import gym_env, make_rules, vector_env
direct = gym_env(["planner"] * 3), vector_env(2, ["greedy"], "hub", seat=1)
for one, other in zip(made, direct):
    assert type(one.unwrapped) is type(other)
    assert (one.reset(seed=7)[0] == other.reset(seed=7)[0]).all()
assert gymnasium.make(name, rules=make_rules(2)).unwrapped.rules.players == 2
made[0].step(0), made[1].step([0, 0])
assert len(gymnasium.make_vec(name, 3, "sync", render_mode="ansi").reset()[0]) == 3
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
