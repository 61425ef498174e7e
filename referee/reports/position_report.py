"""What `replay` prints about one position, and `--step`, which walks through them with the keys."""

import os
import shutil
import sys
from bisect import bisect_left
from collections.abc import Sequence
from itertools import islice
from typing import Any

import click

from mexican_train.engine.codes import MUST_DRAW, MUST_PASS, MUST_PLAY
from mexican_train.engine.errors import InputError
from mexican_train.engine.events import Event
from mexican_train.engine.game import result_of
from mexican_train.engine.objections import FORCED_PASS, objection
from mexican_train.engine.round import Round
from mexican_train.engine.tiles import PASS, Move, train_word
from mexican_train.protocol.transcript import Header
from mexican_train.referee.common.spelling import read_move_option
from mexican_train.referee.replay.verdict import Verdict
from mexican_train.referee.reports.table_picture import table_picture, wrapped
from mexican_train.referee.reports.terminal import styled
from mexican_train.referee.reports.timing import account_lines, charge_in_words, timing_of
from mexican_train.referee.reports.verdict_report import one_line
from mexican_train.referee.system.keyboard import keyboard
from mexican_train.referee.transcripts.moments import Moment, find_moment, turn_around, turn_of
from mexican_train.referee.transcripts.pasted_position import PastedPosition
from mexican_train.referee.transcripts.status import Status
from mexican_train.referee.typed.unknown_tiles import could_hold, supposing, unknown_count

_MUST = {MUST_PLAY: "play", MUST_DRAW: "draw", MUST_PASS: "pass"}
SHOWN_OUTPUT = 20


def index_of(verdict: Verdict, place: str | None, option: str) -> int:
    """The moment that --at names. Without it, `option` is about where the game stops."""
    moments = verdict.moments
    if place is None:
        if not moments or moments[-1].round.is_over:
            raise InputError(f"{option} needs a position, as in --at 3:17")
        return len(moments) - 1
    try:
        return find_moment(moments, place)
    except InputError as error:
        if verdict.status == Status.VERIFIED:
            raise
        raise InputError(f"{error}\n{one_line(verdict)}") from None


def report(
    verdict: Verdict, index: int, seat: int | None, why: str | None
) -> tuple[list[str], dict[str, Any]]:
    """A position as lines and as JSON. With `seat`, give the verdict as it is `seen_by` it."""
    assert verdict.match is not None
    moment, turn = verdict.moments[index], turn_around(verdict.moments, index)
    lines = position_lines(verdict.match.header, moment, seat)
    is_known = verdict.typed is None or not verdict.typed.has_unknown_tiles
    if seat is None and moment.round.yard and is_known:
        yard = moment.round.yard_tiles
        if verdict.typed is None:
            lines += wrapped("The yard, from its top: ", list(map(str, yard)))
        else:
            lines += wrapped("The yard, in any order: ", list(map(str, sorted(yard)[::-1])))
    if any(each.events or each.fault for each in turn):
        lines += ["", "What happened in this turn:"]
        for each in turn:
            lines += action_lines(verdict.match.header, each, seat, each is moment)
    values: dict[str, Any] = {"position": _as_json(moment, turn, seat)}
    if why is not None:
        names = verdict.match.header.names
        move = read_move_option("--why", why, names, moment.round, seat)
        sentence, values["why"] = _why(moment.round, move, seat, names)
        lines += ["", f"At {moment.place}, {sentence}"]
        for later in [] if values["why"]["legal"] else turn[turn.index(moment) + 1 :]:
            sentence, found = _why(later.round, move, seat, names)
            if found["legal"]:
                lines.append(f"At {later.place}, {sentence}")
                break
    return lines, values


def pasted_report(pasted: PastedPosition, why: str | None) -> tuple[list[str], dict[str, Any]]:
    """A `position` line as lines and as JSON. The line has no names, and no turn's number."""
    round, seat = pasted.round, pasted.round.to_move
    legal = list(map(str, round.legal_moves()))
    lines = table_picture(round, [""] * round.players, {seat: round.hand(seat)})
    lines += wrapped(f"Legal moves of seat {seat}: ", legal or ["none"])
    position = _as_json(Moment(round, 1), (), seat) | {"at": None, "turn": None}
    values: dict[str, Any] = {"transcript": pasted.path, "verified": False, "status": "position"}
    values |= {"position": position, "assumed_rules": pasted.assumed}
    if why is not None:
        sentence, values["why"] = _why(round, read_move_option("--why", why, (), round), seat, ())
        lines += ["", sentence]
    lines += ["", "The line is taken on trust. With its transcript, --wire shows if it was sent."]
    if pasted.assumed:
        lines.append(f"It names no rules, so {pasted.assumed} is assumed; --rules gives others.")
    return lines, values


def position_lines(
    header: Header, moment: Moment, seat: int | None, short: bool = False
) -> list[str]:
    round = moment.round
    names = header.names
    hands = {each: round.hand(each) for each in _open_hands(round, seat)}
    lines = table_picture(round, names, hands, short=short)
    if round.is_over:
        result = result_of(round)
        scores = [
            f"{names[each]} {'?' if unknown_count(round, each) else score},"
            for each, score in enumerate(result.scores)
        ]
        scores[-1] = scores[-1].removesuffix(",")
        return lines + wrapped(f"{moment.place}: the round is over ({result.end}): ", scores)
    who = f"{moment.place}: {names[round.to_move]} in seat {round.to_move}"
    if seat not in (None, round.to_move) or unknown_count(round, round.to_move):
        return [*lines, f"{who} is on turn."]
    lines.append(f"{who} must {_MUST[round.must]}.")
    return lines + wrapped("Legal moves: ", list(map(str, round.legal_moves())) or ["none"])


def action_lines(header: Header, moment: Moment, seat: int | None, is_current: bool) -> list[str]:
    """The action, and under it any fault and the bot's output."""
    details = []
    what = ", ".join(_seen(moment.events, seat))
    if seat in (None, moment.round.to_move):
        if moment.is_fallback and what:
            what += ", by the referee's fallback"
        if moment.asked is not None:
            asked, limit = moment.asked
            charge = charge_in_words(header, asked.seat, timing_of(header, asked, limit))
            what += f"  (id {asked.id})" if moment.fault else f"  (id {asked.id}, {charge})"
        if moment.fault is not None:
            details.append(f"fault ({moment.fault.kind}): {moment.fault.reason}")
            details += account_lines(header, moment.fault)
        notes = (note for note in moment.notes if seat in (None, note.seat))
        shown = islice(notes, SHOWN_OUTPUT - len(details))
        details += [f"{note.kind}: {note.text}" for note in shown]
        if more := sum(1 for _ in notes):
            details.append(f"... and {more} more lines")
    if not what:
        return []
    label = f"{'>' if is_current else ' '} {turn_of(moment.round)}.{moment.action}"
    return [f"{label}  {what.strip()}", *[f"{' ' * len(label)}  {line}" for line in details]]


def _seen(events: Sequence[Event], seat: int | None) -> list[str]:
    words = []
    for event in events:
        if seat in (None, event.seat):
            words.append(str(event))
        else:
            words.append(f"{event.kind} {event.seat} {event.move or ''}".rstrip())
    return words


def _open_hands(round: Round, seat: int | None) -> Sequence[int]:
    """`roundover` shows every hand."""
    return range(round.players) if seat is None or round.is_over else [seat]


def _why(
    round: Round, move: Move, seat: int | None, names: Sequence[str]
) -> tuple[str, dict[str, Any]]:
    """Whether a move is legal, as a sentence and as JSON."""
    mover = round.to_move if seat is None else seat
    is_supposed = move.is_play and could_hold(round, mover, move.tile)
    if is_supposed:
        round = supposing(round, mover, move.tile)
    found = objection(round, mover, "played", move, names=names) or round.explain(move, names)
    if move is PASS and round.must != MUST_PLAY:
        found = objection(round, mover, "passed", names=names) or FORCED_PASS
    condition = f"if {names[mover]} holds {move.tile}, " if is_supposed else ""
    sentence = f"{condition}{move} is {'legal' if found.legal else 'not legal'}: {found}"
    return sentence, {"move": str(move), **found._asdict(), "if_held": is_supposed}


def _as_json(moment: Moment, turn: Sequence[Moment], seat: int | None) -> dict[str, Any]:
    round = moment.round
    hands = _open_hands(round, seat)
    sees_choice = seat in (None, round.to_move) and not round.is_over
    sees_choice = sees_choice and not unknown_count(round, round.to_move)
    taken = [each for each in turn if each.events]
    return {
        "at": moment.place,
        "round": round.round,
        "turn": round.turn,
        "engine": round.engine,
        "phase": round.phase,
        "to_move": None if round.is_over else round.to_move,
        "must": _MUST[round.must] if sees_choice else None,
        "legal": list(map(str, round.legal_moves())) if sees_choice else None,
        "hands": [
            list(map(str, round.hand(each))) if each in hands else None
            for each in range(round.players)
        ],
        "counts": round.counts,
        "yard": round.yard,
        "trains": [[f"{move.near}-{move.far}" for move in train] for train in round.trains],
        "ends": round.ends,
        "markers": round.markers,
        "doubles": list(map(train_word, round.doubles)),
        "owed": None if round.owed is None else train_word(round.owed),
        "totals": round.totals,
        "actions": [_seen(each.events, seat) for each in taken],
        "by_fallback": [
            each.is_fallback if seat in (None, each.round.to_move) else None for each in taken
        ],
    }


_HELP = "left/right action  up/down turn  p/n round  g/G ends  f fault  s seat  q quit"
_CLEAR = "\x1b[H\x1b[2J"

#: Each command's keys: letters, then what terminals send.
_COMMANDS = {
    "forward": ("l", " ", "\n", "\r", "\x1b[C", "\x1bOC"),
    "back": ("h", "b", "\x7f", "\b", "\x1b[D", "\x1bOD"),
    "next turn": ("j", "\x1b[B", "\x1bOB"),
    "last turn": ("k", "\x1b[A", "\x1bOA"),
    "next round": ("n", "\x1b[6~"),
    "last round": ("p", "\x1b[5~"),
    "start": ("g", "\x1b[H", "\x1bOH", "\x1b[1~"),
    "end": ("G", "\x1b[F", "\x1bOF", "\x1b[4~"),
    "fault": ("f",),
    "seat": ("s",),
    "quit": ("q", "Q", "\x1b", "\x04"),
}
_KEYS = {key: command for command, keys in _COMMANDS.items() for key in keys}


def step_through(verdict: Verdict, index: int, seat: int | None) -> None:
    """`index` counts the moments that the seat saw."""
    if not sys.stdout.isatty():
        raise InputError("--step needs a terminal; use --at R:T to print one position")
    assert verdict.match is not None
    header, moments = verdict.match.header, verdict.seen_by(seat).moments
    views = [None, *range(len(header.players))]
    with keyboard() as keys:
        _draw(header, moments[index], seat)
        for command in filter(None, map(_KEYS.get, keys)):
            if command == "quit":
                return
            if command == "seat":
                seat = views[(views.index(seat) + 1) % len(views)]
                now, moments = _progress(moments[index]), verdict.seen_by(seat).moments
                index = min(bisect_left(moments, now, key=_progress), len(moments) - 1)
            else:
                index = _moved(moments, index, command)
            _draw(header, moments[index], seat)


def _progress(moment: Moment) -> tuple[int, int]:
    return moment.round.round, len(moment.round.events or ())


def _moved(moments: Sequence[Moment], index: int, command: str) -> int:
    last = len(moments) - 1
    later, earlier = range(index + 1, last + 1), range(index - 1, -1, -1)
    if command == "fault":
        return next((each for each in (*later, *range(index)) if moments[each].fault), index)
    if command in ("start", "end"):
        return 0 if command == "start" else last

    def is_stop(each: int) -> bool:
        if command.endswith("round"):
            return moments[each].round.round != moments[each - 1].round.round
        is_new_turn = turn_of(moments[each].round) != turn_of(moments[each - 1].round)
        return is_new_turn or not command.endswith("turn")

    if command in ("forward", "next turn", "next round"):
        return next(filter(is_stop, later), last)
    return next(filter(is_stop, earlier), 0)


def _draw(header: Header, moment: Moment, seat: int | None) -> None:
    columns, rows = shutil.get_terminal_size()
    action = [line[:columns] for line in action_lines(header, moment, seat, True)]
    lines = position_lines(header, moment, seat)
    if len(lines) + len(action) + 2 > rows:
        lines = position_lines(header, moment, seat, short=True)
    lines += action[: max(rows - len(lines) - 2, 1)]
    lines[0] += ", all hands" if seat is None else f", as seat {seat} saw it"
    text = "\n".join([*map(styled, lines), styled(_HELP, dim=True)])
    click.echo(("\n" if os.environ.get("TERM") == "dumb" else _CLEAR) + text)
