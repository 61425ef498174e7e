"""Guesses how an imagined round will end, from every hand, so that a playout can stop early."""

from mexican_train.bots.champion import outlook_inputs as inputs
from mexican_train.bots.champion.network import Network
from mexican_train.bots.champion.rivals import Rival
from mexican_train.engine import codes, fast
from mexican_train.engine.board import zeros
from mexican_train.engine.codes import MAX_SEATS, MEXICAN_SLOT, NEEDS_LISTS, NUMBERS
from mexican_train.engine.round import Round


class Outlook:
    """Describes each seat to a network, which gives the score that it can expect.

    It is for the start of a turn of the champion's, with no double open.
    """

    def __init__(self, network: Network) -> None:
        self._network = network
        self._open_ends = 0
        if NEEDS_LISTS:
            self._paces, self._turns = zeros(MAX_SEATS), zeros(MAX_SEATS)
            self._spare_counts = zeros(MAX_SEATS)
            self._in_yard = zeros(NUMBERS)  # a hand's masks

    def look_at(self, round: Round, rivals: list[Rival]) -> None:
        """Take in a position, for `score` or `inputs_for`."""
        every = codes.up_to(round.switches.top)
        for value in range(round.switches.top + 1):
            self._in_yard[value] = every & ~fast.on_table(round, value)
        self._open_ends = 1 << fast.end_of(round, MEXICAN_SLOT)
        markers = 0
        for seat in range(round.players):
            rival, end = rivals[seat], fast.end_of(round, seat)
            if rival.needs_plan(end):
                rival.plans.take_up(round, seat)
                rival.plan(end)
            turns = 0
            for index in range(rival.laid, rival.length):
                turns += rival.ends[index] != rival.ends[index + 1]
            spares = fast.count_of(round, seat) - rival.length + rival.laid
            self._turns[seat], self._spare_counts[seat] = turns, spares
            # A spare tile takes about two turns to be rid of, and the last one longer.
            self._paces[seat] = turns + 2 * spares + 2 * (spares > 0)
            for value in range(round.switches.top + 1):
                self._in_yard[value] &= ~round.held(seat, value)
            if fast.is_marked(round, seat):
                markers += 1
                self._open_ends |= 1 << end

        network = self._network
        network.inputs[inputs.YARD] = min(round.yard, 30)
        network.inputs[inputs.YARD_IS_EMPTY] = round.yard == 0
        network.inputs[inputs.RIVAL_SHARE] = 12 // (round.players - 1)
        network.inputs[inputs.PLAYERS] = min(round.players, 10)
        network.inputs[inputs.SET] = round.switches.top
        network.inputs[inputs.FREE_AFTER_DOUBLE] = round.switches.after_double == codes.ANYWHERE
        network.inputs[inputs.MARKERS] = min(markers, 6)
        network.inputs[inputs.OPEN_NUMBERS] = codes.size(self._open_ends)
        network.inputs[inputs.LAID] = fast.laid_count(round) // (round.switches.top + 1)
        network.read_position()

    def score(self, round: Round, rival: Rival) -> float:
        self._describe_chain(round, rival, self._describe_race(round, rival.seat))
        self._describe_spares(round, rival)
        return self._network.value()

    def inputs_for(self, round: Round, rival: Rival) -> bytes:
        """What the network is told about a seat."""
        self.score(round, rival)
        return self._network.input_bytes()

    def _describe_race(self, round: Round, seat: int) -> int:
        """How near the other seats are to going out. Returns the pace of the nearest."""
        nearest, pace, second, total = 0, 40, 40, 0
        for step in range(1, round.players):
            other = (seat + step) % round.players
            total += min(self._paces[other], 40)
            second = min(second, max(pace, self._paces[other]))
            if self._paces[other] < pace:
                nearest, pace = other, self._paces[other]
        wait = (seat + round.players - round.to_move) % round.players
        their_wait = (nearest + round.players - round.to_move) % round.players
        network = self._network
        network.inputs[inputs.IS_CHAMPION] = wait == 0
        network.inputs[inputs.WAIT] = 12 * wait // round.players
        network.inputs[inputs.PACE] = min(self._paces[seat], 40)
        network.inputs[inputs.NEAREST_PACE] = pace
        network.inputs[inputs.NEAREST_URGENCY] = 60 // (pace + 2)
        network.inputs[inputs.NEAREST_SPARES] = min(self._spare_counts[nearest], 6)
        network.inputs[inputs.NEAREST_HAS_NO_SPARES] = self._spare_counts[nearest] == 0
        network.inputs[inputs.NEAREST_HAS_NO_CHAIN] = self._turns[nearest] == 0
        network.inputs[inputs.NEAREST_IS_FIRST] = their_wait < wait
        network.inputs[inputs.NEAREST_IS_CHAMPION] = their_wait == 0
        network.inputs[inputs.SECOND_PACE] = second
        network.inputs[inputs.MEAN_PACE] = total // (round.players - 1)
        return pace

    def _describe_chain(self, round: Round, rival: Rival, horizon: int) -> None:
        """`horizon` is about how many turns the round has left."""
        network, seat = self._network, rival.seat
        pips = late = very_late = numbers = 0
        turns = min(self._spare_counts[seat], 2)
        for index in range(rival.laid, rival.length):
            near, far = rival.ends[index], rival.ends[index + 1]
            weight = rival.plans.weight(near, far)
            pips += weight
            late += weight * (turns + self._spare_counts[seat] // 2 + 2 >= horizon)
            very_late += weight * (turns >= horizon)
            turns += near != far
            numbers |= 1 << near | 1 << far
        length, tail = rival.length - rival.laid, rival.ends[rival.length]
        network.inputs[inputs.MARKER] = fast.is_marked(round, seat)
        network.inputs[inputs.CHAIN_TURNS] = min(self._turns[seat], 25)
        network.inputs[inputs.CHAIN_DOUBLES] = length - self._turns[seat]
        network.inputs[inputs.CHAIN_PIPS] = pips >> 1
        network.inputs[inputs.CHAIN_NUMBERS] = codes.size(numbers)
        network.inputs[inputs.LATE_PIPS] = late >> 1
        network.inputs[inputs.VERY_LATE_PIPS] = very_late >> 1
        network.inputs[inputs.NO_CHAIN] = length == 0
        network.inputs[inputs.SHORT_CHAIN] = max(4 - self._turns[seat], 0)
        network.inputs[inputs.TAIL_IS_DOUBLE] = length > 0 and rival.ends[rival.length - 1] == tail
        network.inputs[inputs.TAIL_DRAWS] = 40 * codes.size(self._in_yard[tail]) // (round.yard + 1)

    def _describe_spares(self, round: Round, rival: Rival) -> None:
        network, seat = self._network, rival.seat
        numbers = ends = doubles = lone_doubles = playable = stuck = outlets = dead = 0
        for value in range(round.switches.top + 1):
            mask = rival.spare[value]
            if mask:
                doubled, unlaid = codes.has(mask, value), self._outlets(round, seat, value)
                numbers |= 1 << value
                ends += value * (codes.size(mask) + doubled)
                doubles += doubled
                lone_doubles += mask == 1 << value
                playable += codes.size(mask) * codes.has(self._open_ends, value)
                stuck += (
                    value
                    * codes.size(mask & ~self._open_ends)
                    * (not codes.has(self._open_ends, value))
                )
                outlets += unlaid
                dead += max(3 - unlaid, 0)
        count, tail = self._spare_counts[seat], rival.ends[rival.length]
        blanks = rival.spare[0]
        pips = ends + rival.plans.weight(0, 0) * (blanks & 1)
        network.inputs[inputs.SPARE_COUNT] = min(count, 20)
        network.inputs[inputs.FEW_SPARES] = max(3 - count, 0)
        network.inputs[inputs.NO_SPARES] = count == 0
        network.inputs[inputs.SPARE_PIPS] = pips >> 1
        network.inputs[inputs.STUCK_PIPS] = stuck >> 1
        network.inputs[inputs.SPARE_NUMBERS] = codes.size(numbers)
        network.inputs[inputs.SPARE_DOUBLES] = doubles
        network.inputs[inputs.LONE_DOUBLES] = lone_doubles
        network.inputs[inputs.PLAYABLE] = min(playable, 6)
        network.inputs[inputs.CAN_SHED] = playable > 0
        network.inputs[inputs.OUTLETS] = 2 * outlets // max(count, 1)
        network.inputs[inputs.FEW_OUTLETS] = dead
        network.inputs[inputs.TAIL_LINKS] = (
            40 * codes.size(self._in_yard[tail] & numbers) // (round.yard + 1)
        )
        network.inputs[inputs.NEAR_OUTLETS] = self._near_outlets(round, rival.seat, numbers)

    def _outlets(self, round: Round, seat: int, value: int) -> int:
        """How many tiles of the yard and the other hands could put this number on an end."""
        known = fast.on_table(round, value) | round.held(seat, value) | 1 << value
        return codes.size(codes.up_to(round.switches.top) & ~known)

    def _near_outlets(self, round: Round, seat: int, numbers: int) -> int:
        """How many of these numbers another seat could put on an open end with its next tile."""
        reached, ends = 0, self._open_ends
        while ends:
            end = codes.highest(ends)
            ends ^= 1 << end
            reached |= ~(fast.on_table(round, end) | round.held(seat, end) | self._in_yard[end])
        return codes.size(reached & numbers)
