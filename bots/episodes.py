"""Games in which one seat is a learning agent's, stepped and observed many at a time."""

from collections.abc import Sequence
from typing import Any

from mexican_train.bots import in_process
from mexican_train.bots.in_process import Bot
from mexican_train.engine import fast
from mexican_train.engine.encoding import Array, Layout
from mexican_train.engine.events import Journal
from mexican_train.engine.game import Game
from mexican_train.engine.rules import Rules
from mexican_train.engine.tiles import MOVES, Move


def reward_for(scores: tuple[int, ...], seat: int) -> float:
    """What a round pays a seat: the others' mean score minus its own."""
    total = 0
    for score in scores:
        total += score
    own = scores[seat]
    return float(total - own) / (len(scores) - 1) - own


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
        self.game = Game(rules, str(seed), keeps_events=in_process.may_read_events(bots))
        self.seat = bots.index(None)
        self.is_over = False
        self.reward = 0.0
        self._seed = seed
        self._moves = Journal()  # their codes
        self.game.deal()
        # No bot is asked about a move that is given.
        self._bots: list[Bot | None] = [None] * len(bots)
        for move in moves:
            self._go_on()
            legal = self.game.round.find(move)
            if legal is None:
                raise ValueError(f"{move} is no move of this game")
            self._make(fast.code_of(legal))
        self._bots = bots
        self._go_on()
        self.mark()

    def play(self, code: int) -> None:
        """Make a legal move for the agent, and let the others play."""
        self._make(code)
        self._go_on()

    def mark(self) -> None:
        self._marked = self._moves.count

    def as_marked(self) -> "AgentGame":
        """The game as it was at the last `mark`, even if a bot has raised since."""
        return AgentGame(self.game.rules, self._seed, self._bots, self._first(self._marked))

    def __reduce__(self) -> tuple[Any, ...]:
        return AgentGame, (self.game.rules, self._seed, self._bots, self._first(self._moves.count))

    def _first(self, count: int) -> list[Move]:
        return [MOVES[self._moves.entry(index)] for index in range(count)]

    def _make(self, code: int) -> None:
        seat = self.game.round.to_move
        if seat == self.seat and self.game.answered[seat]:
            self.reward = 0.0
        self.game.round.play_code(code, True)
        self.game.answered[seat] += 1
        self._moves.add(code)

    def _go_on(self) -> None:
        game = self.game
        while not in_process.play_round(
            game.round, self._bots, game.bot_seeds, game.answered, self._moves
        ):
            self.reward += reward_for(game.score_round().scores, self.seat)
            if game.is_over:
                self.is_over = True
                return
            game.deal()


def mark_all(games: list[AgentGame]) -> None:
    for each in games:
        each.mark()


class Rows:
    """Writes what the agent sees of each game into flat arrays of zeros, a row after a row."""

    def __init__(self, layout: Layout, observations: Array, masks: Array, totals: Array) -> None:
        self._layout = layout
        self._observations, self._masks, self._totals = observations, masks, totals

    def observe(self, row: int, each: AgentGame) -> None:
        round, layout = each.game.round, self._layout
        layout.write(round.view(each.seat), self._observations, row * len(layout.highs))
        for index in range(round.legal_count):
            action = layout.action_of_code(each.seat, round.legal_codes[index])
            self._masks[row * layout.actions + action] = 1
        self._totals[row] = each.game.totals[each.seat]

    def step(
        self, games: list[AgentGame], actions: Array, rewards: Array, ended: Array, illegal: Array
    ) -> None:
        """Act in each game that is not over. An illegal action plays the first legal move.

        A game is observed straight after its step, while it is in the processor's cache.
        """
        for row in range(len(games)):
            each = games[row]
            if each.is_over:
                continue
            round, wanted, chosen = each.game.round, actions[row], -1
            for index in range(round.legal_count):
                action = self._layout.action_of_code(each.seat, round.legal_codes[index])
                chosen = index if action == wanted else chosen
            each.play(round.legal_codes[max(chosen, 0)])
            rewards[row], ended[row], illegal[row] = each.reward, each.is_over, chosen < 0
            self.observe(row, each)
