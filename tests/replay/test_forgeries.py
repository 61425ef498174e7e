import re
from pathlib import Path

import pytest

from mexican_train.protocol.transcript import DamagedHeader, TranscriptError
from mexican_train.referee.replay.verdict import Verdict
from mexican_train.referee.transcripts.moments import turn_of
from mexican_train.referee.transcripts.replay import Replay
from tests.replay.logs import digest_of, edited, resealed, seal_of, stored


def verdict_of(text):
    Path("game").write_text(text, encoding="utf-8")
    return Verdict("game")


@pytest.mark.parametrize(
    ("name", "pattern", "replacement", "later", "rule", "reason"),
    [
        ("classic", "^seed classic", "seed other", 1, 2, "commitment does not match"),
        ("classic", "hand 15", "hand 14", 2, 2, "commitment does not match"),
        ("aborted", "^hand 0 6-1", "hand 0 6-5", 0, 2, "deals greedy 6-1, not 6-5"),
        ("aborted", "^yard 5-0,3-2", "yard 3-2,5-0", 0, 2, "should be `yard 5-0,3-2"),
        ("aborted", "start 0", "start 1", 0, 3, "should be `1:0 start 0`"),
        ("aborted", "played 0 6-1@0", "played 0 6-5@0", 0, 6, "greedy does not hold 6-5"),
        ("aborted", "played 0 6-1@0", "played 0 4-4@0", 0, 7, "greedy's train ends in 6"),
        ("aborted", "played 0 6-1@0", "played 0 6-1@1", 0, 8, "carries no marker"),
        ("aborted", "played 0 6-1@0", "played 1 6-2@1", 0, 5, "greedy's turn"),
        ("aborted", "played 0 6-1@0", "drew 0 5-0", 0, 10, "can play 6-1 on"),
        ("aborted", "played 0 6-1@0", "played 0 6-1", 0, None, "is not a move"),
        ("aborted", "1:1 played", "1:2 played", 0, None, "should be `1:1 played"),
        ("classic", r"(drew \d) \S+", r"\1 12-12", 0, 11, "on top of the yard"),
        ("classic", r"drew (\d) \S+", r"passed \1", 0, 11, "must draw first"),
        ("classic", r"passed (\d)", r"drew \1 0-0", 0, 11, "has had the one draw"),
        ("classic", r"^\S+ marked \d\n", "", 0, 12, "marked"),
        ("classic", r"^\S+ unmarked \d\n", "", 0, 13, "unmarked"),
        ("classic", r"^\S+ lasttile \d\n", "", 0, 19, "lasttile"),
        ("classic", r"scores \d+", "scores 999", 0, 23, "score otherwise"),
        ("classic", "end out", "end yard", 0, 20, "round is over"),
        ("classic", r"ranks \d", "ranks 9", 0, 24, "should be `gameover"),
        # What a forger could do to the notes, the faults and the forfeits.
        ("classic", "^~ asked .*\n", "", 0, None, "has no `asked` note"),
        ("aborted", "^~ asked 1 id 3 .*\n", "", 1, None, "fault has no `asked` note"),
        ("classic", "^(~ asked .*\n)", r"\1\1", 1, None, "no question was due"),
        ("aborted", r"(asked 1 id 2 at) \d+", r"\1 5", 0, None, "run backwards"),
        ("aborted", r"until \d+", "until 0", 0, None, "run backwards"),
        ("aborted", r"took \d+", "took 999999999", 0, None, "more time is charged"),
        ("aborted", "fault 1 illegal", "fault 1 timeout", 0, None, "buggy was on time"),
        ("aborted", "fault 1 illegal", "fault 0 illegal", 0, None, "should be"),
        ("aborted", "got 1 bestmove 0-0@15", "got 1 bestmove 2-5@m", 0, None, "answer is legal"),
        ("aborted", "~ got 1", "~ got 0", 0, None, "evidence for a fault"),
        ("aborted", "^round 1", "0:0 fault 0 illegal id 0\nround 1", 0, None, "first deal"),
        ("faults", "^1:19 forfeit 0\n", "", 1, None, "should be `1:19 forfeit 0`"),
        ("faults", "^1:10 played", "1:10 forfeit 0\n1:10 played", 0, None, "no restart failed"),
        ("faults", "^1:13 played", "1:13 forfeit 0\n1:13 played", 0, None, "no restart failed"),
        ("faults", "^1:13 played 0 .*", "1:13 played 0 0-3@m", 0, None, "fallback"),
        ("aborted", "~ sent 0 quit", "~ sent 0 hand 6-6", 0, None, "sends no such line"),
        # Damage.
        ("aborted", "~ info 1", "~ inf 1", 0, None, "`inf` is not a kind of note"),
        ("aborted", "~ info 1", "~ info 7", 0, None, "`7` is not a seat"),
        ("aborted", " took", " tok", 0, None, "is written `~ asked"),
        ("aborted", "movetime 1000", "movetime soon", 0, None, "'soon' is not a number"),
        ("aborted", "movetime 1000", "movetime " + "9" * 18, 0, None, "at most 10^12"),
        ("aborted", "on-fault abort", "on-fault shrug", 0, None, "policy is one of"),
        ("aborted", "set 6", "set 7", 0, None, "rule set cannot be '7'"),
        ("aborted", " blank 0", "", 0, None, "lacks 'blank'"),
        ("aborted", "^players 2", "players 3", 0, None, "name 2 players"),
    ],
)
def test_a_change_fails_at_its_line_even_with_fresh_hashes(
    name, pattern, replacement, later, rule, reason
):
    text, line = edited(stored(name), pattern, replacement)
    verdict = verdict_of(resealed(text))
    found = verdict.discrepancy
    assert verdict.status == "failed"
    assert reason in found.reason
    assert found.rule == rule
    # A record that was taken out is missed at the next record.
    assert line + later <= found.line <= line + later + (replacement == "")


def test_the_position_is_the_one_before_the_bad_line():
    text, _ = edited(stored("aborted"), "1:3 played 0 1-3@0", "1:3 played 0 4-4@0")
    verdict = verdict_of(text)
    assert turn_of(verdict.discrepancy.position) == verdict.moments[-1].place == "1:3"
    assert verdict.discrepancy.position.ends == (1, 6, 2)


@pytest.mark.parametrize(
    ("pattern", "replacement"),
    [("Zoë", "Eve"), (r"took \d+", "took 1"), ("weighing", "guessing"), ("^~ info .*\n", "")],
)
def test_a_changed_note_breaks_the_seal_but_not_the_receipt(pattern, replacement):
    honest = stored("faults")
    text, _ = edited(honest, pattern, replacement)
    assert "seal does not match" in verdict_of(text).discrepancy.reason
    verdict = verdict_of(resealed(text))
    assert verdict.status == "verified"
    verdict.check_hashes({"receipt": digest_of(honest), "seal": seal_of(honest)})
    assert (verdict.status, verdict.hashes) == ("failed", {"receipt": True, "seal": False})


def test_a_plausible_forged_fault_is_caught_by_the_receipt():
    honest = stored("faults")
    text, _ = edited(honest, "fault 0 illegal", "fault 0 unreadable")
    assert "digest does not match" in verdict_of(text).discrepancy.reason
    verdict = verdict_of(resealed(text))
    assert verdict.status == "verified"
    verdict.check_hashes({"receipt": digest_of(honest)})
    assert verdict.status == "failed"


def test_no_line_can_be_dropped_or_doubled():
    lines = stored("aborted").splitlines(keepends=True)
    for index in range(1, len(lines)):
        for changed in (lines[:index] + lines[index + 1 :], lines[: index + 1] + lines[index:]):
            assert verdict_of("".join(changed)).status in ("failed", "unfinished"), lines[index]


def status_of(text):
    try:
        return Replay(text).run().status
    except DamagedHeader as error:
        return "unfinished" if error.cut_short else "failed"


def test_a_file_cut_inside_an_escape_of_its_seed_is_unfinished():
    text = stored("faults")
    assert status_of(text[: text.index("seed \\x20") + len("seed \\x2")] + "\n") == "unfinished"


@pytest.mark.parametrize("ending", ["", "\n", "\0\0\0"])
@pytest.mark.parametrize(
    ("name", "stride"),
    [("aborted", 3), ("faults", 97), pytest.param("faults", 3, marks=pytest.mark.slow)],
)
def test_a_file_cut_at_any_byte_is_unfinished(name, stride, ending):
    text = stored(name)
    for size in range(len("mtlog 1\n"), len(text) - 4, stride):
        assert status_of(text[:size] + ending) == "unfinished", text[:size][-80:]


def test_a_cut_file_does_not_pass_with_a_receipt():
    text = stored("faults")
    for end, matches in (("round 2", None), ("~ sent 0 quit", True)):
        verdict = verdict_of(text[: text.index(end)])
        verdict.check_hashes({"receipt": digest_of(text)})
        assert (verdict.status, verdict.hashes) == ("unfinished", {"receipt": matches})


def test_a_forged_last_line_of_a_cut_file_still_fails():
    text = stored("aborted")
    assert status_of(text[: text.index("1:3 played")] + "1:3 played 0 4-4@0\n") == "failed"


def test_short_notes_cannot_stand_for_unbounded_input(monkeypatch):
    monkeypatch.setattr("mexican_train.referee.transcripts.notes._MAX_WIRE", 1 << 20)
    text = re.sub("(?m)^seal", "~ sent 0 story\n" * 1000 + "seal", stored("faults"))
    with pytest.raises(TranscriptError, match="more than the limit"):
        Replay(text).run()
