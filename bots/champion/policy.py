"""How the champion chooses without search: it describes each move to its network."""

from mexican_train.bots.champion import inputs
from mexican_train.bots.champion.budget import Budget
from mexican_train.bots.champion.describer import Describer
from mexican_train.bots.champion.network import Network
from mexican_train.bots.champion.plans import HandPlan, HandPlanner
from mexican_train.bots.champion.sizes import NEWEST, SURE
from mexican_train.bots.champion.tells import Tells
from mexican_train.engine import codes, fast
from mexican_train.engine.board import zeros
from mexican_train.engine.codes import END_CODE, MAX_SEATS, MEXICAN_SLOT, NEEDS_LISTS, PASS_CODE
from mexican_train.engine.round import Round
from mexican_train.engine.tiles import MOVES, Move

# What a place in the chain is worth, in pips. A double is the hardest tile to lay elsewhere.
_TILE_WORTH, _DOUBLE_WORTH = 24, 6


class Policy:
    """Reads only what the seat on turn can see, though it is given a whole round."""

    def __init__(self, network: Network) -> None:
        self.plans = HandPlanner(_TILE_WORTH, _DOUBLE_WORTH)
        self._network, self._describer = network, Describer(network, self.plans)
        self._safe_numbers = self._public_ends = self._shared_ends = 0
        if NEEDS_LISTS:
            self._watched = zeros(inputs.WATCHED)
            # By seat, what is guessed for one move.
            self._sheds, self._fits = zeros(MAX_SEATS), zeros(MAX_SEATS)
            # By seat, how many of the unseen tiles could be spares of its.
            self._rooms = zeros(MAX_SEATS)
            self._pools = zeros(MAX_SEATS * NEWEST)  # how many fit each of the tells' bars

    def values(self, round: Round, tells: Tells, budget: Budget) -> dict[Move, float]:
        """What each legal move is worth in points, give or take a constant. If time runs out,
        only the first moves are valued."""
        self._describe_position(round, tells)
        values = {}
        for index in range(round.legal_count):
            self._describe_move(round, tells, round.legal_codes[index])
            values[MOVES[round.legal_codes[index]]] = self._network.value()
            # The allowance lets an ordinary position finish however short the clock is.
            if index >= 9 and budget.is_late():
                break
        return values

    def inputs(self, round: Round, tells: Tells, moves: list[Move]) -> bytes:
        """What the network is told about each of these legal moves."""
        self._describe_position(round, tells)
        rows = []
        for move in moves:
            self._describe_move(round, tells, fast.code_of(move))
            rows.append(self._network.input_bytes())
        return b"".join(rows)

    def best_code(self, round: Round, tells: Tells, budget: Budget) -> int:
        self._describe_position(round, tells)
        best, best_value = 0, 0.0
        for index in range(round.legal_count):
            self._describe_move(round, tells, round.legal_codes[index])
            value = self._network.value()
            if index == 0 or value > best_value:
                best, best_value = index, value
            if NEEDS_LISTS and budget.is_late():
                break
        return round.legal_codes[best]

    def _describe_position(self, round: Round, tells: Tells) -> None:
        network, describer, seat = self._network, self._describer, round.to_move
        describer.describe_table(round)
        describer.take_up(round, seat)
        threat, total, shared = 20, 0, 0
        open_ends = 1 << fast.end_of(round, MEXICAN_SLOT)
        nearest = (seat + 1) % round.players
        for step in range(1, round.players):
            other = (seat + step) % round.players
            self._rooms[other] = describer.unseen_total - self._matches(tells.declined[other], 0)
            barred = pool = -1
            for entry in range(other * NEWEST, other * NEWEST + NEWEST):
                if tells.barred[entry] != barred:
                    barred = tells.barred[entry]
                    pool = describer.unseen_total - self._matches(barred, 0)
                self._pools[entry] = pool
            turns = fast.count_of(round, other)
            total += turns
            if fast.is_marked(round, other):
                turns += 3  # A marker means a broken chain, which costs about three turns.
                shared |= open_ends & 1 << fast.end_of(round, other)
                open_ends |= 1 << fast.end_of(round, other)
            if turns < threat:
                nearest, threat = other, turns
        self._public_ends, self._shared_ends = open_ends, shared
        network.inputs[inputs.OWN_COUNT] = min(fast.count_of(round, seat), 25)
        network.inputs[inputs.OWN_MARKER] = fast.is_marked(round, seat)
        network.inputs[inputs.THREAT] = threat
        network.inputs[inputs.URGENCY] = 24 // (threat + 1)
        network.inputs[inputs.MEAN_COUNT] = min(2 * total // (round.players - 1), 40)

        network.inputs[inputs.UNSEEN_TILES] = describer.unseen_total
        network.inputs[inputs.NEAREST_POOL] = self._pools[nearest * NEWEST]
        whole = self.plans.from_end(fast.end_of(round, seat))
        network.inputs[inputs.OWN_PIPS] = (whole.pips + whole.spare_pips) >> 1
        barred = self._safe_numbers = tells.barred[nearest * NEWEST]
        for value in range(round.switches.top + 1):
            self._safe_numbers |= (codes.size(describer.unseen[value] & ~barred) <= 1) << value

        self._watched[0] = (seat + 1) % round.players
        self._watched[1] = (seat + min(2, round.players - 1)) % round.players
        self._watched[2] = (seat + round.players - 1) % round.players
        self._watched[3] = nearest
        for place in range(inputs.WATCHED):
            other = self._watched[place]
            network.inputs[inputs.COUNT + place] = min(fast.count_of(round, other), 20)
            network.inputs[inputs.HASTE + place] = 24 // (fast.count_of(round, other) + 1)
            network.inputs[inputs.MARKER + place] = fast.is_marked(round, other)
            network.inputs[inputs.KEEPS + place] = codes.has(tells.keepers, other)
            network.inputs[inputs.OWN_IN_A_ROW + place] = min(tells.own_in_a_row[other], 10)
            network.inputs[inputs.SHED + place] = min(tells.shed[other], 10)
            network.inputs[inputs.KEPT + place] = min(tells.kept[other], 6)
            room = 24 * self._rooms[other] // (describer.unseen_total + 1)
            network.inputs[inputs.SPARE_ROOM + place] = room
            end = fast.end_of(round, other)
            network.inputs[inputs.END_UNSEEN + place] = describer.unseen_count[end]
        network.read_position()

    def _describe_move(self, round: Round, tells: Tells, code: int) -> None:
        network, describer, seat = self._network, self._describer, round.to_move
        network.clear_row()
        own_end, open_ends, is_marked = fast.end_of(round, seat), self._public_ends, False
        slot, near, far = codes.slot(code), codes.near(code), codes.far(code)
        if slot == seat:
            plan = self.plans.without(near, far, own_end, far)
        else:
            is_marked = code == PASS_CODE or fast.is_marked(round, seat) != 0
            if code >= END_CODE:
                plan = self.plans.from_end(own_end)
            else:
                plan = self.plans.without(near, far, own_end, own_end)
                open_ends = open_ends & ~(1 << near & ~self._shared_ends) | 1 << far
        their_ends = open_ends | is_marked << own_end
        threat = self._describe_rivals(round, tells, their_ends, plan.pips + plan.spare_pips)
        describer.describe_hand(plan, open_ends, threat)
        wanted = plan.spare_numbers | describer.loose if plan.spare_count else 0
        self._describe_shedding(round, tells, their_ends, wanted)
        self._describe_plays(open_ends, plan.ends[0], code)
        network.inputs[inputs.KEEPS_MARKER] = is_marked
        network.inputs[inputs.OPEN_DOUBLES] = fast.double_count(round)
        if code >= END_CODE:
            network.inputs[inputs.PASSES if code == PASS_CODE else inputs.ENDS_TURN] = 1
        else:
            self._describe_tile(round, tells, plan, code)

    def _describe_tile(self, round: Round, tells: Tells, plan: HandPlan, code: int) -> None:
        network, describer, seat = self._network, self._describer, round.to_move
        slot, near, far = codes.slot(code), codes.near(code), codes.far(code)
        for index in range(fast.double_count(round)):
            if fast.double_slot(round, index) == slot:
                network.inputs[inputs.COVERS] = 1
                network.inputs[inputs.OPEN_DOUBLES] -= 1
        network.inputs[inputs.WEIGHT] = self.plans.weight(near, far)
        unseen = describer.unseen_count[far]
        if slot == seat:
            network.inputs[inputs.ON_OWN] = 1
        else:
            nearest = self._watched[inputs.WATCHED - 1]
            network.inputs[inputs.NEAREST_FITS_FAR] = self._holds(round, tells, nearest, 1 << far)
            network.inputs[inputs.NEAREST_FITS_NEAR] = self._holds(round, tells, nearest, 1 << near)
            network.inputs[inputs.DRY_FAR] = 12 // (unseen + 1)
            network.inputs[inputs.FAR_UNSEEN] = unseen
            network.inputs[inputs.NEAR_UNSEEN] = describer.unseen_count[near]
            network.inputs[inputs.FAR_SPARES] = codes.size(plan.spare[far])
            network.inputs[inputs.FAR_IS_LOOSE] = codes.has(describer.loose & plan.numbers, far)
            network.inputs[inputs.FAR_DOUBLE_UNSEEN] = codes.has(describer.unseen[far], far)
        if slot != seat and slot != MEXICAN_SLOT:
            network.inputs[inputs.ON_RIVAL] = 1
            network.inputs[inputs.RIVAL_HASTE] = 24 // (fast.count_of(round, slot) + 1)
            network.inputs[inputs.RIVAL_FITS] = self._holds(round, tells, slot, 1 << far)
            network.inputs[inputs.RIVAL_FITTED] = self._holds(round, tells, slot, 1 << near)
        if near == far:
            can_cover = codes.has(plan.numbers, far)
            network.inputs[inputs.DOUBLE] = 1
            network.inputs[inputs.DOUBLE_UNSEEN] = unseen
            if plan.spare[far]:
                cover = codes.highest(plan.spare[far])
                network.inputs[inputs.SPARE_COVER] = 8 + self.plans.weight(far, cover)
            covers = self.plans.held[far] & ~(1 << far)
            network.inputs[inputs.LOOSE_COVER] = covers & describer.loose != 0
            network.inputs[inputs.LEFT_OPEN] = unseen != 0 and not can_cover
            network.inputs[inputs.DEAD_DOUBLE] = unseen == 0 and not can_cover
            network.inputs[inputs.COVER_RARITY] = 12 // (unseen + 1)
            for place in range(inputs.WATCHED):
                chance = self._holds(round, tells, self._watched[place], 1 << far)
                network.inputs[inputs.CAN_COVER + place] = chance

    def _describe_rivals(self, round: Round, tells: Tells, ends: int, pips: int) -> int:
        """Whether the other seats can play on the ends that a move leaves them, and go out while
        the hand has these pips. Returns the threat that is left."""
        network, seat = self._network, round.to_move
        draws = SURE * self._matches(ends, 0) // (self._describer.unseen_total + 1)
        draws *= round.yard > 0
        stuck, threat, safe, safe_later = 0, 20 * SURE, SURE, SURE
        for other in range(round.players):
            if other == seat:
                continue
            count, fits = fast.count_of(round, other), self._holds(round, tells, other, ends)
            self._fits[other] = fits
            turns = count * SURE
            if fast.is_marked(round, other):
                stuck += SURE - fits
                turns += SURE + count * SURE // 2 + (SURE - fits) * (3 * SURE - draws) // SURE
            elif count <= 2:  # It may well have a tile for its own train.
                fits = max(fits, SURE - self._rooms[other] * SURE // (2 * self._rooms[other] + 9))
            threat = min(threat, turns)
            if count == 1:
                safe = safe * (SURE - fits) // SURE
            if count <= 2:
                safe_later = safe_later * (SURE - fits * (4 - count) // 3) // SURE
        network.inputs[inputs.STUCK_RIVALS] = 3 * stuck // (round.players + 1)
        network.inputs[inputs.DRAW_FITS] = draws
        network.inputs[inputs.THREAT_LEFT] = 6 * threat // SURE
        network.inputs[inputs.PIPS_LEFT] = pips >> 1
        network.inputs[inputs.RISK] = SURE - safe
        network.inputs[inputs.PIPS_AT_RISK] = pips * (SURE - safe) // SURE
        network.inputs[inputs.LATER_RISK] = SURE - safe_later
        network.inputs[inputs.LATER_PIPS_AT_RISK] = pips * (SURE - safe_later) // SURE
        for place in range(inputs.WATCHED):
            network.inputs[inputs.FITS + place] = self._fits[self._watched[place]]
        return threat // SURE

    def _describe_shedding(self, round: Round, tells: Tells, ends: int, wanted: int) -> None:
        """Whether the other seats have spare tiles for these ends, which may leave one `wanted`."""
        network, describer = self._network, self._describer
        feeds = shedding = 0
        for other in range(round.players):
            if other == round.to_move:
                continue
            matches = useful = 0
            numbers = ends & ~tells.declined[other]
            while numbers:
                value = codes.highest(numbers)
                numbers ^= 1 << value
                fars = describer.unseen[value] & ~tells.declined[other]
                matches += codes.size(fars)
                useful += codes.size(fars & wanted)
            self._sheds[other] = min(SURE * matches // (self._rooms[other] + 4), SURE)
            feeds += SURE * useful // (self._rooms[other] + 4)
            shedding += self._sheds[other]
        network.inputs[inputs.FEEDS] = min(feeds, 2 * SURE)
        network.inputs[inputs.SHEDDING_RIVALS] = 3 * shedding // (round.players + 1)
        for place in range(inputs.WATCHED):
            network.inputs[inputs.SHEDS + place] = self._sheds[self._watched[place]]

    def _describe_plays(self, open_ends: int, own_end: int, code: int) -> None:
        """What the hand could lay on its next turn, if the ends stay. A safe play leaves an end
        that the nearest rival can hardly match."""
        network, describer = self._network, self._describer
        dry = private = plays = safe = safe_weight = doubles = 0
        ends = open_ends | 1 << own_end
        while ends:
            end = codes.highest(ends)
            ends ^= 1 << end
            fars = self.plans.held[end]
            if code < END_CODE:
                fars &= ~((end == codes.near(code)) << codes.far(code))
                fars &= ~((end == codes.far(code)) << codes.near(code))
            is_dry = codes.has(open_ends, end) and describer.unseen_count[end] == 0
            dry += is_dry
            private += is_dry and fars != 0
            plays += codes.size(fars)
            doubles += codes.has(fars, end)
            fars &= self._safe_numbers
            if fars:
                safe += codes.size(fars)
                safe_weight = max(safe_weight, self.plans.weight(end, codes.highest(fars)))
        network.inputs[inputs.OPEN_NUMBERS] = codes.size(open_ends)
        network.inputs[inputs.DRY_ENDS] = dry
        network.inputs[inputs.PRIVATE_ENDS] = private
        network.inputs[inputs.PLAYS] = min(plays, 10)
        network.inputs[inputs.DOUBLES_READY] = doubles
        network.inputs[inputs.SAFE_PLAYS] = min(safe, 6)
        network.inputs[inputs.SAFE_WEIGHT] = safe_weight

    def _matches(self, numbers: int, barred: int) -> int:
        """How many unseen tiles have one of these numbers, and none that is barred."""
        count = 0
        numbers &= ~barred
        while numbers:
            value = codes.highest(numbers)
            numbers ^= 1 << value
            count += codes.size(self._describer.unseen[value] & ~barred)
            barred |= 1 << value
        return count

    def _holds(self, round: Round, tells: Tells, seat: int, numbers: int) -> int:
        """Roughly the chance that a seat holds one of these numbers."""
        all_miss, misses, barred = 1024, 1024, -1
        for tile in range(min(fast.count_of(round, seat), 12)):
            entry = seat * NEWEST + min(tile, NEWEST - 1)
            if tells.barred[entry] != barred:
                barred = tells.barred[entry]
                misses = 1024 - 1024 * self._matches(numbers, barred) // max(self._pools[entry], 1)
            all_miss = all_miss * misses >> 10
        return SURE - (all_miss * SURE >> 10)
