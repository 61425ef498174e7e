"""A seat with a person behind it. Like a bot, it learns only what its protocol lines say."""

from time import monotonic_ns
from typing import Protocol

from mexican_train.engine.events import Event
from mexican_train.engine.scores import RoundResult
from mexican_train.engine.tiles import Move
from mexican_train.engine.view import View
from mexican_train.protocol.listener import Listener
from mexican_train.protocol.messages import Go, NewRound, RoundOver
from mexican_train.referee.table.seat import Seat


class Person(Protocol):
    """Whoever shows a seat's knowledge, and makes its choices."""

    def choose(self, seat: "PersonSeat", view: View, legal: list[Move]) -> Move: ...

    def hear_round_end(self, seat: "PersonSeat", over: RoundOver) -> None: ...


class PersonSeat(Seat):
    """It has no clock, and never faults."""

    def __init__(self, number: int, person: Person) -> None:
        super().__init__()
        self.number = number
        self.results: list[RoundResult] = []
        #: The events of this round since the person's last choice.
        self.news: list[Event] = []
        #: Whether the person has made a choice in this round.
        self.has_chosen = False
        self._person = person
        self._listener = Listener()
        self._engine = 0
        self._chosen: Move | None = None

    def join(self, greeting: bytes, story: bytes) -> None:
        self.notes += [("sent", "newgame")] + [("sent", "story")] * bool(story)
        self._hear(greeting + story)
        # A story does not say which moves were choices, so take up from the last of any kind.
        own = [index for index, event in enumerate(self.news, 1) if self._is_own_play(event)]
        self.news, self.has_chosen = self.news[max(own, default=0) :], bool(own)
        self.is_open = True

    def ask(self, lines: bytes, question: int, limit: int) -> Move:
        go = self._hear(lines)
        assert go is not None
        view = self._listener.view_for(go)
        self.asked_at = monotonic_ns()
        self._chosen = move = self._person.choose(self, view, go.legal)
        self.answered_at = monotonic_ns()
        self.news, self.has_chosen = [], True
        return move

    def tell(self, lines: bytes) -> None:
        self._hear(lines)

    def _hear(self, lines: bytes) -> Go | None:
        message = None
        for line in lines.splitlines():
            message = self._listener.hear(line)
            if isinstance(message, Event):
                if not (self._is_own_play(message) and message.move is self._chosen):
                    self.news.append(message)
            elif isinstance(message, NewRound):
                self.news, self.has_chosen, self._chosen = [], False, None
                self._engine = message.engine
            elif isinstance(message, RoundOver):
                number, end, winners, scores, totals, _ = message
                self.results.append(RoundResult(number, self._engine, end, winners, scores, totals))
                if self.is_open:
                    self._person.hear_round_end(self, message)
        return message if isinstance(message, Go) else None

    def _is_own_play(self, event: Event) -> bool:
        return event.seat == self.number and event.move is not None
