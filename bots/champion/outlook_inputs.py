"""The inputs of the outlook's network, in the order of its weights. outlook.py fills them in."""

# The position, which all of its seats share. Input 0 is the bias, and those up to 16 are spare.
YARD, YARD_IS_EMPTY, RIVAL_SHARE, PLAYERS, SET, FREE_AFTER_DOUBLE = range(1, 7)
MARKERS, OPEN_NUMBERS, LAID = range(7, 10)

# The race. A seat's pace is about how many turns it needs, and the nearest has the lowest.
IS_CHAMPION, WAIT, PACE, NEAREST_PACE, NEAREST_URGENCY, NEAREST_SPARES = range(16, 22)
NEAREST_HAS_NO_SPARES, NEAREST_HAS_NO_CHAIN, NEAREST_IS_FIRST, NEAREST_IS_CHAMPION = range(22, 26)
SECOND_PACE, MEAN_PACE = range(26, 28)

# The seat's chain. LATE is what the nearest seat may leave no time to lay.
MARKER, CHAIN_TURNS, CHAIN_DOUBLES, CHAIN_PIPS, CHAIN_NUMBERS, LATE_PIPS = range(28, 34)
VERY_LATE_PIPS, NO_CHAIN, SHORT_CHAIN, TAIL_IS_DOUBLE, TAIL_DRAWS = range(34, 39)

# Its spare tiles. STUCK ones match no open end.
SPARE_COUNT, FEW_SPARES, NO_SPARES, SPARE_PIPS, STUCK_PIPS, SPARE_NUMBERS = range(39, 45)
SPARE_DOUBLES, LONE_DOUBLES, PLAYABLE, CAN_SHED, OUTLETS, FEW_OUTLETS = range(45, 51)
TAIL_LINKS, NEAR_OUTLETS = range(51, 53)
