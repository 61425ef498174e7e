"""The benchmarks' planner in C is a fair baseline only while it plays as `planner` does."""

import subprocess

import pytest

from tests.support import ROOT, need, run_json


@pytest.mark.slow
def test_it_plays_the_same_games_as_planner(tmp_path):
    bot = tmp_path / "planner_bot.exe"
    subprocess.run([need("cc"), "-O2", "-o", bot, ROOT / "benchmarks/planner_bot.c"], check=True)
    for seed in ("one", "two"):
        in_c, built_in = [
            run_json(*[each] * 4, "--seed", seed, "--movetime", 20_000, cwd=tmp_path)["digest"]
            for each in (bot, "planner")
        ]
        assert in_c == built_in
