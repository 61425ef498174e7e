"""Whole games between functions."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache

from mexican_train.bots.catalogue import BUILTINS, load_builtin
from mexican_train.bots.in_process import Bot, play_in_process
from mexican_train.engine.rules import Rules, checked_rules, make_rules, suggest, whole_number
from mexican_train.engine.scores import RoundResult, rank
from mexican_train.engine.tiles import Move

_preset_rules = cache(make_rules)


@dataclass(frozen=True)
class GameResult:
    """How a game ended. `totals` and `ranks` go by seat."""

    seed: str
    rules: Rules
    rounds: tuple[RoundResult, ...]
    totals: tuple[int, ...]

    @property
    def ranks(self) -> tuple[int, ...]:
        """Rank 1 wins, and seats that tie share a rank."""
        return rank(self.rules, self.rounds)


def play(
    bots: Sequence[Bot | str],
    rules: Rules | str = "classic",
    *,
    seed: str | int | None = None,
    log: str | os.PathLike[str] | None = None,
) -> GameResult:
    """Play a game in this process, with no clock.

    Each bot is a function or a built-in's name, and `rules` is a preset's name or comes from
    `make_rules`. The game is the one that `mt-referee --seed` gives for the same seed. A bot's
    exception is not caught, and an illegal move raises IllegalMove. `seed` is random by default,
    and a number stands for its text, so `1` and `1.0` differ.

    `log` is a new file for the transcript; an existing one raises FileExistsError. After a bot's
    exception the file holds the game up to that choice.

    >>> play(["planner", "greedy", "random"], "hub", seed=7).ranks
    (1, 2, 3)
    """
    seats = bot_functions(bots)
    rules = rules_for(len(seats), rules)
    if log is None:
        game = play_in_process(seats, rules, seed_text(seed))
    else:
        from mexican_train._recording import play_recorded

        game = play_recorded(seats, rules, seed_text(seed), log)
    return GameResult(game.seed, rules, tuple(game.results), game.totals)


@cache
def builtin(name: str) -> Callable[..., Move]:
    """The function of a built-in bot, such as `greedy`. It takes any sequence of one or more moves.

    Options are keyword arguments, as in `functools.partial(builtin("champion"), nodes=500)`,
    where `nodes` is from 0 to 10^9.
    """
    if not isinstance(name, str):
        raise TypeError(f"a built-in's name is text, not {name!r}")
    if name.lower() not in BUILTINS:
        raise ValueError(f"there is no built-in {name[:40]!r}; {suggest(name.lower(), BUILTINS)}")
    return load_builtin(name.lower())


def bot_functions(bots: Sequence[Bot | str]) -> list[Bot]:
    if isinstance(bots, str):
        raise TypeError(f"give a list of bots, such as [{bots[:40]!r}]")
    if callable(bots) and not isinstance(bots, Iterable):
        raise TypeError("give a list of bots, not one function")
    functions = [builtin(bot) if isinstance(bot, str) else bot for bot in bots]
    for bot in functions:
        if not callable(bot):
            raise TypeError(f"a bot is a function or a built-in's name, not {bot!r}")
    return functions


def rules_for(players: int, rules: Rules | str) -> Rules:
    """A preset for this many players, or else the rules as given, once they are checked."""
    return _preset_rules(players, rules) if isinstance(rules, str) else checked_rules(rules)


def checked_seat(seat: int, players: int) -> int:
    number = whole_number("a seat", seat)
    if not 0 <= number < players:
        raise ValueError(f"there is no seat {number}; seats run from 0 to {players - 1}")
    return number


def seed_text(seed: str | int | None) -> str:
    return os.urandom(16).hex() if seed is None else str(seed)
