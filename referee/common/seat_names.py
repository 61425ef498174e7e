"""Says which bot or seat a word means, for every command, and refuses one that could mean two.

A bot may be called by a number, so `seat:1` is always a seat and `name:1` is always a name.
"""

import unicodedata
from collections.abc import Sequence

from mexican_train.engine.errors import InputError

_MOST_LISTED = 50


def folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()


def find_seats(text: str, names: Sequence[str], aliases: Sequence[Sequence[str]] = ()) -> list[int]:
    """The seats that a number or a name means at one table.

    `aliases` are lists of other names, by seat. The first has those that equal bots share.
    """
    named, number = _meanings(text, names, len(names), aliases)
    if number is None:
        return named
    if named not in ([], [number]):
        raise _two_meanings(text, number, f"the bot of that name in seat {named[0]}")
    return [number]


def find_seat(text: str, names: Sequence[str]) -> int:
    seats = find_seats(text, names)
    if len(seats) > 1:
        choices = " or ".join(seat_word(seat, names) for seat in seats)
        raise InputError(f"more than one seat is named {text[:40]!r}; give {choices}")
    return seats[0]


def find_bot(text: str, names: Sequence[str]) -> str:
    """One of the bots of a results file."""
    return str(find_bot_or_seat(text, names, 0))


def find_bot_or_seat(text: str, names: Sequence[str], seats: int) -> str | int:
    """A bot that moves from seat to seat over many games, or the number of one of the `seats`."""
    named, number = _meanings(text, names, seats, ())
    if number is None:
        return names[named[0]]
    if named:
        raise _two_meanings(text, number, "the bot of that name")
    return number


def seat_word(seat: int, names: Sequence[str]) -> str:
    """How a printed command names a seat, so that it is not refused."""
    is_taken = any(folded(name) == str(seat) for at, name in enumerate(names) if at != seat)
    return f"seat:{seat}" if is_taken else str(seat)


def _meanings(
    text: str, names: Sequence[str], seats: int, aliases: Sequence[Sequence[str]]
) -> tuple[list[int], int | None]:
    """Where the word stands among the names, and which seat has it as a number."""
    word = text.strip()
    number = next((seat for seat in range(seats) if word in (str(seat), f"seat:{seat}")), None)
    if number is not None and word.startswith("seat:"):
        return [], number
    bare = word.removeprefix("name:")
    if bare != word and {bare, word} <= set(names):
        raise InputError(f"{word} is the name of one bot and could mean {bare}; write name:{word}")
    word, own, places = word if word in names else bare, [names, *aliases[:1]], range(len(names))
    named = [at for at in places if any(each[at] == word for each in own)]
    named = named or [at for at in places if any(each[at] == word for each in aliases)]
    if not named:
        # A bot's name has `_` where its folder has a space.
        forms = folded(word), "_".join(folded(word).split())
        alike = {each[at] for each in own for at in places if folded(each[at]) in forms}
        if len(alike) > 1:
            raise InputError(f"{word[:40]!r} could be {' or '.join(sorted(alike))}; mind the case")
        named = [at for at in places if any(each[at] in alike for each in own)]
    if not named and number is None:
        known = ", ".join(names[:_MOST_LISTED]) + (", ..." if len(names) > _MOST_LISTED else "")
        numbers = f"a seat from 0 to {seats - 1}, or " if seats else ""
        raise InputError(f"nobody is called {word[:40]!r}; give {numbers}one of {known}")
    return named, number


def _two_meanings(text: str, number: int, bot: str) -> InputError:
    word = text.strip()
    return InputError(f"{word} could be seat {number} or {bot}; write seat:{number} or name:{word}")
