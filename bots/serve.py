"""Runs a bot function as a program that speaks MTI on standard input and output."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from contextvars import ContextVar
from typing import Any

from mexican_train.bots.responder import Responder
from mexican_train.engine.tiles import Move
from mexican_train.protocol.formatter import format_message
from mexican_train.protocol.messages import Info, Option

_info_sink: ContextVar[Callable[[str], None] | None] = ContextVar("info_sink", default=None)


def info(text: str) -> None:
    """Report a bot's reasoning. It goes into the transcript, if the game has one."""
    sink = _info_sink.get()
    if sink is not None:
        sink(text)


@contextmanager
def reporting_to(sink: Callable[[str], None]) -> Iterator[None]:
    token = _info_sink.set(sink)
    try:
        yield
    finally:
        _info_sink.reset(token)


def serve(
    bot: Callable[..., Move], *, name: str | None = None, options: Sequence[Option] = ()
) -> None:
    """Play `bot(view, legal)` over the protocol until `quit` or the end of input.

    Each option reaches the bot as a keyword argument, under its name in lower case. What the bot
    prints goes to standard error, and its last tile is called for it.
    """
    if not callable(bot):
        raise TypeError(f"serve takes a function, such as builtin('planner'), not {bot!r}")
    source: Any = sys.stdin.buffer
    output = sys.stdout.buffer

    def send_info(text: str) -> None:
        output.write(format_message(Info(f"string {text}")))
        output.flush()

    responder = Responder(bot, name or str(getattr(bot, "__name__", "bot")), options)
    with redirect_stdout(sys.stderr), reporting_to(send_info):
        # Once the streams' buffers are empty they are passed by, which is a good deal quicker.
        output.flush()
        read, write = getattr(source, "raw", source).read, getattr(output, "raw", output).write
        responder.converse(source.read1(), read, write)
