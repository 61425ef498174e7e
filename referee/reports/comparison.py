"""The reports on a comparison, and on a tuning, which ends with one."""

from collections.abc import Iterator

from mexican_train.engine.view import Clock
from mexican_train.referee.common.game_options import clock_in_words
from mexican_train.referee.common.plural import counted
from mexican_train.referee.competitions.compare.comparison import (
    COUNTED_PAIRS,
    MOST_GAIN,
    CompareVerdict,
    Comparison,
)
from mexican_train.referee.competitions.figures.play_style import FIGURES
from mexican_train.referee.competitions.tune.search import spelled
from mexican_train.referee.competitions.tune.tuning import Tuning, is_fitted
from mexican_train.referee.reports.first_fault import first_fault_lines
from mexican_train.referee.reports.report import (
    Aside,
    Bars,
    Private,
    Report,
    ReportItem,
    ReportTable,
    Section,
    Strong,
)
from mexican_train.referee.system.shell import quoted

#: The games to suggest for the size of a gain, as a multiple of those that its verdict took.
_GROWTH = 10
_LOPSIDED, _ENOUGH_PAIRS = 0.2, 20
_EFFECTS = (
    "Each option's effect: how many more opponents in 100 finish ahead than with the",
    "values marked *, with twice the standard error. These are rough, and prove nothing.",
)
_PLAIN_SCORES = (
    "The trials are too few to tell the options' effects apart. So each row has the mean score of "
    "the trials with those values, and their range: how many opponents in 100 finished ahead. "
    "Lower is better, and * marks the values chosen. These are rough, and prove nothing."
)
_COLOURS = {
    CompareVerdict.BETTER: "green",
    CompareVerdict.WORSE: "red",
    CompareVerdict.UNDECIDED: "yellow",
}


def comparison_report(comparison: Comparison) -> Report:
    blocks = [*_comparison_blocks(comparison), Private(_next_steps(comparison))]
    title = f"{comparison.new} against {comparison.old}"
    return Report(title, blocks, comparison.as_json(), comparison.as_table())


def _comparison_blocks(comparison: Comparison) -> Iterator[ReportItem]:
    verdict, *lines = _verdict_lines(comparison)
    yield Strong(verdict, _COLOURS.get(comparison.verdict))
    yield from lines
    yield from ("", _bots_table(comparison), "")
    if comparison.test.pairs:
        yield from (_play_table(comparison), "")
    yield from _notes(comparison)
    if comparison.first_faults:
        yield from (Private(first_fault_lines(comparison.db, comparison.first_faults.items())), "")


def _next_steps(comparison: Comparison) -> Iterator[str]:
    path = quoted(comparison.db)
    if not comparison.is_over:
        yield f"To finish it, give the command that began it, with --db {path}."
    elif comparison.stops_early and not comparison.forfeits:
        if not comparison.is_decided:
            yield f"To go on, give the same command with --db {path} and more --games."
        elif comparison.verdict != CompareVerdict.SAME:
            flags = f"--db {path} --no-stop --games {_GROWTH * 2 * comparison.pairs}"
            yield f"For the size of the gain, give the same command with {flags}."
    if comparison.is_over:
        yield f"Seed: {comparison.seed}"
    yield f"Results: {comparison.db}"


def _verdict_lines(comparison: Comparison) -> list[str]:
    new, old, test = comparison.new, comparison.old, comparison.test
    summary, verdict = comparison.summary(), comparison.verdict
    meanings = {
        CompareVerdict.BETTER: f"{new} finishes ahead more often than {old}",
        CompareVerdict.WORSE: f"{new} finishes ahead less often than {old}",
        CompareVerdict.SAME: f"{new} is within {test.margin:g} rating points of {old}",
        CompareVerdict.UNDECIDED: summary["reason"],
    }
    lines = [f"Verdict: {verdict} ({meanings[verdict]})"]
    if test.pairs:
        span = " to ".join(map(_rating, summary["interval"]))
        wins = 100 * (summary["new"]["win_rate"] - summary["old"]["win_rate"])
        gain = f"{summary['gain']:+z.1f} rating points"
        if abs(summary["gain"]) >= MOST_GAIN:
            gain = f"{summary['gain']:+.0f} rating points, where the scale ends"
        lines += [
            f"Gain: {gain} (above 0 favours {new})",
            f"{100 * test.confidence:g}% interval: "
            + (span if test.is_bounded() else "too few games for one"),
            f"Change: lead {summary['lead']:+z.1f} points, own total "
            f"{-summary['difference']:+z.1f} points, win rate per seat {wins:+z.1f}%",
        ]
    lines += _setup_lines(comparison)
    saved = f"; stopping early saved {summary['games_saved']}" if summary["games_saved"] else ""
    return [*lines, f"Games: {summary['games']}{saved}"]


def _notes(comparison: Comparison) -> list[str]:
    test, lines = comparison.test, []
    if comparison.earlier_verdict:
        lines.append(f"An earlier release said `{comparison.earlier_verdict}`, by another test.")
    if test.is_face_to_face and test.new.seats > 2 * test.pairs:
        equal = 2 * test.pairs / (test.new.seats + test.old.seats)
        lines.append(
            f"The two bots fill all the seats, so per seat equal bots win {equal:.1%}, "
            f"and one that wins every game {2 * equal:.1%}."
        )
    if test.pairs and not test.unequal_pairs:
        lines.append("The two games of every pair ended with the same totals.")
        if comparison.is_one_bot:
            lines.append("NEW and OLD are one bot. For NEW alone, an option is 0:NAME=VALUE.")
    elif test.is_bounded() and (gain := test.pairing_gain() or 0) >= 1.5:
        lines.append(
            f"Without pairs, the same precision would take about {gain:.0f} times the games."
        )
    if test.unequal_pairs and test.is_face_to_face:
        lines.append(
            "The two shared a table, so the change in lead only mirrors that in own total. "
            "To measure each by itself, name OLD's bot with --opponent too."
        )
    if test.pairs >= _ENOUGH_PAIRS and test.evenness() < _LOPSIDED:
        lines.append("These opponents are too weak or too strong to tell the two bots apart well.")
    if test.faulted_pairs and not comparison.forfeits:
        lines.append("In the interval, a seat with a fault counts as a last place for its bot.")
    return lines


def _rating(gain: float) -> str:
    return f"{gain:+z.1f}" if abs(gain) < MOST_GAIN else f"{gain:+.0f} or beyond"


def _setup_lines(comparison: Comparison) -> list[str]:
    """Each bot's clock and options, where they differ from the other's."""
    new, old = comparison.setups
    lines = []
    for name, own in (comparison.new, new), (comparison.old, old):
        parts = []
        if new["clock"] != old["clock"]:
            clock = own["clock"] and Clock(own["clock"]["ms"], own["clock"]["increment"])
            parts.append(clock_in_words(clock) if clock else "no clock")
        if new["options"] != old["options"]:
            options = [quoted(f"{key}={value}") for key, value in own["options"].items()]
            parts += options or ["its default options"]
        lines += [f"{name} has {', '.join(parts)}"] if parts else []
    return lines


def _bots_table(comparison: Comparison) -> ReportTable:
    summary, test = comparison.summary(), comparison.test
    games = test.pairs * (2 if test.is_face_to_face else 1)
    won = {"NEW": test.new.wins, "OLD": test.old.wins}
    bots = [("NEW", summary["new"]), ("OLD", summary["old"])]
    bots += [("", opponent) for opponent in summary["opponents"] if opponent["faults"]]
    rows = []
    for role, bot in bots:
        has_figures = bot.get("mean_total") is not None
        figures = ["-"] * 3
        if has_figures:
            wins = f"{won[role]:.1f}".removesuffix(".0")  # A tied win is shared.
            figures = [f"{bot['mean_total']:.1f}", f"{wins} of {games}", f"{bot['win_rate']:.1%}"]
        rows.append([f"{role:3} {bot['name']}", *figures, f"{bot['faults']}", f"{bot['forfeits']}"])
    headings = ["", "Mean total", "Games won", "Win rate per seat", "Faults", "Forfeits"]
    return ReportTable("bots", headings, rows)


def _play_table(comparison: Comparison) -> ReportTable:
    new, old = comparison.styles[comparison.new], comparison.styles[comparison.old]
    first = "the first " if comparison.test.pairs > COUNTED_PAIRS else ""
    pairs = first + counted(min(comparison.test.pairs, COUNTED_PAIRS), "pair")
    rows = []
    for key, label in FIGURES.items():
        ours, theirs = (style.as_dict()[key] or 0 for style in (new, old))
        rows.append([label, f"{ours:.2f}", f"{theirs:.2f}", f"{ours - theirs:+.2f}"])
    return ReportTable("play", [f"A game, over {pairs}", "NEW", "OLD", "NEW - OLD"], rows)


def tuning_report(tuning: Tuning) -> Report:
    return Report(
        f"Tuning {tuning.bot}", [*_tuning_blocks(tuning)], tuning.as_json(), tuning.as_table()
    )


def _tuning_blocks(tuning: Tuning) -> Iterator[ReportItem]:
    claim, *advice = _conclusion(tuning)
    verdict = Strong(claim, "green" if tuning.has_gained else "yellow")
    yield Aside(*verdict)
    if tuning.has_gained:
        yield Aside(" ".join(map(str.strip, advice)))
    yield _search_line(tuning)
    if tuning.effects:
        aside = Aside(" ".join(_EFFECTS) if is_fitted(tuning.effects) else _PLAIN_SCORES)
        bars = Bars({_option_heading(tuning, name): it for name, it in tuning.effects.items()})
        yield Section("options", "The options", [Private(_EFFECTS), aside, bars])
    yield Private(first_fault_lines(tuning.db, tuning.first_faults.items()))
    if tuning.comparison is None:
        yield ""
    else:
        title = "The best values against the defaults, on new deals:"
        yield Section("comparison", title, [*_comparison_blocks(tuning.comparison)])
    yield Private([verdict, *advice])
    if tuning.seed is not None:
        yield Private([f"Seed: {tuning.seed}"])
    yield Private([f"Results: {tuning.db}"])
    if tuning.compare_db is not None:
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
    """It claims only what the comparison has shown. A page has that first line, so it names no
    file."""
    comparison, db = tuning.comparison, f"--db {quoted(tuning.db)}"
    bot = f"name:{tuning.bot}" if tuning.bot.isdigit() else tuning.bot
    searched = {name.lower() for name in tuning.best}
    held = {name: value for name, value in tuning.given.items() if name.lower() not in searched}
    options = [f"{bot}:{name}={spelled(value)}" for name, value in {**held, **tuning.best}.items()]
    if tuning.has_gained:
        flags = [f"  --option {quoted(option)}" for option in options]
        return ["The best values beat the defaults. To play with them:", *flags]
    if comparison is None or not comparison.is_over:
        is_lost = comparison is None and tuning.seed is not None
        why = "the comparison's file is missing" if is_lost else "the tuning is unfinished"
        return [
            f"No gain has been shown, since {why}.",
            f"To finish it, give the command that began it, with {db}.",
        ]
    lines = ["No gain has been shown, so keep the defaults."]
    if comparison.verdict == CompareVerdict.UNDECIDED and not comparison.forfeits:
        lines.append(f"To go on, give the same command with {db} and more --compare-games.")
    return lines
