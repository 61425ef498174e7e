"""One game as the environments see it: choices, and rewards at the end of each round."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from mexican_train._state import State
from mexican_train.bots.episodes import reward_for
from mexican_train.engine.encoding import Layout
from mexican_train.engine.rules import Rules, whole_number
from mexican_train.engine.tiles import Move
from mexican_train.engine.view import View
from mexican_train.protocol.formatter import format_message


class Encoding:
    def __init__(self, rules: Rules) -> None:
        self.layout = Layout(rules)
        self.actions = self.layout.actions
        self.lows = np.array(self.layout.lows, np.float32)
        self.highs = np.array(self.layout.highs, np.float32)

    def observation(self, view: View) -> NDArray[np.float32]:
        vector = np.zeros(len(self.highs), np.float32)
        self.layout.write(view, vector, 0)
        return vector

    def mask(self, seat: int, legal: Iterable[Move]) -> NDArray[np.int8]:
        mask = np.zeros(self.actions, np.int8)
        for move in legal:
            mask[self.action(seat, move)] = 1
        return mask

    def action(self, seat: int, move: Move) -> int:
        if type(move) is not Move:
            raise TypeError(f"the legal moves must be Moves, not {type(move).__name__}")
        return self.layout.action(seat, move)

    def move(self, view: View, action: SupportsIndex) -> Move:
        return self.layout.move(view, whole_number("an action", action))


encoding_for = lru_cache(Encoding)


RENDER_MODES = ["ansi", "human"]


class Episode:
    """It is always at a choice or at the game's end, and is pickled as its seed and moves."""

    def __init__(self, rules: Rules, seed: int) -> None:
        self.state = State(rules, seed=seed)
        self.is_over = False
        self._origin = rules, seed
        self._moves: list[Move] = []
        self._rewards = [0.0] * rules.players
        self._go_on()

    def play(self, move: Move) -> None:
        self.state.play(move)
        self._moves.append(move)
        self._go_on()

    def take_rewards(self) -> list[float]:
        """By seat, the others' mean score minus its own, over the rounds since the last call."""
        rewards, self._rewards = self._rewards, [0.0] * len(self._rewards)
        return rewards

    def _go_on(self) -> None:
        while self.state.is_over and not self.is_over:
            scores = self.state.scores
            for seat in range(len(scores)):
                self._rewards[seat] += reward_for(scores, seat)
            self.is_over = not self.state.next_round()

    def __reduce__(self) -> tuple[Any, ...]:
        return Episode, self._origin, (self._moves, self._rewards)

    def __setstate__(self, saved: tuple[list[Move], list[float]]) -> None:
        moves, rewards = saved
        for move in moves:
            self.play(move)
        self._rewards = list(rewards)


class EpisodeEnv:
    """What the PettingZoo and Gymnasium environments share."""

    rules: Rules
    render_mode: str | None
    _current: Episode | None = None

    def render(self) -> Any:
        """The `position` line of the seat on turn."""
        line = format_message(self._episode.state.view()).decode().rstrip()
        if self.render_mode == "human":
            print(line)
        return line if self.render_mode == "ansi" else None

    @property
    def _encoding(self) -> Encoding:
        # It is no attribute, so that pickles do not hold an encoding that may change.
        return encoding_for(self.rules)

    @property
    def _episode(self) -> Episode:
        if self._current is None:
            raise RuntimeError("call reset() first")
        return self._current


def checked_render_mode(mode: str | None) -> str | None:
    if mode not in (None, *RENDER_MODES):
        raise ValueError(f"render_mode is None, 'ansi' or 'human', not {mode!r}")
    return mode
