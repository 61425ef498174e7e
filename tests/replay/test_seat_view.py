"""Two games that look alike on a seat's wire look alike in every view for that seat."""

import json
import re
from contextlib import nullcontext
from pathlib import Path

import pytest

from mexican_train.engine.errors import InputError
from mexican_train.referee.replay.verdict import Verdict
from mexican_train.referee.reports import position_report
from mexican_train.referee.transcripts.moments import find_moment
from tests.contest.commands import call, call_json
from tests.page.games import transcript
from tests.replay.logs import edited
from tests.replay.twins import turns_that_differ, twins

TILES = [f"{high}-{low}" for high in range(7) for low in range(high + 1)]
PAIRS = [
    *[(0, False), (2, True)],
    *[pytest.param(*pair, marks=pytest.mark.slow) for pair in [(1, False), (3, True)]],
    *[pytest.param(number, number % 3 == 0, marks=pytest.mark.slow) for number in range(4, 40)],
]


def shown(name, *arguments):
    try:
        done = call(name, "g.mtlog", *arguments, status=None)
    except InputError as error:
        return f"refused: {error}"
    remarks = re.sub(r"(?m)^\d+/\d+ choices.*\n", "", done.stderr)  # Progress goes by the clock.
    return f"{done.return_value}\n{done.stdout}\n{remarks}"


def looks(turns, with_coach):
    """Every command that takes a seat."""
    yield from [("replay", "--wire"), ("export",), ("view", "-o", "-")]
    if with_coach:
        yield "view", "-o", "-", "--analyse", "--nodes", 1
        yield "analyse", "--nodes", 1, "--json", "--save", "s.suite"
    for options in (["--faults"], ["--times"], ["--why", "pass"], ["--at", "1:999"]):
        yield from [("replay", *options), ("replay", *options, "--json")]
    for place in ("1", "1:end", *[f"{turn}.{action}" for turn in turns for action in (1, 2, 3, 4)]):
        yield "replay", "--at", place, "--why", "pass"
        yield "replay", "--at", place, "--why", "end", "--json"
        yield "replay", "--at", place, "--save", "s.suite", "--avoid", "pass"
    for turn in turns[:1]:
        yield from [("replay", "--at", turn, "--why", tile) for tile in TILES]


@pytest.mark.parametrize(("number", "is_cut"), PAIRS)
def test_every_command_shows_twins_alike(number, is_cut):
    seat, pair = twins(number, is_cut)
    turns, suite, views = turns_that_differ(pair)[:2], Path("s.suite"), []
    with_coach = pair[0].text.count(f"~ asked {seat} ") < 3  # It is slow.
    for twin in pair:
        Path("g.mtlog").write_text(twin.text)
        suite.unlink(missing_ok=True)
        with twin.dealt():
            view = {look: shown(*look, "--seat", seat) for look in looks(turns, with_coach)}
        view["suite"] = suite.read_text() if suite.exists() else ""
        assert view["replay", "--faults"].startswith(f"{int(is_cut)}\n")
        views.append(json.loads(twin.masked(json.dumps(list(view.items())), seat)))
    for first, second in zip(*views, strict=True):
        assert first == second


@pytest.mark.parametrize(("number", "is_cut"), PAIRS)
def test_the_stepper_shows_twins_alike(number, is_cut, monkeypatch, capsys):
    seat, pair = twins(number, is_cut)
    monkeypatch.setattr(
        position_report, "keyboard", lambda: nullcontext("f" + "l" * 150 + "kkfhhG")
    )
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    screens = []
    for twin in pair:
        with twin.dealt():
            position_report.step_through(Verdict("g", text=twin.text), 0, seat)
        screens.append(capsys.readouterr().out)
    assert screens[0] == screens[1] != ""


def test_a_place_names_the_same_action_with_a_seat_as_without():
    whole = Verdict("g", text=transcript(may_pass="always", rounds=1))
    places = {id(each.round): each.place for each in whole.moments}
    moments = whole.seen_by(1).moments
    assert len(moments) < len(whole.moments)
    for at, each in enumerate(moments):
        assert each.place == places[id(each.round)]
        follows_pass = at > 0 and moments[at - 1].place == each.place
        assert not follows_pass or str(moments[at - 1].events[0]) == "declined 1"
        assert find_moment(moments, each.place) == at - follows_pass


def test_a_bad_line_and_the_other_seats_faults_are_kept_from_a_seat():
    text, _ = edited(transcript(faulty=2), r"^(2:\d+ drew 2) .*", r"\1 0-0 what")
    Path("g.mtlog").write_text(text)
    whole = call_json("replay", "g.mtlog", "--at", "1", status=1)
    seen = call_json("replay", "g.mtlog", "--at", "1", "--seat", 0, status=1)
    assert all([whole["seed"], whole["faults"], whole["problem"]["line"]])
    assert (seen["seed"], seen["faults"], set(seen["problem"].values())) == (None, [], {None})
    for look in (
        ("replay", "--at", "1"),
        ("replay", "--at", "9"),
        ("view", "-o", "-"),
        ("export",),
    ):
        assert re.search(rf"(?i)line {whole['problem']['line']}\b", shown(*look))
        assert not re.search(r"(?i)\bline \d|0-0 what", shown(*look, "--seat", 0))
