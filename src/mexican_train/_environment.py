"""The game as a PettingZoo AEC environment."""

from functools import cached_property
from random import Random
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv

from mexican_train._episode import RENDER_MODES, Episode, EpisodeEnv, checked_render_mode
from mexican_train._state import State
from mexican_train.engine.rules import Rules
from mexican_train.engine.tiles import Move, tile_count
from mexican_train.engine.view import View


class MexicanTrainEnv(EpisodeEnv, AECEnv):  # type: ignore[misc]  # PettingZoo publishes no types.
    """An episode is a game, and an agent acts only when it has a choice.

    At each round's end an agent's reward is the others' mean score minus its own.
    """

    metadata: ClassVar[dict[str, Any]] = {
        "name": "mexican_train_v0",
        "render_modes": RENDER_MODES,
        "is_parallelizable": False,
    }

    def __init__(self, rules: Rules, render_mode: str | None = None) -> None:
        super().__init__()
        self.render_mode = checked_render_mode(render_mode)
        self.rules = rules
        self.possible_agents = [f"player_{seat}" for seat in range(rules.players)]
        encoding = self._encoding
        self._seeds = Random()
        self.action_spaces: dict[str, spaces.Space[Any]] = {}
        self.observation_spaces: dict[str, spaces.Space[Any]] = {}
        for agent in self.possible_agents:
            self.action_spaces[agent] = spaces.Discrete(encoding.actions)
            self.observation_spaces[agent] = spaces.Dict(
                observation=spaces.Box(encoding.lows, encoding.highs, dtype=np.float32),
                action_mask=spaces.Box(0, 1, (encoding.actions,), np.int8),
            )

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Begin the game that `play` deals from this seed. Later games follow from it too."""
        if seed is None:
            seed = self._seeds.getrandbits(128)
        else:
            self._seeds.seed(str(seed))
        self._current = Episode(self.rules, seed)
        self.agents = list(self.possible_agents)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.truncations = dict.fromkeys(self.agents, False)
        self._go_on()

    def step(self, action: int | None) -> None:
        """Act for `agent_selection`. A masked action raises IllegalMove and changes nothing."""
        episode = self._episode
        if self.terminations[self.agent_selection]:
            self._was_dead_step(action)
            return
        if action is None:
            raise ValueError(f"{self.agent_selection} is still playing, so it needs an action")
        episode.play(self.move_of(action))
        self._cumulative_rewards[self.agent_selection] = 0.0
        self._go_on()
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> dict[str, Any]:
        seat = self.possible_agents.index(agent)
        mask = self._encoding.mask(seat, self.legal_moves() if seat == self._state.to_move else [])
        observation = self._encoding.observation(self._state.view(seat))
        return {"observation": observation, "action_mask": mask}

    @cached_property
    def state_space(self) -> spaces.Box:
        players, encoding = self.rules.players, self._encoding
        flags = np.ones((players - 1) * tile_count(self.rules.set) + players, np.float32)
        lows, highs = np.append(encoding.lows, 0 * flags), np.append(encoding.highs, flags)
        return spaces.Box(lows, highs, dtype=np.float32)

    def state(self) -> NDArray[np.float32]:
        """All that a critic sees: seat 0's observation, the other hands and whose turn it is."""
        seats, tiles = range(self.rules.players), tile_count(self.rules.set)
        first, *others = [self._encoding.observation(self._state.view(seat)) for seat in seats]
        turn = [seat == self._state.to_move and not self._episode.is_over for seat in seats]
        return np.concatenate([first, *(each[:tiles] for each in others), turn], dtype=np.float32)

    def close(self) -> None:
        """There is nothing to free."""

    # For seating a bot function

    def view(self) -> View:
        """The view of the agent on turn."""
        return self._state.view()

    def legal_moves(self) -> list[Move]:
        return self._state.legal_moves()

    def action_of(self, move: Move) -> int:
        """The action by which the agent on turn makes a move."""
        return self._encoding.action(self._state.to_move, move)

    def move_of(self, action: int) -> Move:
        """The move that an action means for the agent on turn."""
        return self._encoding.move(self.view(), action)

    @property
    def _state(self) -> State:
        return self._episode.state

    def _go_on(self) -> None:
        """Pay for the rounds that have ended, and select the next agent with a choice."""
        self.rewards = dict(zip(self.agents, self._episode.take_rewards(), strict=True))
        self._accumulate_rewards()
        self.terminations = dict.fromkeys(self.agents, self._episode.is_over)
        totals = zip(self.agents, self._state.totals, strict=True)
        self.infos = {agent: {"total": total} for agent, total in totals}
        self.agent_selection = self.possible_agents[self._state.to_move]
