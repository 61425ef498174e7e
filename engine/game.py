"""A game: its rounds, dealt from one seed, and the running totals."""

from mexican_train.engine import view as views
from mexican_train.engine.deal import bot_seed, commitment, seed_key, shuffled
from mexican_train.engine.round import Round
from mexican_train.engine.rules import Rules
from mexican_train.engine.scores import RoundResult
from mexican_train.engine.view import Clock, View


class Game:
    """Deals the rounds, numbers each seat's questions and keeps the score.

    `record` keeps every event of each round, hidden ones included, in `round.events`.
    `keeps_events` may be off if nobody reads those or a view's.
    """

    def __init__(
        self, rules: Rules, seed: str, record: bool = False, keeps_events: bool = True
    ) -> None:
        self.rules = rules
        self.seed = seed
        self.record = record
        self._keeps_events = keeps_events
        self.round = Round()
        self.results: list[RoundResult] = []
        self.totals = (0,) * rules.players
        #: How many questions each seat has answered.
        self.answered = [0] * rules.players
        self._key = seed_key(seed)
        self.bot_seeds = [bot_seed(self._key, seat) for seat in range(rules.players)]

    @property
    def commit(self) -> str:
        return commitment(self._key, self.rules)

    @property
    def is_over(self) -> bool:
        return len(self.results) == self.rules.rounds

    def deal(self) -> list[int]:
        """Begin the next round. Returns the tile codes in the order in which they were dealt."""
        number = len(self.results) + 1
        order = shuffled(self._key, self.rules, number)
        last, self.round = self.round, Round()
        used = last.engines_used() if number > 1 else 0
        self.round.deal(
            self.rules, number, self.totals, order, self.record, used, -1, self._keeps_events
        )
        if number > 1 and self._keeps_events:
            self.round.remember(last)
        return order

    def question(self, clock: Clock | None = None) -> View:
        """The view for the choice that is due."""
        seat = self.round.to_move
        view = self.round.view(seat)
        views.ask(view, self.bot_seeds[seat], self.answered[seat] + 1, clock)
        return view

    def count_answer(self) -> None:
        """Call this before playing the move that answers a question."""
        self.answered[self.round.to_move] += 1

    def score_round(self) -> RoundResult:
        """Add the round that has just ended to the score."""
        result = result_of(self.round)
        self.results.append(result)
        self.totals = result.totals
        return result

    def copy(self) -> "Game":
        """An independent game in the same state. A round must have been dealt."""
        twin = Game(self.rules, self.seed, self.record, self._keeps_events)
        twin.round = self.round.copy()
        twin.results = list(self.results)
        twin.totals = self.totals
        twin.answered = list(self.answered)
        return twin


def result_of(round: Round) -> RoundResult:
    if round.end is None:
        raise ValueError("the round is not over")
    scores = round.scores()
    totals = tuple([round.totals[seat] + scores[seat] for seat in range(round.players)])
    result = (round.round, round.engine, round.end, round.winners(), scores, totals)
    return tuple.__new__(RoundResult, result)
