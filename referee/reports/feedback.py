"""The report for one entrant, which is `results --bot` and its page in the site."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from mexican_train.engine.tiles import MEXICAN, Move
from mexican_train.protocol.transcript import Fault
from mexican_train.referee.common.plural import counted
from mexican_train.referee.common.seat_names import seat_word
from mexican_train.referee.common.timestamps import date_in_words
from mexican_train.referee.competitions.figures.costliest import Review
from mexican_train.referee.competitions.figures.feedback import Difference, Feedback, OwnGame
from mexican_train.referee.competitions.figures.play_style import FIGURES
from mexican_train.referee.competitions.figures.standings import Gap, Standings
from mexican_train.referee.reports.first_fault import repeat_command
from mexican_train.referee.reports.report import (
    Aside,
    Evidence,
    Private,
    Remark,
    Report,
    ReportItem,
    ReportTable,
    Section,
    Spread,
    Strong,
)
from mexican_train.referee.reports.score_sheet import fault_report
from mexican_train.referee.reports.standings import (
    NOTES,
    cells,
    describe_ruling,
    game_list,
    heading,
    played_in_words,
    ruled_entrant,
    seat_names,
    standings_table,
)
from mexican_train.referee.results.plan import State, TournamentPlan
from mexican_train.referee.results.programs import short_fingerprint
from mexican_train.referee.results.records import CheckSummary
from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.system.shell import command_line, path_word
from mexican_train.referee.workbench.checklist import advice_line
from mexican_train.referee.workbench.coach import Mark


def feedback_report(results: ResultsFile, feedback: Feedback, standings: Standings) -> Report:
    plan, author = standings.plan, feedback.record.author
    name = plan.full_name(feedback.name)
    tops = [*standings.rows[:1], *standings.by_entrant.values()]
    is_first = any(row.name == feedback.name and row.place == 1 for row in tops)
    others = "rivals" if is_first else "leaders"
    title = f"{name}, by {author}" if author else name
    standing: list[ReportItem] = [*_standing_lines(feedback, standings)]
    if feedback.standing is not None:
        standing += ["", standings_table([feedback.standing._replace(name=name)]), *NOTES]
    blocks: list[ReportItem] = [
        Private([Strong(title), heading(standings)]),
        Section("next", "What to do next", [*_next_steps(feedback, plan, is_first)]),
        Section("standing", "Standing", standing),
    ]
    if feedback.failure or feedback.history[1:] or any(it.fingerprint for it in feedback.history):
        blocks.append(Section("versions", "Versions", _versions(feedback, standings)))
    if not feedback.entrant.versions:  # It has never played, so there is only its check to tell of.
        blocks.append(Section("check", "Check", [_check_in_words(feedback.record.summary())]))
        return Report(title, blocks, feedback.as_dict(standings))
    blocks += [
        Section("check", "Check", [_check_in_words(feedback.record.summary())]),
        Section("faults", "Faults", [*_faults(results, feedback, plan)]),
        Section(
            "differences", f"How its play differs from the {others}'", _play(feedback, plan, others)
        ),
        Section("costliest", "Costliest moves", [*_moves(results.path, feedback, plan)]),
    ]
    if met := feedback.head_to_head:
        about = (
            "The games in which it finished ahead of each other bot, behind it, and level with it."
        )
        rows = [
            [plan.full_name(other), *map(str, each), f"{each.share:.0%}"]
            for other, each in met.items()
        ]
        table = ReportTable("meetings", ("Against", "Ahead", "Behind", "Tied", "Share"), rows)
        blocks.append(Section("head-to-head", "Head to head", [Aside(about), table]))
    games = game_list([each.result for each in feedback.games], plan)
    counting = sum([each.counts for each in feedback.games])
    played = f"It played {played_in_words(len(feedback.games), counting)}."
    blocks.append(Section("played", "Games", [played, games]))
    return Report(title, blocks, feedback.as_dict(standings))


def _next_steps(feedback: Feedback, plan: TournamentPlan, is_first: bool) -> Iterator[ReportItem]:
    """What stops it playing, or else what its games show, the most pressing first."""
    entrant, check = feedback.entrant, feedback.record.summary()
    if feedback.name != (entrant.current or entrant.name):
        current = plan.full_name(plan.current(entrant.name))
        yield f"This is an earlier version of {entrant.name}. The current one is {current}."
    elif entrant.state == State.BROKEN:
        lines = feedback.failure.lines if feedback.failure else [plan.left_out[entrant.name]]
        yield Evidence(f"Its latest hand-in is left out. {lines[0]}", lines[1:])
        yield "Mend that, try it with `mt-referee check`, and hand it in again."
    elif entrant.state == State.ABSENT:
        yield "It is missing from the latest download, and plays when it is next handed in."
    elif entrant.state != State.PLAYING:
        yield f"It is {entrant.state}, and plays again only if the organiser reinstates it."
    elif not feedback.games and (check is None or check.passed):
        yield "Wait for its first games."
    else:
        if check and not check.passed:
            yield "Mend what failed its check, which is shown below."
        elif not any(game.result.faults[game.seat] for game in feedback.games):
            yield "It plays without faults, so what is left is to make it stronger."
        for game, _, fault in feedback.faults[:1]:
            words = f"Mend its faults. The first was in game {game}, where it {fault.reason}."
            yield Evidence(words, [], game, _anchor(fault))
        for move in feedback.review.costliest[:1] if feedback.review else []:
            remark = _remark(move.game, move.mark, feedback, plan)
            yield remark._replace(place=f"Study its costliest move, in game {move.game}")
        play = map(_play_cells, [] if is_first else feedback.differences)
        if clear := [f"{it[0].lower()} ({it[1]})" for it in play if it[1] in ("more", "fewer")]:
            yield f"Look at where its play differs from the leaders': {', '.join(clear)}."
        yield "Before you hand in a change, test it with `mt-referee compare NEW OLD`."


def _anchor(fault: Fault) -> str:
    return f"#{fault.round}:{fault.turn}" if fault.id else ""


def _remark(game: int, mark: Mark, feedback: Feedback, plan: TournamentPlan) -> Remark:
    names = next(each.result.names for each in feedback.games if each.result.id == game)
    words = _mistake_in_words(mark, seat_names(names, plan))
    return Remark(f"Game {game}, at {mark.at}", words, game, f"#{mark.at}&seat={mark.seat}")


def _versions(feedback: Feedback, standings: Standings) -> list[ReportItem]:
    failure, plan = feedback.failure, standings.plan
    own = {row.name: row for row in standings.rows if row.name in feedback.entrant.versions}
    ratings = {
        name: "{rating} ± {margin}".format(**cells(row))
        for name, row in own.items()
        if row.interval
    }
    figures = [
        (plan.full_name(it), own[it].rating, own[it].interval)
        for it in feedback.entrant.versions
        if it in ratings
    ]
    rows = [
        [
            plan.full_name(name),
            short_fingerprint(fingerprint) or "none",
            entered[:16].replace("T", " ") if entered else "not noted",
            "last that worked"
            if failure and name == feedback.entrant.current
            else plan.state_of(name),
            ratings.get(name, "-"),
        ]
        for name, fingerprint, entered in feedback.history
    ]
    if failure:
        rows.append(
            ["latest", short_fingerprint(failure.fingerprint) or "none", "", State.BROKEN, "-"]
        )
    headings = "Version", "Fingerprint", "Entered (UTC)", "State", "Rating"
    return [
        *[Spread("Rating of each version, oldest first, with 95% intervals", figures)]
        * (len(figures) > 1),
        ReportTable("fingerprints", headings, rows, left=range(4)),
        "To see whether your latest version is here, run `mt-referee check` on your own folder, "
        "zip or script. It prints the same fingerprint for the same files.",
    ]


def _faults(results: ResultsFile, feedback: Feedback, plan: TournamentPlan) -> Iterator[ReportItem]:
    yield _faults_in_words(feedback.games)
    if len(feedback.faults) < sum([game.result.faults[game.seat] for game in feedback.games]):
        yield f"These are the first {len(feedback.faults)}."
    shown: dict[tuple[str, ...], int] = {}
    for game, header, fault in feedback.faults:
        is_repeat = bool(fault.stderr) and fault.stderr in shown
        players = tuple(it._replace(name=plan.full_name(it.name)) for it in header.players)
        named = header._replace(players=players)
        first, *evidence = fault_report(named, fault._replace(stderr=()) if is_repeat else fault)
        evidence += [f"  stderr: as in game {shown[fault.stderr]}"] if is_repeat else []
        shown.setdefault(fault.stderr, game)
        yield Evidence(f"Game {game}. {first}", evidence, game, _anchor(fault))
    yield Private(
        line
        for game, header, fault in feedback.faults[:1]
        for line in f"To repeat one: {repeat_command(results, game, header, fault.seat)}".split(
            "\n"
        )
    )


def _moves(path: str, feedback: Feedback, plan: TournamentPlan) -> Iterator[ReportItem]:
    yield _coverage_in_words(feedback.review)
    moves = feedback.review.costliest if feedback.review else []
    names = {game.result.id: game.result.names for game in feedback.games}
    yield from [_remark(game, mark, feedback, plan) for game, _, mark in moves]
    for game, _, mark in moves[:1]:
        place = ["--game", game, "--at", mark.at, "--seat", seat_word(mark.seat, names[game])]
        yield Private([f"To see one: {command_line('replay', path_word(path), *place)}"])


def _standing_lines(feedback: Feedback, standings: Standings) -> list[str]:
    row, gaps, lines = feedback.standing, feedback.gaps, []
    if row is None:
        lines.append("It is not in the standings.")
    elif row.games:
        among = next((it for it in standings.by_entrant.values() if it.name == row.name), None)
        if among:
            lines.append(f"It is in place {among.place} of {len(standings.by_entrant)}.")
            pairs = [it for it in pairwise(standings.by_entrant.values()) if among in it]
            gaps = [gap for pair in pairs if (gap := standings.gap(*pair))]
        if not among or among.place != row.place:
            lines.append(f"With every version counted, it is in place {row.place}.")
    else:
        lines.append("It has played no game that counts.")
    if feedback.failure and feedback.name == feedback.entrant.current:
        lines.append(
            "Its latest hand-in is broken, so it gets no new games. Its earlier ones still count."
        )
    elif row and feedback.name in standings.plan.retired:
        lines.append("It gets no new games, and those that it played still count.")
    plan, entrant = standings.plan, feedback.entrant
    if others := [plan.full_name(each) for each in entrant.versions if each != feedback.name]:
        lines.append(f"Its other versions have rows of their own: {', '.join(others)}.")
    for group in [each for each in plan.alike() if feedback.name in each]:
        alike = [plan.full_name(each) for each in group if each not in entrant.versions]
        lines.append(f"The same files were handed in by {', '.join(alike)}.")
    lines += [_gap_in_words(gap, feedback.name, plan) for gap in gaps]
    for number, ruling in enumerate(standings.plan.rulings, 1):
        if ruled_entrant(ruling, plan) == entrant.name:
            lines.append(f"Ruling {number}: {describe_ruling(ruling, plan)}")
    return lines


def _gap_in_words(gap: Gap, name: str, plan: TournamentPlan) -> str:
    ahead, behind = plan.full_name(gap.ahead), plan.full_name(gap.behind)
    other = f"Its lead over {behind}" if gap.ahead == name else f"The lead of {ahead}"
    low, high = gap.interval
    verdict = "tell the two apart" if gap.told_apart else "do not tell the two apart"
    return f"{other} is {gap.lead:z.0f} in rating ({low:.0f} to {high:.0f}): the games {verdict}."


def _check_in_words(check: CheckSummary | None) -> Evidence:
    if check is None:
        return Evidence("No check is on record.", [])
    lines = (check.error or "").splitlines()
    for each in check.checks:
        if failure := each.failure:
            lines.append(f"{each.name}: it {failure.reason}.")
            lines += [f"  {line}" for line in failure.exchange]
            lines += [f"  | {line}" for line in failure.stderr]
            lines.append(f"  {advice_line(each.name, failure.fix)}")
        lines += [f"{each.name}: {advice}" for advice in each.advice]
    outcome = "passed" if check.passed else "failed"
    return Evidence(f"It {outcome} its check ({date_in_words(check.date)}).", lines)


def _faults_in_words(games: Sequence[OwnGame]) -> str:
    counts = [game.result.faults[game.seat] for game in games]
    if not any(counts):
        return "It had no faults." if games else "It has played no games."
    where = f"{sum(map(bool, counts))} of its {counted(len(games), 'game')}"
    forfeits = sum([game.forfeited for game in games])
    return f"It had {counted(sum(counts), 'fault')} in {where}, and forfeited {forfeits}."


def _play(feedback: Feedback, plan: TournamentPlan, others: str) -> list[ReportItem]:
    if not feedback.differences:
        return ["There are no finished games to compare."]
    leaders = ", ".join(map(plan.full_name, feedback.leaders))
    headings = "In a game", "Difference", "This bot", others.title(), "95% interval"
    return [
        f"Means over finished games, beside those of the best placed of the others: {leaders}.",
        ReportTable(
            "play", headings, [_play_cells(each) for each in feedback.differences], left=[0, 1]
        ),
    ]


def _play_cells(difference: Difference) -> list[str]:
    figure, own, leaders, interval = difference
    verdict, ends = "too few games", "-"
    if interval is not None:
        low, high = interval
        verdict = "more" if low > 0 else "fewer" if high < 0 else "not clear"
        ends = f"{low:+z.2f} to {high:+z.2f}"
    return [FIGURES[figure], verdict, f"{own:.2f}", f"{leaders:.2f}", ends]


def _coverage_in_words(review: Review | None) -> str:
    if review is None:
        return "The coach did not look at its games."
    words = (
        f"The coach looked at {counted(review.choices, 'choice')} in {len(review.games)} of "
        f"{counted(review.out_of, 'game')}, and valued in full the {review.valued} that "
        "looked worst. "
    )
    if review.left_out:
        words += f"It passed over {counted(len(review.left_out), 'game')} that did not verify. "
    if not review.costliest:
        return words + "None of them clearly cost a point."
    return words + "A cost is expected points of lead over the others, with its 95% sampling error."


def _mistake_in_words(mark: Mark, names: Sequence[str]) -> str:
    def deed(move: Move) -> str:
        if move.is_end:
            return "end the turn"
        if not move.is_play:
            return str(move)
        if move.train == MEXICAN:
            return f"play {move.near}-{move.far} on the Mexican train"
        owner = "its own train" if move.train == mark.seat else f"the train of {names[move.train]}"
        return f"play {move.near}-{move.far} on {owner}"

    return (
        f"It chose to {deed(mark.played)}. The coach would {deed(mark.better)}, "
        f"which it rates {mark.cost:.1f} ± {mark.error:.1f} points better."
    )
