"""Sets up a race from a view: the rivals' styles, the clues to their hands, and how rounds end."""

import threading

from mexican_train.bots.champion.budget import Budget
from mexican_train.bots.champion.endgame import Endgame
from mexican_train.bots.champion.goal import Goal
from mexican_train.bots.champion.habits import hand_odds
from mexican_train.bots.champion.history import read_clues
from mexican_train.bots.champion.network import Network
from mexican_train.bots.champion.outlook import Outlook
from mexican_train.bots.champion.playouts import Playouts
from mexican_train.bots.champion.policy import Policy
from mexican_train.bots.champion.race import Race
from mexican_train.bots.champion.rivals import Rival, rivals_planner
from mexican_train.bots.champion.sampler import Sampler
from mexican_train.bots.champion.sizes import HEAVIEST, KEEPS_CHAIN
from mexican_train.bots.champion.styles import Style, StyleLearner
from mexican_train.bots.champion.weights import load
from mexican_train.engine.rules import LATER_KEYS
from mexican_train.engine.tiles import Move
from mexican_train.engine.view import View

_SMALL_ENDGAME, _SMALL_DUEL = 9, 16
# Of the house rules, only those that choose the engine leave the rest of a round as it was.
_UNFITTED_KEYS = LATER_KEYS.keys() - {"hunt", "first_engine", "round_order"}


class SearchCache(threading.local):
    """What is worth keeping between choices. None of it changes a result."""

    def __init__(self) -> None:
        self.policy = Policy(Network(**load("network")))
        self.outlook = Outlook(Network(**load("outlook")))
        self.rivals_plans = rivals_planner()
        self.learner = StyleLearner(self.rivals_plans)


CACHE = SearchCache()


def start_race(
    view: View, moves: list[Move], budget: Budget, seed: int, spread: float = 0.0, laps: int = 0
) -> Race:
    """With `laps` above 0, playouts stop after so many if the outlook can be trusted here."""
    styles = CACHE.learner.styles(view, budget)
    rivals = rivals_of(styles)
    clues = read_clues(view, rivals)
    odds = {
        seat: hand_odds(view, clues[seat], styles[seat])
        for seat in range(view.players)
        if seat != view.seat
    }
    playouts = Playouts(CACHE.policy, rivals, 1 << view.seat)
    if laps and _suits_outlook(view, styles, spread):
        playouts.stop_after(laps, CACHE.outlook)
    goal = Goal(view, view.seat, spread)
    race = Race(moves, Sampler(view, clues, odds, seed), playouts, goal, budget)
    if view.yard == 0 and sum(view.counts) <= (_SMALL_DUEL if is_certain(view) else _SMALL_ENDGAME):
        race.endgame = Endgame([Goal(view, seat, spread) for seat in range(view.players)], budget)
    return race


def rivals_of(styles: list[Style]) -> list[Rival]:
    return [Rival(CACHE.rivals_plans, seat, style.habit) for seat, style in enumerate(styles)]


def is_certain(view: View) -> bool:
    """Whether only one deal fits the view."""
    return view.players == 2 and view.yard == 0


def _suits_outlook(view: View, styles: list[Style], spread: float) -> bool:
    """Whether the round is like those that the outlook was fitted to, and a mean score will do."""
    rules = view.rules
    has_usual_rules = (
        rules.as_dict().keys().isdisjoint(_UNFITTED_KEYS) and rules.empty_yard == "play"
    )
    keeps_chains = all(style.habit == KEEPS_CHAIN for style in styles)
    is_last = spread > 0 and view.round == rules.rounds
    return has_usual_rules and rules.blank <= HEAVIEST and keeps_chains and not is_last
