"""Keeps each bot of a results file to one program, from run to run.

A bot's key is its name in a tournament, and its role in a comparison.
"""

import os
import re
import shlex
from collections.abc import Callable, Mapping
from contextlib import suppress

from msgspec import convert, structs

from mexican_train.bots.catalogue import BUILTINS
from mexican_train.referee.common.timestamps import timestamp
from mexican_train.referee.programs.folders import FINGERPRINT_DIGITS, fingerprint_of_files
from mexican_train.referee.programs.found_bot import FoundBot
from mexican_train.referee.programs.program import Program, ProgramKind, fingerprint_of, in_words
from mexican_train.referee.results import earlier
from mexican_train.referee.results.records import Add, BotSettings, ProgramRecord
from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.results.waiting import newest
from mexican_train.referee.system.shell import quoted, relative
from mexican_train.referee.table.trial import recognised


def settings_of(bot: FoundBot, stored: BotSettings | None = None) -> BotSettings:
    """A bot's settings, in a form that can be held against those that are `stored` for it."""
    if stored is None:
        return convert(bot.settings(), BotSettings)
    settings = convert(earlier.settings_in_form_of(stored, bot), BotSettings)
    # Which Python runs a script depends on how the referee was installed.
    was, now = (re.sub(r"^python[\d.]* ", "python ", each.bot) for each in (stored, settings))
    return structs.replace(settings, bot=stored.bot) if was == now else settings


def as_recorded(
    results: ResultsFile, bots: Mapping[str, FoundBot], *, is_confined: bool
) -> dict[str, FoundBot]:
    """Each bot with the fingerprint under which it has played, if it is still that bot.

    One whose data has changed is run, to see what it does with that, unless it `is_confined` now
    or was in the record.
    """
    is_confined = is_confined or results.conditions().sandbox is not None
    found = dict(bots)
    known: dict[object, FoundBot] = {}
    for key, bot in bots.items():
        if (record := results.facts.programs.get(key)) and bot.program.home:
            # A bot in several seats is tried once.
            mark = bot.program._replace(name=""), str(record)
            if mark not in known:
                known[mark] = _as_in(record, bot, results.path, is_confined)
            same = known[mark].renamed(bot.name)
            found[key] = bot._replace(program=same.program, notes=same.notes, changed=same.changed)
    return found


def _as_in(record: ProgramRecord, bot: FoundBot, path: str, is_confined: bool) -> FoundBot:
    def words(description: str) -> list[str]:
        """A path in it is short or whole, by whether its file was there."""
        with suppress(ValueError):
            return [w if "=" in w else os.path.basename(w) for w in shlex.split(description)]
        return [description]

    if not bot.entry and words(record.program) != words(bot.program.description):
        return bot
    was, until = earlier.listing_of(record, bot), os.path.getmtime(newest(os.path.realpath(path)))
    found = recognised(bot, record.fingerprint, was, is_confined=is_confined, until=until)
    return found if found.changed else earlier.as_it_played(record, found, path)


def changes(
    results: ResultsFile, stored: Mapping[str, BotSettings], bots: Mapping[str, FoundBot]
) -> list[str]:
    """A clause for each bot whose files are not those that played. `stored` has their settings."""
    # By fingerprint, so that a bot in several seats is named once.
    found: dict[str, str] = {}
    for key, bot in bots.items():
        record, was = results.facts.programs.get(key), stored.get(key)
        fingerprint = (was and was.fingerprint) or (record and record.fingerprint)
        if fingerprint not in (None, bot.fingerprint):
            found.setdefault(bot.fingerprint, _change_in_words(bot, record))
    return list(found.values())


def _change_in_words(bot: FoundBot, record: ProgramRecord | None) -> str:
    pinned = record and record.revision
    if bot.program.working and pinned and pinned != bot.program.text:
        again = quoted(pinned if "/" in bot.name else f"{bot.name}={pinned}")
        return f"{bot.name} has changed, and was {again}"
    if bot.changed:
        return f"the files of {bot.name} have changed ({in_words(bot.changed)})"
    if record and bot.entry is None:
        return f"{bot.name} was `{record.program}` and is now `{bot.program.description}`"
    return f"the files of {bot.name} have changed"


def record_programs(
    results: ResultsFile,
    bots: Mapping[str, FoundBot],
    programs: Mapping[str, Program],
    notice: Callable[[str], None],
) -> None:
    """Keep the hash of each file, so that a later run can name what has changed.

    `programs` has those that have been built.
    """
    records = dict(results.facts.programs)
    for key, bot in bots.items():
        (files, nearby, writes), description = bot.listing(), bot.program.description
        # Release 0.1 kept no record at first, so a founder that has none may be older.
        is_new = key not in results.settings.bots or not results.count()
        new = ProgramRecord(description, "", {}, {}, entered=timestamp() if is_new else None)
        record = records[key] = structs.replace(
            earlier.carried_over(records.get(key, new)),
            fingerprint=bot.fingerprint,
            files=dict(files),
            nearby=dict(nearby),
            writes=list(writes),
        )
        if bot.program.working:
            record.revision = bot.program.text
        if (program := programs.get(key)) and program.kind == ProgramKind.ENTRY:
            build = fingerprint_of({relative(p, program.directory): h for p, h in program.watched})
            if record.build not in (None, build):
                notice(
                    f"{bot.name} was built again from the same files, and came out "
                    "differently. If its tools or dependencies have changed, use another --db."
                )
            record.program, record.build = program.description, build
        elif program and played_otherwise(results, key, bot):
            # Only a league can take a new version, and an upgrade must stop no competition.
            notice(
                f"{bot.name} has games in {results.path} from a release of mt-referee in "
                "which it played differently. They count together with any new ones."
            )
            record.spans_editions = True
        elif program:
            record.edition = _edition(program)
    results.set_fact("programs", records)


def played_otherwise(results: ResultsFile, key: str, bot: FoundBot) -> bool:
    """Whether the bot is a built-in that has games in the file from another of its editions."""
    record = results.facts.programs.get(key)
    if (record.edition if record else 1) == _edition(bot.program):
        return False
    return any(bot.name in game.names for game in results.games())


def _edition(program: Program) -> int:
    return BUILTINS[program.text].edition if program.kind == ProgramKind.BUILTIN else 1


def fingerprint_shown(results: ResultsFile, version: str) -> str | None:
    """What `check` prints for the files of a tournament's version. A built-in has none."""
    hashes, record = results.plan.bots[version].sha256, results.facts.programs.get(version)
    if record is None:
        return None
    own = fingerprint_of_files(record.files, is_entry=True)
    return own if record.build or own in hashes else fingerprint_of_files(record.files, False)


def short_fingerprint(fingerprint: str | None) -> str:
    """For a person to compare. The prefix keeps a spreadsheet from taking it for a number."""
    return f"fp-{fingerprint[:FINGERPRINT_DIGITS]}" if fingerprint else ""


def entered_on(results: ResultsFile, version: str) -> str | None:
    """None for a founding entrant of an earlier release, which noted no date."""
    plan, record = results.plan, results.facts.programs.get(version)
    dates = [each.date for each in plan.changes if version in each.joined]
    dates += [each.date for each in plan.rulings if isinstance(each, Add) and each.bot == version]
    return dates[0] if dates else record.entered if record else None


def stored_result_notice(results: ResultsFile) -> str:
    """For a run that has no game to play."""
    notice = f"{results.path} has all of its games already, so this result is a stored one."
    return notice + earlier.caveat(results.settings.bots)
