"""Finds where two transcripts of the same deals differ."""

from collections.abc import Iterator
from enum import StrEnum
from itertools import zip_longest
from typing import NamedTuple

from mexican_train.protocol.text import printable
from mexican_train.protocol.transcript import numbered_lines
from mexican_train.referee.transcripts.notes import OUTPUT_NOTES
from mexican_train.referee.transcripts.replay import Replay

_Line = tuple[int, str]


class Part(StrEnum):
    """The parts of a transcript that are compared each by itself, the weightiest first."""

    PLAY = "play"
    NAMES = "names"
    SETTINGS = "settings"
    TIMES = "times"
    OUTPUT = "output"
    OTHER = "other"


_NOTES = {"player": Part.NAMES, "bot": Part.NAMES, "asked": Part.TIMES}
_NOTES |= dict.fromkeys(
    ("option", "clock", "own-clock", "untimed", "margin", "on-fault"), Part.SETTINGS
)
_NOTES |= dict.fromkeys(OUTPUT_NOTES, Part.OUTPUT)


class DifferingLines(NamedTuple):
    """The first line of a part that is not the same, in each file. None if that has no more."""

    part: Part
    lines: tuple[_Line | None, _Line | None]


class Versions(NamedTuple):
    paths: tuple[str, str]
    differences: list[DifferingLines]
    #: Whether both claim to record the same playing, and not two games on the same deals.
    is_one_game: bool
    #: The path of the one that a given signer or seal vouches for, if just one is.
    vouched: str | None = None

    @property
    def conflict(self) -> bool:
        return self.is_one_game and bool(self.differences)

    def as_json(self) -> dict[str, object]:
        differences = [each._asdict() for each in self.differences]
        return {
            "transcripts": self.paths,
            "conflict": self.conflict,
            "vouched": self.vouched,
            "differences": differences,
        }


def playing_of(replay: Replay) -> object:
    """What tells one playing of some deals from another: its first microsecond times."""
    return replay.match.game.commit, replay.asked[0] if replay.asked else replay.match.seal


def compare_versions(paths: tuple[str, str], first: Replay, second: Replay) -> Versions:
    """A file that was cut short does not differ from the whole by what it lacks."""
    differences = []
    for part in Part:
        for one, other in zip_longest(_lines(first, part), _lines(second, part)):
            if one is not None and other is not None and one[1].split() == other[1].split():
                continue
            if (one or first.match.seal) and (other or second.match.seal):
                differences.append(DifferingLines(part, (_shown(one), _shown(other))))
            break
    return Versions(paths, differences, playing_of(first) == playing_of(second))


def _lines(replay: Replay, part: Part) -> Iterator[_Line]:
    """The hashes and what follows the seal are left out, since they follow from the rest."""
    last = replay.last_line if replay.discrepancy is None else len(replay.text)
    for number, line in numbered_lines(replay.text):
        word, kind = [*line.split(None, 2), ""][:2]
        if number > last or word == "seal":
            return
        found = _NOTES.get(kind, Part.OTHER) if word == "~" else Part.PLAY
        if found == part and word not in ("mtlog", "digest"):
            yield number, line


def _shown(line: _Line | None) -> _Line | None:
    return line and (line[0], printable(line[1][:200]))
