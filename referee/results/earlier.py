"""What earlier releases stored in a results file, in today's terms.

`programs/earlier.py` works out the names and hashes that those releases gave to a bot.
"""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from mexican_train.protocol.transcript import numbered_lines, read_header
from mexican_train.referee.programs.earlier import (
    as_listed_today,
    first_settings,
    first_sha256,
    had_sha256,
)
from mexican_train.referee.programs.program import in_words
from mexican_train.referee.programs.settle import Listing
from mexican_train.referee.results.jobs import JobResult
from mexican_train.referee.results.records import (
    DEFAULT_GAMES,
    BotSettings,
    CompetitionKind,
    ProgramRecord,
)
from mexican_train.referee.signing.games import stored_game_signer

if TYPE_CHECKING:
    from mexican_train.referee.programs.entries import Entry
    from mexican_train.referee.programs.found_bot import FoundBot

# Stored JSON, before it is decoded. Whatever has no known form is left for the decoder to refuse.


def lifted_ruling(stored: Any) -> Any:
    """A ruling used to be on the one row that it names, and keeps that meaning."""
    match stored:
        case {"ruling": "disqualify" | "reinstate", "bot": bot} if "versions" not in stored:
            return stored | {"versions": [bot]}
    return stored


def lifted_facts(facts: dict[str, Any]) -> dict[str, Any]:
    """Comparisons used to have another test, and at first only their outcome told their length."""
    test, outcome = facts.get("test"), facts.get("outcome")
    if facts.get("kind") == CompetitionKind.COMPARE and isinstance(outcome, dict):
        lengths = [outcome.get("games", DEFAULT_GAMES), outcome.get("games_saved", 0)]
        if test is None and all(type(each) is int for each in lengths):
            test = {"games": sum(lengths)}
        if isinstance(test, dict) and "rating_margin" not in test:
            return facts | {"test": test, "earlier_verdict": outcome.get("verdict")}
    return facts


def game_signed_by_itself(id: int, transcript: bytes, key: str) -> JobResult | None:
    """Release 0.1 signed a run's games one by one, and the file only when the run stopped."""
    if stored_game_signer(transcript) == key and f"\n~ tag game {id}\n".encode() in transcript:
        return stated_result(id, transcript.decode())
    return None


def stated_result(id: int, text: str) -> JobResult:
    """A game's result on the word of its signed transcript, much more quickly than by a replay."""
    names = tuple([player.name for player in read_header(numbered_lines(text))[0].players])
    [(totals, ranks, digest)] = re.findall(r"\ngameover totals (.*) ranks (.*)\ndigest (.*)", text)
    faults, forfeits = (
        tuple(map(int, re.findall(rf"\n\d+:\d+ {kind} (\d+)", text)))
        for kind in ("fault", "forfeit")
    )
    seats = range(len(names))
    times = [re.findall(rf"\n~ asked {seat} .* took (\d+)", text) for seat in seats]
    return JobResult(
        id,
        names,
        tuple(map(int, totals.split(","))),
        tuple(map(int, ranks.split(","))),
        tuple(map(faults.count, seats)),
        forfeits,
        tuple([sum(map(int, each)) for each in times]),
        tuple(map(len, times)),
        digest,
    )


# Release 0.1 named bots otherwise, and at first knew only of the files that a BOT names.


def settings_in_form_of(stored: BotSettings, bot: "FoundBot") -> dict[str, Any]:
    settings = first_settings(bot) if stored.fingerprint is None else bot.settings()
    if bot.entry and stored.fingerprint == bot.fingerprint:
        # The hash may have covered other files, and the command may have been inferred otherwise.
        settings |= {"sha256": stored.sha256, "bot": stored.bot}
    return settings


def first_name(bot: "FoundBot") -> str:
    """A file that release 0.1 began has it under this."""
    return bot.old_name


def has_the_files(stored: BotSettings, record: ProgramRecord | None, entry: "Entry") -> bool:
    if stored.fingerprint is None:
        return stored.sha256 == [first_sha256(entry)]
    if record and record.entered:
        return stored.sha256 == [entry.sha256]
    return len(stored.sha256) == 1 and had_sha256(entry, stored.sha256[0])


def listing_of(record: ProgramRecord, bot: "FoundBot") -> Listing:
    """The files that were not noted are held to from now on."""
    files = record.files if record.entered else as_listed_today(record.files, bot.entry)
    if record.nearby is not None:
        return Listing(files, record.nearby, record.writes)
    now = bot.listing()
    unnoted = Listing.of(bot.program).files if bot.entry else now.files
    return Listing({**unnoted, **files}, now.nearby)


def as_it_played(record: ProgramRecord, bot: "FoundBot", path: str) -> "FoundBot":
    """A bot that is unchanged, with what its user should know of an older record."""
    notes, program = list(bot.notes), bot.program
    if record.nearby is None and (unnoted := bot.files().keys() - record.files.keys()):
        note = f"The release that began {path} did not note {in_words(sorted(unnoted))}"
        notes.append(f"{note}, so an earlier change is not seen.")
    if carried_over(record).option_files_unresolved and program.given:
        program = program._replace(given=())
        notes.append(
            f"An earlier release began {path}, so {bot.name} still has to find the files of "
            "its options by itself. If it did not find them, choose another --db."
        )
    return bot._replace(program=program, notes=tuple(notes))


def carried_over(record: ProgramRecord) -> ProgramRecord:
    """What holds once a record is renewed. Release 0.1 worked out a build's hash otherwise."""
    if record.nearby is None:
        return replace(record, build=None, option_files_unresolved=True)
    return record


def caveat(stored: Mapping[str, BotSettings]) -> str:
    """To follow the notice that a result is a stored one."""
    if any(bot.sha256 and bot.fingerprint is None for bot in stored.values()):
        return " An earlier release began it, and did not note the files that a script imports."
    return ""
