"""A seat's side of the protocol: follows the referee's lines and builds the seat's views."""

from contextlib import suppress

from mexican_train.engine.events import Event
from mexican_train.engine.past import PastRound, past_round
from mexican_train.engine.rules import Rules
from mexican_train.engine.view import View, ask, look_back
from mexican_train.protocol.messages import Command, Go, NewGame, NewRound, ProtocolError, RoundOver
from mexican_train.protocol.parser import parse_command


class Listener:
    def __init__(self) -> None:
        self.game: NewGame | None = None
        self.rules: Rules | None = None
        self._events: list[Event] = []
        self._view: View | None = None
        self._engine = 0
        self._past: PastRound | None = None

    def hear(self, line: bytes) -> Command | None:
        """Parse a line and keep what later ones depend on. Raises ProtocolError."""
        players = self.game.players if self.game else 0
        message = parse_command(line, players, self.rules, self._events)
        if isinstance(message, Event):
            self._events.append(message)
        elif isinstance(message, View):
            self._view = message
        elif isinstance(message, NewRound):
            self._events, self._engine = [], message.engine
        elif isinstance(message, RoundOver):
            # A line that fits no round only leaves the seat with less to remember.
            with suppress(ValueError, OverflowError):
                self._past = past_round(self._engine, self._events, message.hands, self._past)
        elif isinstance(message, Rules):
            self.rules = message
        elif isinstance(message, NewGame):
            self.game, self.rules, self._events, self._view = message, None, [], None
            self._past = None
        return message

    def view_for(self, go: Go) -> View:
        """The view that a `go` asks about."""
        view, self._view = self._view, None
        if view is None or self.game is None:
            raise ProtocolError("`newgame`, `rules` and `position` must come before `go`")
        look_back(view, self._past)
        ask(view, self.game.seed, go.id, go.clock)
        return view
