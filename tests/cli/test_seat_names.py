"""Every command reads a bot's name or a seat's number in one way, and never guesses."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mexican_train.engine.errors import InputError
from mexican_train.referee.common.seat_names import find_bot, find_seat, seat_word
from tests.support import run, run_json

TINY = ("--rule", "set=6", "--rule", "rounds=1", "--seed", "s")
SWAPPED = ("1=greedy", "0=planner")
WORDS = ["0", "1", "2", "01", "20417", "ann", "Ann", "ANN", "bob", "seat:1", "seat"]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(WORDS), min_size=2, max_size=5, unique=True))
def test_a_word_is_refused_or_means_the_only_seat_that_it_could(names):
    for seat, name in enumerate(names):
        assert find_seat(seat_word(seat, names), names) == seat
        assert find_seat(f"name:{name}", names) == find_seat(f"seat:{seat}", names) == seat
        assert find_bot(name, names) == name
        if name in map(str, range(len(names))) and name != str(seat):
            with pytest.raises(InputError, match=f"seat:{name} or name:{name}"):
                find_seat(name, names)
        elif name != "seat:1":
            assert find_seat(name, names) == seat


def test_case_matters_only_where_it_tells_two_names_apart():
    assert find_bot(" BOB ", ["ann", "Ann", "bob"]) == "bob"
    with pytest.raises(InputError, match="Ann or ann"):
        find_bot("ANN", ["ann", "Ann", "bob"])


def test_a_name_cannot_turn_a_ruling_on_another_entrant():
    with pytest.raises(InputError):
        find_bot("name:bob", ["bob", "name:bob"])
    assert find_bot("name:name:bob", ["bob", "name:bob"]) == "name:bob"


@pytest.mark.slow
def test_a_student_number_is_a_name():
    run("greedy", "20417=planner", *TINY, "--log", "g.mtlog")
    for command in (("replay", "--wire"), ("export",)):
        by_name, by_seat = [run(*command, "g.mtlog", "--seat", s).stdout for s in (20417, 1)]
        assert by_name == by_seat != run(*command, "g.mtlog", "--seat", 0).stdout


@pytest.mark.parametrize(
    "command",
    [
        ("replay", "g.mtlog", "--seat", "1", "--wire"),
        pytest.param(("export", "g.mtlog", "--seat", "1"), marks=pytest.mark.slow),
        pytest.param(("analyse", "g.mtlog", "--seat", "1"), marks=pytest.mark.slow),
        pytest.param(("analyse", "t.db", "--seat", "1"), marks=pytest.mark.slow),
        pytest.param(("replay", "t.db", "--seat", "1", "--bot", "greedy"), marks=pytest.mark.slow),
        pytest.param((*SWAPPED, "--follow", "1"), marks=pytest.mark.slow),
        pytest.param((*SWAPPED, "--movetime", "1:50"), marks=pytest.mark.slow),
        pytest.param(("compare", *SWAPPED, "--option", "1:Depth=2"), marks=pytest.mark.slow),
    ],
    ids=" ".join,
)
def test_a_number_that_is_another_seats_name_is_refused(command):
    run(*SWAPPED, *TINY, "--log", "g.mtlog")
    if "t.db" in command:
        run("tournament", *SWAPPED, *TINY, "--games", 2, "--db", "t.db")
    assert "write seat:1 or name:1" in run(*command, status=2).stderr


@pytest.mark.slow
def test_a_tournament_files_clock_goes_to_the_bot_that_it_stands_with():
    bots = '{name = "1", bot = "greedy", movetime = 77}, {name = "0", bot = "planner"}'
    Path("t.toml").write_text(f"bots = [{bots}]\ngames = 2\n")
    run("tournament", "t.toml", *TINY, "--db", "t.db")
    for name, has_own in (("1", True), ("0", False)):
        wire = run("replay", "t.db", "--game", 1, "--seat", f"name:{name}", "--wire").stdout
        assert ("movetime 77" in wire) == has_own
    assert run_json("results", "t.db", "--bot", "1")["name"] == "1"


def test_a_name_may_be_typed_with_the_spaces_of_its_folder():
    assert find_bot("zoë  o'neil", ["ann", "Zoë_O'Neil"]) == "Zoë_O'Neil"
