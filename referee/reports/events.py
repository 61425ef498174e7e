"""Moves and events in words."""

from collections.abc import Sequence
from itertools import groupby

from mexican_train.engine.events import Event
from mexican_train.engine.tiles import MEXICAN, Move

#: Each kind of event, as a commentary on the play has it, and as a person in a seat is told it.
_WORDS = {
    "start": ("starts", "started"),
    "played": ("plays", "played"),
    "drew": ("draws", "drew"),
    "passed": ("passes", "passed"),
    "marked": ("marks its train", "put a marker on"),
    "unmarked": ("takes its marker off", "took the marker off"),
    "lasttile": ("has one tile left", "got down to one tile"),
    "ended": ("ends its turn", "ended the turn"),
    "declined": ("chooses not to play", "chose not to play"),
}


def train_in_words(train: int, names: Sequence[str], you: int | None) -> str:
    if train == MEXICAN:
        return "the Mexican train"
    return "your train" if train == you else f"{names[train]}'s train"


def move_in_words(move: Move, names: Sequence[str], you: int | None) -> str:
    if not move.is_play:
        return "end the turn" if move.is_end else "pass"
    return f"{move.near}-{move.far} on {train_in_words(move.train, names, you)}"


def narrate(events: Sequence[Event], names: Sequence[str], you: int | None) -> list[str]:
    """A line for each run of one seat's events. With `you` None, no drawn tile is named."""
    # Whatever kind of hunt the rules have, its draws are all that comes before `start`.
    start = next((index for index, event in enumerate(events) if event.kind == "start"), 0)
    lines = [_hunt_in_words(events[:start], you)] if start else []
    for seat, run in groupby(events[start:], lambda event: event.seat):
        actions = [event_in_words(event, names, you) for event in run]
        lines.append(f"{'You' if seat == you else names[seat]} {', '.join(actions)}")
    return lines


def _hunt_in_words(draws: Sequence[Event], you: int | None) -> str:
    count = f"{len(draws)} tile" + "s" * (len(draws) > 1)
    yours = ", ".join([str(draw.tile) for draw in draws if draw.seat == you])
    return f"The hunt for the engine took {count}" + (f", and you drew {yours}" if yours else "")


def event_in_words(
    event: Event, names: Sequence[str], you: int | None, *, live: bool = False
) -> str:
    """What a seat did. A `live` commentary is in the present tense, and names every tile drawn."""
    verb, move = _WORDS[event.kind][0 if live else 1], event.move
    if move is not None and move.train == event.seat != you:
        return f"{verb} {move.near}-{move.far} on {'its' if live else 'their'} own train"
    if move is not None:
        return f"{verb} {move_in_words(move, names, you)}"
    return f"{verb} {event.tile}" if event.tile and (live or event.seat == you) else verb
