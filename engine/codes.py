"""The small integers that the hot paths use in place of objects.

A tile's code is `high << 5 | low`. A move's is `slot << 10 | near << 5 | far`, where a train's
slot is its owner's seat or MEXICAN_SLOT. A hand is one bit mask for each number: bit `b` of
mask `a` says that the hand holds the tile a-b. An event's entry is
`kind << 20 | seat << 16 | code`, with the code of its move or tile.

This module stays uncompiled, so that a compiled one can import these names into C variables.
"""

MAX_SEATS = 16
NUMBERS = 19
MAX_TILES = 190
MAX_LEGAL = 324
MEXICAN_SLOT = 16
SLOTS = 17
NO_SLOT = -1
END_CODE = SLOTS << 10

# The phases of a round.
HUNT, OPENING, NORMAL, OVER = range(4)

# What the seat on turn has to do next.
MUST_PLAY, MUST_DRAW, MUST_PASS, NOTHING = range(4)

# The kinds of event. CALLED is a play with a call of the last tile.
START, PLAYED, CALLED, DREW, PASSED, MARKED, UNMARKED, LASTTILE, ENDED, TURN = range(10)
HIDDEN_TILE = 1023
UNSEEN = -1

HIGHEST_BIT = bytes([max(mask.bit_length() - 1, 0) for mask in range(1024)])
