"""Judges several files at once, and holds them against each other."""

import os
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from mexican_train.engine.errors import InputError, NotVerified
from mexican_train.referee.replay.verdict import IsExcerpt, Verdict
from mexican_train.referee.transcripts.excerpt import Excerpt
from mexican_train.referee.transcripts.status import Status
from mexican_train.referee.transcripts.versions import Versions, compare_versions, playing_of


class Unreadable(NamedTuple):
    path: str
    error: InputError

    def as_json(self) -> dict[str, Any]:
        status = Status.FAILED if isinstance(self.error, NotVerified) else "error"
        error = str(self.error)
        return {"transcript": self.path, "verified": False, "status": status, "error": error}


Judged = Verdict | Unreadable | Excerpt | Versions


def judge_several(paths: Sequence[str], judge: Callable[[str], Verdict]) -> Iterator[Judged]:
    """Each file's verdict, where two files of one game differ, and at last the excerpts.

    Among more than two files, games that merely share their deals are not compared.
    """
    firsts: dict[object, str] = {}
    pipes: dict[str, Verdict] = {}  # Files are judged again, so that few are in memory at once.
    wholes: list[str] = []
    excerpts: list[IsExcerpt] = []
    for path in paths:
        try:
            verdict = judge(path)
        except IsExcerpt as found:
            excerpts.append(found)
            continue
        except InputError as error:
            yield Unreadable(path, error)
            continue
        yield verdict
        if (replay := verdict.replay) is None:
            continue
        wholes.append(path)
        key = replay.match.game.commit if len(paths) == 2 else playing_of(replay)
        if (first := firsts.get(key)) and (other := pipes.get(first) or judge(first)).replay:
            versions = compare_versions((first, path), other.replay, replay)
            vouched = [each.path for each in (other, verdict) if each.names_are_proved]
            yield versions._replace(vouched=vouched[0]) if len(vouched) == 1 else versions
        firsts.setdefault(key, path)
        if not os.path.isfile(path):
            pipes[path] = verdict
    for path in wholes if excerpts else ():
        replay = (pipes.get(path) or judge(path)).replay_for("an excerpt")
        for each in excerpts:
            each.excerpt.check_against(path, replay.text)
    for each in excerpts:
        yield each.excerpt if wholes else Unreadable(each.excerpt.path, each)
