"""One seat against fixed opponents, as a Gymnasium environment."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
from gymnasium import Env, spaces
from gymnasium.envs.registration import EnvSpec
from numpy.typing import NDArray

from mexican_train._episode import RENDER_MODES, Episode, EpisodeEnv, checked_render_mode
from mexican_train._games import bot_functions, checked_seat, rules_for
from mexican_train.bots.episodes import AgentGame
from mexican_train.bots.in_process import Bot
from mexican_train.engine.rules import Rules, whole_number

Observation = NDArray[np.float32]
AnyGame = TypeVar("AnyGame", Episode, AgentGame)

_MOST_DEALS = 1000


def first_with_a_choice(
    begin: Callable[[int], AnyGame], seed: int | None, generator: np.random.Generator, seat: int
) -> AnyGame:
    """An episode needs a step, so a game in which the agent has no choice is passed over."""
    for _ in range(_MOST_DEALS):
        game = begin(int.from_bytes(generator.bytes(16), "big") if seed is None else seed)
        if not game.is_over:
            return game
        seed = None
    raise ValueError(f"these rules gave seat {seat} no choice in {_MOST_DEALS} games")


class SingleSeatEnv(EpisodeEnv, Env[Observation, Any]):
    """An episode is a game. The opponents move inside `reset` and `step`."""

    metadata: dict[str, Any] = {"render_modes": RENDER_MODES, "render_fps": 1}  # noqa: RUF012

    def __init__(
        self,
        opponents: Sequence[Bot | str],
        rules: Rules | str,
        seat: int,
        render_mode: str | None,
    ) -> None:
        self._opponents = bot_functions(opponents)
        players = len(self._opponents) + 1
        self.rules = rules_for(players, rules)
        if self.rules.players != players:
            raise ValueError(
                f"these rules are for {self.rules.players} players, "
                f"so they need {self.rules.players - 1} opponents, not {players - 1}"
            )
        self.seat = checked_seat(seat, players)
        self.render_mode = checked_render_mode(render_mode)
        encoding = self._encoding
        self.action_space = spaces.Discrete(encoding.actions)
        self.observation_space = spaces.Box(encoding.lows, encoding.highs, dtype=np.float32)
        given = {"opponents": opponents, "rules": rules, "seat": seat, "render_mode": render_mode}
        self.spec = EnvSpec("MexicanTrain-v0", "mexican_train:gym_env", kwargs=given)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Begin the game that `play` deals from this seed. Later games follow from it too."""
        # Gymnasium refuses NumPy's integers.
        seed = seed if seed is None else whole_number("a seed", seed)
        super().reset(seed=seed)
        first_with_a_choice(self._begin, seed, self.np_random, self.seat)
        return self._observe()

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Gymnasium lets an agent take any action, so a masked one plays the first legal move."""
        episode = self._episode
        if episode.is_over:
            raise RuntimeError("the game is over; call reset()")
        move = self._encoding.move(episode.state.view(), action)
        legal = episode.state.legal_moves()
        episode.play(move if move in legal else legal[0])
        self._let_opponents_play()
        observation, info = self._observe()
        info["illegal"] = move not in legal
        return observation, episode.take_rewards()[self.seat], episode.is_over, False, info

    def action_masks(self) -> NDArray[np.int8]:
        """1 for each legal action."""
        return self._encoding.mask(self.seat, self._episode.state.legal_moves())

    def _begin(self, seed: int) -> Episode:
        self._current = Episode(self.rules, seed)
        self._let_opponents_play()
        return self._current

    def _let_opponents_play(self) -> None:
        episode, state = self._episode, self._episode.state
        while not episode.is_over and state.to_move != self.seat:
            bot = self._opponents[state.to_move - (state.to_move > self.seat)]
            episode.play(bot(state.view(), state.legal_moves()))

    def _observe(self) -> tuple[Observation, dict[str, Any]]:
        state = self._episode.state
        if self.render_mode == "human":
            self.render()
        info = {"total": state.totals[self.seat], "action_mask": self.action_masks()}
        return self._encoding.observation(state.view(self.seat)), info
