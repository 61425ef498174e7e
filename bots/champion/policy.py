"""How the champion chooses without search: it describes each move to its network."""

from mexican_train.bots.champion.budget import Budget
from mexican_train.bots.champion.network import Network
from mexican_train.bots.champion.plans import Plan, Plans
from mexican_train.bots.champion.weights import INPUTS, MAX_INPUT, POSITION_INPUTS
from mexican_train.engine.board import COMPILED, zeros
from mexican_train.engine.codes import END_CODE, MEXICAN_SLOT, NO_SLOT, NUMBERS, OPENING
from mexican_train.engine.round import Round
from mexican_train.engine.tiles import MOVES, Move

_NEEDS_LISTS = not COMPILED


class Policy:
    """Reads only what the seat on turn can see, though it is given a whole round."""

    def __init__(self, network: Network) -> None:
        self.plans = Plans()
        self._network = network
        self._threat = self._public_ends = self._shared_ends = 0
        if _NEEDS_LISTS:
            self._unseen = zeros(NUMBERS)  # a hand's masks
            self._unseen_count = zeros(NUMBERS)

    def values(self, round: Round, budget: Budget) -> dict[Move, float]:
        """The network's value for each legal move, or for as many as there is time for."""
        self._describe_position(round)
        values = {}
        for index in range(round._legal_count):
            self._describe_move(round, round._legal[index])
            values[MOVES[round._legal[index]]] = self._network._value()
            # The allowance lets an ordinary position finish however short the clock is.
            if index >= 15 and budget.is_late():
                break
        return values

    def inputs(self, round: Round, move: Move) -> bytes:
        """What the network is told about a legal move."""
        self._describe_position(round)
        self._describe_move(round, move._code)
        network = self._network
        return bytes([min(network._inputs[index], MAX_INPUT) for index in range(INPUTS)])

    def _best(self, round: Round, budget: Budget) -> int:
        self._describe_position(round)
        best, best_value = 0, 0.0
        for index in range(round._legal_count):
            self._describe_move(round, round._legal[index])
            value = self._network._value()
            if index == 0 or value > best_value:
                best, best_value = index, value
            if _NEEDS_LISTS and budget.is_late():
                break
        return round._legal[best]

    def _describe_position(self, round: Round) -> None:
        seat = round._mover
        self.plans._take_up(round, seat)
        every = (2 << round._top) - 1
        for value in range(round._top + 1):
            self._unseen[value] = every & ~(round._on_table[value] | self.plans._held[value])
            self._unseen_count[value] = self.plans._size(self._unseen[value])

        fewest = threat = 20
        total = marked = shared = 0
        open_ends = 1 << round._ends[MEXICAN_SLOT]
        for other in range(round.players):
            if other != seat:
                count = round._counts[other]
                total += count
                fewest = min(fewest, count)
                if round._marked >> other & 1:
                    marked += 1
                    count += 3  # a marker means a broken chain, which costs about three turns
                    shared |= open_ends & 1 << round._ends[other]
                    open_ends |= 1 << round._ends[other]
                threat = min(threat, count)
        self._threat, self._public_ends, self._shared_ends = threat, open_ends, shared

        network = self._network
        network._inputs[0] = 1
        network._inputs[1] = min(round._counts[seat], 25)
        network._inputs[2] = fewest
        network._inputs[3] = threat
        network._inputs[4] = 24 // (threat + 1)
        network._inputs[5] = min(round._counts[(seat + 1) % round.players], 20)
        network._inputs[6] = min(total // (round.players - 1), 20)
        network._inputs[7] = min(round.yard, 30)
        network._inputs[8] = 12 // (round.players - 1)
        network._inputs[9] = round._marked >> seat & 1
        network._inputs[10] = min(marked, 6)
        network._inputs[11] = round._phase == OPENING
        network._inputs[12] = not round._must_cover
        network._inputs[13] = round._owed != NO_SLOT
        network._inputs[14] = round._top
        network._inputs[15] = min(round.players, 10)
        network._read_position()

    def _describe_move(self, round: Round, code: int) -> None:
        network = self._network
        for index in range(POSITION_INPUTS, INPUTS):
            network._inputs[index] = 0
        seat = round._mover
        if code == END_CODE:
            network._inputs[16] = 1
            network._inputs[17] = round._double_count
            self._describe_hand(self.plans._from(round._ends[seat]), self._public_ends)
            return

        slot, near, far = code >> 10, code >> 5 & 31, code & 31
        plan = self.plans._without(near, far, far if slot == seat else round._ends[seat])
        covers = False
        for index in range(round._double_count):
            covers = covers or round._doubles[index] == slot
        network._inputs[17] = round._double_count - covers
        network._inputs[18] = covers
        network._inputs[19] = self.plans._weight(near, far)
        network._inputs[20] = slot != seat and round._marked >> seat & 1

        open_ends = self._public_ends
        unseen = self._unseen_count[far]
        if slot == seat:
            network._inputs[21] = 1
            network._inputs[22] = unseen
        elif slot == MEXICAN_SLOT or round._marked >> slot & 1:
            open_ends = open_ends & ~(1 << near & ~self._shared_ends) | 1 << far
            network._inputs[23] = unseen
            network._inputs[24] = self._unseen_count[near]
            network._inputs[25] = self.plans._size(plan._spare[far])
            network._inputs[26] = self._unseen[far] >> far & 1
        if slot != seat and slot != MEXICAN_SLOT:
            network._inputs[27] = 1
            network._inputs[28] = 24 // (round._counts[slot] + 1)
            network._inputs[29] = unseen
        if near == far:
            can_cover = plan._numbers >> far & 1
            network._inputs[30] = 1
            network._inputs[31] = unseen
            network._inputs[32] = plan._spare[far] != 0
            network._inputs[33] = unseen != 0 and not can_cover
            network._inputs[34] = unseen == 0 and not can_cover
            network._inputs[35] = 12 // (unseen + 1)
        self._describe_hand(plan, open_ends)

    def _describe_hand(self, plan: Plan, open_ends: int) -> None:
        """The hand after a move. `open_ends` has the ends of the other trains open to the seat."""
        network, plans = self._network, self.plans
        length = plan._length
        tail = plan._ends[length]
        network._inputs[36] = min(length, 25)
        network._inputs[37] = plan._pips >> 1
        network._inputs[38] = plan._doubles
        network._inputs[39] = length == 0
        network._inputs[40] = length == 1
        network._inputs[41] = length > 0 and plan._ends[length - 1] == tail
        network._inputs[42] = self._unseen_count[tail]
        network._inputs[43] = plans._size(self._unseen[tail] & plan._spare_numbers)

        # How much of the chain can be laid before the nearest rival is out.
        turns = laid = in_time = 0
        while laid < length and turns < self._threat:
            near, far = plan._ends[laid], plan._ends[laid + 1]
            in_time += plans._weight(near, far)
            turns += near != far
            laid += 1
        network._inputs[44] = (plan._pips - in_time) >> 1
        network._inputs[45] = min(length - laid, 20)
        network._inputs[46] = plans._weight(plan._ends[0], plan._ends[1]) if length else 0
        network._inputs[47] = plans._size(plan._numbers)
        network._inputs[48] = length == 0 and plan._spare_count == 0
        network._inputs[49] = plan._spare_count == 0
        network._inputs[50] = plans._size(plan._numbers & open_ends)
        if plan._spare_count == 0:
            return

        network._inputs[51] = min(plan._spare_count, 20)
        network._inputs[52] = plan._spare_pips >> 1
        network._inputs[53] = plan._spare_doubles
        network._inputs[54] = plans._size(plan._spare_numbers)
        playable = heaviest = outlets = links = paired_doubles = 0
        numbers = plan._spare_numbers
        while numbers:
            value = plans._highest(numbers)
            numbers ^= 1 << value
            mask = plan._spare[value]
            outlets += self._unseen_count[value]
            links += self._unseen[value] & open_ends != 0
            paired_doubles += (mask >> value & 1) * (mask != 1 << value)
            if open_ends >> value & 1:
                playable += plans._size(mask)
                heaviest = max(heaviest, plans._weight(value, plans._highest(mask)))
        network._inputs[55] = min(playable, 6)
        network._inputs[56] = heaviest
        network._inputs[57] = outlets // plan._spare_count
        network._inputs[58] = links
        network._inputs[59] = paired_doubles
