"""Tells the files that are no part of any bot: what tools and the referee itself leave."""

import os
import re
from collections.abc import Iterable
from hashlib import sha256

from mexican_train.referee.programs.program import in_words
from mexican_train.referee.system.files import state_home
from mexican_train.referee.system.shell import slashed
from mexican_train.referee.system.shortage import raise_if_shortage
from mexican_train.referee.system.streams import was_redirected_to

_MAX_CODE = 1 << 20
#: These change when nobody has edited the bot.
_IGNORED = re.compile(
    r"(?s)\.(git|hg|svn|idea|vscode|DS_Store|(mypy|pytest|ruff)_cache)|__pycache__|__MACOSX|\._.*"
    r"|(?i:thumbs\.db|desktop\.ini)|nohup\.out|.*(~|\.swp|\.log|\.mtlog(\.gz)?|\.db-builds)"
)
_NAME = re.compile(r"(?s).*\.mtlog(\.gz)?|\.mt-referee-\w+\.tmp")
_SIDE_FILE = re.compile(r"-(wal|shm|journal|lock|spare|spare-next)$")
#: How each kind begins, in every release. A spreadsheet that saves a CSV drops its quotes.
_START = (
    rb"(\xef\xbb\xbf)?(\s*#[^\n]*\n)*+\s*mtlog \d"
    rb'|(\xef\xbb\xbf)?"?(name\W+place\W+games|role\W+name\W+verdict|generation\W+trial)"?[,;]'
    rb"|<!DOCTYPE html>\s+<!-- [^\n]* written by mt-referee\. -->"
    rb'|\{\s+("beacon": [^\n]*\s+)?"mt_referee_commitment":'
)
#: A suite, and the choices that `export` writes. A bot may use either as its book.
_START_OF_DATA = (
    rb'(\xef\xbb\xbf)?(\s*#[^\n]*\n)*+\s*mtsuite \d|\{"version":\d+,"game":[^,]*,"player":'
)
_SEED = re.compile(rb'^Seed: |"seed": "')
LFS_POINTER = re.compile(
    rb"version https://(?:git-lfs|hawser)\.github\.com/spec/v1\r?\n(?:ext-.*\n)*"
    rb"oid sha256:([0-9a-f]{64})\r?\n"
)


def is_ignored(name: str) -> bool:
    return _IGNORED.fullmatch(name) is not None


def is_output(path: str) -> bool:
    """Whether it is a results file, transcript, CSV, page, commitment, roster or gradebook."""
    is_private = os.path.isfile(path) and os.path.exists(private_note(path))
    is_known = is_private or _NAME.fullmatch(os.path.basename(path))
    return bool(is_known or re.match(_START, head(path, 1024))) or is_results_file(path)


def private_note(path: str) -> str:
    """Where it is noted that a file is a roster or a gradebook, which its text need not show."""
    name = sha256(os.fsencode(os.path.realpath(path))).hexdigest()[:24]
    return os.path.join(state_home(), "private", name)


def lfs_notes(folder: str, names: Iterable[str], bot: str) -> list[str]:
    """A sentence, if Git LFS has left pointers in place of some files. The bot may not need them,
    as with the data that it was trained on, so this is a cause only once it has failed."""
    found = [name for name in names if LFS_POINTER.match(head(os.path.join(folder, name), 1024))]
    note = (
        f"{bot} has only a Git LFS pointer in place of {in_words(sorted(found))}. "
        "Run `git lfs pull`, and hand in the files themselves."
    )
    return [note] if found else []


def is_saved_output(path: str) -> bool:
    """Whether it is output of the referee's that could have been saved for a bot to read."""
    return was_redirected_to(path) or is_export(path)


def is_saved_seed(path: str) -> bool:
    """Whether a shell has saved output of ours there that gives a seed, as text or as JSON."""
    if not was_redirected_to(path) or is_export(path):
        return False
    with open(path, "rb") as file:
        return any(map(_SEED.search, file))


def is_export(path: str) -> bool:
    return re.match(_START_OF_DATA, head(path, 1024)) is not None


def is_ours(path: str) -> bool:
    return is_output(path) or is_saved_output(path)


def mentions(code: Iterable[str], name: str) -> bool:
    """Whether any of the `code` spells a file's name, its top folder, or a pattern for it."""
    folder, base = os.path.split(name)
    forms = [re.escape(base)] + [rf"\b{re.escape(slashed(folder).split('/')[0])}\b"] * bool(folder)
    if suffix := os.path.splitext(base)[1]:
        forms.append(rf"[*}}\"']{re.escape(suffix)}[\"']")
    pattern = re.compile(os.fsencode("|".join(forms)))
    return any(pattern.search(head(path, _MAX_CODE)) for path in code)


def is_results_file(path: str) -> bool:
    """Or one of its side files."""
    start = head(_SIDE_FILE.sub("", path), 72)
    return start.startswith(b"SQLite format 3") and start[68:] == b"MTRF"


def head(path: str, size: int) -> bytes:
    """The start of a file. What is no file, or cannot be read, has none."""
    try:
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return file.read(size)
    except OSError as error:
        raise_if_shortage(error)
    return b""
