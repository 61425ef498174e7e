"""The network's inputs, in the order of its weights. policy.py fills them in."""

# The position, which all of its moves share. The threat is the turns until a rival may be out.
BIAS, OWN_COUNT, FEWEST_COUNT, THREAT, URGENCY, NEXT_COUNT, MEAN_COUNT, YARD = range(8)
RIVAL_SHARE, OWN_MARKER, OTHER_MARKERS, OPENING, FREE_AFTER_DOUBLE = range(8, 13)
OWES_TILE, SET, PLAYERS = range(13, 16)

# The move. An UNSEEN input counts the unseen tiles that have a number.
ENDS_CHAIN, OPEN_DOUBLES, COVERS, WEIGHT, KEEPS_MARKER = range(16, 21)
ON_OWN, OWN_UNSEEN = range(21, 23)
PUBLIC_FAR_UNSEEN, PUBLIC_NEAR_UNSEEN, PUBLIC_SPARES, PUBLIC_DOUBLE_UNSEEN = range(23, 27)
ON_RIVAL, RIVAL_URGENCY, RIVAL_UNSEEN = range(27, 30)
DOUBLE, DOUBLE_UNSEEN, SPARE_COVERS, LEFT_OPEN, DEAD_DOUBLE, COVER_RARITY = range(30, 36)

# The chain that the hand holds after the move. LATE is what the threat leaves no time to lay.
CHAIN_LENGTH, CHAIN_PIPS, CHAIN_DOUBLES, NO_CHAIN, CHAIN_OF_ONE = range(36, 41)
TAIL_IS_DOUBLE, TAIL_UNSEEN, TAIL_LINKS, LATE_PIPS, LATE_TILES, NEXT_WEIGHT = range(41, 47)

# The whole hand after the move, and its spare tiles.
HAND_NUMBERS, IS_OUT, NO_SPARES, OPEN_MATCHES = range(47, 51)
SPARE_COUNT, SPARE_PIPS, SPARE_DOUBLES, SPARE_NUMBERS, PLAYABLE = range(51, 56)
HEAVIEST_PLAYABLE, OUTLETS, LINKS, PAIRED_DOUBLES = range(56, 60)

FIRST_OF_MOVE, COUNT = ENDS_CHAIN, PAIRED_DOUBLES + 1
#: The inputs are stored in whole groups of eight.
PADDED = (COUNT + 7) // 8 * 8
