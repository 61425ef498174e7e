"""A seat's side of the protocol: follows the referee's lines and builds the seat's views."""

from contextlib import suppress

from mexican_train.engine import view as views
from mexican_train.engine.events import Event
from mexican_train.engine.past import PastRound, past_round
from mexican_train.engine.rules import Rules
from mexican_train.engine.view import History, View
from mexican_train.protocol import usual_lines
from mexican_train.protocol.messages import Command, Go, NewGame, NewRound, ProtocolError, RoundOver
from mexican_train.protocol.parser import parse_command
from mexican_train.protocol.scanner import Scanner
from mexican_train.protocol.usual_lines import PositionReader

# Most lines are events, and the same few thousand come again and again.
_EVENTS_READ: dict[bytes, Event] = {}
_MOST_REMEMBERED = 50_000
_LONGEST_EVENT = len(b"played 15 18-18@15\r\n")


class Listener:
    def __init__(self) -> None:
        self.game: NewGame | None = None
        self.rules: Rules | None = None
        self._positions: PositionReader | None = None
        self._scanner = Scanner()
        self._history = History()
        self._view: View | None = None
        self._engine = 0
        self._past: PastRound | None = None

    def hear(self, line: bytes) -> Command | None:
        """Parse a line and keep what later ones depend on. Raises ProtocolError."""
        message = self._parse(line)
        if isinstance(message, Event):
            self._history.add(message)
        elif isinstance(message, View):
            self._history.show_in(message)
            self._view = message
        elif type(message) is not Go:
            self._follow(message)
        return message

    def view_for(self, go: Go) -> View:
        """The view that a `go` asks about."""
        view, self._view = self._view, None
        if view is None or self.game is None:
            raise ProtocolError("`newgame`, `rules` and `position` must come before `go`")
        views.look_back(view, self._past)
        views.ask(view, self.game.seed, go.id, go.clock)
        return view

    def _parse(self, line: bytes) -> Command | None:
        if len(line) <= _LONGEST_EVENT and (event := _EVENTS_READ.get(line)) is not None:
            return event
        try:
            self._scanner.start(line)
            if line.startswith(b"go "):
                return usual_lines.read_go(self._scanner)
            if line.startswith(b"position ") and self._positions is not None:
                return self._positions.read(self._scanner)
        except ValueError:
            pass
        message = parse_command(line, self.game.players if self.game else 0, self.rules)
        has_room = len(line) <= _LONGEST_EVENT and len(_EVENTS_READ) < _MOST_REMEMBERED
        if has_room and isinstance(message, Event):
            _EVENTS_READ[line] = message
        return message

    def _follow(self, message: Command | None) -> None:
        if isinstance(message, NewRound):
            self._history, self._engine = History(), message.engine
        elif isinstance(message, RoundOver):
            events = self._history.journal.first(self._history.journal.count)
            # A line that fits no round only leaves the seat with less to remember.
            with suppress(ValueError, OverflowError):
                self._past = past_round(self._engine, events, message.hands, self._past)
        elif isinstance(message, Rules):
            self.rules, self._positions = message, PositionReader(message)
        elif isinstance(message, NewGame):
            self.game, self._history = message, History()
            self.rules = self._positions = self._view = self._past = None
