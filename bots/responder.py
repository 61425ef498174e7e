"""A bot function's side of the protocol: what it replies to each of the referee's lines."""

from collections.abc import Callable, Iterable, Sequence
from typing import BinaryIO

from mexican_train.engine import fast
from mexican_train.engine.events import Event
from mexican_train.engine.tiles import Move
from mexican_train.engine.view import View
from mexican_train.protocol import formatter
from mexican_train.protocol.listener import Listener
from mexican_train.protocol.messages import (
    BestMove,
    Command,
    Go,
    Hello,
    Id,
    Info,
    Option,
    Reply,
    SetOption,
    Signal,
)


class Responder:
    """Plays `bot(view, legal)` over any number of games. It learns only what the lines say."""

    def __init__(self, bot: Callable[..., Move], name: str, options: Sequence[Option] = ()) -> None:
        self.has_quit = False
        self._bot = bot
        self._handshake: tuple[Reply, ...] = (Id("name", name), *options, Signal.MTIOK)
        self._listener = Listener()
        self._offered = {option.name.lower(): option for option in options}
        self._settings = {key: each.read(str(each.default)) for key, each in self._offered.items()}

    def converse(self, lines: Iterable[bytes], output: BinaryIO) -> None:
        """Write the replies to each line, until `quit` or the last line."""
        write, flush = output.write, output.flush
        for line in lines:
            replies = self.replies_to(line)
            if replies:
                for reply in replies:
                    write(formatter.format_message(reply))
                flush()
            elif self.has_quit:
                return

    def replies_to(self, line: bytes) -> tuple[Reply, ...]:
        try:
            message = self._listener.hear(line)
            if isinstance(message, (Event, View)):
                return ()
            if type(message) is not Go:
                return self._obey(message)
            view = self._listener.view_for(message)
        except ValueError as error:
            return (Info(f"string error: {error}"),)
        return (self._answer(view, message),)

    def _answer(self, view: View, go: Go) -> BestMove:
        bot, settings = self._bot, self._settings
        move = bot(view, go.legal, **settings) if settings else bot(view, go.legal)
        if not isinstance(move, Move):
            raise TypeError(f"the bot returned {move!r}, not one of its legal moves")
        return tuple.__new__(BestMove, (move, go.id, fast.call_is_due(view) and move.is_play))

    def _obey(self, message: Command | None) -> tuple[Reply, ...]:
        if isinstance(message, Hello):
            return self._handshake
        if message is Signal.ISREADY:
            return (Signal.READYOK,)
        if isinstance(message, SetOption) and (key := message.name.lower()) in self._offered:
            self._settings[key] = self._offered[key].read(message.value)
        elif message is Signal.QUIT:
            self.has_quit = True
        return ()
