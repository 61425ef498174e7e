"""Reading a transcript takes memory in proportion to its text, however short its lines."""

import re
import tracemalloc
from contextlib import suppress
from pathlib import Path

import pytest

from mexican_train.protocol.transcript import TranscriptError
from mexican_train.referee.transcripts.replay import Replay
from tests.contest.commands import call
from tests.support import ROOT

TEXT = (ROOT / "tests/transcripts/v1-aborted.mtlog").read_text()


def stuffed(lines):
    end = re.search("(?m)^~ asked .*\n", TEXT).end()
    return TEXT[:end] + lines + TEXT[end:]


def peak(command, text):
    Path("a.mtlog").write_text(text)
    tracemalloc.start()
    try:
        with suppress(TranscriptError):
            call(command[0], "a.mtlog", *command[1:], status=None)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "line"),
    [(["replay"], "~ stderr 0 \x01\x02\n"), (["replay", "--at", "1:1"], "~ info 0 ab\n")],
)
def test_short_notes_cost_a_few_times_their_size(command, line):
    peak(command, TEXT)  # This pays for the imports.
    small, large = (peak(command, stuffed(line * count)) for count in (8000, 16_000))
    assert large - small < 8 * 8000 * len(line)


def test_packed_notes_read_back_whole_and_in_slices():
    notes = Replay(stuffed("~ info 1 é\x1b\n~ dropped 0\n")).run().notes
    at = [note.kind for note in notes].index("dropped")
    found = [(note.kind, note.seat, note.text) for note in notes[at - 1 :][:2]]
    assert found == [("info", 1, "é\\x1b"), ("dropped", 0, "")]
    assert notes[at].line == notes[at - 1].line + 1


def test_a_flood_of_sent_notes_is_refused(monkeypatch):
    monkeypatch.setattr("mexican_train.referee.transcripts.notes._MAX_SENT_NOTES", 100)
    with pytest.raises(TranscriptError, match="limit of 100 `sent` notes"):
        Replay(stuffed("~ sent 0 stop\n" * 100)).run()
