"""The names and hashes that earlier releases gave to a bot, so that what they began can resume.

Results files and transcripts hold these values, so nothing here may change.
"""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import chain, combinations, islice
from typing import TYPE_CHECKING, Any

from mexican_train.protocol.transcript import Header
from mexican_train.referee.programs.names import stem_of
from mexican_train.referee.programs.outputs import is_results_file
from mexican_train.referee.programs.program import (
    Program,
    ProgramKind,
    fingerprint_of,
    hash_file,
    setup_settings,
)
from mexican_train.referee.programs.settle import paths_of
from mexican_train.referee.system.shell import has_folder, program_name, split

if TYPE_CHECKING:
    from mexican_train.referee.programs.entries import Entry
    from mexican_train.referee.programs.found_bot import FoundBot

#: Release 0.1 named a command after one of the scripts, and hashed the code.
_SCRIPTS = (".py", ".js", ".mjs", ".cjs", ".java", ".jar", ".pl", ".rb", ".sh")
_CODE = (*_SCRIPTS, ".ts", ".lua")
_LEFT_OUT = (".git", "__pycache__", ".DS_Store", "__MACOSX")
#: Later it left these out, even of what a tool had vendored.
_CLUTTER = (
    r"(?s)\.(git|hg|svn|idea|vscode|DS_Store|(mypy|pytest|ruff)_cache)|__pycache__|__MACOSX|\._.*"
    r"|(?i:thumbs\.db|desktop\.ini)|nohup\.out|.*(~|\.swp|\.log|\.mtlog(\.gz)?|\.db-builds)"
)
#: It read a zip's names as code page 437, in whichever Windows had written them.
_CODE_PAGES = ("cp850", "cp852", "cp857", "cp866", "cp932", "cp936", "cp949")
_MOST_TRIES = 5000


def first_name(bot: "FoundBot", name: str) -> str:
    """What release 0.1 called a bot whose own `name` is this, before equal names were numbered."""
    program = bot.program
    if bot.is_named or bot.entry or bot.revision:
        return name
    if program.kind != ProgramKind.COMMAND:
        return stem_of(program.source or program.text)
    scripts = [word for word in program.argv[1:] if word.endswith(_SCRIPTS)]
    first = program.text if len(program.argv) == 1 else split(program.text)[0]
    later = [word for word in scripts if word in program.text.removeprefix(first)]
    return stem_of([*later, first][0])


def first_settings(bot: "FoundBot") -> dict[str, Any]:
    """As release 0.1 stored them, which knew only of the files that a BOT names."""
    if bot.entry:
        what, hashes = bot.entry.recipe.run, [first_sha256(bot.entry)]
    else:
        what, code = _words_and_code(bot.program)
        hashes = [hash_file(os.path.normpath(path)) for path in code]
    return {"bot": what, **setup_settings(bot.program.as_player()), "sha256": hashes}


def _words_and_code(program: Program) -> tuple[str, list[str]]:
    if program.kind != ProgramKind.COMMAND:
        what = os.path.basename(program.source if program.working else program.text)
        return what, [program.source] if program.source else []
    code = [word for word in program.argv if word.lower().endswith(_CODE)]
    code = code or [program.argv[0]] * has_folder(program.text.split()[0])
    code = [word for word in code if os.path.isfile(os.path.join(program.directory, word))]
    words = [program_name(program.argv[0]), *program.argv[1:]]
    what = " ".join([os.path.basename(word) if word in code else word for word in words])
    return what, [os.path.join(program.directory, word) for word in code]


def first_sha256(entry: "Entry") -> str:
    """An entry's hash in release 0.1, which left fewer files out."""
    from mexican_train.referee.programs.folders import files_in, hash_files

    names = files_in(entry.folder, lambda item: item.name in _LEFT_OUT)
    return fingerprint_of(hash_files(entry.folder, names))


def _listings(entry: "Entry") -> Iterator[dict[str, str]]:
    """The hashes of its files, in each way in which an earlier release may have listed them."""
    from mexican_train.referee.programs.folders import files_in, hash_files, vendored_among

    tidy, vendored = set(files_in(entry.folder, _was_clutter)), vendored_among(entry.files)
    files = {n: it for n, it in entry.files.items() if n in tidy or not n.startswith(vendored)}
    # It counted the referee's CSV files, pages and the like.
    for listing in (files, hash_files(entry.folder, tidy) | files):
        yield listing
        for page in _CODE_PAGES:
            with suppress(UnicodeError):
                yield {name.encode(page).decode("cp437"): it for name, it in listing.items()}


def had_sha256(entry: "Entry", sha256: str) -> bool:
    from mexican_train.referee.programs.folders import sha256_of

    return sha256 == entry.sha256 or sha256 in map(sha256_of, _listings(entry))


def as_listed_today(files: Mapping[str, str], entry: "Entry | None") -> Mapping[str, str]:
    """The `files` that an earlier release noted, with the entry's own if it is unchanged."""
    outside = {name: each for name, each in files.items() if name.startswith("../")}
    inside = {name: each for name, each in files.items() if name not in outside}
    if entry and inside != entry.files and inside in _listings(entry):
        return {**entry.files, **outside}
    return files


def _was_clutter(item: os.DirEntry[str]) -> bool:
    if re.fullmatch(_CLUTTER, item.name):
        return True
    if not item.is_dir():
        return is_results_file(item.path)
    is_cargos = item.name == "target" and os.path.isfile(f"{item.path}/../Cargo.toml")
    return is_cargos or os.path.isfile(f"{item.path}/pyvenv.cfg")


def began_game(header: Header) -> bool:
    """Whether release 0.1 wrote a transcript. The earliest have no fingerprints either."""
    return header.tags.get("referee", "").startswith("0.1.")


def as_it_sat(bot: "FoundBot", recorded: str | None) -> "FoundBot | None":
    """The bot for a seat of such a transcript, unless it has changed. That release left a bot to
    find the files of its options by itself."""
    if recorded is None or _may_have_had(bot, recorded):
        return bot._replace(program=bot.program._replace(given=()))
    return None


def _may_have_had(bot: "FoundBot", fingerprint: str) -> bool:
    """Release 0.1 counted some of a bot's data, and not all."""
    if bot.entry:
        return had_sha256(bot.entry, fingerprint)
    paths = paths_of(bot.program)
    data = [name for name, path in paths.items() if path in dict(bot.program.data)]
    sizes = sorted(range(len(data) + 1), key=lambda size: min(size, len(data) - size))
    choices = islice(chain.from_iterable(combinations(data, size) for size in sizes), _MOST_TRIES)
    return any(bot.fingerprint_without(names, paths) == fingerprint for names in choices)
