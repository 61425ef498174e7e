"""What format 2 adds is checked, and format 1 stays as it was."""

import re
from pathlib import Path

import pytest

from mexican_train.engine.view import Clock
from mexican_train.referee.replay.verdict import Verdict
from mexican_train.referee.transcripts.replay import Replay
from tests.misbehaving import HONEST, bot, play
from tests.replay.logs import STORED, edited, resealed
from tests.support import run

SEAL = "0" * 64


@pytest.mark.parametrize(
    ("name", "pattern", "replacement", "reason"),
    [
        ("v2-clocks", "~ margin 80\n", "", "`margin` note must come first"),
        ("v2-clocks", "(~ margin 80\n)", r"\1\1", "no such note belongs here"),
        ("v2-clocks", "margin 80", "margin 800", "was on time"),
        ("v2-clocks", r"~ untimed \d\n", "", "was late"),
        ("v2-clocks", r"(~ own-clock (\d) movetime 400\n)", r"\1~ untimed \2\n", "cannot time out"),
        ("v2-clocks", r"(~ own-clock .*\n)", r"\1\1", "no such note belongs here"),
        ("v2-clocks", r"(~ option \d Book) .*", r"\1 a\\x0aquit", "no control characters"),
        ("v2-clocks", r"(Book value) .*", r"\1 a\\x0aquit", "sends no such line"),
        ("v2-clocks", r"(~ late \d) .*", r"\1 5", "was not late"),
        ("v2-clocks", r"(~ cpu .*\n)", r"\1\1", "already has its `cpu` note"),
        ("v2-clocks", " queued", " q", "is written `~ cpu"),
        ("v2-kept", r"~ tail (\d) .*", r"~ late \1 99999999", "only a timeout"),
        ("v2-kept", r"(~ kept .*\n)", r"\1\1", "one `kept` note"),
        ("v2-kept", "games 2", "games 0", "is written `~ kept"),
        ("v1-aborted", "~ on-fault", "~ margin 50\n~ on-fault", "no such note belongs here"),
        ("v1-aborted", "~ player 1", "~ untimed 0\n~ player 1", "no such note belongs here"),
        ("v1-aborted", "~ player 1", "~ option 0 A b c\n~ player 1", "one ASCII word"),
        ("v1-aborted", "~ sent 0 mti 1", f"~ kept 0 games 1 game 1 seat 0 seal {SEAL}", "`kept`"),
    ],
)
def test_a_change_fails_even_with_fresh_hashes(name, pattern, replacement, reason):
    text, _ = edited((STORED / f"{name}.mtlog").read_text(encoding="utf-8"), pattern, replacement)
    Path("game").write_text(resealed(text), encoding="utf-8")
    verdict = Verdict("game")
    assert verdict.status == "failed"
    assert reason in verdict.discrepancy.reason


def test_a_game_has_the_same_digest_and_input_in_both_formats():
    bots = [bot("illegal", 2), HONEST]
    old, new = [play(bots, clock=Clock(60_000), version=version) for version in (1, 2)]
    assert (old.text[:8], new.text[:8]) == ("mtlog 1\n", "mtlog 2\n")
    assert (old.match.digest, old.wire) == (new.match.digest, new.wire)


def test_a_game_that_began_in_format_1_ends_in_it_even_after_a_timeout():
    text = play([HONEST, HONEST], clock=Clock(500), version=1).text
    text = text[: text.index("round 1 ")].replace("~ player 1", "~ option 0 A a\\x41\n~ player 1")
    Path("game").write_text(text)
    run("resume", "game", bot("late", 2, "seconds=0.9"), HONEST)
    replay = Replay.of_file("game").run()
    assert (replay.status, replay.header.version) == ("verified", 1)
    assert "timeout" in [fault.kind for fault in replay.match.faults]
    assert "~ sent 0 setoption name A value a\\x41\n" in replay.text
    assert not re.search("~ (margin|late|cpu) ", replay.text)
