"""Works out what BOT arguments mean, and sets each bot up. Every command starts here."""

import os
import re
import shlex
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, TypeVar

from mexican_train.bots.catalogue import SUMMARIES
from mexican_train.engine.errors import InputError
from mexican_train.protocol.messages import SetOption, check_option
from mexican_train.protocol.transcript import Player
from mexican_train.referee.common.game_options import NO_CLOCKS, Clocks
from mexican_train.referee.common.seat_names import find_seats
from mexican_train.referee.programs import earlier
from mexican_train.referee.programs.command import (
    MANIFEST,
    NoSuchBot,
    is_entry,
    is_runner,
    locate,
    missing_files,
    remote_runner,
    with_option_files,
)
from mexican_train.referee.programs.found_bot import MAX_BOTS, FoundBot
from mexican_train.referee.programs.interpreters import NEEDS_BUILDING, own_venv, which
from mexican_train.referee.programs.names import NAMED, naming_of, numbered, told_apart
from mexican_train.referee.programs.outputs import lfs_notes
from mexican_train.referee.programs.program import MAX_NAME, Program, ProgramKind, fingerprint_of
from mexican_train.referee.programs.settle import MAX_NEARBY, Listing, is_shared, settle, with_data
from mexican_train.referee.system.shell import as_listed, has_folder, quoted, split

if TYPE_CHECKING:
    from mexican_train.referee.programs.entries import Entry

_EVERY_BOT = "*"


def seats_named(
    flag: str, target: str, programs: Sequence[Program], shared: Sequence[str] = ()
) -> list[int]:
    """The seats that a flag's BOT means. `shared` has the names before they were told apart."""
    names, texts = [each.name for each in programs], [each.text for each in programs]
    try:
        return find_seats(target, names, [shared or names, texts])
    except InputError as error:
        raise InputError(f"{flag}: {error}") from None


def set_up(
    programs: Sequence[Program], shared: Sequence[str], options: Iterable[str], clocks: Clocks
) -> list[Program]:
    """Give each bot the options and the clock that name it."""
    bots = list(programs)
    names = [program.name for program in programs]

    def seats_of(flag: str, target: str) -> list[int]:
        if target == _EVERY_BOT and target not in (*names, *shared):
            return [seat for seat, program in enumerate(programs) if not program.is_person]
        seats = seats_named(flag, target, programs, shared)
        for seat in seats:
            if programs[seat].is_person:
                lacks = "options" if flag == "--option" else "clock"
                raise InputError(f"{names[seat]} is a person, and has no {lacks}")
        return seats

    for target, option in map(_read_option, options):
        for seat in seats_of("--option", target):
            bot = bots[seat]
            if target == _EVERY_BOT and target not in names:
                bots[seat] = bot._replace(options_if_offered=(*bot.options_if_offered, option))
            else:
                bots[seat] = bot._replace(options=(*bot.options, option))
    for whose, clock in clocks.own:
        flag = "--movetime" if clock.increment is None else "--time"
        for seat in [whose] if isinstance(whose, int) else seats_of(flag, whose):
            bots[seat] = bots[seat]._replace(clock=None if clock == clocks.table_clock else clock)
    for target in clocks.untimed:
        for seat in seats_of("--no-clock", target):
            bots[seat] = bots[seat]._replace(untimed=True)
    for target in clocks.debugged:
        for seat in seats_of("--wait-for-debugger", target):
            bots[seat] = bots[seat]._replace(untimed=True, awaits_debugger=True)
    return bots


def _read_option(text: str) -> tuple[str, SetOption]:
    left, equals, value = text.partition("=")
    target, colon, name = left.rpartition(":")
    if not (equals and colon and target and name):
        raise InputError(f"--option takes BOT:NAME=VALUE, such as 0:Depth=5, not {text!r}")
    try:
        return target, check_option(SetOption(name, value))
    except ValueError as error:
        raise InputError(f"{error}, unlike {text[:100]!r}") from None


#: How many of the `@` in a BOT are tried as the start of a revision.
_MOST_CUTS = 8
_VARIABLE = re.compile(r"[A-Z_][A-Z0-9_]*")
_Item = TypeVar("_Item")


def find_bots(
    arguments: Sequence[str],
    options: Iterable[str] = (),
    directory: str | None = None,
    *,
    people: bool = False,
    clocks: Clocks = NO_CLOCKS,
) -> list[FoundBot]:
    """Settle each `BOT` or `name=BOT`, as typed in `directory`, without running any of its code.

    Each gets a name of its own with its options and clock. `human` is refused unless the caller
    can seat `people`. One error names every argument that cannot be used.
    """
    if len(arguments) > MAX_BOTS:
        raise InputError(f"a tournament takes up to {MAX_BOTS} bots, not {len(arguments)}")
    directory = os.path.abspath(directory or ".")

    def find(argument: str) -> FoundBot:
        bot = _find(argument, directory)
        if bot.program.is_person and not people:
            raise InputError("human takes a seat only in `play` and `resume`; give a bot")
        return bot

    def settled(bot: FoundBot) -> FoundBot:
        program = with_option_files(bot.program, [directory, os.getcwd()])
        return _settled(bot._replace(program=program), directory)

    distinct = dict.fromkeys(arguments)
    by_argument = dict(zip(distinct, _for_each(find, distinct), strict=True))
    bots = [by_argument[argument] for argument in arguments]
    namings = list(map(naming_of, bots))
    shared = [naming.name for naming in namings]
    old_names = numbered(list(map(earlier.first_name, bots, shared)))
    bots = list(map(FoundBot.renamed, bots, told_apart(bots, namings)))
    programs = set_up([bot.program for bot in bots], shared, options, clocks)
    bots = [
        bot._replace(program=program, old_name=old_name)
        for bot, program, old_name in zip(bots, programs, old_names, strict=True)
    ]
    return _for_each(settled, bots)


def _for_each(work: Callable[[_Item], FoundBot], items: Iterable[_Item]) -> list[FoundBot]:
    """One error has the problems of them all."""
    bots, problems = [], []
    for item in items:
        try:
            bots.append(work(item))
        except InputError as error:
            problems += str(error).split("\n")
    if problems:
        raise InputError("\n".join(dict.fromkeys(problems)))
    return bots


def find_again(
    text: str, player: Player, directory: str, given: Sequence[tuple[str, str]] | None = None
) -> FoundBot:
    """Settle a BOT for a seat of a transcript, which gives its name and set-up. The files of its
    options are looked for, unless they are `given`."""
    found = _find_unnamed(text, directory)
    program = found.program.set_up_as(player)._replace(given=tuple(given or ()))
    if given is None:
        program = with_option_files(program, [directory])
    elif found.revision:  # Each machine has its own copy of a revision's files.
        own = with_option_files(program, []).given
        inside = {value: path for value, path in own if path.startswith(program.directory + os.sep)}
        program = program._replace(given=tuple((dict(given) | inside).items()))
    return _settled(found._replace(program=program), directory)


def _settled(bot: FoundBot, directory: str) -> FoundBot:
    program = with_data(bot.program) if bot.entry else settle(bot.program, directory)
    if bot.entry and program.data:
        files = Listing.of(program).files
        program = program._replace(fingerprint=fingerprint_of(files, bot.entry.sha256))
    bot = bot._replace(program=program)
    return bot._replace(notes=tuple(_notes(bot, directory)))


def _find(argument: str, directory: str) -> FoundBot:
    named = NAMED.fullmatch(argument)
    if named is None or _is_a_path(argument, directory, holding="="):
        return _find_unnamed(argument, directory)
    name, text = named.groups()
    if _sets_a_variable(name, text, directory):
        return _find_unnamed(argument, directory)
    if len(name) > MAX_NAME or not name.isprintable():
        raise InputError(f"a bot's name is one printable word of up to {MAX_NAME} characters")
    try:
        return _find_unnamed(text, directory).renamed(name)._replace(is_named=True)
    except NoSuchBot as error:
        if not (_VARIABLE.fullmatch(name) or " " in text):
            raise
        command = f"env {argument}" + " COMMAND" * (" " not in text)
        raise InputError(f"{error}\nTo set a variable, write {quoted(command)}.") from None


def _sets_a_variable(name: str, text: str, directory: str) -> bool:
    """Whether `NAME=value command` is meant as a shell would take it, and not as `name=BOT`."""
    try:
        value, *rest = split(text)
    except ValueError:
        return False
    if not (rest and _VARIABLE.fullmatch(name)) or NAMED.fullmatch(value):
        return False
    if _is_a_path(text, directory):
        return False
    path = os.path.join(directory, os.path.expanduser(value))
    if not (which(value, directory) or os.path.isfile(path)):
        return True
    if is_runner(value) or not _is_a_bot(shlex.join(rest), directory):
        return False
    if not _is_a_bot(value, directory):
        return True
    raise InputError(
        f"'{name}={text}' could set a variable or name a bot; "
        f"write 'env {name}={text}', or a name in small letters"
    )


def _is_a_bot(text: str, directory: str) -> bool:
    try:
        _find_unnamed(text, directory)
    except InputError:
        return False
    return True


def _is_a_path(text: str, directory: str, holding: str = "") -> bool:
    """Whether it is one that exists, alone or with a revision."""
    return any(holding in path and _exists(path, directory) for path in [text, *dict(_cuts(text))])


def _exists(path: str, directory: str) -> bool:
    whole = os.path.join(directory, os.path.expanduser(path))
    return os.path.exists(whole) or (has_folder(path) and is_hand_in(whole))


def names_a_hand_in(bots: Iterable[str], directory: str = "") -> bool:
    """A command that is given such a BOT confines its bots, unless it has `--no-sandbox`."""
    paths = [each for text in bots for each in (text, text.partition("=")[2]) if has_folder(each)]
    return any(is_hand_in(os.path.join(directory, os.path.expanduser(each))) for each in paths)


def trust_flags(bots: Iterable[str], is_confined: bool, directory: str = "") -> list[str]:
    """What a printed command needs, to run these BOTs as freely as they ran."""
    return ["--no-sandbox"] if not is_confined and names_a_hand_in(bots, directory) else []


def is_hand_in(path: str) -> bool:
    """Whether it means one person's part of a download, as `download.zip/Ann_Lee` does."""
    if os.path.lexists(path) or not is_entry(os.path.dirname(path)):
        return False
    from mexican_train.referee.programs.downloads import holder_of

    return holder_of(path) is not None


def _cuts(text: str) -> list[tuple[str, str]]:
    """Each way to read it as a path and a revision, since either may hold an `@`."""
    places = [at for at in range(1, len(text) - 1) if text[at] == "@" and "\0" not in text]
    return [(text[:at], text[at + 1 :]) for at in places[:_MOST_CUTS]]


def _find_unnamed(text: str, directory: str) -> FoundBot:
    cuts = _cuts(text)
    first = text.split()[0] if cuts else ""
    is_program = "@" in first and (_exists(first, directory) or which(first, directory))
    if not cuts or is_program or _exists(text, directory):
        return _find_as_it_is(text, directory)
    if present := [cut for cut in cuts if _exists(cut[0], directory)]:
        return _find_revision(*present[-1], directory)
    try:
        return _find_as_it_is(text, directory)
    except NoSuchBot as error:
        # The working tree may no longer have it.
        causes = []
        for path, revision in cuts:
            try:
                return _find_revision(path, revision, directory)
            except InputError as cause:
                causes.append(str(cause))
        raise NoSuchBot("\n".join([str(error), *causes[: "@" in first]])) from None


def _find_revision(path: str, revision: str, directory: str) -> FoundBot:
    from mexican_train.referee.programs.revisions import read_revision

    read = read_revision(path, revision.strip(), directory)
    try:
        program, entry, *_ = _find_as_it_is(read.copy, directory)
    except InputError as error:
        raise InputError(str(error).replace(read.copy, f"{path}@{revision}")) from None
    working = os.path.dirname(read.working)
    if entry and os.path.isdir(read.copy):
        working = read.working + entry.folder.removeprefix(read.copy)
        entry = entry._replace(path=read.working, working=working)
        program = program._replace(source=read.working)
    return FoundBot(program._replace(text=read.pinned, working=working), entry, revision=read)


def read_entry_or_hand_in(path: str, shown: str) -> "Entry":
    from mexican_train.referee.programs.entries import read_entry

    try:
        return read_entry(path, shown)
    except InputError:
        from mexican_train.referee.programs.downloads import read_hand_in

        if entry := read_hand_in(path, shown):
            return entry
        raise


def _find_as_it_is(text: str, directory: str) -> FoundBot:
    path = as_listed(os.path.normpath(os.path.join(directory, os.path.expanduser(text))))
    if os.path.basename(path) == MANIFEST and os.path.isfile(path):
        raise InputError(f"{text} is an entry's manifest; give its folder")
    if not (text.strip() and (is_entry(path) or (has_folder(text) and is_hand_in(path)))):
        try:
            return FoundBot(locate(text, directory))
        except NoSuchBot:
            if text == text.strip():
                raise
            return _find_unnamed(text.strip(), directory)
    on_path = None if has_folder(text) or is_runner(text) else which(text, directory)
    rival = f"builtin:{text}" if text.lower() in SUMMARIES else on_path
    try:
        entry = read_entry_or_hand_in(path, text)
    except InputError:
        if rival is None:
            raise
        return FoundBot(locate(text, directory))
    if rival is not None:
        raise InputError(f"{text} could be the folder here or {rival}; write ./{text} or {rival}")
    program = Program(
        "", text, ProgramKind.ENTRY, (), directory, source=entry.path, home=entry.folder
    )
    return FoundBot(program._replace(fingerprint=entry.sha256, entry_sha256=entry.sha256), entry)


def _notes(bot: FoundBot, directory: str) -> Iterable[str]:
    program, entry, name, text = bot.program, bot.entry, bot.name, bot.program.text
    yield from missing_files(program)
    yield from lfs_notes(program.home, bot.files(), name)
    is_full = len(program.nearby) + len(program.data) >= MAX_NEARBY
    if entry is None and program.watched and (is_full or is_shared(program.home)):
        yield f"{name} lies among many files, so only those that it names are sure to be watched."
    if entry is not None:
        venv = own_venv([entry.working or entry.folder])
        is_provided = venv or "VIRTUAL_ENV" in os.environ or entry.recipe.build
        if "requirements.txt" in entry.files and not is_provided:
            yield (
                f"The requirements.txt of {name} is not installed for you. If it lacks a package, "
                "install them in a virtual environment, and activate that."
            )
    elif tool := remote_runner(program):
        yield f"The referee cannot see what {tool} runs, so it will not notice a change to {name}."
    elif program.kind == ProgramKind.COMMAND and not program.watched:
        yield f"The referee found no files of {name}, so it will not notice a change to it."
    elif program.kind == ProgramKind.FILE:
        if text.lower() in SUMMARIES:
            yield f"{text} is the file here. For the built-in, write builtin:{text}."
        other = None if has_folder(text) else which(text, directory)
        if other and not os.path.samefile(other, program.source):
            yield f"{text} is the file here, not {other}. Write ./{text} to say so."
        built = os.path.getmtime(program.source)
        for source in (program.source.removesuffix(".exe") + suffix for suffix in NEEDS_BUILDING):
            if os.path.isfile(source) and os.path.getmtime(source) > built + 1:
                yield f"{text} is older than {os.path.basename(source)}; did you build it?"
    if bot.revision and bot.revision.untracked:
        yield f"{name} plays without {bot.revision.untracked}, which git does not track."
