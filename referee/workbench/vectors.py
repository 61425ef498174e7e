"""Positions with their legal moves and what follows one, in the form of spec/vectors/README.md."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import count, cycle, islice
from random import Random
from typing import NamedTuple

from mexican_train.engine.board import mexican_is_open
from mexican_train.engine.errors import InputError
from mexican_train.engine.events import SILENT_MOVES, Event
from mexican_train.engine.game import Game, result_of
from mexican_train.engine.round import Round
from mexican_train.engine.rules import Rules
from mexican_train.engine.tiles import END, MEXICAN, PASS, Move, Tile
from mexican_train.protocol.formatter import comma_list, format_message
from mexican_train.protocol.messages import Command, RoundOver

# Cases are picked from this many moves at a time, and one move in `_SIFT` is picked.
_BATCH, _SIFT = 2000, 20

#: The moves that a player picks among at random.
Style = Callable[[Round], list[Move]]


class Step(NamedTuple):
    """A move, with the round before it, and at the next legal move or the end."""

    before: Round
    move: Move
    call: bool
    after: Round
    events: list[Event]


def rare_positions(rules: Rules, seed: str) -> Iterator[list[str]]:
    """Endless cases. Each is of the topic that has had the fewest, among those that play met."""
    random, given = Random(seed.encode(errors="surrogateescape")), Counter[str]()
    rounds = mixed_rounds(rules, seed)
    while True:
        moves = islice((step for steps in islice(rounds, _BATCH) for step in steps), _BATCH)
        batch = [(step, topics(step) or ["plain"]) for step in moves]
        if not batch:
            raise InputError("nearly every round ends before anyone moves; deal larger hands")
        random.shuffle(batch)
        left = Counter(topic for _, about in batch for topic in about)
        for _ in range(max(len(batch) // _SIFT, 1)):
            wanted = min(+left, key=lambda topic: (given[topic], left[topic]))
            step, about = batch.pop(next(at for at, each in enumerate(batch) if wanted in each[1]))
            given.update(about)
            left.subtract(about)
            yield case(step, about)


def mixed_rounds(rules: Rules, seed: str) -> Iterator[list[Step]]:
    """Endless rounds, each in one style, since chance alone seldom reaches the rules' corners."""
    styles = cycle([Round.legal_moves, _blocking, _doubling, _blocking, _idling])
    for number in count():
        game = Game(rules, f"{seed} {number}", record=True)
        while not game.is_over:
            yield play_round(game, next(styles))


def _blocking(round: Round) -> list[Move]:
    """Leaves the ends that the fewest tiles can follow, which leads to stalls and to rule 17."""
    plays = [move for move in round.legal_moves() if move.is_play]
    hidden = [*_held(round), *round.yard_tiles]
    left = [sum(move.far in tile for tile in hidden) for move in plays]
    return [move for move, each in zip(plays, left, strict=True) if each == min(left)]


def _doubling(round: Round) -> list[Move]:
    moves = round.legal_moves()
    uncovering = [move for move in moves if move.train not in round.doubles]
    return [move for move in moves if move.is_double] or uncovering or moves


def _idling(round: Round) -> list[Move]:
    return round.legal_moves()[-1:]


def play_round(game: Game, style: Style) -> list[Step]:
    game.deal()
    round, steps = game.round, []
    run_to_a_legal_move(round)
    before, known = round.copy(), len(round.events or [])
    while not round.is_over:
        moves, chance = style(round), game.question().seed
        move = moves[chance % len(moves)]
        call = _call_is_due(round, move) and chance >> 16 & 1 == 1
        game.count_answer()
        round.play(move, call)
        run_to_a_legal_move(round)
        after, events = round.copy(), round.events or []
        steps.append(Step(before, move, call, after, events[known:]))
        before, known = after, len(events)
    game.score_round()
    return steps


def run_to_a_legal_move(round: Round) -> None:
    while not round.legal_moves() and round.step():
        pass


def _call_is_due(round: Round, move: Move) -> bool:
    has_two = round.counts[round.to_move] == 2
    return round.rules.announce == "player" and has_two and move.is_play


def _left(round: Round, number: int) -> int:
    """How many tiles with this number are not on the table."""
    return sum(number in tile for tile in (*_held(round), *round.yard_tiles))


def _held(round: Round) -> list[Tile]:
    return [tile for seat in range(round.players) for tile in round.hand(seat)]


def topics(step: Step) -> list[str]:
    before, move, call, after, events = step
    seat, normal = before.to_move, before.phase == "normal"
    kinds = {(event.kind, event.seat == seat) for event in events}
    left_open = [train for train in before.doubles if train != move.train]
    trains = before.trains
    unstarted = normal and not trains[seat]
    own_only = before.rules.unmark == "own"
    is_missed = _call_is_due(before, move) and not call
    # Until the yard is empty, no stall turns on which seats hold which ends.
    hands = [after.hand(each) for each in range(0 if after.yard else after.players)]
    matches = [end for end in set(after.ends) for hand in hands if any(end in it for it in hand)]
    passes = sum(event.kind == "passed" for event in events)
    applies = {
        "first-tile": not any(trains),
        "own-train-unstarted": unstarted and any(trains),
        "marked-train": move.train != seat and move.train in before.markers,
        "marker-off": ("unmarked", True) in kinds,
        "marker-stays": seat in before.markers and move.train == MEXICAN and own_only,
        "marker-off-elsewhere": seat in before.markers and move.train == MEXICAN and not own_only,
        "marker-off-and-on": {("unmarked", True), ("marked", True)} <= kinds,
        "draw-and-pass": {("drew", False), ("passed", False)} <= kinds,
        "tile-owed": before.owed is not None,
        "draw-for-a-double": move.is_double and ("drew", True) in kinds,
        "open-double": normal and before.owed is None and bool(before.doubles),
        "several-doubles": normal and before.owed is None and len(before.doubles) > 1,
        "double-cannot-be-covered": move.is_double and not _left(after, move.far),
        "double-closes": any(not _left(after, before.ends[train]) for train in left_open),
        "chain": not normal and END in before.legal_moves() and move is not END,
        "chain-ended": move is END and not normal,
        "cover-declined": move is END and normal,
        "pass-and-draw": move is PASS and ("drew", True) in kinds,
        "pass-and-mark": move is PASS and ("marked", True) in kinds,
        "mexican-closed": not mexican_is_open(before),
        "mexican-opens": mexican_is_open(after) and not mexican_is_open(before),
        "two-idle-laps": move is PASS and after.end == "stalled",
        "double-in-a-chain": not normal and move.is_double,
        "out-in-the-opening": not normal and after.end == "out",
        "empty-yard": before.yard == 0,
        "last-tile": ("lasttile", True) in kinds,
        "call-missed": is_missed,
        "double-is-last-tile": move.is_double and before.counts[seat] == 1,
        f"end-{after.end}": after.is_over,
        "one-cover-left": move.is_double and _left(after, move.far) == 1,
        "lap-of-passes": passes >= before.players and not after.is_over,
        "stalled-on-the-engines-number": after.end == "stalled" and after.engine in after.ends,
        "several-winners": after.is_over and len(after.winners()) > 1,
        "opening-ends": not normal and after.phase != "opening",
        "stalled-in-the-opening": not normal and after.end == "stalled",
        "stalled-with-a-match": after.end == "stalled" and bool(matches),
        "one-match-from-a-stall": len(matches) == 1 and not after.is_over,
        "second-double": move.is_double and before.owed is not None,
        "cover-chosen": normal and END in before.legal_moves() and move is not END,
        "pass-in-a-chain": move is PASS and not normal and bool(trains[seat]),
        "call-missed-with-few-to-draw": is_missed and before.yard < 2,
        "yard-runs-out": before.yard > 0 and after.yard == 0,
    }
    return [topic for topic, holds in applies.items() if holds]


def case(step: Step, about: list[str]) -> list[str]:
    before = step.before
    return [
        f"topics {comma_list(about)}",
        *heading(before.rules),
        _line(before.view(before.to_move)),
        f"hands {'/'.join(comma_list(before.hand(seat)) for seat in range(before.players))}",
        f"yard {comma_list(before.yard_tiles)}",
        f"legal {' '.join(map(str, before.legal_moves()))}",
        f"play {step.move}" + (" last" if step.call else ""),
        *outcome(step.events, step.after),
    ]


def heading(rules: Rules) -> list[str]:
    return [f"players {rules.players}", _line(rules)]


def outcome(events: Iterable[Event], round: Round) -> list[str]:
    told = [str(event) for event in events if event.kind not in ("turn", *SILENT_MOVES)]
    result = roundover(round) if round.is_over else _line(round.view(round.to_move))
    return [*[f"event {event.removesuffix(' last')}" for event in told], f"result {result}"]


def roundover(round: Round) -> str:
    number, _, end, winners, scores, totals = result_of(round)
    left = tuple(round.hand(seat) for seat in range(round.players))
    return _line(RoundOver(number, end, winners, scores, totals, left))


def numbered(cases: Iterable[list[str]]) -> Iterator[bytes]:
    """The cases as the parts of a file."""
    for number, lines in enumerate(cases, 1):
        yield "\n".join([*[""] * (number > 1), f"case {number}", *lines, ""]).encode()


def _line(message: Command) -> str:
    return format_message(message).decode().rstrip()
