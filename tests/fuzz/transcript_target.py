"""What must hold for any file given to `replay`."""

import json
import re
from contextlib import suppress
from hashlib import sha256
from unittest.mock import patch

from mexican_train.engine.errors import InputError
from mexican_train.referee.common.files import decode
from mexican_train.referee.replay import verdict as verdicts
from mexican_train.referee.reports.position_report import pasted_report, report
from mexican_train.referee.reports.timing import times
from mexican_train.referee.reports.verdict_report import excerpt_lines, fault_lines, one_line
from mexican_train.referee.transcripts.pasted_position import PastedPosition
from tests.replay.logs import stored

#: Files that once broke `check_file`.
FINDS = [b"position seat 0 round 1 hand 5(4 counts 3,3 trains -/-/- owed -"]
WHOLE = stored("forfeits")


def check_file(data):
    """A file is refused with an InputError or gets a verdict, and can then be looked into.

    It verifies only if its seal is right, and nothing that is printed of it is a control character.
    Returns what the file came to.
    """
    try:
        text = decode(data, "game")
        with patch.object(verdicts, "read_log", lambda path: text):
            verdict = verdicts.Verdict("game")
    except verdicts.IsExcerpt as found:
        return check_excerpt(found.excerpt)
    except verdicts.IsPosition as found:
        with suppress(InputError):
            pasted_report(PastedPosition("game", found.text, None, ()), "6-1@m")
        return "position"
    except InputError as error:
        message = str(error)
        # A typed game's further errors each begin a line.
        assert re.sub(r"\n(?=line [0-9]+: )", "", message).isprintable()
        return "refused"
    json.dumps(verdict.as_json())
    lines = [one_line(verdict)]
    assert verdict.status != "failed" or verdict.discrepancy.line >= 1
    if verdict.replay is not None:
        lines += fault_lines(verdict.replay, None) + times(verdict.replay, None)[0]
        if verdict.status in ("verified", "aborted"):
            assert verdict.match.seal == seal_of(verdict.replay.text)
    if verdict.moments:
        lines += report(verdict, len(verdict.moments) - 1, None, "6-5@m")[0]
        lines += report(verdict, len(verdict.moments) // 2, 0, "end")[0]
    assert all(line.isprintable() for line in lines)
    return str(verdict.status)


def check_excerpt(excerpt):
    excerpt.check_against("whole", WHOLE)
    assert all(line.isprintable() for line in excerpt_lines(excerpt))
    return "excerpt"


def seal_of(text):
    lines = [line.strip() for line in re.split("(?m)^[^\\S\n]*seal", text)[0].split("\n")]
    lines = [line if line.startswith(("~", "mtlog")) else spaced(line) for line in lines if line]
    return sha256("".join(line + "\n" for line in lines).encode()).hexdigest()


def spaced(record):
    return " ".join(record.split(None, 1) if record.startswith("seed") else record.split())
