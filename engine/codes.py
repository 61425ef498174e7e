"""The small integers that the hot paths use in place of objects, and how they are packed.

A train's slot is its owner's seat, or MEXICAN_SLOT. A mask is a set of numbers or slots, a bit
for each. A hand is one mask for each number: mask `a` has `b` if the hand holds the tile a-b.

setup.py inlines this module into the compiled ones, so a name or a call costs nothing there.
"""

#: Whether lists stand in for C arrays. Compiled modules see False: their arrays start as zeros.
NEEDS_LISTS = True

MAX_SEATS = MEXICAN_SLOT = 16
SLOTS = MAX_SEATS + 1
NO_SLOT = -1
NUMBERS = JOKER = 19  # No tile has the number JOKER; see `Round.begin_unseen`.
MAX_TILES = NUMBERS * (NUMBERS + 1) // 2
MAX_LEGAL = SLOTS * NUMBERS + 1
END_CODE = SLOTS << 10  # A move that lays a tile has a lower code.
PASS_CODE = SLOTS + 1 << 10
HIDDEN_TILE = 1023

# The phases of a round.
HUNT, OPENING, NORMAL, OVER = range(4)

# What the seat on turn has to do next.
MUST_PLAY, MUST_DRAW, MUST_PASS, NOTHING = range(4)

# The kinds of event. CALLED is a play with a call of the last tile, and DECLINED the move `pass`.
START, PLAYED, CALLED, DREW, PASSED, MARKED, UNMARKED, LASTTILE, ENDED, DECLINED, TURN = range(11)
UNSEEN = -1

# The values of `after_double`, `may_pass` and `mexican`, in the order of `rules.KEYS`.
COVER, ANYWHERE, DOUBLES, OPTIONAL, OWES_NOTHING = range(5)
NEVER, WHEN_DRAWN, WHEN_OPENING, ALWAYS = range(4)
AT_ONCE, SECOND_LAP, ALL_STARTED = range(3)

_HIGHEST = bytes([max(mask.bit_length() - 1, 0) for mask in range(1024)])
_HIGHEST_FROM_10 = bytes([mask and mask.bit_length() + 9 for mask in range(1024)])
_SIZE = bytes([mask.bit_count() for mask in range(1024)])


def pack_move(slot: int, near: int, far: int) -> int:
    return slot << 10 | near << 5 | far


def pack_tile(near: int, far: int) -> int:
    return near << 5 | far


def slot(move: int) -> int:
    return move >> 10


def near(move_or_tile: int) -> int:
    return move_or_tile >> 5 & 31


def far(move_or_tile: int) -> int:
    return move_or_tile & 31


def pack_event(kind: int, seat: int, move_or_tile: int) -> int:
    """An event's entry in a journal."""
    return kind << 20 | seat << 16 | move_or_tile


def kind(entry: int) -> int:
    return entry >> 20


def seat(entry: int) -> int:
    return entry >> 16 & 15


def move_or_tile(entry: int) -> int:
    return entry & 0xFFFF


def call_is_due(player_calls: int, tiles_held: int) -> bool:
    return player_calls != 0 and tiles_held == 2


def has(mask: int, member: int) -> int:
    """1 if the mask has this member, and otherwise 0."""
    return mask >> member & 1


def up_to(top: int) -> int:
    """The mask of the numbers from 0 to `top`."""
    return (2 << top) - 1


def highest(mask: int) -> int:
    # Choosing between the two tables would be a branch, and hard to predict.
    return max(_HIGHEST[mask & 1023], _HIGHEST_FROM_10[mask >> 10])


def size(mask: int) -> int:
    return _SIZE[mask >> 10] + _SIZE[mask & 1023]
