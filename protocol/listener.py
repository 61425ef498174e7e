"""A seat's side of the protocol: follows the referee's lines and builds the seat's views."""

from collections.abc import Sequence

from mexican_train.engine import codes, fast
from mexican_train.engine import view as views
from mexican_train.engine.events import Event
from mexican_train.engine.past import PastRound, heard_round
from mexican_train.engine.rules import Rules
from mexican_train.engine.tiles import Move, Tile
from mexican_train.engine.view import Clock, History, View
from mexican_train.protocol import usual_lines
from mexican_train.protocol.messages import Command, Go, NewGame, NewRound, ProtocolError, RoundOver
from mexican_train.protocol.parser import parse_command
from mexican_train.protocol.scanner import Scanner
from mexican_train.protocol.usual_lines import UsualLines


class Listener:
    def __init__(self) -> None:
        self.game: NewGame | None = None
        self.rules: Rules | None = None
        #: The id and the moves of the question that the last view is for.
        self.question = 0
        self.legal: list[Move] = []
        self._usual: UsualLines | None = None
        self._history = History()
        self._view: View | None = None
        self._engine = self._seed = 0
        self._past: PastRound | None = None

    def hear(self, line: bytes) -> Command | None:
        """Parse a line and keep what later ones depend on. Raises ProtocolError."""
        message = parse_command(line, self.game.players if self.game else 0, self.rules)
        if isinstance(message, Event):
            self._history.add(fast.entry_of(message))
        elif isinstance(message, View):
            self._keep_view(message)
        elif isinstance(message, NewRound):
            self._begin_round(message.engine)
        elif isinstance(message, RoundOver):
            self._end_round(message.hands)
        elif isinstance(message, Rules):
            self.rules, self._usual = message, UsualLines(message)
        elif isinstance(message, NewGame):
            self.game, self._seed, self._history = message, message.seed, History()
            self.rules = self._usual = self._view = self._past = None
        return message

    def hear_next(self, lines: Scanner) -> Command | None:
        """As `hear`, but much quicker, and it makes few objects.

        A `go` gives the view that it asks about. A line that only tells of the round may give None.
        """
        try:
            if self._usual is not None and self._follow_round(lines, self._usual):
                return None
            if self._usual is not None and self._view is not None and lines.skip_text(b"go "):
                question, clock = usual_lines.question(lines), self._usual.clock(lines)
                legal = usual_lines.legal(lines)
                lines.end_line()
                return self._ask(question, clock, legal)
        except ValueError:
            pass
        message = self.hear(lines.take_line())
        if isinstance(message, Go):
            return self.view_for(message)
        return None if isinstance(message, View) else message

    def view_for(self, go: Go) -> View:
        """The view that a `go` asks about."""
        return self._ask(go.id, go.clock, go.legal)

    def _ask(self, question: int, clock: Clock | None, legal: list[Move]) -> View:
        view, self._view = self._view, None
        if view is None:
            raise ProtocolError("`newgame`, `rules` and `position` must come before `go`")
        views.look_back(view, self._past)
        views.ask(view, self._seed, question, clock)
        self.question, self.legal = question, legal
        return view

    def _follow_round(self, lines: Scanner, usual: UsualLines) -> bool:
        """Whether the line is of the round. Nothing is kept until all of it has been read."""
        kind = usual_lines.event_kind(lines)
        if kind != codes.UNSEEN:
            entry = usual_lines.event(lines, kind)
            lines.end_line()
            self._history.add(entry)
        elif lines.skip_text(b"position "):
            view = usual.position(lines)
            lines.end_line()
            self._keep_view(view)
        elif lines.skip_text(b"round "):
            engine = usual_lines.engine_of_round(lines)
            lines.end_line()
            self._begin_round(engine)
        elif lines.skip_text(b"hand "):
            usual_lines.tiles(lines)
            lines.end_line()
        elif lines.skip_text(b"roundover "):
            hands = usual.hands_of_roundover(lines)
            lines.end_line()
            self._end_round(hands)
        else:
            return False
        return True

    def _keep_view(self, view: View) -> None:
        self._history.show_in(view)
        self._view = view

    def _begin_round(self, engine: int) -> None:
        self._history, self._engine = History(), engine

    def _end_round(self, hands: Sequence[Sequence[Tile]]) -> None:
        # A line that fits no round only leaves the seat with less to remember.
        if self._engine < codes.NUMBERS and len(hands) <= codes.MAX_SEATS:
            self._past = heard_round(self._engine, self._history.journal.copy(), hands, self._past)
