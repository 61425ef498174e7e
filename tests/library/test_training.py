"""`encode`, `decode`, `gym_env`, pickled environments, `play(log=)` and docs/training.md."""

import pickle
import runpy
import shutil
import statistics
from pathlib import Path

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from mexican_train import (
    END,
    IllegalMove,
    aec_env,
    builtin,
    decode,
    encode,
    gym_env,
    info,
    make_rules,
    play,
    read_choices,
)
from tests.library.test_manuals import blocks, shell
from tests.library.test_surface import python
from tests.support import ROOT, run, run_json

SHORT = make_rules(3, "hub", {"rounds": 2})
PAGE = blocks((ROOT / "docs/training.md").read_text("utf-8"))
greedy = builtin("greedy")


def first(view, legal):
    return decode(view, encode(view, legal)[1].argmax())


def test_encode_and_decode_are_the_environments_own():
    env = aec_env(SHORT)
    env.reset(seed=3)
    while not env.terminations[env.agent_selection]:
        seen, view, legal = env.last()[0], env.view(), env.legal_moves()
        observation, mask = encode(view, legal)
        np.testing.assert_array_equal(observation, seen["observation"], strict=True)
        np.testing.assert_array_equal(mask, seen["action_mask"], strict=True)
        assert {decode(view, action) for action in np.flatnonzero(mask)} == set(legal)
        env.step(mask.argmax())


def test_encoding_needs_no_extra():
    code = """
import sys
sys.modules.update(gymnasium=None, pettingzoo=None)
from mexican_train import *
state = State(make_rules(2), seed=1)
_, mask = encode(state.view(), state.legal_moves())
print(decode(state.view(), mask.argmax()) in state.legal_moves())
try:
    gym_env(["greedy"])
except ImportError as error:
    print(error)
"""
    assert python(code).startswith("True\ngym_env needs gymnasium")


@pytest.mark.filterwarnings("error")
def test_the_environment_passes_gymnasiums_check():
    check_env(gym_env(["greedy", "random"], SHORT))


@pytest.mark.parametrize("seat", [0, 2])
def test_an_episode_is_the_game_that_play_gives(seat):
    env, bots = gym_env(["planner", "random"], SHORT, seat=seat), ["planner", "random"]
    asked = []
    bots.insert(seat, lambda *choice: asked.append(encode(*choice)) or first(*choice))
    totals = play(bots, SHORT, seed=5).totals
    (observation, details), earned = env.reset(seed=5), 0
    for expected, mask in asked:
        assert (observation == expected).all()
        assert (env.action_masks() == mask).all()
        observation, reward, terminated, _, details = env.step(mask.argmax())
        earned += reward
    assert (terminated, details["total"], details["illegal"]) == (True, totals[seat], False)
    assert earned == (sum(totals) - totals[seat]) / 2 - totals[seat]
    with pytest.raises(RuntimeError, match="call reset"):
        env.step(0)


def test_a_masked_action_plays_the_first_legal_move():
    env = gym_env(["greedy"] * 2, SHORT)
    env.reset(seed=1)
    twin, asked = pickle.loads(pickle.dumps(env)), []
    play([lambda *choice: asked.append(choice) or choice[1][0], "greedy", "greedy"], SHORT, seed=1)
    view, legal = asked[0]
    observation, *_, details = env.step(env.action_masks().argmin())
    assert details["illegal"]
    assert (observation == twin.step(encode(view, legal[:1])[1].argmax())[0]).all()


def test_a_game_without_a_choice_is_passed_over():
    env = gym_env(["greedy"], make_rules(2, changes={"set": 6, "hand": 1, "rounds": 1}))
    assert all(env.reset(seed=seed)[1]["action_mask"].sum() > 1 for seed in range(20))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"opponents": "greedy"}, "list of bots"),
        ({"opponents": []}, "at least 2"),
        ({"opponents": [None]}, "a function or"),
        ({"opponents": ["greedy"], "rules": SHORT}, "need 2 opponents"),
        ({"opponents": ["greedy"], "seat": 2}, "no seat 2"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        gym_env(**arguments)


def test_environments_take_a_presets_name():
    assert aec_env("hub").rules == gym_env(["greedy"] * 3, "hub").rules == make_rules(4, "hub")


def test_a_pickled_environment_goes_on_alike():
    def steps(env, count):
        seen = []
        for _ in range(count):
            observation, reward, terminated, *_ = env.last()
            seen.append((observation["observation"].tolist(), reward))
            env.step(None if terminated else observation["action_mask"].argmax())
            if not env.agents:
                env.reset()
        return seen

    env = pickle.loads(pickle.dumps(aec_env(SHORT)))
    env.reset(seed=2)
    steps(env, 35)
    assert steps(pickle.loads(pickle.dumps(env)), 90) == steps(env, 90)


def test_plays_transcript_verifies_and_has_the_commands_digest():
    def talker(view, legal):
        info("two\nlines" + "é" * 5000)
        return greedy(view, legal)

    rules = make_rules(3, "hub", {"rounds": 2, "announce": "player"})
    result = play([talker, "greedy", "greedy"], rules, seed="a b", log=Path("own.mtlog"))
    assert result == play(["greedy"] * 3, rules, seed="a b")
    house = ["--rules", "hub", "--rule", "rounds=2", "--rule", "announce=player"]
    piped = run_json(*["greedy"] * 3, *house, "--seed", "a b", "--movetime", 20_000, "--no-log")
    choices = read_choices("own.mtlog")
    assert {each.game for each in choices} == {piped["digest"]}
    assert {each.player for each in choices} == {"talker", "greedy", "greedy-2"}
    assert "~ info 0 string two" in Path("own.mtlog").read_text()
    assert run("replay", "own.mtlog", "--seat", 1, "--wire").stdout.startswith("mti 1\nnewgame ")
    with pytest.raises(FileExistsError):
        play(["greedy"] * 2, log="own.mtlog")


def test_a_transcript_is_kept_when_a_bot_fails():
    with pytest.raises(IllegalMove):
        play([lambda view, legal: END, "greedy"], seed=1, log="cut.mtlog")
    assert run_json("replay", "cut.mtlog", status=1)["status"] == "unfinished"


def train():
    shutil.copytree(ROOT / "examples/imitation", ".", dirs_exist_ok=True)
    shell("python3 train.py")
    return runpy.run_path("policy.py")["make_bot"](np.load("policy.npy"))


@pytest.mark.slow
def test_the_pages_policy_beats_greedy_as_a_program():
    train()
    [commands] = [text for language, text in PAGE if language == "sh"]
    assert "Verdict: better" in shell(commands.splitlines()[1])


@pytest.mark.slow
def test_the_pages_policy_beats_greedy():
    policy = train()
    games = [play([policy, "greedy"], seed=f"fresh {seed}").totals for seed in range(20)]
    leads = [theirs - ours for ours, theirs in games]
    assert statistics.mean(leads) > 3 * statistics.stdev(leads) / len(leads) ** 0.5


def test_the_pages_environments_run(capsys):
    [gym] = [text for language, text in PAGE if language == "python"]
    exec(gym, {})
    for name in ("many_games", "every_seat"):
        runpy.run_path(str(ROOT / f"examples/{name}.py"))
    total, many, *agents = capsys.readouterr().out.splitlines()
    assert int(many.split()[0]) >= 8
    assert int(total) > 0
    assert len(agents) == 4
