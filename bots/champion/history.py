"""Replays a round's events on the engine, to learn what was open to each seat at each step."""

from mexican_train.bots.champion.clues import Clues
from mexican_train.bots.champion.rivals import Rival
from mexican_train.bots.champion.tells import Tells
from mexican_train.engine import codes, fast
from mexican_train.engine.codes import END_CODE, JOKER, MUST_PLAY, NO_SLOT, PASS_CODE
from mexican_train.engine.events import Event
from mexican_train.engine.past import PastRound
from mexican_train.engine.round import Round
from mexican_train.engine.view import View


def read_clues(view: View, rivals: list[Rival]) -> tuple[list[Clues], Tells]:
    """The clues about each seat, and the tells. Events that lead to another position give none."""
    history = _History(rivals)
    fits = history.replay(view, view.engine, view.events)
    round = history.round
    if fits and fast.laid_count(round) == fast.laid_count(view) and round.counts == view.counts:
        return history.clues, history.tells
    clues = [Clues(rival, count) for rival, count in zip(rivals, view.counts, strict=True)]
    return clues, Tells(rivals)


def count_slips(view: View, past: PastRound, rivals: list[Rival]) -> list[tuple[int, int]]:
    """By seat, how many of its choices in an earlier round went against its habit, out of how many.

    A round that cannot be followed counts for nothing.
    """
    history = _History(rivals)
    counts = [(0, 0)] * view.players
    if past.engine <= view.rules.set and history.replay(view, past.engine, past.events):
        for seat in range(view.players):
            clues = history.clues[seat]
            slips = -1 if seat == view.seat else clues.slips_with(history.round, past.hand(seat))
            if slips >= 0:
                counts[seat] = slips, clues.plays.choices
    return counts


class _History:
    """The round says which trains were open, and the events say who could not play on them."""

    def __init__(self, rivals: list[Rival]) -> None:
        self.round = Round()
        self.clues: list[Clues] = []
        self.tells = Tells(rivals)
        self._rivals = rivals

    def replay(self, view: View, engine: int, events: tuple[Event, ...]) -> bool:
        round = self.round
        start = self._begin(view, engine, events)
        if start < 0:
            return False
        for index in range(start + 1, len(events)):
            event: Event = events[index]
            if event.kind in ("played", "drew", "passed"):
                if event.seat != round.to_move and self._is_legal(END_CODE):
                    round.play_code(END_CODE, True)  # by choice or not: it shows nothing
                if event.seat != round.to_move:
                    return False
                if event.kind == "played":
                    fits = self._played(
                        codes.move_or_tile(fast.entry_of(event)), _was_called(events, index)
                    )
                else:
                    fits = self._could_not_play(event.kind == "drew")
                if not fits:
                    return False
        return True

    def _begin(self, view: View, engine: int, events: tuple[Event, ...]) -> int:
        """Set up the round as it was at its `start` event, and return that event's index."""
        round, rules = self.round, view.rules
        counts = [rules.hand] * view.players
        for index in range(len(events)):
            event: Event = events[index]
            if not 0 <= event.seat < view.players:
                break
            if event.kind == "drew":
                counts[event.seat] += 1
            elif event.kind == "start":
                counts[event.seat] -= rules.engine != "aside"
                round.begin_unseen(view, engine, counts, event.seat)
                if round.yard < 0:
                    break
                for seat in range(view.players):
                    rival = self._rivals[seat]
                    rival.plans.empty_hand(round)  # It weighs tiles by this round's rules.
                    self.clues.append(Clues(rival, counts[seat]))
                return index
        return -1

    def _could_not_play(self, draws: bool) -> bool:
        round = self.round
        clues = self.clues[round.to_move]
        if draws and round.yard == 0:
            return False
        # A pass that may have been chosen shows nothing. Nor does a penalty draw, which comes with
        # no legal moves.
        is_forced = not self._is_legal(PASS_CODE)
        if is_forced:
            clues.had_none_of(self._open_numbers(NO_SLOT))
        if is_forced and round.legal_count:
            self.tells.note_stuck(round, not draws)
        if draws:
            clues.drew()
            round.draw()
            return True
        if round.must != MUST_PLAY:
            return False
        if is_forced:
            clues.passes += 1
            clues.own_in_a_row = 0
        clues.unsettle()
        round.pass_turn()
        return True

    def _played(self, code: int, was_called: bool) -> bool:
        round = self.round
        seat, slot, near, far = round.to_move, codes.slot(code), codes.near(code), codes.far(code)
        clues = self.clues[seat]
        is_open = self._is_legal(codes.pack_move(slot, near, JOKER))
        if near == far and round.switches.after_double == codes.DOUBLES and not is_open:
            # A JOKER is no double, so the trains that take only a further double are not listed.
            is_open = fast.owed_slot(round) != NO_SLOT and fast.end_of(round, slot) == near
        if far > round.switches.top or not is_open:
            return False
        if fast.on_table(round, near) >> far & 1 or not clues.laid(round, code):
            return False
        if fast.is_opening(round):
            clues.has_opened = True
        elif slot == seat:
            clues.own += 1
            clues.was_blocked = False
            if self._open_numbers(seat) and not fast.is_marked(round, seat):
                clues.own_in_a_row += 1
        elif self._is_legal(codes.pack_move(seat, fast.end_of(round, seat), JOKER)):
            clues.shed += 1
            clues.own_in_a_row = 0
        else:
            clues.covers += 1
            clues.unsettle()
        if slot != seat and slot < round.players:
            owner = self.clues[slot]
            owner.was_blocked = True
            owner.unsettle()
        self.tells.note_play(round, code)
        round.play_code(code, was_called)
        return True

    def _open_numbers(self, but_slot: int) -> int:
        numbers = 0
        for index in range(self.round.legal_count):
            code = self.round.legal_codes[index]
            if code < END_CODE and codes.slot(code) != but_slot:
                numbers |= 1 << codes.near(code)
        return numbers

    def _is_legal(self, code: int) -> bool:
        return code in [self.round.legal_codes[index] for index in range(self.round.legal_count)]


def _was_called(events: tuple[Event, ...], index: int) -> bool:
    """Whether `lasttile` follows a play. Only `unmarked` can come between."""
    for following in events[index + 1 : index + 3]:
        if following.kind in ("lasttile", "played", "drew"):
            return following.kind == "lasttile"
    return False
