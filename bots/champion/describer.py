"""Fills in the inputs that the policy and the outlook share: the table, and one hand."""

from mexican_train.bots.champion import inputs
from mexican_train.bots.champion.network import Network
from mexican_train.bots.champion.plans import HandPlan, HandPlanner
from mexican_train.engine import board as boards
from mexican_train.engine import codes, fast
from mexican_train.engine.board import zeros
from mexican_train.engine.codes import NEEDS_LISTS, NO_SLOT, NUMBERS
from mexican_train.engine.round import Round


class Describer:
    """Sets of numbers are bit masks."""

    def __init__(self, network: Network, plans: HandPlanner) -> None:
        self._network, self._plans = network, plans
        #: The loose ends of the hand that was described last.
        self.loose = 0
        self.unseen_total = self._unseen_doubles = 0
        if NEEDS_LISTS:
            self.unseen = zeros(NUMBERS)  # a hand's masks
            self.unseen_count = zeros(NUMBERS)

    def describe_table(self, round: Round) -> None:
        network, rules = self._network, round.switches
        markers = 0
        for seat in range(round.players):
            markers += fast.is_marked(round, seat)
        network.inputs[inputs.YARD] = min(round.yard, 30)
        network.inputs[inputs.YARD_IS_EMPTY] = round.yard == 0
        network.inputs[inputs.RIVAL_SHARE] = 12 // (round.players - 1)
        network.inputs[inputs.PLAYERS] = min(round.players, 10)
        network.inputs[inputs.SET] = rules.top
        network.inputs[inputs.LAID] = 4 * fast.laid_count(round) // (rules.top + 1)
        network.inputs[inputs.MARKERS] = min(markers, 6)
        network.inputs[inputs.OPENING] = fast.is_opening(round)
        network.inputs[inputs.OWES_TILE] = fast.owed_slot(round) != NO_SLOT
        network.inputs[inputs.FREE_AFTER_DOUBLE] = rules.after_double == codes.ANYWHERE
        network.inputs[inputs.NO_COVER_OWED] = max(rules.after_double - codes.DOUBLES, 0)
        network.inputs[inputs.MORE_DOUBLES] = rules.after_double == codes.DOUBLES
        network.inputs[inputs.DOUBLES_BIND] = rules.doubles_bind
        network.inputs[inputs.MAY_PASS] = rules.may_pass == codes.ALWAYS
        network.inputs[inputs.UNMARK_ANY] = rules.unmark_any
        network.inputs[inputs.YARD_ENDS] = rules.yard_ends
        network.inputs[inputs.OUT_BONUS] = min(rules.out_bonus, 25)
        network.inputs[inputs.OUT_ON_DOUBLE] = rules.out_on_double
        network.inputs[inputs.MEXICAN_IS_OPEN] = boards.mexican_is_open(round)
        network.inputs[inputs.OWN_FIRST] = rules.own_first

    def take_up(self, round: Round, seat: int) -> None:
        """Hold a seat's hand, and count the tiles that it cannot see."""
        self._plans.take_up(round, seat)
        every = codes.up_to(round.switches.top)
        halves = doubles = 0
        for value in range(round.switches.top + 1):
            mask = every & ~(fast.on_table(round, value) | self._plans.held[value])
            self.unseen[value], self.unseen_count[value] = mask, codes.size(mask)
            halves += self.unseen_count[value]
            doubles |= mask & 1 << value
        self._unseen_doubles, self.unseen_total = doubles, (halves + codes.size(doubles)) // 2

    def describe_hand(self, plan: HandPlan, open_ends: int, threat: int) -> None:
        """`open_ends` are those of the other trains that the seat may play on, and `threat` is
        about how many turns the round has left.

        A number that a hand has an odd count of must begin or end a run of its tiles. One such
        *loose end* is the chain's tail, and a run for another train may start at any of them.
        """
        network, plans = self._network, self._plans
        length = plan.length
        head, tail = plan.ends[0], plan.ends[length]
        turns = soon = late = late_tiles = very_late = crowded = weight = 0
        chain = 1 << head
        for index in range(length):
            near, far = plan.ends[index], plan.ends[index + 1]
            weight = plans.weight(near, far)
            soon += weight * (turns < 3)
            late += weight * (turns >= threat)
            late_tiles += turns >= threat
            very_late += weight * (turns >= threat + 3)
            crowded += weight * (turns + plan.spare_count >= threat)
            turns += near != far
            chain |= 1 << far
        network.inputs[inputs.CHAIN_TURNS] = min(turns, 25)
        network.inputs[inputs.CHAIN_PIPS] = plan.pips >> 1
        network.inputs[inputs.CHAIN_DOUBLES] = plan.doubles
        network.inputs[inputs.NO_CHAIN] = length == 0
        network.inputs[inputs.SHORT_CHAIN] = max(4 - turns, 0)
        network.inputs[inputs.CHAIN_LOOPS] = min(turns + 1 - codes.size(chain), 10)
        network.inputs[inputs.TAIL_UNSEEN] = self.unseen_count[tail]
        network.inputs[inputs.TAIL_LINKS] = codes.size(self.unseen[tail] & plan.spare_numbers)
        network.inputs[inputs.TAIL_IS_OPEN] = codes.has(open_ends, tail)
        if length:
            network.inputs[inputs.TAIL_IS_DOUBLE] = plan.ends[length - 1] == tail
            network.inputs[inputs.LAST_WEIGHT] = weight
            network.inputs[inputs.NEXT_WEIGHT] = plans.weight(head, plan.ends[1])
            network.inputs[inputs.NEXT_IS_DOUBLE] = plan.ends[1] == head
        network.inputs[inputs.SOON_PIPS] = soon
        network.inputs[inputs.LATE_PIPS] = late >> 1
        network.inputs[inputs.LATE_TILES] = min(late_tiles, 20)
        network.inputs[inputs.VERY_LATE_PIPS] = very_late >> 1
        network.inputs[inputs.CROWDED_PIPS] = crowded >> 1

        network.inputs[inputs.HAND_NUMBERS] = codes.size(plan.numbers)
        network.inputs[inputs.IS_OUT] = plan.numbers == 0
        network.inputs[inputs.OPEN_MATCHES] = codes.size(plan.numbers & open_ends)
        network.inputs[inputs.NO_COVER] = codes.size(self._unseen_doubles & ~plan.numbers)
        network.inputs[inputs.CHAIN_COVER] = codes.size(
            self._unseen_doubles & plan.numbers & ~plan.spare_numbers
        )
        network.inputs[inputs.HEAD_UNSEEN] = self.unseen_count[head]
        network.inputs[inputs.HEAD_LINKS] = codes.size(self.unseen[head] & plan.numbers)
        network.inputs[inputs.NO_SPARES] = plan.spare_count == 0
        network.inputs[inputs.FEW_SPARES] = max(3 - plan.spare_count, 0)
        self.loose = 1 << tail
        if plan.spare_count:
            self._spares(plan, open_ends, chain)
            self._loose_ends(open_ends)

    def _spares(self, plan: HandPlan, open_ends: int, chain: int) -> None:
        network, plans = self._network, self._plans
        reached, joined = _spread(plan, open_ends), _spread(plan, chain)
        playable = heaviest_playable = heaviest = outlets = hardest = hard_pips = links = 0
        paired = reached_tiles = reached_pips = stranded = stranded_pips = 0
        numbers = plan.spare_numbers
        while numbers:
            high = codes.highest(numbers)
            numbers ^= 1 << high
            mask = plan.spare[high]
            self.loose ^= (codes.size(mask & ~(1 << high)) & 1) << high
            outlets += self.unseen_count[high]
            links += codes.size(self.unseen[high] & open_ends)
            paired += codes.has(mask, high) * (mask != 1 << high)
            mask &= codes.up_to(high)
            while mask:
                low = codes.highest(mask)
                mask ^= 1 << low
                weight = plans.weight(high, low)
                fits = open_ends & (1 << high | 1 << low) != 0
                playable += fits
                heaviest_playable = max(heaviest_playable, weight * fits)
                heaviest = max(heaviest, weight)
                ways = self.unseen_count[high] + self.unseen_count[low] * (low != high)
                hardness = (1 - fits) * 48 // (ways + 3)
                hardest = max(hardest, hardness)
                hard_pips += hardness * weight
                reached_tiles += codes.has(reached, high)
                reached_pips += codes.has(reached, high) * weight
                stranded += 1 - codes.has(joined, high)
                stranded_pips += (1 - codes.has(joined, high)) * weight
        network.inputs[inputs.SPARE_COUNT] = min(plan.spare_count, 20)
        network.inputs[inputs.SPARE_PIPS] = plan.spare_pips >> 1
        network.inputs[inputs.SPARE_DOUBLES] = plan.spare_doubles
        network.inputs[inputs.SPARE_NUMBERS] = codes.size(plan.spare_numbers)
        network.inputs[inputs.PLAYABLE] = min(playable, 6)
        network.inputs[inputs.HEAVIEST_PLAYABLE] = heaviest_playable
        network.inputs[inputs.HEAVIEST_SPARE] = heaviest
        network.inputs[inputs.OUTLETS] = 2 * outlets // plan.spare_count
        network.inputs[inputs.HARDEST] = hardest
        network.inputs[inputs.HARD_PIPS] = hard_pips >> 3
        network.inputs[inputs.LINKS] = min(links, 12)
        network.inputs[inputs.PAIRED_DOUBLES] = paired
        network.inputs[inputs.TOUCHING] = codes.size(plan.spare_numbers & chain)
        network.inputs[inputs.REACHED] = min(reached_tiles, 12)
        network.inputs[inputs.REACHED_PIPS] = reached_pips >> 1
        network.inputs[inputs.STRANDED] = min(stranded, 12)
        network.inputs[inputs.STRANDED_PIPS] = stranded_pips >> 1

    def _loose_ends(self, open_ends: int) -> None:
        unseen = links = pairs = 0
        numbers = self.loose
        while numbers:
            value = codes.highest(numbers)
            numbers ^= 1 << value
            unseen += self.unseen_count[value]
            links += codes.size(self.unseen[value] & open_ends)
            pairs += codes.size(self.unseen[value] & numbers)
        network = self._network
        network.inputs[inputs.LOOSE] = codes.size(self.loose) >> 1
        network.inputs[inputs.LOOSE_OPEN] = codes.size(self.loose & open_ends)
        network.inputs[inputs.LOOSE_UNSEEN] = 4 * unseen // codes.size(self.loose)
        network.inputs[inputs.LOOSE_LINKS] = min(links, 12)
        network.inputs[inputs.LOOSE_PAIRS] = min(pairs, 20)


def _spread(plan: HandPlan, numbers: int) -> int:
    """These numbers, and all that spare tiles lead to from them."""
    waiting = numbers & plan.spare_numbers
    while waiting:
        value = codes.highest(waiting)
        waiting = waiting ^ 1 << value | plan.spare[value] & ~numbers
        numbers |= plan.spare[value]
    return numbers
