"""House rules from a file to a game, its replay and its page, and in games that people typed."""

import json

import pytest

from mexican_train import read_choices
from mexican_train.protocol.transcript import TranscriptError
from mexican_train.referee.common.rules_file import choose_rules
from mexican_train.referee.transcripts.status import Status
from mexican_train.referee.typed.game import TypedGame
from tests.support import ROOT, run, run_json

READY = sorted((ROOT / "rules").glob("*.toml"))
SAMPLE = ROOT / "tests/cli/samples/house-rules.mtlog"
HOUSE = """
set = 6
hand = { 2 = 5, 3-4 = 4 }
rounds = 3
engine = unused
after_double = optional
mexican = second_lap
may_pass = always
out_bonus = 100
"""


def test_each_ready_file_makes_a_game():
    assert len(READY) == 8
    for path in READY:
        assert set(choose_rules(str(path)).for_any_table()) >= set(range(2, 8))


def test_the_sheet():
    sheet = " ".join(run("rules", "--rules", ROOT / "rules/hawkinscm.toml").stdout.split())
    assert (
        "Each player takes 15 tiles with 2 to 4 players, 12 with 5 to 6, 11 with 7 to 8." in sheet
    )
    assert "After a double you may cover it at once." in sheet
    assert "_" not in sheet


def test_a_game_from_a_rules_file_replays(tmp_path):
    rules, log = tmp_path / "house.toml", tmp_path / "game.mtlog"
    rules.write_text(HOUSE)
    bots = ("random", "planner", "greedy")
    played = run_json(*bots, "--rules", rules, "--seed", 1, "--movetime", 60_000, "--log", log)
    assert played["digest"] == run_json("replay", SAMPLE)["digest"]
    assert run_json("replay", log)["verified"]
    assert not played["faults"]
    assert min(choice.totals[choice.view.seat] for choice in read_choices(log)) < 0


@pytest.mark.slow
def test_a_chosen_pass_is_recorded_explained_and_kept_from_the_others():
    lines = SAMPLE.read_text().splitlines()
    at = next(line.split()[0] for line in lines if line.endswith(" declined 0"))
    seen = run_json("replay", SAMPLE, "--at", at, "--why", "pass")
    assert (seen["why"]["legal"], seen["why"]["rule"]) == (True, 10)
    assert ["declined 0"] in seen["position"]["actions"]
    assert "declined" not in run("replay", SAMPLE, "--at", at, "--seat", 1).stdout
    assert "pass" in [json.loads(choice.to_json())["choice"] for choice in read_choices(SAMPLE)]


def typed(rules, plays, hands="hand Ann 4-4 4-2 2-2 2-1\nhand Bob 3-3 4-1 6-5 5-0"):
    return TypedGame(f"rules set=6 {rules}\n{hands}\n" + plays.replace("; ", "\n"))


def refusal(game):
    assert game.status == Status.FAILED
    return game.discrepancy.rule, game.discrepancy.reason


def test_a_typed_game_finds_the_highest_double_and_scores_below_zero():
    plays = "Ann 4-2; Bob 4-1; Ann 2-2 2-1; scores -10 27"
    game = typed("engine=highest out_bonus=10 blank_half=5", plays)
    assert (game.status, game.match.game.results[0].engine) == (Status.VERIFIED, 4)


def test_a_typed_engine_that_is_not_the_highest():
    game = typed("engine=highest", "Bob 3-3")
    assert refusal(game) == (3, "Ann holds 4-4, so 3-3 is not the engine")


@pytest.mark.parametrize(("hunt", "engine"), [("laps", 6), ("turns", 1)])
def test_a_typed_hunt(hunt, engine):
    draws = "Ann draws 1-1" + "; Bob draws 6-6" * (hunt == "laps")
    game = typed(f"engine=highest hunt={hunt}", draws, "hand Ann 4-2 2-1\nhand Bob 4-1 6-5")
    assert (game.status, game.moments[-1].round.engine) == (Status.UNFINISHED, engine)


def test_an_engine_that_the_text_does_not_show():
    hands = "hand Ann 4-4 4-2 2-2 2-1\nhand Bob ?"
    with pytest.raises(TranscriptError, match="do not show this round's engine"):
        typed("engine=highest", "Ann 4-2", hands)
    assert typed("engine=highest", "Bob 5-5; Bob 5-1", hands).status == Status.UNFINISHED
    assert refusal(typed("engine=highest", "Bob 3-3; Bob 3-1", hands))[0] == 3
    with pytest.raises(TranscriptError, match="depends on all before it"):
        typed("engine=unused", "Ann 4-2", f"round 2\n{hands}")


def test_a_used_engine_does_not_count():
    again = "Ann 4-2; Bob 4-1; Ann 2-2 2-1; hand Ann 4-4 4-2 2-2 2-1; hand Bob 3-3 3-1 6-5 5-0"
    assert typed("engine=unused", f"{again}; Bob 3-1").status == Status.UNFINISHED
    assert refusal(typed("engine=unused", f"{again}; Ann 4-4")) == (
        3,
        "4-4 was the engine of an earlier round",
    )


@pytest.mark.parametrize(
    ("rules", "plays", "rule"),
    [
        ("may_pass=always", "Ann draws 6-6 and passes; Bob 4-1", None),
        ("may_pass=always", "Ann draws 6-6; Bob 4-1", None),
        ("may_pass=always", "Ann draws 6-6; Ann 4-2", None),
        ("may_pass=always", "Ann passes", 11),
        ("may_pass=always", "Bob 4-1", 5),
        ("may_pass=drawn", "Ann draws 6-6", 10),
        ("may_pass=drawn", "Ann 4-2; Bob 4-1@m; Ann 2-1@m; Bob draws 2-0 and passes", None),
        ("may_pass=no", "Ann 4-2; Bob 4-1@m; Ann 2-1@m; Bob draws 2-0 and passes", 10),
        ("after_double=optional", "Ann 4-2; Bob 4-1; Ann 2-2; Bob draws 6-6", None),
        ("after_double=optional", "Ann 4-2; Bob 4-1; Ann 2-2 end; Bob draws 6-6", None),
        ("after_double=cover", "Ann 4-2; Bob 4-1; Ann 2-2; Bob draws 6-6", 14),
        ("mexican=second_lap", "Ann 4-2@m", 8),
    ],
)
def test_typed_turns(rules, plays, rule):
    game = typed(f"engine=highest {rules}", plays)
    assert (game.discrepancy and game.discrepancy.rule) == rule


@pytest.mark.parametrize(
    ("may_pass", "status"), [("always", Status.UNFINISHED), ("no", Status.FAILED)]
)
def test_a_pass_that_may_have_been_chosen_says_nothing_of_unknown_tiles(may_pass, status):
    plays = "Ann 6-2; Bob draws 1-0 and passes; Ann 2-1; Bob 6-5"
    assert typed(f"may_pass={may_pass}", plays, "hand Ann 6-2 2-1 3-3\nhand Bob ?").status == status


def test_a_typed_engine_names_its_round_in_either_direction():
    hands = "engine 4-4\nhand Ann 4-2 2-1\nhand Bob 4-1 6-5"
    for rules, number in [("round_order=up", 5), ("first_engine=5", 2)]:
        assert typed(rules, "", hands).moments[0].round.round == number
