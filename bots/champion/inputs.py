"""The inputs of the champion's two networks, in the order of their weights.

Each network reads a position once, and then one row for each thing that it values: the policy a
move, and the outlook a seat. An UNSEEN input counts the unseen tiles that have a number.
"""

# The table and its rules, for both networks.
YARD, YARD_IS_EMPTY, RIVAL_SHARE, PLAYERS, SET, LAID, MARKERS, OPENING, OWES_TILE = range(9)
FREE_AFTER_DOUBLE, NO_COVER_OWED, MORE_DOUBLES, DOUBLES_BIND, MAY_PASS, UNMARK_ANY = range(9, 15)
YARD_ENDS, OUT_BONUS, OUT_ON_DOUBLE, MEXICAN_IS_OPEN, OWN_FIRST = range(15, 20)

# The rest of the policy's position. The threat is the turns until a rival may be out.
OWN_COUNT, OWN_MARKER, THREAT, URGENCY, MEAN_COUNT = range(20, 25)
#: The policy watches four rivals: the next two, the previous one, and the nearest to going out.
WATCHED = 4
# Each of these begins one input for each of them.
COUNT, MARKER, KEEPS, OWN_IN_A_ROW, SHED, SPARE_ROOM, KEPT, END_UNSEEN, HASTE = range(25, 61, 4)
UNSEEN_TILES, NEAREST_POOL, OWN_PIPS = range(61, 64)

ROW = 64

# A hand's chain, for both networks. LATE is what the threat leaves no time to lay.
CHAIN_TURNS, CHAIN_PIPS, CHAIN_DOUBLES, NO_CHAIN, SHORT_CHAIN, CHAIN_LOOPS = range(64, 70)
TAIL_IS_DOUBLE, TAIL_UNSEEN, TAIL_LINKS, TAIL_IS_OPEN, LAST_WEIGHT, NEXT_WEIGHT = range(70, 76)
NEXT_IS_DOUBLE, SOON_PIPS, LATE_PIPS, LATE_TILES, VERY_LATE_PIPS, CROWDED_PIPS = range(76, 82)
# The whole hand.
HAND_NUMBERS, IS_OUT, OPEN_MATCHES, NO_COVER, CHAIN_COVER, HEAD_UNSEEN, HEAD_LINKS = range(82, 89)
# Its spare tiles. REACHED ones lead on from an open end, and STRANDED ones never meet the chain.
NO_SPARES, FEW_SPARES, SPARE_COUNT, SPARE_PIPS, SPARE_DOUBLES, SPARE_NUMBERS = range(89, 95)
PLAYABLE, HEAVIEST_PLAYABLE, HEAVIEST_SPARE, OUTLETS, HARDEST, HARD_PIPS, LINKS = range(95, 102)
PAIRED_DOUBLES, TOUCHING, REACHED, REACHED_PIPS, STRANDED, STRANDED_PIPS = range(102, 108)
# Its loose ends. See `Describer.describe_hand`.
LOOSE, LOOSE_OPEN, LOOSE_UNSEEN, LOOSE_LINKS, LOOSE_PAIRS = range(108, 113)

# The policy's move.
ENDS_TURN, PASSES, OPEN_DOUBLES, COVERS, WEIGHT, KEEPS_MARKER, ON_OWN = range(113, 120)
ON_RIVAL, RIVAL_HASTE, RIVAL_FITS, RIVAL_FITTED, OPEN_NUMBERS, FEEDS = range(120, 126)
FAR_UNSEEN, NEAR_UNSEEN, FAR_SPARES, FAR_IS_LOOSE, FAR_DOUBLE_UNSEEN = range(126, 131)
DOUBLE, DOUBLE_UNSEEN, SPARE_COVER, LOOSE_COVER, LEFT_OPEN, DEAD_DOUBLE = range(131, 137)
COVER_RARITY, STUCK_RIVALS, SHEDDING_RIVALS = range(137, 140)
# For each watched rival, how likely it is to have a spare for an open end, any tile for one, and
# a cover for the double.
SHEDS, FITS, CAN_COVER = range(140, 152, 4)
# How well the move holds the rivals up. The RISK is that one of them goes out within a lap or two.
THREAT_LEFT, RISK, PIPS_AT_RISK, LATER_RISK, LATER_PIPS_AT_RISK, DRAW_FITS = range(152, 158)
DRY_ENDS, PRIVATE_ENDS, SAFE_PLAYS, SAFE_WEIGHT, PLAYS, NEAREST_FITS_FAR = range(158, 164)
NEAREST_FITS_NEAR, PIPS_LEFT, DRY_FAR, DOUBLES_READY = range(164, 168)

# The outlook's seat. Its pace is about how many turns it needs.
IS_CHAMPION, WAIT, PACE, MEAN_PACE, IS_MARKED, KEEPS_CHAIN, TAIL_DRAWS = range(113, 120)
LINK_DRAWS, OPEN_DRAWS, FED, FED_SOON, FED_LOOSE, HEAD_SPOILERS, FLOW = range(120, 127)
# Each of these begins one input for the other seat with the lowest pace, and one for the next.
RIVAL_PACE, RIVAL_URGENCY, RIVAL_SPARES, RIVAL_HAS_NO_SPARES, RIVAL_TURNS = range(127, 137, 2)
RIVAL_HAS_NO_CHAIN, RIVAL_STUCK, RIVAL_OUTLETS, RIVAL_IS_FIRST = range(137, 145, 2)
RIVAL_IS_CHAMPION, RIVAL_KEEPS, RIVAL_MARKED, RIVAL_DRAWS = range(145, 153, 2)
STUCK, STUCK_SEATS, HAND_PIPS, PIPS_IN_TIME, OPEN_ENDS = range(153, 158)

#: ROW and this are multiples of eight, which a processor takes at once.
SIZE = 168
