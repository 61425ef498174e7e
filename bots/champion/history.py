"""Replays a view's events on the engine, to learn what was open to each seat at each step."""

from mexican_train.bots.champion.clues import Clues
from mexican_train.engine.codes import (
    DREW,
    END_CODE,
    LASTTILE,
    MUST_PLAY,
    NUMBERS,
    OPENING,
    PASSED,
    PLAYED,
    START,
)
from mexican_train.engine.events import Event
from mexican_train.engine.round import Round
from mexican_train.engine.view import View


def read_clues(view: View) -> list[Clues]:
    """The clues about each seat. Events that do not lead to the view's position give none."""
    history = _History()
    if history._replay(view):
        return history._clues
    return [Clues(count) for count in view.counts]


class _History:
    """In the replay every hand holds a joker for every number, so the engine's legal moves name
    the trains that are open, and the events say who could not play on them."""

    def _replay(self, view: View) -> bool:
        events = view.events
        self._round = round = Round()
        start = self._begin(view, events)
        if start < 0:
            return False
        for index in range(start + 1, len(events)):
            event: Event = events[index]
            if event._kind in (PLAYED, DREW, PASSED):
                if event.seat != round._mover and self._is_legal(END_CODE):
                    round._play(END_CODE, True)  # by choice or not: it shows nothing
                if event.seat != round._mover:
                    return False
                if event._kind == PLAYED:
                    fits = self._played(event._code, _was_called(events, index))
                else:
                    fits = self._could_not_play(event._kind == DREW)
                if not fits:
                    return False
        return round._laid_count == view._laid_count and round.counts == view.counts

    def _begin(self, view: View, events: tuple[Event, ...]) -> int:
        """Set up the round as it was at its `start` event, and return that event's index."""
        round, rules = self._round, view.rules
        counts = [rules.hand] * view.players
        for index in range(len(events)):
            event: Event = events[index]
            if not 0 <= event.seat < view.players:
                break
            if event._kind == DREW:
                counts[event.seat] += 1
            elif event._kind == START:
                counts[event.seat] -= rules.engine == "dealt"
                round._clear_board(rules, view.round, view.totals)
                round._reset()
                round.yard = (rules.set + 1) * (rules.set + 2) // 2 - 1 - sum(counts)
                for seat in range(view.players):
                    round._counts[seat] = counts[seat]
                    for value in range(NUMBERS):
                        round._held[seat * NUMBERS + value] = 1 << NUMBERS
                round._mover = round.starter = event.seat
                round._start()
                round._settle()
                self._clues = [Clues(count) for count in counts]
                return index if round.yard >= 0 else -1
        return -1

    def _could_not_play(self, draws: bool) -> bool:
        round = self._round
        clues = self._clues[round._mover]
        if draws and round.yard == 0:
            return False
        # A penalty draw comes with no legal moves, so it bars nothing.
        clues.had_none_of(self._open_numbers(-1))
        if draws:
            clues.drew()
            round._draw()  # the replay's yard is all 0-0, which opens no train that a joker did not
            return True
        if round.must != MUST_PLAY:
            return False
        clues.passes += 1
        clues.own_in_a_row = 0
        round._pass()
        return True

    def _played(self, code: int, was_called: bool) -> bool:
        round = self._round
        seat, slot, near, far = round._mover, code >> 10, code >> 5 & 31, code & 31
        clues = self._clues[seat]
        if far > round._top or not self._is_legal(code >> 5 << 5 | NUMBERS):
            return False
        if round._on_table[near] >> far & 1 or not clues.laid(1 << near | 1 << far):
            return False
        if round._phase == OPENING:
            clues.has_opened = True
        elif slot == seat:
            clues.own += 1
            clues.was_blocked = False
            elsewhere = self._open_numbers(seat)
            if elsewhere and not round._marked >> seat & 1:
                clues.own_in_a_row += 1
                clues.passed_over(elsewhere)
        elif self._is_legal(seat << 10 | round._ends[seat] << 5 | NUMBERS):
            clues.shed += 1
            clues.own_in_a_row = 0
        else:
            clues.covers += 1
        if slot != seat and slot < round.players:
            self._clues[slot].was_blocked = True
        round._play(code, was_called)
        return True

    def _open_numbers(self, but_slot: int) -> int:
        numbers = 0
        for index in range(self._round._legal_count):
            code = self._round._legal[index]
            if code != END_CODE and code >> 10 != but_slot:
                numbers |= 1 << (code >> 5 & 31)
        return numbers

    def _is_legal(self, code: int) -> bool:
        return code in [self._round._legal[index] for index in range(self._round._legal_count)]


def _was_called(events: tuple[Event, ...], index: int) -> bool:
    """Whether `lasttile` follows a play. Only `unmarked` can come between."""
    for following in events[index + 1 : index + 3]:
        if following._kind in (LASTTILE, PLAYED, DREW):
            return following._kind == LASTTILE
    return False
