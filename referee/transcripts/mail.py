"""Takes a game out of the message that it came in, and undoes what mail does to its lines."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from mexican_train.engine.errors import InputError
from mexican_train.referee.common.files import decode

#: No message is larger than this, though a transcript by itself may be.
_MAX_CHARACTERS, _MAX_LINES = 16 << 20, 200_000
_MAX_HEADERS = 1 << 16

_ENCODED = re.compile(r"^Content-Transfer-Encoding: *(?:quoted-printable|base64)", re.I | re.M)
_QUOTING = re.compile(r"^[\s>]*")
_UNQUOTED_START = re.compile(r"(?:\s*+#[^\n]*+)*+\s*+mtlog")
_GAME_INSIDE = re.compile(r"^[> \t]*+mtlog [0-9]|^[ \t]*+>.*[0-9][-|/][0-9]", re.MULTILINE)
_FIRST_LINE = re.compile(r"mtlog [0-9]+")
_SEAL = re.compile(r"seal\s+[0-9a-f]{64}")
_WRAPPED_RULES = re.compile(r"^[>\s]{0,20}rules set .{0,150}\n(?![>\s]*seed )", re.MULTILINE)
_TILE = re.compile(r"[0-9][-|/][0-9]")
#: A line that stands for lines which were left out.
ELISION = re.compile(r"^[^\S\n]*[\[(<]?(?:\.\.\.+|\u2026|snip)[\])>]?[^\S\n]*$", re.MULTILINE)
#: How each line of a transcript begins. What people write around one does not begin so.
TRANSCRIPT_LINE = re.compile(
    r"~ [a-z-]+ |~ signature$"
    r"|[0-9]+:[0-9]+\s+(?:aborted|[a-z]+\s+[0-9]+(?:$|\s))"
    r"|(?:mtlog|players|hand|round|roundover)\s+[0-9]+(?:$|\s+(?:[0-9]|engine|end))"
    r"|(?:rules\s+set|gameover\s+totals|seed)\s"
    r"|(?:yard|commit|digest|seal)(?:$|\s+(?:[0-9a-f]{8}|[0-9]+-|-$))"
)


class Received(NamedTuple):
    #: The game. Each line has the number that it had in the message, once that was decoded.
    text: str
    #: The numbers of the lines around it, which are left out and so are not checked.
    left_out: tuple[int, ...] = ()
    #: The text or attachment whose lines are counted, if it had to be decoded.
    decoded: str | None = None


def unpack(text: str) -> Received:
    """Drop a greeting, a sign-off and quoting, and join a transcript's wrapped lines.

    The seal is checked against what this gives, so a wrong guess here cannot verify.
    """
    if not _ENCODED.search(text, 0, _MAX_HEADERS):
        return _game_in(text)
    if len(text) > _MAX_CHARACTERS:
        raise _past_the_limit()
    decoded = _decoded(text)
    return _game_in(decoded)._replace(decoded=None if decoded == text else decoded)


def _game_in(text: str) -> Received:
    is_wrapped = _WRAPPED_RULES.search(text, 0, 1 << 20) is not None
    last_line = text[-5000:].strip().rpartition("\n")[2].strip()
    if text.startswith("mtlog") and TRANSCRIPT_LINE.match(last_line) and not is_wrapped:
        return Received(text)
    if len(text) > _MAX_CHARACTERS or text.count("\n") > _MAX_LINES:
        if is_wrapped or (not _UNQUOTED_START.match(text) and _GAME_INSIDE.search(text)):
            raise _past_the_limit()
        return Received(text)
    depths, lines = zip(*map(_unquoted, text.split("\n")), strict=True)
    first = next((at for at, line in enumerate(lines) if _FIRST_LINE.fullmatch(line)), None)
    if first is not None:
        return _transcript(depths, lines, first, is_wrapped)
    if not any(depth and _is_evidence(line) for depth, line in zip(depths, lines, strict=True)):
        return Received(text)
    kept = [line if depth else "" for depth, line in zip(depths, lines, strict=True)]
    return Received("\n".join(kept), _numbers([at for at, d in enumerate(depths) if not d], lines))


def _past_the_limit() -> InputError:
    return InputError(
        f"a message that quotes a game may have up to {_MAX_CHARACTERS >> 20} MiB and "
        f"{_MAX_LINES:,} lines, and this has more; ask for the transcript as a file of its own"
    )


def _decoded(text: str) -> str:
    """The part of a saved message that has a transcript, or else its first plain text."""
    import email

    try:
        parts = list(email.message_from_string(text).walk())
    except RecursionError:
        return text
    payloads = [
        part.get_payload(decode=True) for part in parts if "html" not in part.get_content_type()
    ]
    texts = [decode(payload, "an attachment") for payload in payloads if isinstance(payload, bytes)]
    return next((each for each in texts if "mtlog " in each), texts[0] if texts else text)


def _transcript(
    depths: Sequence[int], lines: Sequence[str], first: int, is_wrapped: bool
) -> Received:
    kept, outside = [""] * len(lines), list(range(first))
    last = max(at for at, line in enumerate(lines) if TRANSCRIPT_LINE.match(line))
    # The index of the transcript's line that the line before this one was part of, if any.
    previous: int | None = None
    is_sealed = False
    for at in range(first, len(lines)):
        line, is_reply = lines[at], depths[at] < depths[first]
        if not line:
            previous = None
        elif TRANSCRIPT_LINE.match(line) and not (is_reply and previous is None):
            kept[at], previous = line, at
        elif is_wrapped and previous is not None and _goes_on(kept[previous], line, is_sealed):
            kept[previous] += " " + line
        elif is_reply or is_sealed or (at > last and previous is None):
            outside.append(at)
            previous = None
        else:
            kept[at], previous = line, at  # It is damage, which the replay will report.
        is_sealed = is_sealed or (previous is not None and bool(_SEAL.match(kept[previous])))
    return Received("\n".join(kept), _numbers(outside, lines))


def _goes_on(beginning: str, line: str, is_sealed: bool) -> bool:
    """Whether a line is the wrapped end of the one before it."""
    if is_sealed:
        return beginning.startswith("~ signature") and not beginning.endswith("SIGNATURE-----")
    return not ELISION.match(line)


def _is_evidence(line: str) -> bool:
    return bool(_TILE.search(line) or TRANSCRIPT_LINE.match(line))


def _unquoted(line: str) -> tuple[int, str]:
    """How deeply a line is quoted, and its text."""
    text = _QUOTING.sub("", line)
    return line.count(">") - text.count(">"), text.rstrip()


def _numbers(indices: list[int], lines: Sequence[str]) -> tuple[int, ...]:
    # A crash can leave zeros at the end of a file, and some editors a Ctrl-Z.
    return tuple([at + 1 for at in indices if lines[at].strip("\0\x1a")])
