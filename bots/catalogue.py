"""The built-in players by name. Each is imported only when it is wanted."""

from collections.abc import Callable
from importlib import import_module
from typing import NamedTuple

from mexican_train.engine.tiles import Move


class Builtin(NamedTuple):
    """A function named like the bot, in a module that may also list its `OPTIONS`."""

    module: str
    summary: str
    #: Whether it takes no options, keeps no clock, writes nothing and answers at once.
    is_quick: bool = True
    #: It goes up in each release that changes the bot's moves.
    edition: int = 1


BUILTINS = {
    "random": Builtin("simple", "plays any legal move"),
    "greedy": Builtin("simple", "plays its heaviest tile"),
    "planner": Builtin("planner", "keeps its longest chain for its own train and sheds the rest"),
    "champion": Builtin(
        "champion",
        "samples the hidden tiles and searches: the one to beat",
        is_quick=False,
        edition=3,
    ),
}

#: The built-in that is no function: the referee puts its questions to a person.
HUMAN = "human"
SUMMARIES = {name: bot.summary for name, bot in BUILTINS.items()} | {HUMAN: "you, at the terminal"}


def load_builtin(name: str) -> Callable[..., Move]:
    bot: Callable[..., Move] = getattr(
        import_module(f"mexican_train.bots.{BUILTINS[name].module}"), name
    )
    return bot


def serve_builtin(name: str) -> None:
    from mexican_train.bots.serve import serve

    module = import_module(f"mexican_train.bots.{BUILTINS[name].module}")
    serve(load_builtin(name), name=name, options=getattr(module, "OPTIONS", ()))
