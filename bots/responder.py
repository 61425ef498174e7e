"""A bot function's side of the protocol: what it replies to each of the referee's lines."""

from collections.abc import Callable, Sequence
from io import BufferedIOBase
from typing import BinaryIO

from mexican_train.engine import fast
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
from mexican_train.protocol.scanner import Scanner

# A named tuple's own constructor is written in Python.
_new_tuple = tuple.__new__


class Responder:
    """Plays `bot(view, legal)` over any number of games. It learns only what the lines say."""

    def __init__(self, bot: Callable[..., Move], name: str, options: Sequence[Option] = ()) -> None:
        self.has_quit = False
        self._bot = bot
        self._handshake: tuple[Reply, ...] = (Id("name", name), *options, Signal.MTIOK)
        self._listener = Listener()
        self._lines = Scanner()
        self._offered = {option.name.lower(): option for option in options}
        self._settings = {key: each.read(str(each.default)) for key, each in self._offered.items()}

    def converse(self, source: BufferedIOBase, output: BinaryIO) -> None:
        """Write the replies to each line, until `quit` or the end of the source."""
        read, write, flush = source.read1, output.write, output.flush
        unfinished = b""
        while not self.has_quit:
            text = unfinished + source.readline() if unfinished else read()
            if not text:
                return
            end = len(text) if unfinished else text.rfind(b"\n") + 1
            self.hear(text[:end])
            unfinished = text[end:]
            while replies := self.next_replies():
                for reply in replies:
                    write(formatter.format_message(reply))
                flush()

    def hear(self, lines: bytes) -> None:
        """Take whole lines, for `next_replies` to go through."""
        self._lines.start(lines)

    def next_replies(self) -> tuple[Reply, ...]:
        """The replies to the next line that needs any, or none when the lines are used up."""
        while self._lines.has_line() and not self.has_quit:
            try:
                message = self._listener.hear_next(self._lines)
                if type(message) is not Go:
                    if message is not None and (replies := self._obey(message)):
                        return replies
                    continue
                view = self._listener.view_for(message)
            except ValueError as error:
                return (Info(f"string error: {error}"),)
            return (self._answer(view, message),)
        return ()

    def _answer(self, view: View, go: Go) -> BestMove:
        bot, settings = self._bot, self._settings
        move = bot(view, go.legal, **settings) if settings else bot(view, go.legal)
        if not isinstance(move, Move):
            raise TypeError(f"the bot returned {move!r}, not one of its legal moves")
        return _new_tuple(BestMove, (move, go.id, fast.call_is_due(view) and move.is_play))

    def _obey(self, message: Command) -> tuple[Reply, ...]:
        if isinstance(message, Hello):
            return self._handshake
        if message is Signal.ISREADY:
            return (Signal.READYOK,)
        if isinstance(message, SetOption) and (key := message.name.lower()) in self._offered:
            self._settings[key] = self._offered[key].read(message.value)
        elif message is Signal.QUIT:
            self.has_quit = True
        return ()
