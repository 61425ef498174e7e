"""Races the promising moves, weighs the result against the network, and values a move made."""

import threading
from math import sqrt
from typing import NamedTuple

from mexican_train.bots.champion.budget import Budget
from mexican_train.bots.champion.clues import Clues
from mexican_train.bots.champion.endgame import Endgame
from mexican_train.bots.champion.goal import Goal
from mexican_train.bots.champion.habits import Style, StyleLearner, hand_odds, load
from mexican_train.bots.champion.history import read_clues
from mexican_train.bots.champion.network import Network
from mexican_train.bots.champion.outlook import Outlook
from mexican_train.bots.champion.policy import Policy
from mexican_train.bots.champion.race import Playouts, Race
from mexican_train.bots.champion.rivals import Rival, rivals_planner
from mexican_train.bots.champion.sampler import Sampler
from mexican_train.bots.champion.sizes import HEAVIEST
from mexican_train.bots.champion.tells import Tells
from mexican_train.bots.guess import any_round
from mexican_train.engine.tiles import Move
from mexican_train.engine.view import View

_SMALL_ENDGAME, _SMALL_DUEL = 9, 16


class SearchCache(threading.local):
    """What is worth keeping between choices. None of it changes a result."""

    def __init__(self) -> None:
        self.rivals_plans = rivals_planner()
        self.policy = Policy(Network(**load("network")))
        self.outlook = Outlook(Network(**load("outlook")), self.rivals_plans)
        self.learner = StyleLearner(self.rivals_plans)


CACHE = SearchCache()


class Reading(NamedTuple):
    """What the game so far says of each seat."""

    styles: list[Style]
    rivals: list[Rival]
    clues: list[Clues]
    tells: Tells


def read_table(view: View, budget: Budget) -> Reading:
    styles = CACHE.learner.styles(view, budget)
    rivals = rivals_of(styles)
    return Reading(styles, rivals, *read_clues(view, rivals))


def start_race(
    view: View,
    moves: list[Move],
    budget: Budget,
    seed: int,
    spread: float = 0.0,
    laps: int = 0,
    reading: Reading | None = None,
) -> Race:
    """With `laps` above 0, playouts stop after so many if the outlook can be trusted here."""
    styles, rivals, clues, tells = reading or read_table(view, budget)
    odds = {
        seat: hand_odds(view, clues[seat], styles[seat])
        for seat in range(view.players)
        if seat != view.seat
    }
    playouts = Playouts(CACHE.policy, rivals, 1 << view.seat, tells)
    if laps and _suits_outlook(view, spread):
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


def _suits_outlook(view: View, spread: float) -> bool:
    """Whether the round is scored like those that the outlook was trained on, and a mean score
    will do."""
    rules = view.rules
    is_last = spread > 0 and view.round == rules.rounds
    return max(rules.blank, 2 * rules.blank_half, 2 * rules.out_bonus) <= HEAVIEST and not is_last


_MOST_CANDIDATES = 8
# A few imagined deals with a usual variance, so that a lucky start does not look certain.
_USUAL_VARIANCE, _USUAL_DEALS = 150.0, 3
# The network knows nothing of the standings, so it is doubted this much more in the last round.
_STANDINGS_DOUBT = 0.6
# The runner-up stays in a race until it trails by this many standard errors.
_CLEAR_MARGIN = 3.0
# Moves that are known to lie within this many points of each other are as good as equal.
_TRIFLE = 0.04


class Settings(NamedTuple):
    """The constants worth tuning. benchmarks/champion/tunable.py offers them as options."""

    #: How far, in points, a move's true worth tends to lie from the network's value: with full
    #: hands, and with empty ones, when more turns on what the others hold.
    first_doubt: float = 1.2
    last_doubt: float = 3.3
    #: A move drops out when it trails by this many standard errors: at the start, and at the end.
    first_margin: float = 2.6
    last_margin: float = 1.2
    #: In how many orders of the yard a guess at small hands is played out. Large ones get one.
    last_yards: int = 3
    #: How many laps of the table are played out before the outlook guesses the rest.
    laps: int = 3


SETTINGS = Settings()


class MoveEstimate(NamedTuple):
    """A move, how many points it trails the best by, and the standard error of that."""

    move: Move
    behind: float
    error: float


class SearchResult(NamedTuple):
    """The candidates, best first, and how they were valued."""

    estimates: list[MoveEstimate]
    deals: int = 0
    is_solved: bool = False


def search(
    view: View, budget: Budget, seed: int, spread: float = 0.0, settings: Settings = SETTINGS
) -> SearchResult:
    """Value the moves of the seat on turn. `spread` is that of its `Goal`."""
    guess = any_round(view)
    if not guess.legal_moves():
        raise ValueError("the seat in this view has no move to choose")
    reading = read_table(view, budget) if budget.used() < 1 else None
    values = CACHE.policy.values(guess, reading.tells if reading else Tells([]), budget)
    moves = sorted(values, key=values.__getitem__, reverse=True)
    laid = 1 - sum(view.counts) / (view.players * view.rules.hand)
    doubt = _between(settings.first_doubt, settings.last_doubt, laid)
    if spread:
        doubt *= 1 + _STANDINGS_DOUBT / (1 + view.rules.rounds - view.round)
    estimates = [
        MoveEstimate(move, values[moves[0]] - values[move], doubt * sqrt(2)) for move in moves
    ]
    if len(moves) == 1 or budget.used() >= 1:
        return SearchResult(estimates)

    race = start_race(view, moves[:_MOST_CANDIDATES], budget, seed, spread, settings.laps, reading)
    race.yards = round(_between(1, settings.last_yards, laid))
    priors = [values[move] for move in race.moves]
    live = list(range(len(priors)))
    dropped: list[MoveEstimate] = []
    if race.endgame is not None and is_certain(view):
        race.run(live, 1)
        if race.endgame is not None and race.deals:
            best = max(map(race.mean, live))
            exact = [MoveEstimate(moves[index], best - race.mean(index), 0.0) for index in live]
            return SearchResult(sorted(exact, key=lambda each: each.behind), 1, True)

    used, batch = budget.used(), 1
    while used < 1 and len(live) > 1:
        race.run(live, batch)
        before, used = used, budget.used()
        if not race.deals:
            break
        # Batches grow, but stay small beside the budget and beside the deals so far.
        if used - before < 0.04 and batch <= max(race.deals // 4, 8):
            batch *= 2
        ranked = _rank(race, live, priors, doubt)
        margin = _between(settings.first_margin, settings.last_margin, used)
        live = [ranked[0][0]] + [
            index
            for place, (index, each) in enumerate(ranked)
            if each.behind + _TRIFLE < (_CLEAR_MARGIN if place == 1 else margin) * each.error
        ]
        estimates = [each for _, each in ranked] + dropped
        dropped += [each for index, each in ranked if index not in live]
    estimates[1:] = sorted(estimates[1:], key=lambda each: each.behind)
    return SearchResult(estimates, race.deals, race.endgame is not None and race.deals > 0)


def _between(first: float, last: float, share: float) -> float:
    return first + (last - first) * min(max(share, 0), 1)


def _rank(
    race: Race, live: list[int], priors: list[float], doubt: float
) -> list[tuple[int, MoveEstimate]]:
    """The live moves, best first. Each difference from the leader is a blend of the network's
    and the playouts', weighted by how sure each is."""

    def against(index: int, leader: int) -> MoveEstimate:
        scatter = race.scatter(index, leader) + _USUAL_VARIANCE * _USUAL_DEALS
        noise = scatter / (race.deals + _USUAL_DEALS - 1) / race.deals
        trust = 2 * doubt**2 / (2 * doubt**2 + noise)
        seen = race.mean(leader) - race.mean(index)
        behind = trust * seen + (1 - trust) * (priors[leader] - priors[index])
        return MoveEstimate(race.moves[index], behind, sqrt(trust * noise))

    leader = live[0]
    for index in live[1:]:
        if against(index, leader).behind < 0:
            leader = index
    others = [(index, against(index, leader)) for index in live if index != leader]
    others.sort(key=lambda pair: pair[1].behind)
    return [(leader, MoveEstimate(race.moves[leader], 0.0, 0.0)), *others]


# Fewer deals than this say too little of their own scatter.
_BATCH = 30
_SEARCH_SEED, _MEASURE_SEED = 1, 2


class Appraisal(NamedTuple):
    """`cost` is the points of lead that were given up, and is below 0 if the move did better."""

    best: Move
    cost: float
    standard_error: float


def appraise(view: View, played: Move, nodes: int) -> Appraisal:
    """The result depends on the view alone, so on nothing that the seat could not see."""
    best = search(view, Budget(nodes), _SEARCH_SEED).estimates[0].move
    if best is played:
        return Appraisal(best, 0.0, 0.0)
    # The search's own figure flatters the move that it picked, so measure on fresh deals, and
    # play each to its end.
    budget = Budget(nodes)
    race = start_race(view, [best, played], budget, _MEASURE_SEED)
    race.run([0, 1], 2)
    while not is_certain(view) and (race.deals < _BATCH or budget.used() < 1):
        race.run([0, 1], _BATCH)
    variance = race.scatter(0, 1) / (race.deals - 1)
    return Appraisal(best, race.mean(0) - race.mean(1), sqrt(variance / race.deals))
