"""Keeps each bot of a results file to one program, from run to run.

A bot's key is its name in a tournament, and its role in a comparison.
"""

import os
import re
import shlex
from collections.abc import Callable, Mapping
from typing import Any

from mexican_train.bots.catalogue import BUILTINS
from mexican_train.engine.errors import InputError
from mexican_train.referee.programs.fingerprint import fingerprint_of, in_words
from mexican_train.referee.programs.program import Program, ProgramKind
from mexican_train.referee.programs.roster import Entrant
from mexican_train.referee.programs.settle import Listing
from mexican_train.referee.results.plan import PROGRAMS_FACT, program_records, sandbox_of
from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.system.shell import quoted
from mexican_train.referee.table.trial import recognised


def settings_like(stored: Mapping[str, Any] | None, entrant: Entrant) -> dict[str, Any]:
    """A bot's settings, in the form of the release that stored it."""
    if stored is None:
        return entrant.settings()
    settings = entrant.settings() if "fingerprint" in stored else entrant.old_settings()
    if entrant.entry and stored.get("fingerprint") == entrant.fingerprint:
        settings["sha256"] = stored.get("sha256")  # It may have covered the referee's own outputs.
    # Which Python runs a script depends on how the referee was installed.
    plain = [
        re.sub(r"^python[\d.]* ", "python ", str(each.get("bot"))) for each in (stored, settings)
    ]
    return settings | {"bot": stored["bot"]} if plain[0] == plain[1] else settings


def as_recorded(
    results: ResultsFile, entrants: Mapping[str, Entrant], *, is_confined: bool
) -> dict[str, Entrant]:
    """Each bot with the fingerprint under which it has played, if it is still that bot.

    One whose data has changed is run, to see what it does with that, unless it `is_confined` now
    or was in the record.
    """
    is_confined = is_confined or sandbox_of(results) is not None
    records, found = program_records(results), dict(entrants)
    known: dict[object, Entrant] = {}
    try:
        for key, entrant in entrants.items():
            if (record := records.get(key)) and entrant.program.home:
                # A bot in several seats is tried once.
                mark = entrant.program._replace(name=""), str(record)
                if mark not in known:
                    known[mark] = _as_in(record, entrant, results.path, is_confined)
                same = known[mark].renamed(entrant.name)
                found[key] = same._replace(old_name=entrant.old_name, is_named=entrant.is_named)
    except (AttributeError, LookupError, TypeError, ValueError):
        raise results.damaged("its record of the programs cannot be read") from None
    return found


def _as_in(record: Mapping[str, Any], entrant: Entrant, path: str, is_confined: bool) -> Entrant:
    def words(description: str) -> list[str]:
        """A path in it is short or whole, by whether its file was there."""
        return [w if "=" in w else os.path.basename(w) for w in shlex.split(description)]

    if not entrant.entry and words(record["program"]) != words(entrant.program.description):
        return entrant
    was = Listing(dict(record["files"]), dict(record.get("nearby", {})), record.get("writes", ()))
    if is_older := "nearby" not in record:
        # Release 0.1 noted only some of a bot's files. The others are held to from now on.
        now = entrant.listing()
        unnoted = Listing.of(entrant.program).files if entrant.entry else now.files
        was = Listing({**unnoted, **was.files}, now.nearby)
    until = os.path.getmtime(path)
    found = recognised(entrant, record["fingerprint"], was, is_confined=is_confined, until=until)
    if found.changed:
        return found
    if is_older and (unnoted := found.files().keys() - record["files"].keys()):
        note = f"The release that began {path} did not note {in_words(sorted(unnoted))}"
        found = found._replace(notes=(*found.notes, f"{note}, so an earlier change is not seen."))
    if (is_older or record.get("option_files_unresolved")) and entrant.program.given:
        note = (
            f"An earlier release began {path}, so {entrant.name} still has to find the files of "
            "its options by itself. If it did not find them, choose another --db."
        )
        found = found._replace(program=found.program._replace(given=()), notes=(*found.notes, note))
    return found


def changes(
    results: ResultsFile, stored: Mapping[str, Any], entrants: Mapping[str, Entrant]
) -> list[str]:
    """A clause for each bot whose files are not those that played. `stored` has their settings."""
    records = program_records(results)
    # By fingerprint, so that a bot in several seats is named once.
    found: dict[str, str] = {}
    for key, entrant in entrants.items():
        record, was = records.get(key, {}), stored.get(key, {})
        fingerprint = was.get("fingerprint", record.get("fingerprint"))
        if fingerprint in (None, entrant.fingerprint):
            continue
        pinned = str(record.get("revision", entrant.program.text))
        if entrant.program.working and pinned != entrant.program.text:
            again = quoted(pinned if "/" in entrant.name else f"{entrant.name}={pinned}")
            found.setdefault(entrant.fingerprint, f"{entrant.name} has changed, and was {again}")
        elif names := entrant.changed:
            found.setdefault(
                entrant.fingerprint, f"the files of {entrant.name} have changed ({in_words(names)})"
            )
        elif record and entrant.entry is None:
            now = entrant.program.description
            found.setdefault(
                entrant.fingerprint, f"{entrant.name} was `{record['program']}` and is now `{now}`"
            )
        else:
            found.setdefault(entrant.fingerprint, f"the files of {entrant.name} have changed")
    return list(found.values())


def refuse_changed_programs(
    results: ResultsFile, stored: Mapping[str, Any], entrants: Mapping[str, Entrant]
) -> None:
    try:
        found = changes(results, stored, entrants)
    except (AttributeError, LookupError, TypeError):
        raise results.damaged("its record of the programs cannot be read") from None
    if found:
        raise InputError(
            f"{results.path} was begun with other programs: {'; '.join(found)}.\n"
            "Put them back to resume, or choose another --db to start afresh. "
            "A file whose name ends in .log never counts."
        )


def record_programs(
    results: ResultsFile,
    entrants: Mapping[str, Entrant],
    programs: Mapping[str, Program],
    notice: Callable[[str], None],
) -> None:
    """Keep the hash of each file, so that a later run can name what has changed.

    `programs` has those that have been built.
    """
    records = program_records(results)
    for key, entrant in entrants.items():
        record = records.setdefault(key, {"program": entrant.program.description})
        if "files" in record and "nearby" not in record:
            record.pop("build", None)  # Release 0.1 worked it out otherwise.
            record["option_files_unresolved"] = True  # As that release left them.
        record |= {"fingerprint": entrant.fingerprint, **entrant.listing()._asdict()}
        if entrant.program.working:
            record["revision"] = entrant.program.text
        if (program := programs.get(key)) and program.kind == ProgramKind.ENTRY:
            build = fingerprint_of(
                {os.path.relpath(p, program.directory): h for p, h in program.watched}
            )
            if record.get("build", build) != build:
                notice(
                    f"{entrant.name} was built again from the same files, and came out "
                    "differently. If its tools or dependencies have changed, use another --db."
                )
            record |= {"program": program.description, "build": build}
        elif program and played_otherwise(results, key, entrant):
            # An upgrade must not stop an event, so this is only reported.
            notice(
                f"{entrant.name} has games in {results.path} from a release of mt-referee in "
                "which it played differently. They count together with any new ones."
            )
            record["spans_editions"] = True
        elif program and _edition(program) > 1:
            record["edition"] = _edition(program)
    results.set_fact(PROGRAMS_FACT, records)


def played_otherwise(results: ResultsFile, key: str, entrant: Entrant) -> bool:
    """Whether the bot is a built-in that has games in the file from another of its editions."""
    if program_records(results).get(key, {}).get("edition", 1) == _edition(entrant.program):
        return False
    return any(entrant.name in game.names for game in results.games())


def _edition(program: Program) -> int:
    return BUILTINS[program.text].edition if program.kind == ProgramKind.BUILTIN else 1


def stored_result_notice(results: ResultsFile, stored: Mapping[str, Any]) -> str:
    """For a run that has no game to play."""
    notice = f"{results.path} has all of its games already, so this result is a stored one."
    if any(bot.get("sha256") and "fingerprint" not in bot for bot in stored.values()):
        notice += " An earlier release began it, and did not note the files that a script imports."
    return notice
