"""Guesses how an imagined round will end, from every hand, so that a playout can stop early."""

from mexican_train.bots.champion import inputs
from mexican_train.bots.champion.describer import Describer
from mexican_train.bots.champion.network import Network
from mexican_train.bots.champion.plans import HandPlan, HandPlanner
from mexican_train.bots.champion.tells import Tells
from mexican_train.engine import codes, fast
from mexican_train.engine.board import zeros
from mexican_train.engine.codes import MAX_SEATS, NEEDS_LISTS, NUMBERS
from mexican_train.engine.round import Round


class Outlook:
    """Describes each seat to a network, which gives the score that it can expect.

    It is for the start of a turn of the champion's, with no double open.
    """

    def __init__(self, network: Network, plans: HandPlanner) -> None:
        self._network, self._plans = network, plans
        self._describer = Describer(network, plans)
        self._keepers = 0
        if NEEDS_LISTS:
            # By seat. `_stuck` counts the spare tiles that match no open end.
            self._paces, self._turns = zeros(MAX_SEATS), zeros(MAX_SEATS)
            self._spare_counts, self._stuck = zeros(MAX_SEATS), zeros(MAX_SEATS)
            self._spare_numbers, self._open_ends = zeros(MAX_SEATS), zeros(MAX_SEATS)
            # A hand's masks. `_spares` has every seat's.
            self._in_yard, self._spares = zeros(NUMBERS), zeros(NUMBERS)

    def look_at(self, round: Round, tells: Tells) -> None:
        """Take in a position, for `score`."""
        top = round.switches.top
        self._keepers = tells.keepers
        for value in range(top + 1):
            self._in_yard[value] = codes.up_to(top) & ~fast.on_table(round, value)
            self._spares[value] = 0
        for seat in range(round.players):
            plan, ends = self._plans.of(round, seat), tells.open_ends(round, seat)
            self._open_ends[seat] = ends
            spares, playable = plan.spare_count, 0
            for value in range(top + 1):
                self._in_yard[value] &= ~round.held(seat, value)
                self._spares[value] |= plan.spare[value]
                playable += codes.size(plan.spare[value]) * codes.has(ends, value)
            stuck = max(spares - playable, 0)
            self._turns[seat], self._spare_counts[seat] = plan.length - plan.doubles, spares
            self._stuck[seat], self._spare_numbers[seat] = stuck, plan.spare_numbers
            # A spare tile takes about two turns to be rid of, and the last one longer.
            self._paces[seat] = min(self._turns[seat] + spares + stuck + 2 * (stuck > 0), 40)
        self._describer.describe_table(round)
        self._network.read_position()

    def score(self, round: Round, seat: int) -> float:
        self._network.clear_row()
        self._describer.take_up(round, seat)
        plan, ends = self._plans.from_end(fast.end_of(round, seat)), self._open_ends[seat]
        threat = self._describe_race(round, seat)
        self._describer.describe_hand(plan, ends, threat)
        pips = plan.pips + plan.spare_pips
        self._network.inputs[inputs.HAND_PIPS] = pips >> 1
        self._network.inputs[inputs.PIPS_IN_TIME] = (
            pips * threat // (threat + self._paces[seat] + 1)
        )
        self._network.inputs[inputs.OPEN_ENDS] = codes.size(ends)
        self._describe_luck(round, plan, ends)
        return self._network.value()

    def inputs(self) -> bytes:
        """What the network was told for the last `score`."""
        return self._network.input_bytes()

    def _describe_race(self, round: Round, seat: int) -> int:
        """How near the other seats are to going out. Returns the pace of the nearest."""
        nearest = second = (seat + 1) % round.players
        total = stuck = 0
        for step in range(1, round.players):
            other = (seat + step) % round.players
            total += self._paces[other]
            stuck += self._turns[other] == 0 and self._stuck[other] == self._spare_counts[other]
            if self._paces[other] < self._paces[nearest]:
                nearest, second = other, nearest
            elif second == nearest or self._paces[other] < self._paces[second]:
                second = other
        wait = (seat + round.players - round.to_move) % round.players
        network = self._network
        network.inputs[inputs.IS_CHAMPION] = wait == 0
        network.inputs[inputs.WAIT] = 12 * wait // round.players
        network.inputs[inputs.PACE] = self._paces[seat]
        network.inputs[inputs.MEAN_PACE] = total // (round.players - 1)
        network.inputs[inputs.STUCK] = min(self._stuck[seat], 12)
        network.inputs[inputs.STUCK_SEATS] = 12 * stuck // (round.players - 1)
        network.inputs[inputs.IS_MARKED] = fast.is_marked(round, seat)
        network.inputs[inputs.KEEPS_CHAIN] = codes.has(self._keepers, seat)
        for place in range(2):
            other = second if place else nearest
            their_wait = (other + round.players - round.to_move) % round.players
            network.inputs[inputs.RIVAL_PACE + place] = self._paces[other]
            network.inputs[inputs.RIVAL_URGENCY + place] = 60 // (self._paces[other] + 2)
            network.inputs[inputs.RIVAL_SPARES + place] = min(self._spare_counts[other], 8)
            network.inputs[inputs.RIVAL_HAS_NO_SPARES + place] = self._spare_counts[other] == 0
            network.inputs[inputs.RIVAL_TURNS + place] = min(self._turns[other], 25)
            network.inputs[inputs.RIVAL_HAS_NO_CHAIN + place] = self._turns[other] == 0
            network.inputs[inputs.RIVAL_STUCK + place] = min(self._stuck[other], 3)
            outlets = _ends_in(self._spares, self._spare_numbers[other])
            network.inputs[inputs.RIVAL_OUTLETS + place] = (
                4 * outlets // max(self._spare_counts[other], 1)
            )
            network.inputs[inputs.RIVAL_IS_FIRST + place] = their_wait < wait
            network.inputs[inputs.RIVAL_IS_CHAMPION + place] = their_wait == 0
            network.inputs[inputs.RIVAL_KEEPS + place] = codes.has(self._keepers, other)
            network.inputs[inputs.RIVAL_MARKED + place] = fast.is_marked(round, other)
            draws = _ends_in(self._in_yard, self._open_ends[other] | 1 << fast.end_of(round, other))
            network.inputs[inputs.RIVAL_DRAWS + place] = 32 * draws // (round.yard + 1)
        return self._paces[nearest]

    def _describe_luck(self, round: Round, plan: HandPlan, ends: int) -> None:
        """What the yard and the other seats' spare tiles have in store for a hand."""
        network, yard = self._network, round.yard + 1
        head, tail = plan.ends[0], plan.ends[plan.length]
        flow = reached = 0
        numbers = ends
        while numbers:
            value = codes.highest(numbers)
            numbers ^= 1 << value
            reached |= self._spares[value] & ~plan.spare[value]
            flow += codes.size(self._spares[value] & ~plan.spare[value])
        fed = _ends_in(self._spares, plan.spare_numbers) - _ends_in(plan.spare, plan.spare_numbers)
        links = self._in_yard[tail] & plan.spare_numbers
        network.inputs[inputs.TAIL_DRAWS] = 40 * codes.size(self._in_yard[tail]) // yard
        network.inputs[inputs.LINK_DRAWS] = 40 * codes.size(links) // yard
        network.inputs[inputs.OPEN_DRAWS] = 40 * _ends_in(self._in_yard, ends) // yard
        network.inputs[inputs.FED] = 4 * fed // max(plan.spare_count, 1)
        network.inputs[inputs.FED_SOON] = codes.size(reached & plan.spare_numbers)
        network.inputs[inputs.FED_LOOSE] = codes.size(reached & self._describer.loose)
        network.inputs[inputs.HEAD_SPOILERS] = codes.size(self._spares[head] & ~plan.spare[head])
        network.inputs[inputs.FLOW] = min(flow, 10)


def _ends_in(masks: list[int], numbers: int) -> int:
    """How often these numbers come on the tiles of a hand's masks."""
    count = 0
    while numbers:
        value = codes.highest(numbers)
        numbers ^= 1 << value
        count += codes.size(masks[value])
    return count
