"""What a game's page holds, checked against the transcript's own lines."""

import re

import pytest

from mexican_train.engine.tiles import Move
from mexican_train.referee.transcripts.replay import Replay
from mexican_train.referee.viewer.story import MAX_OUTPUT
from mexican_train.referee.workbench.coach import Mark
from tests.page.games import data_of, render_page, steps_of, transcript
from tests.support import ROOT


def page_of(text):
    return render_page(Replay(text))


def actions_in(text):
    lines = re.findall(r"^\d+:\d+ .*", text, re.M)
    return [line.removesuffix(" last") for line in lines if not re.search("fault|forfeit", line)]


def actions_shown(html):
    lines = []
    for round, turn, seat, kind, what, facts in steps_of(html):
        if seat is not None:
            lines += [f"{round}:{turn} declined {seat}"] * ("declined" in facts)
            lines.append(f"{round}:{turn} {kind} {seat} {what}".strip())
            lines += [f"{round}:{turn} {then} {seat}" for then in facts.get("then", [])]
    return lines


@pytest.mark.parametrize(
    "options",
    [
        {"preset": "classic"},
        {"players": 2, "rounds": 5},
        {"may_pass": "always"},
        {"players": 3, "announce": "player", "faulty": 1},
        {"players": 2, "set": 6, "hand": 1, "rounds": 7},
    ],
)
def test_the_steps_are_the_actions_of_the_transcript(options):
    text = transcript(**options)
    assert actions_shown(page_of(text)) == actions_in(text)
    dealt = [sorted(hand.split()) for r in data_of(page_of(text))["rounds"] for hand in r["hands"]]
    assert dealt == [sorted(hand.split(",")) for hand in re.findall(r"^hand \d+ (.*)", text, re.M)]


def test_each_question_has_the_legal_moves_that_were_sent_and_its_own_info():
    replay = Replay(transcript(info="thinking", faulty=2)).run()
    sent = {
        (seat, int(id)): legal
        for seat, pieces in enumerate(replay.wire)
        for id, legal in re.findall(r"go id (\d+) .* legal (.*)", b"".join(pieces).decode())
    }
    shown = {}
    for _, _, seat, _, _, facts in steps_of(render_page(replay)):
        if "asked" in facts:
            shown[seat, facts["asked"][0]] = facts["legal"]
            assert facts["notes"] == [[seat, "info", f"thinking {seat}/{facts['asked'][0]}"]]
        else:
            assert "notes" not in facts
    assert len(sent) > 40
    assert shown == sent


def test_a_fault_is_at_the_move_made_in_its_place():
    steps = steps_of(page_of(transcript(faulty=2, rounds=4)))
    faulted = [(seat, facts) for _, _, seat, _, _, facts in steps if "faults" in facts]
    assert [(seat, facts["faults"][0]["id"], facts["fallback"]) for seat, facts in faulted] == [
        (2, 5, True),
        (2, 10, True),
        (2, 15, True),
    ]
    assert [facts.get("forfeits") for _, facts in faulted] == [None, None, [2]]


@pytest.mark.slow
def test_a_transcript_cut_anywhere_is_shown_as_far_as_it_goes():
    lines = transcript(players=2, set=6, faulty=0).splitlines(keepends=True)
    header = next(index for index, line in enumerate(lines) if line.startswith("seed"))
    for end in range(header + 2, len(lines)):
        text = "".join(lines[:end])
        html = page_of(text)
        assert "This transcript is unfinished" in html
        assert steps_of(html)[-1][3] == "stopped"
        assert actions_shown(html)[: len(actions_in(text))] == actions_in(text)


@pytest.mark.parametrize(
    ("line", "forged"),
    [
        (r"^(2:\d+ drew \d) .*", r"\1 12-12"),
        (r"^(2:\d+ played \d) .*", r"\1 0-0@m"),
    ],
)
def test_a_forged_transcript_is_shown_only_up_to_the_wrong_line(line, forged):
    text = transcript()
    sound = text[: re.search(line, text, re.M).start()]
    html = page_of(re.sub(line, forged, text, count=1, flags=re.M))
    assert f"Line {sound.count(chr(10)) + 1} is wrong" in html
    assert actions_shown(html) == actions_in(sound)
    assert data_of(html)["rounds"][1]["result"] is None
    assert 'id="ranks"' not in html


def test_a_mark_on_a_move_that_was_not_made_is_refused():
    mark = Mark(1, 1, 0, "1:1", Move.parse("0-0@m"), Move.parse("1-0@m"), 1.0, 0.5)
    with pytest.raises(ValueError, match="seat 0 did not play 0-0@m at 1:1"):
        render_page(Replay(transcript()), [mark])


def test_a_whole_game_makes_a_small_page():
    assert len(page_of(transcript(rounds=13)).encode()) < 185_000


def test_a_talkative_bot_cannot_make_a_huge_page():
    html = page_of(transcript(players=2, info="x" * 40_000))
    assert len(html) < 2 * MAX_OUTPUT + 100_000
    notes = [note for *_, facts in steps_of(html) for note in facts.get("notes", [])]
    assert sorted(seat for seat, kind, _ in notes if kind == "dropped") == [0, 1]


def test_a_forged_score_is_shown_as_the_rules_have_it():
    text = transcript()
    html = page_of(re.sub(r"(roundover 2 .* scores) \d+", r"\1 999", text))
    assert "does not verify" in html
    assert data_of(html)["rounds"][1]["result"] == data_of(page_of(text))["rounds"][1]["result"]
    assert 'id="ranks"' not in html


def test_a_bot_that_never_started_has_its_fault_at_the_first_deal():
    steps = steps_of(page_of(transcript(absent=(1,))))
    assert steps[0][5]["faults"][0]["reason"] == "did not start"
    assert steps[0][5]["forfeits"] == [1]
    assert steps[0][5]["notes"] == [[1, "stderr", "no such module"]]
    choices = {(seat, "fallback" in facts) for _, _, seat, *_, facts in steps if "legal" in facts}
    assert choices == {(0, False), (1, True), (2, False), (3, False)}


def test_a_timeout_comes_with_its_account_and_the_page_names_every_clock():
    html = page_of((ROOT / "tests/transcripts/v2-clocks.mtlog").read_text(encoding="utf-8"))
    [fault] = [fault for *_, facts in steps_of(html) for fault in facts.get("faults", [])]
    labels, lines = zip(*fault["account"], strict=True)
    assert labels == ("time",) * 5 + ("cpu",)
    assert lines[0].endswith("of 400 ms and the margin of 80 ms")
    assert lines[4] == f"= {fault['time']['late'] / 1000:.3f} ms until the answer came"
    assert "ann: 400 ms a move" in html
    assert "bob: 0.3 s a game, plus 0 s a move, untimed" in html
