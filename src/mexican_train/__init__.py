"""Mexican Train dominoes: write a bot as one function, and play games in process.

>>> from mexican_train import play
>>> def lightest(view, legal):
...     return min(legal, key=lambda move: move.pips)
>>> play([lightest, "greedy"], seed="demo").ranks
(2, 1)

The names in `__all__` are the whole public interface. Every submodule is private.
"""

import sys
from importlib import import_module
from typing import TYPE_CHECKING

__all__ = [
    "END",
    "MEXICAN",
    "PASS",
    "Bot",
    "Choice",
    "Clock",
    "Event",
    "GameResult",
    "IllegalMove",
    "Move",
    "Option",
    "RoundResult",
    "Rules",
    "State",
    "Tile",
    "View",
    "aec_env",
    "builtin",
    "decode",
    "encode",
    "gym_env",
    "info",
    "make_rules",
    "play",
    "read_choices",
    "serve",
    "vector_env",
]

if TYPE_CHECKING:
    from mexican_train._games import GameResult, builtin, play
    from mexican_train._learning import aec_env, decode, encode, gym_env, read_choices, vector_env
    from mexican_train._state import State
    from mexican_train.bots.in_process import Bot
    from mexican_train.bots.serve import info, serve
    from mexican_train.engine.events import Event
    from mexican_train.engine.rulebook import IllegalMove
    from mexican_train.engine.rules import Rules, make_rules
    from mexican_train.engine.scores import RoundResult
    from mexican_train.engine.tiles import END, MEXICAN, PASS, Move, Tile
    from mexican_train.engine.view import Clock, View
    from mexican_train.protocol.messages import Option
    from mexican_train.referee.replay.choices import Choice
else:
    # Every command and every bot imports this file, so a name is loaded only when it is used.
    _HOMES = {
        "_games": ("GameResult", "builtin", "play"),
        "_learning": ("aec_env", "decode", "encode", "gym_env", "read_choices", "vector_env"),
        "_state": ("State",),
        "bots.in_process": ("Bot",),
        "bots.serve": ("info", "serve"),
        "engine.events": ("Event",),
        "engine.rulebook": ("IllegalMove",),
        "engine.rules": ("Rules", "make_rules"),
        "engine.scores": ("RoundResult",),
        "engine.tiles": ("END", "MEXICAN", "PASS", "Move", "Tile"),
        "engine.view": ("Clock", "View"),
        "protocol.messages": ("Option",),
        "referee.replay.choices": ("Choice",),
    }

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                value = globals()[name] = getattr(import_module(f"{__name__}.{home}"), name)
                return value
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return list(__all__)

    def _register(gymnasium):
        gymnasium.register(
            "MexicanTrain-v0",
            "mexican_train:gym_env",
            vector_entry_point="mexican_train._vector:for_make_vec",
        )

    class _RegisterOnImport:
        """Gymnasium has no plug-ins, and importing it here would slow every command and bot."""

        def find_spec(self, name, path=None, target=None):
            if name != "gymnasium":
                return None
            later = sys.meta_path[sys.meta_path.index(self) + 1 :]
            spec = next(filter(None, (each.find_spec(name, path, target) for each in later)), None)
            if spec is not None and spec.loader is not None:
                load = spec.loader.exec_module
                spec.loader.exec_module = lambda module: (load(module), _register(module))
            return spec

    if sys.modules.get("gymnasium"):
        _register(sys.modules["gymnasium"])
    else:
        sys.meta_path.insert(0, _RegisterOnImport())
