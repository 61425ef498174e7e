"""Clocks for each bot and `--fresh`, in events and their files."""

import json
import re
from pathlib import Path

import pytest

from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.transcripts.replay import Replay
from tests.contest.commands import QUICK, call, call_json, refusal, sql
from tests.misbehaving import HONEST

BOTS = (f"ann={HONEST}", f"bob={HONEST}")


def stored(path="t.db"):
    with ResultsFile(path) as results:
        texts = [results.transcript(game.id).decode() for game in results.games()]
        return results.stored("settings"), [Replay(text).run() for text in texts]


def limits(replay):
    players = replay.header.players
    return {each.name: replay.header.clock_of(seat) for seat, each in enumerate(players)}


def test_usual_clocks_leave_the_settings_as_the_first_release_had_them():
    usual = ("--movetime", "ann:60000", "--time-margin", 50)
    call("tournament", *BOTS, "--games", 1, "--jobs", 1, *QUICK, *usual)
    settings, _ = stored()
    first = json.loads(
        (Path(__file__).parent / "samples/v1/cup-commitment.json").read_text("utf-8")
    )
    assert not {"time_margin", "fresh"} & settings.keys()
    assert settings["bots"]["ann"].keys() & {"options_if_offered", "clock", "untimed"} == set()
    assert settings["clock"].keys() == first["settings"]["clock"].keys()


def test_a_comparison_prices_thinking_time():
    event = ("compare", *BOTS, "--games", 2, "--players", 2, "--jobs", 1, *QUICK)
    call(*event, "--time", "ann:70+1", "--time-margin", 80)
    _, (new, old) = stored()
    assert limits(new) == limits(old) == {"ann": (70_000, 1000), "bob": (60_000, None)}
    assert new.header.margin == 80
    message = refusal(*event, "--time", "ann:71+1")
    assert "give --time ann:70+1" in message
    assert "give --time-margin 80" in message


@pytest.mark.slow
def test_a_file_gives_clocks_and_the_command_line_wins_and_verify_holds_games_to_them():
    Path("t.toml").write_text(
        f"bots = [{{name = 'ann', bot = {json.dumps(HONEST)}, time = '70+1'}}, "
        f"{json.dumps(BOTS[1])}, {json.dumps('cy=' + HONEST)}]\n"
        "movetime = [50000, 'bob:40000', 'cy:1']\ntime_margin = 70\ngames = 1\njobs = 1\n",
        "utf-8",
        newline="\n",
    )
    event = ("t.toml", "--rule", "rounds=1", "--movetime", "cy:30000")
    call("contest", "commit", *event)
    call("tournament", *event)
    settings, [game] = stored()
    assert limits(game) == {"ann": (70_000, 1000), "bob": (40_000, None), "cy": (30_000, None)}
    assert (game.header.clock, game.header.margin) == ((50_000, None), 70)
    assert json.loads(Path("t-commitment.json").read_text("utf-8"))["settings"] == settings
    assert call_json("contest", "verify", "t.db")["verified"]
    del settings["bots"]["bob"]["clock"]
    sql("t.db", "UPDATE facts SET value = ? WHERE key = 'settings'", json.dumps(settings))
    problems = call_json("contest", "verify", "t.db", status=1)["problems"]
    assert problems == ["game 1: bob was given another clock"]


def test_a_late_bot_may_have_a_clock_of_its_own():
    event = ("tournament", "--games", 1, "--players", 2, "--jobs", 1, *QUICK, *BOTS)
    call(*event)
    late = (f"cy={HONEST}", "--movetime", "cy:30000")
    call("contest", "add", "t.db", *late, "--games", 1, "--reason", "late")
    call(*event, *late)
    assert limits(stored()[1][-1])["cy"] == (30_000, None)


@pytest.mark.slow
def test_processes_are_kept_unless_each_game_is_to_be_fresh():
    event = ("tournament", *BOTS, "--games", 3, "--jobs", 1, *QUICK)
    call(*event)
    _, games = stored()
    assert games[0].kept == [None, None]
    assert {kept[:2] + kept[3:] for kept in games[2].kept} == {(2, 2, games[1].match.seal)}
    call(*event, "--fresh", "--db", "fresh.db")
    for kept, fresh in zip(games, stored("fresh.db")[1], strict=True):
        assert (
            re.findall(r"~ (?:kept|sent \d (mti|quit))", fresh.text) == ["mti"] * 2 + ["quit"] * 2
        )
        assert fresh.match.digest == kept.match.digest
    assert call_json("contest", "verify", "fresh.db")["verified"]
    assert "leave out --fresh" in refusal(*event, "--fresh")
