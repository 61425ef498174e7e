"""`analyse --at`."""

from pathlib import Path

import pytest

from tests.support import run, run_json

QUICK = ("--nodes", 100)
SHORT = ("--rule", "set=6", "--rule", "hand=6", "--rule", "rounds=2", "--seed", "coach")
TYPED = """rules set=6
hand Ann 6-5 6-2 5-2 5-3 1-1
hand Bob {}
Ann 6-5
Bob draws {}
Bob passes
"""


@pytest.fixture
def game():
    run("random", "planner", *SHORT, "--log", "g.mtlog")
    return "g.mtlog"


@pytest.mark.slow
def test_every_legal_move_is_valued_as_it_is_in_the_whole_game(game):
    choices = run_json("analyse", game, *QUICK)["choices"]
    for choice in [choices[0], max(choices, key=lambda each: each["cost"]), choices[-1]]:
        found = run_json("analyse", game, "--at", choice["at"], *QUICK)
        legal = run_json("replay", game, "--at", choice["at"])["position"]["legal"]
        assert sorted(each["move"] for each in found["moves"]) == sorted(legal)
        for key in ("at", "round", "turn", "seat", "played", "better"):
            assert found[key] == choice[key]
        first, *others = found["moves"]
        assert first == {"move": choice["better"], "cost": 0, "error": 0}
        assert others == sorted(others, key=lambda each: each["cost"])
        played = {"move": choice["played"], "cost": choice["cost"], "error": choice["error"]}
        assert played in found["moves"]


def test_the_text_has_the_same_moves_and_only_that_seats_hand(game):
    found = run_json("analyse", game, "--at", 1, *QUICK)
    text = run("analyse", game, "--at", 1, *QUICK).stdout
    rows = [line.split() for line in text.splitlines() if " +- " in line]
    assert [row[0] for row in rows] == [each["move"] for each in found["moves"]]
    assert [row[0] for row in rows if "played" in row] == [found["played"]]
    picture = text.partition("\n\nMove")[0]
    assert run("replay", game, "--at", 1, "--seat", found["seat"]).stdout.startswith(picture)


def test_a_typed_game_needs_only_the_hand_on_turn():
    reports = []
    for known in [("4-3 3-3 2-0 1-0 4-4", "4-1"), ("?", "")]:
        Path("table.txt").write_text(TYPED.format(*known))
        reports.append(run_json("analyse", "table.txt", "--at", "1:3", *QUICK, status=1))
    whole, own = reports
    assert own["moves"] == whole["moves"]
    assert {each["move"] for each in own["moves"]} == {"5-2@0", "5-3@0", "6-2@1", "6-2@m"}
    assert own["played"] is None
    refused = run("analyse", "table.txt", "--at", "1:2", status=2)
    assert "some of Bob's tiles are unknown" in refused.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--at 1:end", "the round is over; try --at 1:"),
        ("--at 1:1 --seat 1", "random is on turn, not planner"),
        ("--at 3:1", "no moves in round 3"),
        ("--at soon", "--at takes ROUND:TURN"),
        ("--at 1 --top 10 --save s.suite", "leave out --top and --save"),
    ],
)
def test_what_is_no_choice_is_refused(game, arguments, cause):
    assert cause in run("analyse", game, *arguments.split(), status=2).stderr


@pytest.mark.slow
@pytest.mark.parametrize("command", ["analyse", "replay"])
def test_a_missing_action_is_answered_with_those_of_its_turn(command):
    Path("table.txt").write_text(TYPED.format("4-3 3-3 2-0 1-0 4-4", "4-1"))
    for at, remedy in [("1:1.2", "give 1:1"), ("1:2.3", "give 1:2.1 to 1:2.2")]:
        assert f"; {remedy}\n" in run(command, "table.txt", "--at", at, status=2).stderr


def test_a_forced_turn_points_to_a_choice(game):
    places = [each["at"] for each in run_json("analyse", game, "--nodes", 1)["choices"]]
    forced = next(f"1:{turn}" for turn in range(1, 99) if f"1:{turn}" not in places)
    error = run("analyse", game, "--at", forced, status=2).stderr
    assert "has no choice" in error
    assert error.split()[-1] in places
