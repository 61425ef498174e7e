"""How the champion chooses without search: it describes each move to its network."""

from mexican_train.bots.champion import inputs
from mexican_train.bots.champion.budget import Budget
from mexican_train.bots.champion.network import Network
from mexican_train.bots.champion.plans import HandPlan, HandPlanner
from mexican_train.engine import codes, fast
from mexican_train.engine.board import zeros
from mexican_train.engine.codes import END_CODE, MEXICAN_SLOT, NEEDS_LISTS, NO_SLOT, NUMBERS
from mexican_train.engine.round import Round
from mexican_train.engine.tiles import MOVES, Move

# The network has never seen `pass`, nor `end` after the opening lap. Such a move is put this many
# points behind the worst play, and only the search can show that it is better.
_COST_OF_NO_TILE = 3.0
# What a place in the chain is worth, in pips. A double is the hardest tile to lay elsewhere.
_TILE_WORTH, _DOUBLE_WORTH = 24, 6


class Policy:
    """Reads only what the seat on turn can see, though it is given a whole round."""

    def __init__(self, network: Network) -> None:
        self.plans = HandPlanner(_TILE_WORTH, _DOUBLE_WORTH)
        self._network = network
        self._threat = self._public_ends = self._shared_ends = 0
        if NEEDS_LISTS:
            self._unseen = zeros(NUMBERS)  # a hand's masks
            self._unseen_count = zeros(NUMBERS)

    def values(self, round: Round, budget: Budget) -> dict[Move, float]:
        """The network's value for each legal move, or for as many as there is time for."""
        self._describe_position(round)
        values = {}
        count = _known_count(round)
        for index in range(count):
            self._describe_move(round, round.legal_codes[index])
            values[MOVES[round.legal_codes[index]]] = self._network.value()
            # The allowance lets an ordinary position finish however short the clock is.
            if index >= 15 and budget.is_late():
                break
        if count < round.legal_count:
            values[MOVES[round.legal_codes[count]]] = min(values.values()) - _COST_OF_NO_TILE
        return values

    def inputs(self, round: Round, move: Move) -> bytes:
        """What the network is told about a legal move."""
        self._describe_position(round)
        self._describe_move(round, fast.code_of(move))
        return self._network.input_bytes()

    def choose(self, round: Round) -> Move:
        return MOVES[self.best_code(round, Budget())]

    def best_code(self, round: Round, budget: Budget) -> int:
        self._describe_position(round)
        best, best_value = 0, 0.0
        for index in range(_known_count(round)):
            self._describe_move(round, round.legal_codes[index])
            value = self._network.value()
            if index == 0 or value > best_value:
                best, best_value = index, value
            if NEEDS_LISTS and budget.is_late():
                break
        return round.legal_codes[best]

    def _describe_position(self, round: Round) -> None:
        seat = round.to_move
        self.plans.take_up(round, seat)
        every = codes.up_to(round.switches.top)
        for value in range(round.switches.top + 1):
            self._unseen[value] = every & ~(fast.on_table(round, value) | self.plans.held[value])
            self._unseen_count[value] = codes.size(self._unseen[value])

        fewest = threat = 20
        total = marked = shared = 0
        open_ends = 1 << fast.end_of(round, MEXICAN_SLOT)
        for other in range(round.players):
            if other != seat:
                count = fast.count_of(round, other)
                total += count
                fewest = min(fewest, count)
                if fast.is_marked(round, other):
                    marked += 1
                    count += 3  # a marker means a broken chain, which costs about three turns
                    shared |= open_ends & 1 << fast.end_of(round, other)
                    open_ends |= 1 << fast.end_of(round, other)
                threat = min(threat, count)
        self._threat, self._public_ends, self._shared_ends = threat, open_ends, shared

        network = self._network
        network.inputs[inputs.OWN_COUNT] = min(fast.count_of(round, seat), 25)
        network.inputs[inputs.FEWEST_COUNT] = fewest
        network.inputs[inputs.THREAT] = threat
        network.inputs[inputs.URGENCY] = 24 // (threat + 1)
        network.inputs[inputs.NEXT_COUNT] = min(
            fast.count_of(round, (seat + 1) % round.players), 20
        )
        network.inputs[inputs.MEAN_COUNT] = min(total // (round.players - 1), 20)
        network.inputs[inputs.YARD] = min(round.yard, 30)
        network.inputs[inputs.RIVAL_SHARE] = 12 // (round.players - 1)
        network.inputs[inputs.OWN_MARKER] = fast.is_marked(round, seat)
        network.inputs[inputs.OTHER_MARKERS] = min(marked, 6)
        network.inputs[inputs.OPENING] = fast.is_opening(round)
        network.inputs[inputs.FREE_AFTER_DOUBLE] = round.switches.after_double == codes.ANYWHERE
        network.inputs[inputs.OWES_TILE] = fast.owed_slot(round) != NO_SLOT
        network.inputs[inputs.SET] = round.switches.top
        network.inputs[inputs.PLAYERS] = min(round.players, 10)
        network.read_position()

    def _describe_move(self, round: Round, code: int) -> None:
        network = self._network
        for index in range(inputs.FIRST_OF_MOVE, inputs.COUNT):
            network.inputs[index] = 0
        seat = round.to_move
        if code >= END_CODE:
            network.inputs[inputs.ENDS_CHAIN] = 1
            network.inputs[inputs.OPEN_DOUBLES] = fast.double_count(round)
            self._describe_hand(self.plans.from_end(fast.end_of(round, seat)), self._public_ends)
            return

        slot, near, far = codes.slot(code), codes.near(code), codes.far(code)
        own_end = fast.end_of(round, seat)
        plan = self.plans.without(near, far, own_end, far if slot == seat else own_end)
        covers = False
        for index in range(fast.double_count(round)):
            covers = covers or fast.double_slot(round, index) == slot
        network.inputs[inputs.OPEN_DOUBLES] = fast.double_count(round) - covers
        network.inputs[inputs.COVERS] = covers
        network.inputs[inputs.WEIGHT] = self.plans.weight(near, far)
        network.inputs[inputs.KEEPS_MARKER] = slot != seat and fast.is_marked(round, seat)

        open_ends = self._public_ends
        unseen = self._unseen_count[far]
        if slot == seat:
            network.inputs[inputs.ON_OWN] = 1
            network.inputs[inputs.OWN_UNSEEN] = unseen
        elif slot == MEXICAN_SLOT or fast.is_marked(round, slot):
            open_ends = open_ends & ~(1 << near & ~self._shared_ends) | 1 << far
            network.inputs[inputs.PUBLIC_FAR_UNSEEN] = unseen
            network.inputs[inputs.PUBLIC_NEAR_UNSEEN] = self._unseen_count[near]
            network.inputs[inputs.PUBLIC_SPARES] = codes.size(plan.spare[far])
            network.inputs[inputs.PUBLIC_DOUBLE_UNSEEN] = self._unseen[far] >> far & 1
        if slot != seat and slot != MEXICAN_SLOT:
            network.inputs[inputs.ON_RIVAL] = 1
            network.inputs[inputs.RIVAL_URGENCY] = 24 // (fast.count_of(round, slot) + 1)
            network.inputs[inputs.RIVAL_UNSEEN] = unseen
        if near == far:
            can_cover = plan.numbers >> far & 1
            network.inputs[inputs.DOUBLE] = 1
            network.inputs[inputs.DOUBLE_UNSEEN] = unseen
            network.inputs[inputs.SPARE_COVERS] = plan.spare[far] != 0
            network.inputs[inputs.LEFT_OPEN] = unseen != 0 and not can_cover
            network.inputs[inputs.DEAD_DOUBLE] = unseen == 0 and not can_cover
            network.inputs[inputs.COVER_RARITY] = 12 // (unseen + 1)
        self._describe_hand(plan, open_ends)

    def _describe_hand(self, plan: HandPlan, open_ends: int) -> None:
        """The hand after a move. `open_ends` has the ends of the other trains open to the seat."""
        network, plans = self._network, self.plans
        length = plan.length
        tail = plan.ends[length]
        network.inputs[inputs.CHAIN_LENGTH] = min(length, 25)
        network.inputs[inputs.CHAIN_PIPS] = plan.pips >> 1
        network.inputs[inputs.CHAIN_DOUBLES] = plan.doubles
        network.inputs[inputs.NO_CHAIN] = length == 0
        network.inputs[inputs.CHAIN_OF_ONE] = length == 1
        network.inputs[inputs.TAIL_IS_DOUBLE] = length > 0 and plan.ends[length - 1] == tail
        network.inputs[inputs.TAIL_UNSEEN] = self._unseen_count[tail]
        network.inputs[inputs.TAIL_LINKS] = codes.size(self._unseen[tail] & plan.spare_numbers)

        # How much of the chain can be laid before the nearest rival is out.
        turns = laid = in_time = 0
        while laid < length and turns < self._threat:
            near, far = plan.ends[laid], plan.ends[laid + 1]
            in_time += plans.weight(near, far)
            turns += near != far
            laid += 1
        network.inputs[inputs.LATE_PIPS] = (plan.pips - in_time) >> 1
        network.inputs[inputs.LATE_TILES] = min(length - laid, 20)
        network.inputs[inputs.NEXT_WEIGHT] = (
            plans.weight(plan.ends[0], plan.ends[1]) if length else 0
        )
        network.inputs[inputs.HAND_NUMBERS] = codes.size(plan.numbers)
        network.inputs[inputs.IS_OUT] = length == 0 and plan.spare_count == 0
        network.inputs[inputs.NO_SPARES] = plan.spare_count == 0
        network.inputs[inputs.OPEN_MATCHES] = codes.size(plan.numbers & open_ends)
        if plan.spare_count == 0:
            return

        network.inputs[inputs.SPARE_COUNT] = min(plan.spare_count, 20)
        network.inputs[inputs.SPARE_PIPS] = plan.spare_pips >> 1
        network.inputs[inputs.SPARE_DOUBLES] = plan.spare_doubles
        network.inputs[inputs.SPARE_NUMBERS] = codes.size(plan.spare_numbers)
        playable = heaviest = outlets = links = paired_doubles = 0
        numbers = plan.spare_numbers
        while numbers:
            value = codes.highest(numbers)
            numbers ^= 1 << value
            mask = plan.spare[value]
            outlets += self._unseen_count[value]
            links += self._unseen[value] & open_ends != 0
            paired_doubles += (mask >> value & 1) * (mask != 1 << value)
            if open_ends >> value & 1:
                playable += codes.size(mask)
                heaviest = max(heaviest, plans.weight(value, codes.highest(mask)))
        network.inputs[inputs.PLAYABLE] = min(playable, 6)
        network.inputs[inputs.HEAVIEST_PLAYABLE] = heaviest
        network.inputs[inputs.OUTLETS] = outlets // plan.spare_count
        network.inputs[inputs.LINKS] = links
        network.inputs[inputs.PAIRED_DOUBLES] = paired_doubles


def _known_count(round: Round) -> int:
    """How many of the legal moves, from the first, are of a kind that the network can value."""
    last = round.legal_codes[round.legal_count - 1]
    is_known = last < END_CODE or (last == END_CODE and fast.is_opening(round))
    return round.legal_count if is_known else round.legal_count - 1
