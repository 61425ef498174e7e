"""The champion's sizes and other whole numbers. setup.py inlines them."""

#: The most units in either of a network's hidden layers.
MAX_UNITS = 128
#: A weight of 1 is stored as this, and a unit's level of 1 as LEVEL.
SCALE, LEVEL = 2048, 256
#: Inputs, levels and weights are cut off here, so that each fits in 16 bits and a sum in 32.
MAX_INPUT, MAX_LEVEL, MAX_WEIGHT = 127, 2047, 8191
#: How many kinds of spare tile a guess tells apart, and how many kinds of number.
SPARE_KINDS, NUMBER_KINDS = 36, 13
#: For how many of a hand's newest tiles the tells keep separate bars.
NEWEST = 6
#: How many moves can be in one race.
MAX_MOVES = 16
#: How many of the chains that it has tried a hand's search remembers. A power of two.
TRIED_CHAINS = 256
#: No tile is given more weight than this, whatever its blanks score.
HEAVIEST = 50
#: Every tile's code is below this.
TILE_CODES = 19 << 5
#: Stands for a tile that has not been seen or guessed.
UNKNOWN = -1
#: Chances are whole numbers out of CERTAIN, or in a network's inputs out of SURE.
CERTAIN, SURE = 4096, 32

#: What a rival goes by in choosing a move.
KEEPS_CHAIN, LAYS_HEAVIEST, PLAYS_ANYTHING = range(3)
#: Whether a tile would have been laid by now if it were spare. See `Clues.passed_over`.
NOT_PASSED, PASSED_EARLIER, PASSED_LATELY = range(3)
