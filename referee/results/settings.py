"""Finds a competition's results file by its settings, and refuses one that has other settings."""

import glob
import itertools
import json
import os
import shlex
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import suppress
from hashlib import sha256
from typing import NamedTuple

from mexican_train.engine.errors import Error, InputError
from mexican_train.referee.common.game_options import clock_flag, clock_in_words
from mexican_train.referee.programs.folders import FINGERPRINT_DIGITS
from mexican_train.referee.programs.roster import FoundBot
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
from mexican_train.referee.system.host import state_home

_MANY_BYTES = 1 << 30


class Stated(NamedTuple):
    """A setting's value in words, and the options that ask for it."""

    words: str
    flags: Sequence[str] = ()


class ChangedSetting(NamedTuple):
    what: str
    #: None where it is not set.
    was: Stated | None
    now: Stated | None

    def __str__(self) -> str:
        was, now = (each.words if each else "not set" for each in (self.was, self.now))
        return f"{self.what} was {was} and is now {now}"

    def with_remedy(self) -> str:
        if self.was and self.was.flags:
            return f"{self}: give {shlex.join(self.was.flags)}"
        if self.now and self.now.flags:
            return f"{self}: leave out {shlex.join(self.now.flags)}"
        return str(self)


def differences(
    stored: Settings, given: Settings, told: Container[str] = ()
) -> Iterator[ChangedSetting | str]:
    """`told` are the keys of the bots whose other files are told of already."""
    before, after = _stated(stored), _stated(given)
    for key, bot in (stored.bots | given.bots).items():
        was, now, name = stored.bots.get(key), given.bots.get(key), bot.name or key
        if was is None or now is None:
            yield f"{name} is {'missing' if was else 'new'}"
            continue
        before |= _stated_bot(was, name)
        after |= _stated_bot(now, name)
        if was.name != now.name:
            yield f"{was.name} is now called {now.name}: give it as {was.name}=BOT"
        if key not in told and was.bot != now.bot:
            yield f"{name} was `{was.bot}` and is now `{now.bot}`"
        elif key not in told and (was.sha256, was.fingerprint) != (now.sha256, now.fingerprint):
            yield f"the files of {name} have changed"
    for what in before | after:
        if before.get(what) != after.get(what):
            yield ChangedSetting(what, before.get(what), after.get(what))


def _stated(settings: Settings) -> dict[str, Stated]:
    """By what each is called in a sentence."""

    def flag(name: str, value: object, unit: str = "") -> Stated:
        return Stated(f"{value}{unit}", [name, str(value)])

    clock, box = settings.clock.as_clock(), settings.sandbox
    stated = {
        "the number of players": flag("--players", settings.players),
        **{
            f"the rule {key}": Stated(str(value), ["--rule", f"{key}={value}"])
            for key, value in settings.rules.items()
        },
        "the clock": Stated(clock_in_words(clock), clock_flag(clock)),
        "the time margin": flag("--time-margin", settings.time_margin, " ms"),
        "the start-up time": flag("--startup-time", settings.startup_time, " ms"),
        "the fault policy": flag("--on-fault", settings.on_fault),
        "a bot's process": Stated("new for each game", ["--fresh"])
        if settings.fresh
        else Stated("kept between games"),
        "the sandbox": Stated(
            f"on, with {box.memory} MiB and {box.processes} processes",
            f"--sandbox --sandbox-memory {box.memory} --sandbox-processes {box.processes}".split(),
        )
        if box
        else Stated("off", ["--no-sandbox"]),
    }
    if isinstance(settings, CompareSettings):
        stated["the confidence"] = flag("--confidence", settings.confidence)
    if isinstance(settings, TuneSettings):
        for name, ends in settings.params.items():
            word = f"{name}={'..'.join(ends)}" if ends else name
            stated[f"the range of {name}"] = Stated(" to ".join(ends) or "whole", ["--param", word])
    if isinstance(settings, TournamentSettings):
        is_gauntlet = settings.format == TournamentFormat.GAUNTLET
        stated["the format"] = Stated(settings.format, ["--gauntlet"] * is_gauntlet)
        stated["the number of games"] = flag("--games", settings.games)
        stated["the order of the bots"] = Stated(", ".join(settings.order))
        for name, cause in settings.left_out.items():
            stated[f"the cause for leaving out {name}"] = Stated(f'"{cause}"')
        if top := settings.qualified:
            words = f"the top {top.top} ({', '.join(top.bots.values())})"
            words += f" of the event {top.event_sha256[:FINGERPRINT_DIGITS]}"
            stated["the field"] = Stated(words, ["--top", str(top.top), "--from", "EARLIER.db"])
    return stated


def _stated_bot(bot: BotSettings, name: str) -> dict[str, Stated]:
    target, stated = f"name:{name}:" if name.isdigit() else f"{name}:", {}
    for key, value in bot.options.items():
        stated[f"the option {key} of {name}"] = Stated(
            value, ["--option", f"{target}{key}={value}"]
        )
    for key, value in bot.options_if_offered.items():
        stated[f"the option {key} for every bot"] = Stated(value, ["--option", f"*:{key}={value}"])
    if clock := bot.clock and bot.clock.as_clock():
        stated[f"the own clock of {name}"] = Stated(
            clock_in_words(clock), clock_flag(clock, target)
        )
    timing = Stated("untimed", ["--no-clock", target[:-1]]) if bot.untimed else Stated("timed")
    return stated | {f"the play of {name}": timing}


def refuse_other_settings(
    results: ResultsFile,
    seed: str | None,
    settings: Settings,
    amended: Settings | None = None,
    bots: Mapping[str, FoundBot] = {},
    also: Sequence[str] = (),
) -> None:
    """Raise InputError unless the file is of this competition and these `bots`. With no seed, the
    file's is taken.

    `amended` stands for the file's settings, where rulings have changed them. `also` are the
    differences that the caller has found.
    """
    stored = amended or results.settings_of(type(settings))
    told = [key for key, bot in bots.items() if changes(results, stored.bots, {key: bot})]
    found = [*also, *changes(results, stored.bots, bots)]
    for each in differences(stored, settings, told):
        found.append(each if isinstance(each, str) else each.with_remedy())
    if seed not in (None, results.seed):
        found.append("the seed differs: leave out --seed and --seed-file")
    if not found and stored != settings:
        found.append("they differ in a way that no option sets")
    if found:
        lines = [f"{results.path} has other settings:", *[f"  {it}" for it in dict.fromkeys(found)]]
        lines.append("Put them back to resume, or choose another --db to start afresh.")
        lines[-1] += " A file whose name ends in .log never counts." * bool(told)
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


def _own_folder() -> str:
    """One for each working folder, so that projects do not meet. Empty if it cannot be written."""
    with suppress(OSError):
        working = os.getcwd()
        mark = sha256(os.fsencode(working)).hexdigest()[:6]
        folder = os.path.join(state_home(), "results", f"{os.path.basename(working)[:40]}-{mark}")
        if os.path.isabs(folder):  # It is not for a user who has no home.
            os.makedirs(state_home(), mode=0o700, exist_ok=True)
            os.makedirs(folder, exist_ok=True)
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
