"""Data and environments to learn from."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from enum import Enum
from typing import TYPE_CHECKING, SupportsIndex

from mexican_train._games import rules_for
from mexican_train.bots.arguments import checked_view
from mexican_train.bots.in_process import Bot
from mexican_train.engine.errors import InputError
from mexican_train.engine.rules import Rules
from mexican_train.engine.tiles import Move
from mexican_train.engine.view import View

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from mexican_train._environment import MexicanTrainEnv
    from mexican_train._episode import Encoding
    from mexican_train._gym import SingleSeatEnv
    from mexican_train._vector import ManyGamesEnv
    from mexican_train.referee.replay.choices import Choice


def read_choices(path: str | os.PathLike[str]) -> "list[Choice]":
    """Every choice in a transcript, in order.

    Raises ValueError for a file that cannot be read or is not a verified, finished game.
    """
    from mexican_train.referee.replay.choices import choices_in
    from mexican_train.referee.transcripts.replay import Replay

    try:
        return choices_in(Replay.of_file(os.fspath(path)))
    except ValueError as error:
        raise ValueError(f"{os.fspath(path)}: {error}") from None
    except InputError as error:
        raise ValueError(str(error)) from None


def encode(view: View, legal: Iterable[Move]) -> "tuple[NDArray[np.float32], NDArray[np.int8]]":
    """The observation and the action mask that the environments give for this choice."""
    encoding = _encoding_of(view)
    return encoding.observation(view), encoding.mask(view.seat, legal)


def decode(view: View, action: SupportsIndex) -> Move:
    """The move that an action means for the seat in this view. It need not be legal."""
    return _encoding_of(view).move(view, action)


def aec_env(
    rules: Rules | str | None = None, *, render_mode: str | None = None
) -> "MexicanTrainEnv":
    """A PettingZoo AEC environment of one game, with four seats unless given a `Rules`."""
    with _needing_extra("aec_env", "pettingzoo"):
        from mexican_train._environment import MexicanTrainEnv
    return MexicanTrainEnv(rules_for(4, "classic" if rules is None else rules), render_mode)


def gym_env(
    opponents: Sequence[Bot | str] | None = None,
    rules: Rules | str = "classic",
    *,
    seat: int = 0,
    render_mode: str | None = None,
) -> "SingleSeatEnv":
    """A Gymnasium environment of one seat, against functions or built-ins in the others."""
    with _needing_extra("gym_env", "gymnasium"):
        from mexican_train._gym import SingleSeatEnv
    return SingleSeatEnv(_or_planners(opponents, rules), rules, seat, render_mode)


def vector_env(
    count: int,
    opponents: Sequence[Bot | str] | None = None,
    rules: Rules | str = "classic",
    *,
    seat: int = 0,
    autoreset_mode: str | Enum = "NextStep",
) -> "ManyGamesEnv":
    """A Gymnasium vector environment that steps `count` games like `gym_env`'s in one call."""
    with _needing_extra("vector_env", "gymnasium"):
        from mexican_train._vector import ManyGamesEnv
    return ManyGamesEnv(count, _or_planners(opponents, rules), rules, seat, autoreset_mode)


def _or_planners(opponents: Sequence[Bot | str] | None, rules: Rules | str) -> Sequence[Bot | str]:
    if opponents is not None:
        return opponents
    return ["planner"] * (rules.players - 1 if isinstance(rules, Rules) else 3)


def _encoding_of(view: View) -> "Encoding":
    from mexican_train._episode import encoding_for

    return encoding_for(checked_view(view).rules)


@contextmanager
def _needing_extra(function: str, package: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"{function} needs {error.name}, from the extra mt-referee[pettingzoo]; "
            f"run: pip install {package}",
            name=error.name,
        ) from None
