"""The one account of a question's time, in words. Its figures add up to the microsecond."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from mexican_train.engine.view import Clock
from mexican_train.protocol.timing import Timing, in_milliseconds
from mexican_train.protocol.transcript import Fault, FaultKind, Header, Player
from mexican_train.referee.common.game_options import clock_in_words
from mexican_train.referee.common.plural import counted

if TYPE_CHECKING:
    from mexican_train.referee.transcripts.notes import Asked
    from mexican_train.referee.transcripts.replay import Replay

#: The faults at which the referee's wait ended with an answer.
_ANSWERED = (FaultKind.ILLEGAL, FaultKind.UNREADABLE)


def clocks_in_words(clock: Clock, margin: int, players: Iterable[Player]) -> str:
    """A table's clock and margin, and the players who have clocks of their own."""
    parts = [f"{clock_in_words(clock)}, with a margin of {margin} ms"]
    for player in players:
        own = [clock_in_words(player.clock)] if player.clock else []
        if own := own + ["untimed"] * player.untimed:
            parts.append(f"{player.name}: {', '.join(own)}")
    return "; ".join(parts)


def timing_of(header: Header, asked: "Asked", limit: int) -> Timing:
    return Timing(asked.at, asked.until, asked.took, limit * 1000, header.margin * 1000)


def charge_in_words(header: Header, seat: int, time: Timing) -> str:
    """What a seat was charged, against what it was allowed."""
    words = f"took {in_milliseconds(time.took)} of {time.limit // 1000} ms"
    if time.took <= time.limit:
        return words
    if header.players[seat].untimed:
        return f"{words}, untimed"
    return f"{words} and the margin of {time.margin // 1000} ms"


def fault_account(header: Header, fault: Fault) -> list[tuple[str, str]]:
    """Labels and lines about a fault's time and process."""
    time, lines = fault.time, []
    if time is not None:
        lines.append(("time", charge_in_words(header, fault.seat, time)))
        if fault.kind == FaultKind.TIMEOUT:
            lines += _timeout_account(time)
    if fault.earlier_games is None:
        lines.append(("games", "its process had played before; format 1 does not say how often"))
    elif games := fault.earlier_games:
        lines.append(("games", f"its process had played {counted(games, 'game')} before"))
    return lines


def _timeout_account(time: Timing) -> list[tuple[str, str]]:
    ms = in_milliseconds
    lines = [
        (
            "time",
            f"+ {ms(time.waited - time.took)} ms that were the referee's own, and not charged",
        ),
        ("time", f"= {ms(time.waited)} ms until the referee stopped waiting"),
    ]
    if time.late is not None:
        lines.append(("time", f"+ {ms(time.late - time.waited)} ms more"))
        lines.append(("time", f"= {ms(time.late)} ms until the answer came"))
    if time.cpu is not None:
        ran, queued, span = [round(each / 1000) for each in time.cpu]
        used = f"it ran for {ran} ms and waited {queued} ms for a core"
        lines.append(("cpu", f"{used}, in the last {span} ms of the wait"))
        if time.cpu.was_starved:
            lines.append(("cpu", "so its core was busy, with other programs or its own threads"))
    return lines


def account_lines(header: Header, fault: Fault) -> list[str]:
    lines, last = [], ""
    for label, text in fault_account(header, fault):
        lines.append(f"{'' if label == last else label + ':':<8}{text}")
        last = label
    return lines


def times(replay: "Replay", seat: int | None) -> tuple[list[str], list[dict[str, Any]]]:
    """Every question's times, as lines and as JSON."""
    header = replay.header
    # After a resume a question may be on record twice, and its fault belongs to one of them.
    faults = {(each.seat, each.id, each.time.at): each for each in replay.match.faults if each.time}
    lines = [
        f"Times are in milliseconds. An answer is on time within its limit plus {header.margin}.",
        f"{'Turn':>7} Seat    Id   Asked (s)   Charged + Uncharged =    Waited  Answered   Limit",
    ]
    rows = []
    for asked, limit in zip(replay.asked, replay.limits, strict=True):
        if seat not in (None, asked.seat):
            continue
        fault = faults.get((asked.seat, asked.id, asked.at))
        time = (fault and fault.time) or timing_of(header, asked, limit)
        answered = time.waited if fault is None or fault.kind in _ANSWERED else time.late
        remark = fault.kind if fault else _remark(header, asked.seat, time)
        took, own, waited = map(in_milliseconds, (time.took, time.waited - time.took, time.waited))
        lines.append(
            f"{f'{asked.round}:{asked.turn}':>7} {asked.seat:>4} {asked.id:>5} "
            f"{asked.at / 1e6:>11.6f} {took:>9} {own:>11} {waited:>11} "
            f"{'-' if answered is None else in_milliseconds(answered):>9} "
            f"{limit:>7} {remark}".rstrip()
        )
        outcome = {"answered": answered, "fault": fault and fault.kind}
        rows.append(asked._asdict() | time.as_dict() | outcome)
    return lines, rows


def _remark(header: Header, seat: int, time: Timing) -> str:
    if time.took <= time.limit:
        return ""
    if header.players[seat].untimed:
        return "untimed"
    return "in the margin" if time.took <= time.limit + time.margin else "past the margin"
