"""What a bot's author meets in the first comparisons and crashes."""

import os
import re
from pathlib import Path

import pytest

from mexican_train.referee.system.shell import command_line, quoted
from tests.contest.bots import write_bot
from tests.support import need, run, run_json

SHORT = ["--rule", "rounds=1", "--seed", "s", "--movetime", "60000", "--startup-time", "60000"]
SHORT += ["--jobs", "1"]


@pytest.mark.slow
@pytest.mark.parametrize(("more", "games", "seats"), [([], 8, 2), (["--opponent", "greedy"], 4, 1)])
def test_a_comparison_counts_the_games_that_each_bot_won(more, games, seats):
    text = run("compare", "planner", "random", *SHORT, "--games", 8, *more, "--db", "a.db").stdout
    answer = run_json("results", "a.db")
    for role in "new", "old":
        won, played = re.search(rf"(?m)^{role.upper()} .* ([\d.]+) of (\d+)", text).groups()
        assert int(played) == games
        assert float(won) == pytest.approx(answer[role]["win_rate"] * games * seats, abs=0.05)
    assert ("equal bots win 25.0%" in text) == (seats == 2)


@pytest.mark.slow
def test_a_node_crash_shows_its_source_line_and_none_of_nodes_frames():
    need("node")
    run("new-bot", "javascript", "mine")
    script, crash = Path("mine/bot.js"), "  legal.missing.boom;"
    source = re.sub(r"(function choose.*\n)", rf"\1{crash}\n", script.read_text("utf-8"))
    script.write_text(source, "utf-8")
    compared = run(
        "compare", "mine", "greedy", *SHORT, "--players", 2, "--games", 2, "--db", "a.db"
    )
    again = run("replay", "a.db", "--game", 1, "--seat", "mine", "--bot", "mine", status=1)
    for text in compared.stdout, again.stdout:
        lines = re.findall(r"  stderr: (.*)", text)
        assert lines[1:3] == [crash, " " * crash.index("boom") + "^"]
        assert "TypeError" in lines[3]
        assert "at choose" in lines[4]
        assert "node:" not in text


@pytest.mark.slow
def test_results_alone_names_this_folders_files_with_the_newest_first():
    Path("other.db").write_text("not ours", "utf-8")
    assert ".db" not in run("results", status=2).stderr
    compare = ("compare", "greedy", "random", *SHORT, "--games", 2)
    paths = [run_json(*compare)["db"], run_json(*compare, "--db", "a.db")["db"]]
    os.utime("a.db", (1, 1))
    named = re.findall(r"(?m)^  (.*)", run("results", status=2).stderr)
    assert named == [command_line("results", path) for path in paths]


@pytest.mark.parametrize("command", ["compare", "play"])
def test_a_path_that_was_split_at_its_space_is_shown_in_quotes(command):
    assert "quotes" not in run(command, "my", "bot", "greedy", status=2).stderr
    Path("my bot").mkdir()
    assert quoted("my bot") in run(command, "my", "bot", "greedy", status=2).stderr


@pytest.mark.slow
def test_a_gain_at_the_end_of_the_scale_says_so():
    pair = ("planner", write_bot("weak"), "--players", 2, "--games", 2)
    text = run("compare", *pair, *SHORT, "--rule", "rounds=13", "--db", "a.db").stdout
    assert run_json("results", "a.db")["gain"] == 1200
    assert "Gain: +1200 rating points, where the scale ends" in text
