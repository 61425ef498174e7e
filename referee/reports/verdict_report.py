"""What `replay` prints about whole files: verdicts, faults, excerpts and versions of one game."""

import textwrap
from collections.abc import Sequence

from mexican_train.referee.common.findings import Finding
from mexican_train.referee.common.plural import counted
from mexican_train.referee.replay.verdict import Judged, Verdict
from mexican_train.referee.reports.score_sheet import ScoreSheet, fault_report, print_facts
from mexican_train.referee.reports.table_picture import WIDTH, table_picture
from mexican_train.referee.reports.terminal import say, say_lines
from mexican_train.referee.transcripts.excerpt import Excerpt
from mexican_train.referee.transcripts.mail import TRANSCRIPT_LINE
from mexican_train.referee.transcripts.moments import turn_of
from mexican_train.referee.transcripts.replay import Replay
from mexican_train.referee.transcripts.status import Status
from mexican_train.referee.transcripts.versions import Part, Versions
from mexican_train.referee.typed.game import TypedGame

_COLOURS = {Status.VERIFIED: "green", Status.FAILED: "red"}

_PARTS = {
    Part.PLAY: "what happened in the game",
    Part.NAMES: "who played",
    Part.SETTINGS: "the clock, the fault policy or an option",
    Part.TIMES: "the times",
    Part.OUTPUT: "what the bots wrote",
    Part.OTHER: "other notes",
}


def print_verdict(verdict: Verdict) -> None:
    match, found = verdict.match, verdict.discrepancy
    if verdict.typed is not None and verdict.typed.gaps and found is None:
        say_lines(_unknown_tile_lines(verdict.typed))
    elif match is not None and (verdict.status != Status.FAILED or found is None):
        sheet = ScoreSheet(match.header)
        sheet.print_rounds(match.game.results)
        if verdict.typed is None or verdict.typed.has_winner:
            sheet.print_close(match, doubt_names=not (verdict.typed or verdict.names_are_proved))
        else:
            sheet.print_totals(match.game.totals)
            say_lines(_leader_lines(verdict.typed), bold=True)
        print_facts({"From": verdict.origin, "Seed": match.header.seed if verdict.replay else None})
    elif match is not None and found is not None and found.position is not None:
        round = found.position
        names = match.header.names
        hands = {seat: round.hand(seat) for seat in range(round.players)}
        say_lines((*table_picture(round, names, hands), ""))
    say(one_line(verdict), fg=_COLOURS.get(verdict.status, "yellow"), bold=True)
    if found is not None:
        say(f"  {found.line} | {found.found}")
        # A well-formed record that breaks a rule is not the work of a mail program.
        may_be_mangled = found.rule is None or not TRANSCRIPT_LINE.match(found.found)
        is_inline = verdict.replay and verdict.left_out
        if is_inline and may_be_mangled and verdict.status == Status.FAILED:
            say("Mail can break a line or change its spaces, but it changes no name or number.")
            say("To rule that out, ask for the transcript as an attachment.")
    say_lines(_left_out_lines(verdict.left_out, verdict.counted_in))
    print_findings(verdict.findings)


def finding_lines(finding: Judged, is_contradicted: bool) -> list[str]:
    """What is printed of one among several files."""
    if isinstance(finding, Verdict):
        return [one_line(finding, is_contradicted=is_contradicted)]
    if isinstance(finding, Versions):
        return _versions_lines(finding)
    return excerpt_lines(finding) if isinstance(finding, Excerpt) else []


def one_line(verdict: Verdict, *, is_contradicted: bool = False) -> str:
    details = [verdict.signer_problem, _detail(verdict)]
    if verdict.typed is not None and verdict.discrepancy is None:
        details += verdict.typed.doubts
    for name, matches in verdict.hashes.items():
        outcome = {True: "matches", False: "does not match", None: "cannot be checked"}[matches]
        details.append(f"the {name} {outcome}")
    if verdict.signer_matches:
        details.append("the signer matches")
    # A hash that matches is easily taken for proof of all that the file says.
    if verdict.hashes and verdict.status != Status.FAILED and not verdict.names_are_proved:
        details.append("the names are not proved")
    if verdict.is_void:
        details.append("a ruling made it void, so it does not count")
    text = "; ".join(filter(None, details))
    is_in_doubt = is_contradicted and verdict.status == Status.VERIFIED
    is_in_doubt = is_in_doubt and not verdict.names_are_proved
    status = "consistent by itself" if is_in_doubt else verdict.status
    return f"{verdict.name}: {status}" + (f", {text}" if text else "")


def _detail(verdict: Verdict) -> str:
    match, found, replay = verdict.match, verdict.discrepancy, verdict.replay
    if verdict.viewer is not None and (found or (replay and replay.status == Status.UNFINISHED)):
        return "leave out --seat to see where and why"
    if found is not None:
        place = f", at {turn_of(found.position)}" if found.position else ""
        return f"line {found.line}{verdict.counted_in}{place}: {found.cause}"
    assert match is not None
    if replay is None:
        if not verdict.moments:
            return "a score pad with no moves"
        round = match.game.round
        has_gaps = verdict.typed is not None and verdict.typed.gaps
        legal = "legal as far as can be known" if has_gaps else "legal so far"
        if round.is_over:
            return legal if has_gaps else "every typed move is legal"
        name = match.header.players[round.to_move].name
        return f"{legal}; it stops at {turn_of(round)}, with {name} on turn"
    if replay.status == Status.UNFINISHED:
        place = f", at {turn_of(match.game.round)}" if match.in_round else ""
        return (
            f"cut short after line {replay.last_line}{verdict.counted_in}{place}; "
            "the moves so far follow the rules, but the seal is missing, "
            "so a changed name or time would not show"
        )
    if replay.status == Status.ABORTED:
        return "the game was stopped at its first fault; all up to there is right"
    return "its beginning was taken over from another game" if verdict.origin else ""


def fault_lines(replay: Replay, seat: int | None) -> list[str]:
    match = replay.match
    lines = []
    for fault in match.faults:
        if seat in (None, fault.seat):
            lines += fault_report(replay.header, fault)
    failed_restarts = {note.seat: note.text for note in replay.notes if note.kind == "restart"}
    for each in match.forfeits:
        if seat in (None, each):
            cause = f": it {failed_restarts[each]}" if each in failed_restarts else "."
            lines.append(f"{replay.header.players[each].name} in seat {each} forfeited{cause}")
    return lines or ["No faults."]


def excerpt_lines(excerpt: Excerpt) -> list[str]:
    found = excerpt.quotation
    assert found is not None
    if found.wrong is None:
        gaps = f", leaving out {counted(found.left_out, 'line')} of those" if found.left_out else ""
        place = f"lines {found.first} to {found.last}{gaps}"
        return [f"{excerpt.path}: an excerpt that matches {found.of}, {place}"]
    lines = [f"{excerpt.path}: an excerpt that does not match {found.of}"]
    lines.append("  {} line {} | {}".format(excerpt.path, *found.wrong))
    if found.nearest is None:
        return [*lines, f"  {found.of} has nothing like it at that point."]
    return [*lines, "  {} line {} | {}".format(found.of, *found.nearest)]


def _versions_lines(versions: Versions) -> list[str]:
    both = " and ".join(versions.paths)
    if not versions.differences:
        return [f"{both} record the same game, and agree as far as both go."]
    if versions.conflict:
        lines = [f"{both} record the same game and differ, so at most one of them is true."]
    else:
        lines = [f"{both} have the same deals but other times, as two playings would."]
    for part, sides in versions.differences:
        lines.append(f"The first difference in {_PARTS[part]}:")
        for path, side in zip(versions.paths, sides, strict=True):
            lines.append(
                f"  {path} line {side[0]} | {side[1]}" if side else f"  {path} has no more"
            )
    settled = "The organiser's signature (--signer) or the published seal (--seal) shows which is."
    if versions.vouched is not None:
        settled = f"{versions.vouched} is the one that the signer or the seal you gave vouches for."
    return [*lines, settled] if versions.conflict else lines


def _left_out_lines(numbers: Sequence[int], counted_in: str) -> list[str]:
    if not numbers:
        return []
    listed = ", ".join(map(str, numbers[:8])) + (", ..." if numbers[8:] else "")
    lines = f"line{'s' * (len(numbers) > 1)} {listed}{counted_in}"
    return [f"Not part of the game, and not checked: {lines}."]


def _leader_lines(game: TypedGame) -> list[str]:
    """Who is ahead in a game whose winner is not established."""
    match = game.match
    if not match.game.is_over or game.has_hole:
        return []
    best = [seat for seat, rank in enumerate(match.ranks()) if rank == 1]
    names = " and ".join([match.header.names[seat] for seat in best])
    lead = (
        f"{names} lead{'s' * (len(best) == 1)} with {counted(match.game.totals[best[0]], 'point')}"
    )
    return ["", lead + (", on the table's word" if game.unchecked else " in the rounds typed")]


def _unknown_tile_lines(game: TypedGame) -> list[str]:
    """The scores that are known, and what the unknown tiles leave unjudged."""
    names = game.match.header.names
    lines = []
    for result in game.match.game.results:
        scores = zip(names, game.known(result.scores, result.number), strict=True)
        listed = ", ".join([f"{name} {'unknown' if it is None else it}" for name, it in scores])
        lines.append(f"Round {result.number} scores: {listed}.")
    for number, seat, tiles in game.gaps:
        lines.append(f"Round {number}: {counted(tiles, 'tile')} of {names[seat]}'s stayed unknown.")
    who = " or ".join(dict.fromkeys([names[gap.seat] for gap in game.gaps]))
    doubt = f"Not judged: whether {who} could have played instead of drawing or passing"
    return [*lines, f"{doubt}, what those tiles score, and so who won."]


def print_findings(findings: Sequence[Finding]) -> None:
    # A key's fingerprint, a beacon's value or an option has to stay whole, to be copied.
    wrapper = textwrap.TextWrapper(
        WIDTH, "  - ", "    ", break_long_words=False, break_on_hyphens=False
    )
    for heading, proved in (("Proved:", True), ("Not proved:", False)):
        if texts := [each.text for each in findings if each.proved == proved]:
            say(heading, bold=True)
            for text in texts:
                say_lines(wrapper.wrap(text))
