"""Some lines of a transcript. They prove nothing alone, but can be held against the whole."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any, NamedTuple

from mexican_train.protocol.text import printable
from mexican_train.protocol.transcript import TranscriptError, numbered_lines
from mexican_train.referee.transcripts.mail import ELISION, TRANSCRIPT_LINE

MAX_EXCERPT = 1 << 20

#: What `replay`, `grep -n` and `cat -n` put before a line.
_NUMBERING = re.compile(r"[0-9]+(?: \| |\t|[-:](?=[~a-z]|[0-9]+:[0-9]))")
# A typed game has `hand`, `round`, `rules` and `players` lines too, but none of these.
_TELLING = re.compile(r"~|[0-9]+:[0-9]+ |roundover|gameover|yard|commit|digest|seal")


class Quotation(NamedTuple):
    """How an excerpt compares with a whole transcript."""

    #: The whole transcript's path.
    of: str
    #: How many of the excerpt's lines it has, in their order, before any that it lacks.
    matched: int
    #: Its first and last line among those, and how many lines between them were left out.
    first: int = 0
    last: int = 0
    left_out: int = 0
    #: The number and text of the excerpt's first line that it lacks, and its own nearest line.
    wrong: tuple[int, str] | None = None
    nearest: tuple[int, str] | None = None


def is_excerpt(text: str) -> bool:
    if next(numbered_lines(text), (0, ""))[1].startswith("mtlog"):
        return len(text) <= MAX_EXCERPT and ELISION.search(text) is not None
    lines = [_plain(line) for _, line in numbered_lines(text[:MAX_EXCERPT])]
    return any(TRANSCRIPT_LINE.match(line) and _TELLING.match(line) for line in lines)


class Excerpt:
    def __init__(self, path: str, text: str) -> None:
        if len(text) > MAX_EXCERPT:
            raise TranscriptError("it has no `mtlog` line, and is too long for an excerpt")
        self.path = path
        #: Each line's number and words, then the lines below it that mail may have wrapped off.
        self.lines: list[tuple[int, list[str]]] = []
        for number, line in numbered_lines(text):
            line = _plain(line)
            if TRANSCRIPT_LINE.match(line):
                self.lines.append((number, [line]))
            elif self.lines and number == self.lines[-1][0] + len(self.lines[-1][1]):
                self.lines[-1][1].append(line)
        #: Set by `check_against`.
        self.quotation: Quotation | None = None

    @property
    def matches(self) -> bool | None:
        return self.quotation and self.quotation.wrong is None

    def check_against(self, path: str, text: str) -> None:
        """Keep the comparison with this transcript, unless another had more of the lines."""
        found = self._quotation(path, [(at, _plain(line)) for at, line in numbered_lines(text)])
        if self.quotation is None or found.matched > self.quotation.matched:
            self.quotation = found

    def as_json(self) -> dict[str, Any]:
        found = self.quotation and self.quotation._asdict() | {"matches": self.matches}
        return {"transcript": self.path, "verified": False, "status": "excerpt", "excerpt": found}

    def _quotation(self, path: str, whole: Sequence[tuple[int, str]]) -> Quotation:
        readings = [
            {" ".join(pieces[:count]) for count in range(1, min(len(pieces), 50) + 1)}
            for _, pieces in self.lines
        ]
        end = 0
        for matched, wanted in enumerate(readings):
            at = next((at for at in range(end, len(whole)) if whole[at][1] in wanted), None)
            if at is None:
                number, (line, *_) = self.lines[matched]
                wrong = number, printable(line[:200])
                return Quotation(path, matched, wrong=wrong, nearest=_nearest(line, whole[end:]))
            end = at + 1
        # A short line may occur earlier too, so go back from the end for the tightest span.
        start = end
        for wanted in reversed(readings):
            start = next(at for at in range(start - 1, -1, -1) if whole[at][1] in wanted)
        count = len(readings)
        return Quotation(path, count, whole[start][0], whole[end - 1][0], end - start - count)


def _nearest(line: str, following: Sequence[tuple[int, str]]) -> tuple[int, str] | None:
    first_word = line.partition(" ")[0] + " "
    alike = {text[:200]: at for at, text in following[::-1] if text.startswith(first_word)}
    close = get_close_matches(line[:200], list(alike)[-50:], n=1, cutoff=0.5)
    return (alike[close[0]], printable(close[0])) if close else None


def _plain(line: str) -> str:
    numbering = _NUMBERING.match(line)
    return " ".join(line[numbering.end() if numbering else 0 :].split())
