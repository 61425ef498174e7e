"""The score sheet, printed a row at a time."""

import re
import shutil
import sys
from collections.abc import Iterable, Mapping, Sequence

import click

from mexican_train.engine.scores import RoundResult
from mexican_train.protocol.match import Match
from mexican_train.protocol.transcript import Fault, Header
from mexican_train.referee.reports.terminal import say, styled, width_of
from mexican_train.referee.reports.timing import account_lines

_LEFT = len("Round Engine")
_NARROWEST = 4
_ENDS = {"out": "", "stalled": "stalled", "yard": "yard out", "unchecked": "not checked"}
_NODE_FRAME = re.compile(r"\s*at (.* \()?node:\S+$")


class ScoreSheet:
    def __init__(self, header: Header) -> None:
        self._names = header.names
        self._headings = self._names
        room = shutil.get_terminal_size().columns - _LEFT - len(" yard out")
        if sys.stdout.isatty() and sum(map(self._column_width, self._names)) > room:
            self._headings = [f"#{seat}" for seat in range(len(self._names))]
        self._widths = [self._column_width(heading) for heading in self._headings]

    def print_heading(self) -> None:
        if self._headings is not self._names:
            say("  ".join(map(" ".join, zip(self._headings, self._names, strict=True))))
        self._print_row("Round Engine", [(name, " ") for name in self._headings], bold=True)

    def print_round(self, result: RoundResult) -> None:
        cells = [
            (str(score), "*" if seat in result.winners else " ")
            for seat, score in enumerate(result.scores)
        ]
        engine = f"{result.engine}-{result.engine}" if result.engine >= 0 else "?"
        self._print_row(f"{result.number:>5} {engine:>6}", cells, _ENDS[result.end])

    def print_rounds(self, results: Sequence[RoundResult]) -> None:
        self.print_heading()
        for result in results:
            self.print_round(result)

    def print_totals(self, totals: Sequence[int]) -> None:
        say("-" * (_LEFT + sum(self._widths)))
        self._print_row("Total", [(str(total), " ") for total in totals], bold=True)

    def print_close(self, match: Match, *, doubt_names: bool = False) -> None:
        """The totals, and for a whole game the ranks and the winner."""
        totals = match.game.totals
        self.print_totals(totals)
        if match.faults:
            faults = [(str(match.faults_of(seat)), " ") for seat in range(len(totals))]
            self._print_row("Faults", faults)
        if not match.game.is_over:
            return
        ranks = match.ranks()
        self._print_row("Rank", [(str(rank), " ") for rank in ranks])
        say()
        for seat in match.forfeits:
            say(f"{self._names[seat]} forfeited, and the fallback played its seat.")
        if len(match.forfeits) == len(ranks):
            say("Nobody wins, since every seat forfeited.", bold=True)
            return
        best = [seat for seat, rank in enumerate(ranks) if rank == 1]
        names = " and ".join(self._names[seat] for seat in best)
        label = "Winner" if len(best) == 1 else "Winners"
        line = f"{label}: {names} with {totals[best[0]]} points"
        if doubt_names:
            seats = " and ".join(f"seat {seat}" for seat in best)
            say(f"{line} ({seats}; the names are not proved)", bold=True)
        else:
            say(line, fg="green", bold=True)

    def _print_row(
        self, label: str, cells: list[tuple[str, str]], remark: str = "", bold: bool = False
    ) -> None:
        row = label.ljust(_LEFT)
        for (text, mark), width in zip(cells, self._widths, strict=True):
            style = {"fg": "green", "bold": True} if mark == "*" else {"bold": True} if bold else {}
            row += " " * (width - width_of(text) - 1) + styled(text, False, **style) + mark
        click.echo(f"{row} {remark}".rstrip())

    @staticmethod
    def _column_width(heading: str) -> int:
        return max(width_of(heading), _NARROWEST) + 2


def print_game_end(
    match: Match, transcript: str | None, *, with_rounds: bool, signed_by: str | None = None
) -> None:
    """The rest of the score sheet of a game that was just played, and what identifies it."""
    sheet = ScoreSheet(match.header)
    if with_rounds:
        sheet.print_rounds(match.game.results)
    sheet.print_close(match)
    if match.aborted:
        say()
        say("The game was aborted at the first fault.", fg="red")
    facts = {"Seed": match.header.seed, "Transcript": transcript, "Signed by": signed_by}
    # Only a game between strangers needs a hash to publish, and not if the game is signed.
    needs_seal = transcript and "sandbox" in match.header.tags and signed_by is None
    print_facts(facts | {"Seal": match.seal if needs_seal else None})


def print_facts(facts: Mapping[str, str | None]) -> None:
    for label, value in facts.items():
        if value:
            say(f"{label + ':':<12}{value}")


def fault_report(header: Header, fault: Fault, output: Iterable[tuple[str, str]] = ()) -> list[str]:
    """A fault and its evidence, as lines. `output` is what the bot wrote during that question."""
    name = header.players[fault.seat].name
    place = f"round {fault.round}, turn {fault.turn}" if fault.id else "before the first deal"
    lines = [f"Fault ({fault.kind}), {place}: {name} in seat {fault.seat} {fault.reason}"]
    if fault.sent:
        lines.append(f"  sent:   {fault.sent}")
    lines.append(f"  got:    {fault.got or '(nothing)'}")
    lines += [f"  {line}" for line in account_lines(header, fault)]
    if fault.hint:
        lines.append(f"  hint:   {fault.hint}")
    return lines + [f"  stderr: {line}" for line in _useful_errors(fault.stderr, output)]


def _useful_errors(tail: Sequence[str], output: Iterable[tuple[str, str]]) -> list[str]:
    """Node's own frames push the place of a crash out of the tail: its file, source and caret."""
    lines = [line for line in tail if not _NODE_FRAME.match(line)]
    if len(lines) == len(tail):
        return lines
    written = [text for kind, text in output if kind == "stderr"]
    carets = [at for at, text in enumerate(written) if at >= 2 and set(text.strip()) == {"^"}]
    place = written[carets[-1] - 2 : carets[-1] + 1] if carets else []
    return [line for line in place if line not in lines] + lines
