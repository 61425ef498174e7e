"""Asking a bot about one position, and suites of positions."""

import re
from pathlib import Path

import pytest

from mexican_train.engine.errors import InputError
from mexican_train.referee.replay.position import position_at
from mexican_train.referee.replay.verdict import Verdict
from mexican_train.referee.transcripts.moments import find_moment
from mexican_train.referee.workbench.candidate import passes_needed
from mexican_train.referee.workbench.suite import Case, is_suite, read_suite, save_cases
from tests.replay.logs import STORED, bot
from tests.support import ROOT, run, run_json

SAMPLE = Path(__file__).with_name("samples") / "v1.suite"
PATIENT = ("--movetime", 60000)
TYPED = """rules classic set=6
hand Ann 6-5 5-5 5-2 3-1
hand Bob 6-4 4-1 3-3 2-0
Ann 6-5
"""
POSITION = (
    "position seat 0 round 1 engine 6 hand 6-0,2-2,2-0 counts 3,5 yard 18 ends 1,6,6 markers 1 "
    "doubles - trains 6-1/-/- totals 0,0 phase normal starter 0 owed -"
)
STORY = (
    "round 1 engine 6; hand 6-1,6-0,2-2,2-0; start 0; played 0 6-1@0; drew 1; passed 1; marked 1"
)
CASE = f"case one\nbest 6-0@m\nrules set 6 hand 4\n{STORY}\n{POSITION}\n"
SUITE = f"mtsuite 1\n{CASE}"


def choices_of(verdict):
    return [index for index, each in enumerate(verdict.moments) if each.asked]


@pytest.mark.parametrize("path", sorted(STORED.glob("*.mtlog")), ids=lambda path: path.stem)
def test_a_saved_position_is_what_the_seat_was_sent_and_no_more(path):
    verdict = Verdict(str(path))
    indices = [at for at in choices_of(verdict) if len(verdict.moments[at].round.legal_moves()) > 1]
    indices = sorted({*indices[:2], *indices[-2:], *indices[:: len(indices) // 4 + 1]})
    positions = [position_at(verdict, index) for index in indices]
    save_cases("s", [Case("", each, (each.go.legal[0],), ()) for each in positions])
    cases = read_suite("s", Path("s").read_text())
    assert len(cases) == len(indices) > 0
    for case in cases:
        greeting, story, question = case.position.lines()
        wire = b"".join(verdict.replay.wire[case.position.view.seat])
        before = wire[: wire.rindex(question)].rpartition(greeting)[2]
        assert greeting in wire
        assert story == re.sub(rb"(?m)^(position|go|fault|stop|isready)\b.*\n", b"", before)


def test_a_bot_is_asked_for_the_seat_on_turn_with_its_options():
    path = STORED / "v1-classic.mtlog"
    verdict = Verdict(str(path))
    moment = verdict.moments[choices_of(verdict)[7]]
    arguments = ("--at", moment.place, "--bot", bot("tee:heard"), "--option", "Depth=4", *PATIENT)
    report = run_json("replay", path, *arguments)
    assert report["bot"]["now"] == str(moment.round.legal_moves()[-1])
    assert report["bot"]["recorded"] == str(moment.events[0].move)
    assert report["bot"]["output"][0]["text"].startswith("string weighing")
    heard = Path("heard").read_text()
    assert f"setoption name Depth value 4\nnewgame seat {moment.round.to_move} " in heard
    assert heard.count("\ngo ") == 1


def test_where_no_bot_would_be_asked_the_nearest_choices_are_named():
    verdict = Verdict(str(STORED / "v1-classic.mtlog"))
    end = find_moment(verdict.moments, "1:end")
    last = verdict.moments[max(at for at in choices_of(verdict) if at < end)]
    with pytest.raises(InputError, match=f"the round is over; try --at {last.place} or 2:"):
        position_at(verdict, end)
    first = choices_of(verdict)[0]
    with pytest.raises(InputError, match="is on turn, not"):
        position_at(verdict, first, int(not verdict.moments[first].round.to_move))


def test_a_typed_game_is_asked_where_it_stops():
    text = run("replay", "-", "--bot", bot("tee:heard"), *PATIENT, input=TYPED).stdout
    assert " plays 6-4@m.\n" in text
    heard = Path("heard").read_text()
    assert "round 1 engine 6\nhand 6-4,4-1,3-3,2-0\nstart 0\nplayed 0 6-5@0\n" in heard
    assert "5-5" not in heard


def test_a_typed_game_needs_only_the_hand_of_the_seat_on_turn():
    verdict = Verdict("t", text=TYPED.replace("6-5 5-5 5-2 3-1", "? ? ? ?"))
    whole = Verdict("t", text=TYPED)
    assert position_at(verdict, 1).lines() == position_at(whole, 1).lines()
    with pytest.raises(InputError, match="Ann's tiles are unknown"):
        position_at(verdict, 0)


def test_a_pasted_position_is_asked_and_saved():
    text = run("replay", POSITION, "--bot", "greedy", *PATIENT).stdout
    assert "not the events that led to it" in text
    assert re.search(r"greedy plays 6-0@[1m]\.", text)
    run("replay", POSITION, "--save", "s", "--avoid", "0-6 on mexican", "--name", "a # b")
    [case] = read_suite("s", Path("s").read_text())
    assert (case.name, case.expectation(), case.position.story) == ("a b", ["avoid 6-0@m"], ())


def test_a_case_that_could_not_be_read_back_is_not_saved():
    broken = POSITION.replace("trains 6-1/", "trains 5-1/")
    done = run("replay", broken, "--save", "s", "--best", "6-0@m", status=2)
    assert "5-1@0 does not touch the 6" in done.stderr
    assert not Path("s").exists()


def test_saving_keeps_what_was_there_and_adds_nothing_twice():
    Path("s").write_text("# mine\n" + SUITE)
    Path("t").write_text(TYPED)
    for added in (1, 0):
        report = run_json("replay", "t", "--at", "1:2", "--save", "s", "--best", "6-4@m")
        assert report["saved"] == {"suite": "s", "added": added, "total": 2}
    assert Path("s").read_text().startswith("# mine\n" + SUITE + "\ncase t at 1:2\nbest 6-4@m\n")
    done = run("replay", "t", "--save", "t", "--best", "6-4@m", status=2)
    assert "is not a suite" in done.stderr
    assert Path("t").read_text() == TYPED


def test_the_stored_sample_is_scored_with_an_exit_status():
    report = run_json("replay", SAMPLE, "--bot", bot(), *PATIENT, status=1)
    assert [each["passed"] for each in report["cases"]] == [True, False, True]
    assert [each["now"] for each in report["cases"]] == [e["legal"][-1] for e in report["cases"]]
    text = run("replay", SAMPLE, "--bot", bot(), *PATIENT, "--min-passed", "66%").stdout
    assert text.endswith("passes 2 of 3 cases, and needs 2.\n")


def test_one_case_is_shown_and_asked():
    text = run("replay", SAMPLE, "--at", 2, "--bot", bot(), *PATIENT, status=1).stdout
    assert text.startswith("Case 2: ")
    assert text.endswith("The case fails.\n")


@pytest.mark.parametrize(("misdeed", "kind"), [("exit", "exit"), ("illegal", "illegal")])
def test_a_fault_fails_the_run_whatever_the_pass_mark(misdeed, kind):
    Path("s").write_text(SUITE + CASE + "go id 2 movetime 9 legal 6-0@1 6-0@m\n")
    done = run("replay", "s", "--bot", bot(f"{misdeed}:1"), *PATIENT, "--min-passed", 1, status=1)
    assert f"Fault ({kind})" in done.stdout
    assert done.stdout.endswith("passes 1 of 2 cases, and needs 1. It made 1 fault.\n")


def test_a_pass_mark_is_rounded_up_and_must_be_in_reach():
    assert [passes_needed(mark, 10) for mark in (None, "3", "70%", "70.1 %")] == [10, 3, 7, 8]
    for mark, total in (("11", 10), ("101%", 10), ("0.9", 10), (None, 0)):
        with pytest.raises(InputError):
            passes_needed(mark, total)


@pytest.mark.parametrize(
    "text",
    [
        SUITE.upper().replace("ONE", "one"),
        "# a remark\n\n" + SUITE.replace("\n", "  # why\n\t"),
        SUITE.replace("; ", "\n> "),
        SUITE.replace("best 6-0@m", "Best: 0|6 on Mexican,").replace(",", ", "),
        SUITE.replace("rules set 6 hand 4", "rules classic set=6 hand=4") + "mtsuite 1\n",
    ],
)
def test_a_suite_as_people_type_it(text):
    [clean], [case] = read_suite("s", SUITE), read_suite("s", text)
    assert is_suite(text)
    assert (case.name, case.best) == (clean.name, clean.best)
    assert case.position.lines() == clean.position.lines()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("mtsuite 1", "mtsuite 2", "version 2.*upgrade"),
        ("mtsuite 1\n", "", "begins with the line"),
        ("case one\n", "", "line 2: a `case` line"),
        ("best", "bets", "line 3: `bets` is not"),
        ("best 6-0@m\n", "", "needs a `best` move"),
        ("6-0@m", "2-2@m", "line 3: best: 2-2@m is not legal"),
        ("6-0@m", "6-0@m 6-0@1", "tests nothing"),
        ("6-0@m", "6-0@m; avoid 6-0@m", "both"),
        ("hand 4", "hnad 4", "line 4: .*hnad"),
        ("rules set 6 hand 4\n", "", "lacks its `rules`"),
        ("drew 1", "drew 1 5-5", "line 5: seat 0 cannot see"),
        ("marked 1", "marked 1; yard 5-5", "`yard` is not"),
        ("hand 6-0,2-2", "hand 6-0,3-3", "line 6: the round's events do not lead"),
        ("ends 1,6,6", "ends 2,6,6", "`ends` does not fit"),
        ("yard 18", "yard 17", "do not add up"),
        ("markers 1", "markers 1 ; go id 1 legal 6-0@m", "lacks"),
        ("owed -", "owed -\ngo id 1 legal 6-0@m", "line 7: it does not fit"),
        ("owed -", "owed -\nnewgame seat 1 players 2 rounds 7 seed 1 commit 0", "do not fit"),
    ],
)
def test_a_wrong_suite_is_refused_with_its_line(old, new, message):
    with pytest.raises(InputError, match=message):
        read_suite("s", SUITE.replace(old, new))


def test_every_wrong_case_is_named_before_a_bot_starts():
    Path("s").write_text("mtsuite 1\n" + CASE.replace("best", "bets") * 2)
    Path("headless").write_text(CASE)
    error = run("replay", "s", "headless", "--bot", bot("once:ran"), status=2).stderr
    assert all(words in error for words in ("line 3", "line 8", "headless: a suite begins"))
    assert not Path("ran").exists()


def test_the_specifications_example_is_a_suite():
    example = re.search(r"```text\n(.*?)```", (ROOT / "spec/SUITE.md").read_text(), re.DOTALL)[1]
    assert [case.expectation() for case in read_suite("s", example)] == [
        ["best 2-2@m"],
        ["avoid 6-0@m"],
    ]
