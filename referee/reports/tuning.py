"""The result of `tune`, in words and bars."""

import shlex
from collections.abc import Sequence

from mexican_train.referee.competitions.compare.paired_test import CompareVerdict
from mexican_train.referee.competitions.tune.effects import Band
from mexican_train.referee.competitions.tune.parameters import spelled
from mexican_train.referee.competitions.tune.tuning import Tuning
from mexican_train.referee.reports.comparison import print_figures
from mexican_train.referee.reports.first_fault import print_first_fault
from mexican_train.referee.reports.terminal import padded, say, width_of
from mexican_train.referee.results.results_file import ResultsFile

_BAR = 30

ABOUT_EFFECTS = (
    "Each option's effect: how many more opponents in 100 finish ahead than with the",
    "values marked *, with twice the standard error. These are rough, and prove nothing.",
)


def print_tuning(tuning: Tuning) -> None:
    say(search_line(tuning), bold=True)
    if tuning.effects:
        for line in ABOUT_EFFECTS:
            say(line)
        costs = [band.cost or 0 for bands in tuning.effects.values() for band in bands]
        for name, bands in tuning.effects.items():
            say()
            say(option_heading(tuning, name), bold=True)
            _print_bands(bands, min(costs), max(costs))
    if tuning.first_faults:
        with ResultsFile(tuning.db) as results:
            for name, game in tuning.first_faults.items():
                print_first_fault(results, name, game)
    say()
    if tuning.comparison is not None:
        say("The best values against the defaults, on new deals:")
        print_figures(tuning.comparison)
    claim, *lines = conclusion(tuning)
    say(claim, fg="green" if tuning.has_gained else "yellow", bold=True)
    for line in lines:
        say(line)
    if tuning.seed is not None:
        say(f"Seed: {tuning.seed}")
    say(f"Results: {tuning.db}")
    if tuning.comparison is not None:
        say(f"Comparison: {tuning.compare_db}")


def search_line(tuning: Tuning) -> str:
    line = f"Search for {tuning.bot}: {len(tuning.trials)} trials in {tuning.games} games"
    faulted = tuning.faulted_games[tuning.bot]
    return f"{line}; it faulted in {faulted}, which count against their values" if faulted else line


def option_heading(tuning: Tuning, name: str) -> str:
    so_far = "" if tuning.compare_db else " so far"
    best, default = spelled(tuning.best[name]), spelled(tuning.defaults[name])
    return f"{name}: best{so_far} {best}, default {default}"


def conclusion(tuning: Tuning) -> list[str]:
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


def band_label(band: Band) -> str:
    return band.label + " *" * band.is_reference


def _print_bands(bands: Sequence[Band], least: float, most: float) -> None:
    """All options share a scale, so that one with no effect looks it."""
    scale = _BAR / max(most - least, 1)
    width = max(width_of(band_label(band)) for band in bands)
    for band in bands:
        cost = band.cost or 0
        figure = "?" if band.cost is None else f"{cost:+.1f}"
        error = "(too few)" if band.error is None else f"+/- {2 * band.error:.1f}"
        error = "" if band.is_reference or band.cost is None else error
        if band.error is None:
            cost = 0  # A bar would lend weight to a figure that has too few games behind it.
        left = ("#" * round(-cost * scale)).rjust(round(-least * scale))
        bar = f"{left}|{'#' * round(cost * scale)}"
        say(f"  {padded(band_label(band), width)} {figure:>7} {error:9} {bar}")
