"""Finds a competition's results file by its settings, and refuses one that has other settings."""

import glob
import itertools
import json
import os
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import suppress
from hashlib import sha256
from typing import NamedTuple

from mexican_train.engine.errors import Error, InputError
from mexican_train.referee.common.game_options import clock_flag, clock_in_words
from mexican_train.referee.programs.folders import FINGERPRINT_DIGITS
from mexican_train.referee.programs.found_bot import FoundBot
from mexican_train.referee.programs.outputs import is_results_file
from mexican_train.referee.results.programs import as_recorded, changes
from mexican_train.referee.results.records import (
    BotSettings,
    CompareSettings,
    CompetitionKind,
    Settings,
    TournamentFormat,
    TournamentSettings,
    TuneSettings,
)
from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.system.files import make_home, state_home
from mexican_train.referee.system.shell import quoted

_MANY_BYTES = 1 << 30


class Value(NamedTuple):
    """A setting's value in words, and the options that ask for it."""

    words: str
    flags: Sequence[str] = ()


class ChangedSetting(NamedTuple):
    what: str
    #: None where it is not set.
    was: Value | None
    now: Value | None

    def __str__(self) -> str:
        was, now = (each.words if each else "not set" for each in (self.was, self.now))
        return f"{self.what} was {was} and is now {now}"

    def with_remedy(self) -> str:
        if self.was and self.was.flags:
            return f"{self}: give {' '.join(map(quoted, self.was.flags))}"
        if self.now and self.now.flags:
            return f"{self}: leave out {' '.join(map(quoted, self.now.flags))}"
        return str(self)


def differences(
    stored: Settings, given: Settings, already_reported: Container[str] = ()
) -> Iterator[ChangedSetting | str]:
    """`already_reported` are the keys of the bots whose changed files the caller reports."""
    before, after = _values_of(stored), _values_of(given)
    for key, bot in (stored.bots | given.bots).items():
        was, now, name = stored.bots.get(key), given.bots.get(key), bot.name or key
        if was is None or now is None:
            yield f"{name} is {'missing' if was else 'new'}"
            continue
        before |= _values_of_bot(was, name)
        after |= _values_of_bot(now, name)
        if was.name != now.name:
            yield f"{was.name} is now called {now.name}: give it as {was.name}=BOT"
        if key in already_reported:
            continue
        if was.bot != now.bot:
            yield f"{name} was `{was.bot}` and is now `{now.bot}`"
        elif (was.sha256, was.fingerprint) != (now.sha256, now.fingerprint):
            yield f"the files of {name} have changed"
    for what in before | after:
        if before.get(what) != after.get(what):
            yield ChangedSetting(what, before.get(what), after.get(what))


def _values_of(settings: Settings) -> dict[str, Value]:
    """By what each is called in a sentence."""

    def flag(name: str, value: object, unit: str = "") -> Value:
        return Value(f"{value}{unit}", [name, str(value)])

    clock, box = settings.clock.as_clock(), settings.sandbox
    values = {
        "the number of players": flag("--players", settings.players),
        **{
            f"the rule {key}": Value(str(value), ["--rule", f"{key}={value}"])
            for key, value in settings.rules.items()
        },
        "the clock": Value(clock_in_words(clock), clock_flag(clock)),
        "the time margin": flag("--time-margin", settings.time_margin, " ms"),
        "the start-up time": flag("--startup-time", settings.startup_time, " ms"),
        "the fault policy": flag("--on-fault", settings.on_fault),
        "a bot's process": Value("new for each game", ["--fresh"])
        if settings.fresh
        else Value("kept between games"),
        "the sandbox": Value(
            f"on, with {box.memory} MiB and {box.processes} processes",
            f"--sandbox --sandbox-memory {box.memory} --sandbox-processes {box.processes}".split(),
        )
        if box
        else Value("off", ["--no-sandbox"]),
    }
    if isinstance(settings, CompareSettings):
        values["the confidence"] = flag("--confidence", settings.confidence)
    if isinstance(settings, TuneSettings):
        for name, ends in settings.params.items():
            word = f"{name}={'..'.join(ends)}" if ends else name
            values[f"the range of {name}"] = Value(" to ".join(ends) or "whole", ["--param", word])
    if isinstance(settings, TournamentSettings):
        is_gauntlet = settings.format == TournamentFormat.GAUNTLET
        values["the format"] = Value(settings.format, ["--gauntlet"] * is_gauntlet)
        values["the number of games"] = flag("--games", settings.games)
        values["the order of the bots"] = Value(", ".join(settings.order))
        for name, cause in settings.left_out.items():
            values[f"the cause for leaving out {name}"] = Value(f'"{cause}"')
        if top := settings.qualified:
            words = f"the top {top.top} ({', '.join(top.bots.values())})"
            words += f" of the event {top.event_sha256[:FINGERPRINT_DIGITS]}"
            values["the field"] = Value(words, ["--top", str(top.top), "--from", "EARLIER.db"])
    return values


def _values_of_bot(bot: BotSettings, name: str) -> dict[str, Value]:
    target, values = f"name:{name}:" if name.isdigit() else f"{name}:", {}
    for key, value in bot.options.items():
        values[f"the option {key} of {name}"] = Value(value, ["--option", f"{target}{key}={value}"])
    for key, value in bot.options_if_offered.items():
        values[f"the option {key} for every bot"] = Value(value, ["--option", f"*:{key}={value}"])
    if clock := bot.clock and bot.clock.as_clock():
        values[f"the own clock of {name}"] = Value(clock_in_words(clock), clock_flag(clock, target))
    timing = Value("untimed", ["--no-clock", target[:-1]]) if bot.untimed else Value("timed")
    return values | {f"the play of {name}": timing}


def refuse_other_settings(
    results: ResultsFile,
    seed: str | None,
    settings: Settings,
    amended: Settings | None = None,
    bots: Mapping[str, FoundBot] = {},
    known_differences: Sequence[str] = (),
) -> None:
    """Raise InputError unless the file is of this competition and these `bots`. With no seed, the
    file's is taken.

    `amended` stands for the file's settings, where rulings have changed them.
    """
    stored = amended or results.settings_of(type(settings))
    changed_bots = [key for key, bot in bots.items() if changes(results, stored.bots, {key: bot})]
    found = [*known_differences, *changes(results, stored.bots, bots)]
    for each in differences(stored, settings, changed_bots):
        found.append(each if isinstance(each, str) else each.with_remedy())
    if seed not in (None, results.seed):
        found.append("the seed differs: leave out --seed and --seed-file")
    if not found and stored != settings:
        found.append("they differ in a way that no option sets")
    if found:
        lines = [f"{results.path} has other settings:", *[f"  {it}" for it in dict.fromkeys(found)]]
        lines.append("Put them back to resume, or choose another --db to start afresh.")
        if changed_bots:
            lines.append("If the bot itself wrote the file, a name ending in .log would exempt it.")
        raise InputError("\n".join(lines))


def default_path(
    seed: str | None,
    settings: Settings,
    bots: Mapping[str, FoundBot],
    *,
    here: bool = False,
    is_confined: bool = True,
) -> tuple[str, list[str]]:
    """A path that the same command finds again while its competition is unfinished and its bots
    are unchanged, and what the user should be told about it.

    A contest's file is made `here`, in the working folder, and a tournament looks there first.
    """
    unhashed = settings.as_dict()
    for each in unhashed["bots"].values():
        del each["sha256"], each["fingerprint"]
    mark = sha256(json.dumps([seed, unhashed], sort_keys=True).encode()).hexdigest()[:6]
    folder = "" if here else _own_folder()
    places = ["", folder] if folder and settings.kind == CompetitionKind.TOURNAMENT else [folder]
    why: list[str] = []
    for stem in [os.path.join(each, f"{settings.kind}-{mark}") for each in places]:
        for count in itertools.count(1):
            path = f"{stem}.db" if count == 1 else f"{stem}-{count}.db"
            if not os.path.exists(path):
                break
            changed = _changes_since(path, bots, is_confined)
            if changed == []:
                return path, []
            why = [f"Starting afresh, not from {path}: {'; '.join(changed)}."] if changed else []
    return path, why + (_about_size(os.path.dirname(folder)) if folder else [])


def latest_paths(most: int) -> list[str]:
    """The results files that are in the working folder or were made from it, the newest first."""
    times = {}
    with suppress(OSError):
        for folder in "", glob.escape(_state_folder()):
            for path in glob.glob(os.path.join(folder, "*.db")):
                if os.path.isfile(path) and is_results_file(path):
                    times[path] = os.path.getmtime(path)
    return sorted(times, key=times.__getitem__, reverse=True)[:most]


def _state_folder() -> str:
    """One for each working folder, so that projects do not meet."""
    working = os.path.realpath(".")  # Windows has many spellings for one folder.
    mark = sha256(os.fsencode(working)).hexdigest()[:6]
    return os.path.join(state_home(), "results", f"{os.path.basename(working)[:40]}-{mark}")


def _own_folder() -> str:
    """The state folder, which this makes. Empty if it cannot be written."""
    with suppress(OSError):
        folder = _state_folder()
        if os.path.isabs(folder):  # It is not for a user who has no home.
            make_home(state_home(), folder)
            if os.access(folder, os.W_OK):
                return folder
    return ""


def _about_size(home: str) -> list[str]:
    """Nothing there is ever deleted for the user, so they must hear of it."""
    size = 0
    for path in glob.glob(os.path.join(glob.escape(home), "*", "*.db"), include_hidden=True):
        with suppress(OSError):
            size += os.path.getsize(path)
    if size < _MANY_BYTES:
        return []
    return [f"The results files in {home} take {size / (1 << 30):.1f} GiB; delete any not needed."]


def _changes_since(path: str, bots: Mapping[str, FoundBot], is_confined: bool) -> list[str] | None:
    """What has changed in the bots of a results file, or None if its competition is over."""
    try:
        with ResultsFile(path) as results:
            if results.is_concluded:
                return None
            bots = as_recorded(results, bots, is_confined=is_confined)
            return changes(results, results.settings.bots, bots)
    except Error:
        return []  # Opening it to write will say what is wrong, if anything is.
