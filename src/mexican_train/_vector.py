"""Many games of one seat against fixed opponents, as a Gymnasium vector environment."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from enum import Enum
from typing import Any

import numpy as np
from gymnasium import vector
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from mexican_train._episode import encoding_for
from mexican_train._games import bot_functions
from mexican_train._gym import SingleSeatEnv, first_with_a_choice
from mexican_train._learning import vector_env
from mexican_train.bots.episodes import AgentGame, Rows, mark_all
from mexican_train.bots.in_process import Bot
from mexican_train.engine.rules import Rules, whole_number

Observations = NDArray[np.float32]
Flags = NDArray[np.bool_]
Infos = dict[str, Any]

_MOST_GAMES = 65_536

# Pickles of the environment name it here.
Autoreset = vector.AutoresetMode


class ManyGamesEnv(vector.VectorEnv[Observations, Any, Any]):
    """Gives what `SyncVectorEnv` gives for `gym_env`. A call that raises changes no game."""

    def __init__(
        self,
        count: int,
        opponents: Sequence[Bot | str],
        rules: Rules | str,
        seat: int,
        autoreset_mode: str | Enum,
    ) -> None:
        self.num_envs = whole_number("count", count)
        if not 1 <= self.num_envs <= _MOST_GAMES:
            raise ValueError(f"count runs from 1 to {_MOST_GAMES:,}, not {count}")
        self._autoreset = _checked_autoreset(autoreset_mode)
        self.metadata = {"render_modes": [], "autoreset_mode": self._autoreset}
        functions = bot_functions(opponents)
        single = SingleSeatEnv(functions, rules, seat, None)
        self.rules, self.seat = single.rules, single.seat
        self.single_action_space = single.action_space
        self.single_observation_space = single.observation_space
        self.action_space = batch_space(single.action_space, self.num_envs)
        self.observation_space = batch_space(single.observation_space, self.num_envs)
        self._bots = [*functions[: self.seat], None, *functions[self.seat :]]
        self._layout = encoding_for(self.rules).layout
        self._games: list[AgentGame] = []
        self._is_over = np.zeros(self.num_envs, np.bool_)
        # Each row draws the seeds of its later games from a generator of its own.
        self._generators: dict[int, np.random.Generator] = {}

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Observations, Infos]:
        """Begin the games that `play` deals from `seed`, `seed + 1` and so on, or from a list.

        `options={"reset_mask": flags}` begins only those games again.
        """
        seeds, chosen = self._checked_seeds(seed), self._checked_reset_mask(options)
        with self._all_or_nothing() as touched:
            self._games = [
                self._deal(row, seeds[row], touched) if chosen[row] else self._games[row]
                for row in range(self.num_envs)
            ]
        self._is_over = self._is_over & ~chosen
        super().reset(seed=seeds[0])
        return self._observe()

    def step(self, actions: Any) -> tuple[Observations, NDArray[np.float64], Flags, Flags, Infos]:
        """Take an action in every game. One that the mask rules out plays the first legal move."""
        actions, stepped = self._checked_actions(actions), ~self._is_over
        rows, observations, infos = self._blank_rows()
        rewards = np.zeros(self.num_envs, np.float64)
        terminated, truncated, illegal = [np.zeros(self.num_envs, np.bool_) for _ in range(3)]
        infos |= {"illegal": illegal, "_illegal": stepped}
        to_deal = terminated if self._autoreset is Autoreset.SAME_STEP else self._is_over
        with self._all_or_nothing() as touched:
            flags = terminated.view(np.uint8), illegal.view(np.uint8)
            rows.step(self._games, actions, rewards, *flags)
            for row in to_deal.nonzero()[0].tolist():
                if terminated[row]:
                    self._move_to_final(row, observations, infos)
                self._games[row] = self._deal(row, None, touched)
                rows.observe(row, self._games[row])
        self._is_over = terminated & ~to_deal
        return observations, rewards, terminated, truncated, infos

    def action_masks(self) -> NDArray[np.int8]:
        """A row for each game, with 1 for each legal action."""
        self._check_begun()
        masks: NDArray[np.int8] = self._observe()[1]["action_mask"]
        return masks

    def _blank_rows(self) -> tuple[Rows, Observations, Infos]:
        observations = np.zeros((self.num_envs, len(self._layout.highs)), np.float32)
        masks = np.zeros((self.num_envs, self._layout.actions), np.int8)
        totals = np.zeros(self.num_envs, np.int64)
        every = np.ones(self.num_envs, np.bool_)
        infos = {
            "total": totals,
            "_total": every,
            "action_mask": masks,
            "_action_mask": every.copy(),
        }
        return Rows(self._layout, observations.ravel(), masks.ravel(), totals), observations, infos

    def _observe(self) -> tuple[Observations, Infos]:
        rows, observations, infos = self._blank_rows()
        for row, game in enumerate(self._games):
            rows.observe(row, game)
        return observations, infos

    def _move_to_final(self, row: int, observations: Observations, infos: Infos) -> None:
        """Keep a finished game's last observation and info, and clear its row for the next game."""
        info = {
            "total": int(infos["total"][row]),
            "action_mask": infos["action_mask"][row],
            "illegal": bool(infos["illegal"][row]),
        }
        self._add_info(infos, {"final_obs": observations[row].copy(), "final_info": info}, row)
        # A finished game has no legal action, so its mask is clear already.
        observations[row] = infos["illegal"][row] = infos["_illegal"][row] = 0

    def _deal(self, row: int, seed: int | None, touched: dict[int, Any]) -> AgentGame:
        if seed is not None or row not in self._generators:
            self._generators[row] = np.random.default_rng(seed)
        else:
            touched[row] = self._generators[row].bit_generator.state
        return first_with_a_choice(
            lambda seed: AgentGame(self.rules, seed, self._bots),
            seed,
            self._generators[row],
            self.seat,
        )

    @contextmanager
    def _all_or_nothing(self) -> Iterator[dict[int, Any]]:
        """If an opponent raises, or at Ctrl-C, puts back every game and generator.

        Yields a place for the earlier state of each generator that is drawn from.
        """
        games, generators = self._games.copy(), self._generators.copy()
        touched: dict[int, Any] = {}
        mark_all(games)
        try:
            yield touched
        except BaseException:
            self._games, self._generators = [game.as_marked() for game in games], generators
            for row, state in touched.items():
                generators[row].bit_generator.state = state
            raise

    def _check_begun(self) -> None:
        if not self._games:
            raise RuntimeError("call reset() first")

    def _checked_actions(self, given: Any) -> NDArray[np.intc]:
        self._check_begun()
        if self._autoreset is Autoreset.DISABLED and self._is_over.any():
            raise RuntimeError(
                f"game {self._is_over.argmax()} is over; "
                "call reset(options={'reset_mask': terminated})"
            )
        actions = np.asarray(given)
        if actions.shape != (self.num_envs,):
            raise ValueError(
                f"give one action for each game, in the shape ({self.num_envs},), "
                f"not {actions.shape}"
            )
        if actions.dtype.kind not in "iu":
            raise TypeError(f"actions are integers, not {actions.dtype}")
        # A game that is over has no legal action, and its action is not read.
        is_wrong = ((actions < 0) | (actions >= self._layout.actions)) & ~self._is_over
        if is_wrong.any():
            rows = is_wrong.nonzero()[0]
            found = ", ".join([f"{actions[row]} in game {row}" for row in rows[:5]])
            more = f" and {len(rows) - 5} more" if len(rows) > 5 else ""
            raise ValueError(f"actions run from 0 to {self._layout.actions - 1}, not {found}{more}")
        return actions.astype(np.intc)

    def _checked_seeds(self, seed: Any) -> list[int | None]:
        if seed is None:
            return [None] * self.num_envs
        if isinstance(seed, list | tuple | range) or np.ndim(seed):
            if len(seed) != self.num_envs:
                raise ValueError(f"give one seed, or {self.num_envs} of them, not {len(seed)}")
            return [None if each is None else _checked_seed(each) for each in seed]
        first = _checked_seed(seed)
        return list(range(first, first + self.num_envs))

    def _checked_reset_mask(self, options: Mapping[str, Any] | None) -> Flags:
        if options is not None and not isinstance(options, Mapping):
            raise TypeError(f"options are a dict, not {type(options).__name__}")
        if options is None or "reset_mask" not in options:
            return np.ones(self.num_envs, np.bool_)
        chosen = np.asarray(options["reset_mask"])
        if chosen.dtype != np.bool_ or chosen.shape != (self.num_envs,):
            raise ValueError(f"reset_mask is {self.num_envs} booleans, one for each game")
        if not chosen.all():
            self._check_begun()
        return chosen


def _checked_seed(seed: Any) -> int:
    number = whole_number("a seed", seed)
    if number < 0:
        raise ValueError(f"a seed cannot be negative, as {number} is")
    return number


def _checked_autoreset(mode: str | Enum) -> Autoreset:
    word = mode.value if isinstance(mode, Enum) else mode
    if not isinstance(word, str) or word not in [each.value for each in Autoreset]:
        raise ValueError(f"autoreset_mode is 'NextStep', 'SameStep' or 'Disabled', not {mode!r}")
    return Autoreset(word)


def for_make_vec(num_envs: int, render_mode: None = None, **arguments: Any) -> ManyGamesEnv:
    """`vector_env`, as `gymnasium.make_vec` calls it."""
    if render_mode is not None:
        raise ValueError("to render, give make_vec vectorization_mode='sync'")
    return vector_env(num_envs, **arguments)
