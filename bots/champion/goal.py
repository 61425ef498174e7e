"""What the end of a round is worth to a seat."""

from math import exp, sqrt

from mexican_train.engine import codes
from mexican_train.engine.round import Round
from mexican_train.engine.view import View

# A table of exp(x) for x from -8 to 8, in steps of 1/32.
_ODDS = [exp((step - 256) / 32) for step in range(513)]
# The standings count from this many rounds before the last.
_LATE_ROUNDS = 9
# What the lead weighs beside the chance of winning, so that a decided game is still played well.
_LEAD_WEIGHT = 0.03


def standings_spread(view: View) -> float:
    """The gap in the totals that is worth odds of e to 1 after this round, or 0 early on."""
    rounds_left = view.rules.rounds - view.round
    if rounds_left > _LATE_ROUNDS:
        return 0.0
    return 1 + _spread_of_a_round(view) * sqrt(rounds_left)


def _spread_of_a_round(view: View) -> float:
    return 2.0 * view.rules.set


class Goal:
    """A worth is in points. It is the seat's lead: the others' mean score less its own.

    With `spread` above 0, most of the weight goes to the chance of winning the game instead. That
    is scaled so that a point of its own score is still worth about a point.
    """

    def __init__(self, view: View, seat: int, spread: float = 0.0) -> None:
        self.seat = seat
        self.spread = spread
        if codes.NEEDS_LISTS:
            self.scores = [0.0 for _ in range(codes.MAX_SEATS)]
        self._lead_weight, self._win_weight = 1.0, 0.0
        if spread:
            spread_now = sqrt(spread * spread + _spread_of_a_round(view) ** 2)
            chance = self._chance_to_win(view.totals, spread_now)
            slope = _LEAD_WEIGHT + chance * (1 - chance)
            self._lead_weight, self._win_weight = _LEAD_WEIGHT / slope, spread_now / slope

    def worth(self, round: Round) -> float:
        """The worth of a round that is over."""
        for seat in range(round.players):
            self.scores[seat] = round.score(seat)
        return self.worth_of_scores(round)

    def worth_of_scores(self, round: Round) -> float:
        """The worth of a round that ends in `scores`."""
        others = 0.0
        for seat in range(round.players):
            if seat != self.seat:
                others += self.scores[seat]
        lead = others / (round.players - 1) - self.scores[self.seat]
        if not self.spread:
            return lead
        chance = self._chance_to_win(round.totals, self.spread)
        return self._lead_weight * lead + self._win_weight * chance

    def _chance_to_win(self, totals: tuple[int, ...], spread: float) -> float:
        against = 0.0
        own = totals[self.seat]
        for seat in range(len(totals)):
            theirs = totals[seat]
            behind = own - theirs + self.scores[self.seat] - self.scores[seat]
            step = int(min(max(behind * 32 / spread, -256.0), 256.0) + 256.5)
            odds = _ODDS[step]
            against += odds
        return 1 / against
