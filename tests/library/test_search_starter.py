"""The bot that `new-bot python DIR --search` writes."""

import os
import runpy
from functools import partial
from statistics import fmean
from types import SimpleNamespace

import pytest

from mexican_train import Clock, make_rules, play
from mexican_train.engine.board import COMPILED
from tests.support import ROOT, run, run_json

BOT = SimpleNamespace(**runpy.run_path(str(ROOT / "referee/workbench/starters/search/bot.py")))


def test_it_plays_the_same_game_as_a_program_with_no_python_on_the_path():
    run("new-bot", "python", "mybot", "--search")
    changes = {"set": 6, "rounds": 2, "may_pass": "drawn", "after_double": "doubles"}
    words = ["./mybot", "planner", "--seed", 1, "--movetime", 20_000, "--option", "0:playouts=3"]
    words += [f"--rule={key}={value}" for key, value in changes.items()]
    piped = run_json(*words, env=os.environ | {"PATH": ""})
    bots = [partial(BOT.choose, playouts=3), "planner"]
    result = play(bots, make_rules(2, "classic", changes), seed=1)
    assert piped["faults"] == []
    assert tuple(player["total"] for player in piped["players"]) == result.totals


def test_with_nothing_hidden_it_never_does_worse_than_its_policy():
    rules = make_rules(2, "classic", {"set": 6, "hand": 14, "engine": "dealt", "rounds": 1})
    gains = []
    for seed in range(6):
        ours, theirs = play([partial(BOT.choose, playouts=9), "planner"], rules, seed=seed).totals
        usual, against_usual = play(["planner"] * 2, rules, seed=seed).totals
        gains.append(theirs - ours - (against_usual - usual))
    assert min(gains) >= 0 < max(gains)


@pytest.mark.parametrize("limit", [1, 20, 1000, 60_000])
@pytest.mark.parametrize("increment", [None, 0, 10, 5000])
def test_it_plans_to_leave_time_on_its_clock(limit, increment):
    planned = BOT.thinking_time(SimpleNamespace(clock=Clock(limit, increment)))
    assert planned <= 0.7 * limit
    assert planned > 0 or limit <= 20


@pytest.mark.slow
def test_it_passes_check():
    run("new-bot", "python", "mybot", "--search")
    run("check", "./mybot", "--movetime", 200)


@pytest.mark.slow
@pytest.mark.skipif(not COMPILED, reason="too slow uncompiled")
def test_it_beats_planners_with_a_fixed_search():
    leads = []
    for seed in range(40):
        bots = ["planner"] * 4
        bots[seed % 4] = partial(BOT.choose, playouts=30)
        totals = play(bots, seed=seed).totals
        leads.append((sum(totals) - totals[seed % 4]) / 3 - totals[seed % 4])
    assert fmean(leads) > 0
