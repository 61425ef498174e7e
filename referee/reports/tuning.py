"""The report on a tuning."""

import shlex
from collections.abc import Iterator

from mexican_train.referee.competitions.compare.paired_test import CompareVerdict
from mexican_train.referee.competitions.tune.parameters import spelled
from mexican_train.referee.competitions.tune.tuning import Tuning
from mexican_train.referee.reports.comparison import comparison_blocks
from mexican_train.referee.reports.first_fault import first_fault_lines
from mexican_train.referee.reports.report import (
    Aside,
    Bars,
    Block,
    Private,
    Report,
    Section,
    Strong,
)


def tuning_report(tuning: Tuning) -> Report:
    return Report(f"Tuning {tuning.bot}", [*_blocks(tuning)], tuning.as_json(), tuning.as_table())


def _blocks(tuning: Tuning) -> Iterator[Block]:
    claim, *advice = _conclusion(tuning)
    yield from (Aside(claim), Strong(_search_line(tuning)))
    if tuning.effects:
        yield "Each option's effect: how many more opponents in 100 finish ahead than with the"
        yield "values marked *, with twice the standard error. These are rough, and prove nothing."
        yield Bars({_option_heading(tuning, name): it for name, it in tuning.effects.items()})
    yield Private(first_fault_lines(tuning.db, tuning.first_faults.items()))
    if tuning.comparison is None:
        yield ""
    else:
        title = "The best values against the defaults, on new deals:"
        yield Section("comparison", title, [*comparison_blocks(tuning.comparison)])
    yield Strong(claim, "green" if tuning.has_gained else "yellow")
    yield from advice
    if tuning.seed is not None:
        yield Private([f"Seed: {tuning.seed}"])
    yield Private([f"Results: {tuning.db}"])
    if tuning.comparison is not None:
        yield Private([f"Comparison: {tuning.compare_db}"])


def _search_line(tuning: Tuning) -> str:
    line = f"Search for {tuning.bot}: {len(tuning.trials)} trials in {tuning.games} games"
    faulted = tuning.faulted_games[tuning.bot]
    return f"{line}; it faulted in {faulted}, which count against their values" if faulted else line


def _option_heading(tuning: Tuning, name: str) -> str:
    so_far = "" if tuning.compare_db else " so far"
    best, default = spelled(tuning.best[name]), spelled(tuning.defaults[name])
    return f"{name}: best{so_far} {best}, default {default}"


def _conclusion(tuning: Tuning) -> list[str]:
    """It claims only what the comparison has shown."""
    comparison, db = tuning.comparison, f"--db {shlex.quote(tuning.db)}"
    bot = f"name:{tuning.bot}" if tuning.bot.isdigit() else tuning.bot
    searched = {name.lower() for name in tuning.best}
    held = {name: value for name, value in tuning.given.items() if name.lower() not in searched}
    options = [f"{bot}:{name}={spelled(value)}" for name, value in {**held, **tuning.best}.items()]
    if tuning.has_gained:
        flags = [f"  --option {shlex.quote(option)}" for option in options]
        return ["The best values beat the defaults. To play with them:", *flags]
    if comparison is None or not comparison.is_over:
        is_lost = comparison is None and tuning.seed is not None
        why = f"{tuning.compare_db} is missing" if is_lost else "the tuning is unfinished"
        return [
            f"No gain has been shown, since {why}.",
            f"To finish it, give the command that began it, with {db}.",
        ]
    lines = ["No gain has been shown, so keep the defaults."]
    if comparison.verdict == CompareVerdict.UNDECIDED and not comparison.forfeits:
        lines.append(f"To go on, give the same command with {db} and more --compare-games.")
    return lines
