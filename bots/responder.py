"""A bot function's side of the protocol: what it replies to each of the referee's lines."""

from collections.abc import Callable, Sequence

from mexican_train.engine import board
from mexican_train.engine.tiles import Move
from mexican_train.engine.view import View
from mexican_train.protocol import formatter
from mexican_train.protocol.buffer import Buffer
from mexican_train.protocol.listener import Listener
from mexican_train.protocol.messages import (
    Command,
    Hello,
    Id,
    Info,
    Option,
    Reply,
    SetOption,
    Signal,
)
from mexican_train.protocol.scanner import Scanner

_LF = ord("\n")
# Room for nearly any question.
_READ_SIZE = 4096


class Responder:
    """Plays `bot(view, legal)` over any number of games. It learns only what the lines say."""

    def __init__(self, bot: Callable[..., Move], name: str, options: Sequence[Option] = ()) -> None:
        self.has_quit = False
        self._bot = bot
        self._handshake: list[Reply] = [Id("name", name), *options, Signal.MTIOK]
        self._listener = Listener()
        self._lines = Scanner()
        self._out = Buffer()
        self._offered = {option.name.lower(): option for option in options}
        self._settings = {key: each.read(str(each.default)) for key, each in self._offered.items()}

    def converse(
        self, text: bytes, read: Callable[[int], bytes], write: Callable[[bytes], int]
    ) -> None:
        """Reply to `text` and to all that is read after it, until `quit` or the end of input.

        Both functions may do only a part, as a pipe does.
        """
        unfinished = bytearray()
        while text:
            if unfinished or text[-1] != _LF:
                unfinished += text
                end = unfinished.rfind(b"\n", -len(text)) + 1
                text = bytes(unfinished[:end])
                del unfinished[:end]
            self._reply_to(text, write)
            if self.has_quit:
                return
            text = read(_READ_SIZE)
        self._reply_to(bytes(unfinished), write)

    def hear(self, lines: bytes) -> None:
        """Take whole lines, for `next_reply` to go through."""
        self._lines.start(lines)

    def next_reply(self) -> bytes:
        """The reply to the next line that needs one, or nothing when the lines are used up."""
        while self._lines.has_line() and not self.has_quit:
            try:
                message = self._listener.hear_next(self._lines)
                if not isinstance(message, View):
                    if message is not None and (reply := self._obey(message)):
                        return reply
                    continue
            except ValueError as error:
                return formatter.format_message(Info(f"string error: {error}"))
            return self._answer(message)
        return b""

    def _reply_to(self, lines: bytes, write: Callable[[bytes], int]) -> None:
        self.hear(lines)
        while reply := self.next_reply():
            while (written := write(reply)) < len(reply):
                reply = reply[written:]

    def _answer(self, view: View) -> bytes:
        bot, legal, settings = self._bot, self._listener.legal, self._settings
        move = bot(view, legal, **settings) if settings else bot(view, legal)
        if not isinstance(move, Move):
            raise TypeError(f"the bot returned {move!r}, not one of its legal moves")
        calls = board.call_is_due(view, view.seat) and move.is_play
        formatter.write_bestmove(self._out, move, self._listener.question, calls)
        return self._out.take()

    def _obey(self, message: Command) -> bytes:
        if isinstance(message, Hello):
            return b"".join([formatter.format_message(reply) for reply in self._handshake])
        if message is Signal.ISREADY:
            return formatter.format_message(Signal.READYOK)
        if isinstance(message, SetOption) and (key := message.name.lower()) in self._offered:
            self._settings[key] = self._offered[key].read(message.value)
        elif message is Signal.QUIT:
            self.has_quit = True
        return b""
