"""Games in which one seat is a learning agent's, stepped and observed many at a time."""

from collections.abc import Sequence
from typing import Any

from mexican_train.bots import in_process
from mexican_train.bots.in_process import Bot
from mexican_train.engine.encoding import Array, Layout
from mexican_train.engine.game import Game
from mexican_train.engine.rules import Rules
from mexican_train.engine.tiles import MOVES, Move


def reward_for(scores: Sequence[int], seat: int) -> float:
    """What a round pays a seat: the others' mean score minus its own."""
    return (sum(scores) - scores[seat]) / (len(scores) - 1) - scores[seat]


class AgentGame:
    """A game that is always at a choice of the agent's, or over. The agent's bot is None.

    It can be made again from its seed and moves, which is how it is pickled and rewound.
    """

    is_over: bool
    #: What the rounds since the agent's last move have paid. Its first move counts earlier ones.
    reward: float

    def __init__(
        self, rules: Rules, seed: int, bots: list[Bot | None], moves: Sequence[Move] = ()
    ) -> None:
        self.game = Game(rules, str(seed))
        self.seat = bots.index(None)
        self.is_over = False
        self.reward = 0.0
        self._seed = seed
        self._keeps_events = in_process.may_read_events(bots)
        self._moves: list[Move] = []
        self._deal()
        # No bot is asked about a move that is given.
        self._bots: list[Bot | None] = [None] * len(bots)
        for move in moves:
            self._go_on()
            self._make(move)
        self._bots = bots
        self._go_on()
        self.mark()

    def play(self, move: Move) -> None:
        """Make the agent's move, and let the others play."""
        self._make(move)
        self._go_on()

    def mark(self) -> None:
        self._marked = len(self._moves)

    def as_marked(self) -> "AgentGame":
        """The game as it was at the last `mark`, even if a bot has raised since."""
        return AgentGame(self.game.rules, self._seed, self._bots, self._moves[: self._marked])

    def __reduce__(self) -> tuple[Any, ...]:
        return AgentGame, (self.game.rules, self._seed, self._bots, self._moves)

    def _make(self, move: Move) -> None:
        seat = self.game.round.to_move
        if seat == self.seat and self.game.answered[seat]:
            self.reward = 0.0
        self.game.round.play(move)
        self.game.answered[seat] += 1
        self._moves.append(move)

    def _go_on(self) -> None:
        game = self.game
        while not in_process.play_round(
            game.round, self._bots, game.bot_seeds, game.answered, self._moves
        ):
            self.reward += reward_for(game.score_round().scores, self.seat)
            if game.is_over:
                self.is_over = True
                return
            self._deal()

    def _deal(self) -> None:
        self.game.deal()
        if not self._keeps_events:
            self.game.round.keep_no_events()


def mark_all(games: list[AgentGame]) -> None:
    for each in games:
        each.mark()


def step_all(
    games: list[AgentGame],
    layout: Layout,
    actions: Array,
    rewards: Array,
    terminated: Array,
    illegal: Array,
) -> None:
    """Take an action in each game that is not over. An illegal one plays the first legal move."""
    for row in range(len(games)):
        each = games[row]
        if each.is_over:
            continue
        round, action, chosen = each.game.round, actions[row], -1
        for index in range(round.legal_count):
            if layout.action_of_code(each.seat, round.legal_codes[index]) == action:
                chosen = index
        each.play(MOVES[round.legal_codes[max(chosen, 0)]])
        rewards[row] = each.reward
        terminated[row] = each.is_over
        illegal[row] = chosen < 0


def observe_all(
    games: list[AgentGame], layout: Layout, observations: Array, masks: Array, totals: Array
) -> None:
    """Write what the agent sees of each game into flat arrays of zeros, a row after a row."""
    for row in range(len(games)):
        each = games[row]
        round = each.game.round
        layout.write(round.view(each.seat), observations, row * len(layout.highs))
        for index in range(round.legal_count):
            action = layout.action_of_code(each.seat, round.legal_codes[index])
            masks[row * layout.actions + action] = 1
        totals[row] = each.game.totals[each.seat]
