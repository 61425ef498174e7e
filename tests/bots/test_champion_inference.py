"""What `champion` makes of the other seats: their styles, their hands, and how a round will end."""

import json
import pickle
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from random import Random
from statistics import correlation, fmean

import pytest
from hypothesis import given

from mexican_train import Tile, builtin, make_rules, play
from mexican_train.bots.champion.budget import Budget
from mexican_train.bots.champion.goal import Goal, standings_spread
from mexican_train.bots.champion.habits import (
    HEAVY,
    LOOSE,
    RANDOM,
    STRICT,
    HandOdds,
    hand_odds,
    load,
)
from mexican_train.bots.champion.history import count_slips, read_clues
from mexican_train.bots.champion.network import Network
from mexican_train.bots.champion.policy import Policy
from mexican_train.bots.champion.race import Playouts, is_quiet
from mexican_train.bots.champion.sampler import Sampler
from mexican_train.bots.champion.search import CACHE, rivals_of, search
from mexican_train.bots.champion.tells import Tells
from mexican_train.bots.guess import any_round
from mexican_train.engine.board import COMPILED, last_round
from mexican_train.engine.game import Game
from mexican_train.engine.past import past_round
from mexican_train.engine.round import Round
from mexican_train.engine.tiles import full_set, tile_code
from mexican_train.engine.view import look_back
from tests.engine.tables import any_rules, any_seed, seeded
from tests.support import ROOT

planner = builtin("planner")


def views_of(others, rules="classic", seed=0):
    """The views of a planner in seat 0, over a whole game."""
    views = []

    def watcher(view, legal):
        views.append(view)
        return planner(view, legal)

    play([watcher, *others], rules, seed=seed)
    return views


def planners_at_play(rounds):
    """Yields rounds between four planners at each choice."""
    for seed in range(rounds):
        game = Game(make_rules(4), str(seed))
        game.deal()
        while game.round.advance():
            yield game.round
            game.round.play(planner(game.question(), game.round.legal_moves()))


def careless(view, legal):
    return view.random.choice(legal) if view.random.random() < 0.4 else planner(view, legal)


@pytest.mark.parametrize("rules", ["classic", "hub"])
def test_it_learns_each_seats_style(rules):
    views = views_of(["planner", careless, "greedy", "random"], rules)
    assert CACHE.learner.styles(views[0], Budget())[1:] == [LOOSE] * 4
    assert CACHE.learner.styles(views[-1], Budget())[1:] == [STRICT, LOOSE, HEAVY, RANDOM]


def test_a_planner_that_drew_nothing_never_slips():
    choices = 0
    for seed in range(3):
        view = views_of(["planner"] * 3, seed=seed)[-1]
        past = last_round(view)
        while past is not None:
            drew = {event.seat for event in past.events if event.kind == "drew"}
            for seat, (slips, made) in enumerate(count_slips(view, past, rivals_of([STRICT] * 4))):
                if seat not in drew:
                    assert slips == 0
                    choices += made
            past = past.earlier
    assert choices > 30


def test_its_guesses_at_a_planners_hand_beat_blind_ones():
    right = Counter()
    for number, round in enumerate(planners_at_play(40 if COMPILED else 8)):
        view = round.view(round.to_move)
        clues, _ = read_clues(view, rivals_of([STRICT] * 4))
        others = [seat for seat in range(4) if seat != view.seat]
        if sum(view.counts) > 28 or number % 2:
            continue
        informed = {seat: hand_odds(view, clues[seat], STRICT) for seat in others}
        for name, odds in (("informed", informed), ("blind", dict.fromkeys(others, HandOdds()))):
            sampler = Sampler(view, clues, odds, number)
            for _ in range(3):
                sampler.shuffle(Budget())
                for seat in others:
                    right[name] += len({*sampler.deal.hand(seat)} & {*round.hand(seat)})
    assert right["informed"] > 1.2 * right["blind"] > 0


def test_the_outlook_foresees_the_scores():
    tells, guessed, real = Tells(rivals_of([STRICT] * 4)), [], []
    for seed in range(80):
        game, guesses = Game(make_rules(4), str(seed)), []
        game.deal()
        round = game.round
        while round.advance():
            if not guesses and min(round.counts) < 4 and is_quiet(round):
                CACHE.outlook.look_at(round, tells)
                guesses = [CACHE.outlook.score(round, seat) for seat in range(4)]
            round.play(planner(game.question(), round.legal_moves()))
        guessed += guesses
        real += [round.score(seat) for seat in range(len(guesses))]
    assert correlation(guessed, real) > 0.35
    assert abs(fmean(guessed) - fmean(real)) < 4


@pytest.mark.slow
@seeded(40 if COMPILED else 4)
@given(any_rules, any_seed)
def test_a_remembered_plan_is_the_one_that_a_search_finds(rules, seed):
    game, random = Game(rules, str(seed)), Random(seed)
    game.deal()
    round, policy = game.round, Policy(Network(**load("network")))
    while round.advance():
        move = random.choice(round.legal_moves())
        policy.values(round, Tells([]), Budget())
        seat, fresh = round.to_move, Policy(Network(**load("network")))
        round.play(move)
        assert policy.plans.of(round, seat).chain_ends() == fresh.plans.of(round, seat).chain_ends()


@seeded(60 if COMPILED else 3)
@given(any_rules, any_seed)
def test_the_policy_is_told_in_a_game_what_it_was_told_in_training(rules, seed):
    """Training follows the true round, and a game has only the view. So no hidden tile counts."""
    rules = rules._replace(may_pass="no")  # A view cannot tell a chosen pass from a forced one.
    game, rivals = Game(rules, str(seed)), rivals_of([HEAVY] * rules.players)
    game.deal()
    round, tells = game.round, Tells(rivals)
    while not round.is_over:
        if round.is_choice():
            view, legal = game.question(), round.legal_moves()
            seen = CACHE.policy.inputs(any_round(view), read_clues(view, rivals)[1], legal)
            assert CACHE.policy.inputs(round, tells, legal) == seen
        playout = Playouts(CACHE.policy, rivals, 0, tells)
        playout.begin(round)
        playout.step(Budget())
        if not round.step():
            round.play(rivals[round.to_move].choose(round))
        tells = playout.tells


@pytest.mark.slow
@seeded(60 if COMPILED else 5)
@given(any_rules, any_seed)
def test_a_playout_keeps_every_tile_once(rules, seed):
    def tiles(round):
        hands = [tile for seat in range(round.players) for tile in round.hand(seat)]
        laid = [move.tile for train in round.trains for move in train]
        return sorted({*hands, *laid, *round.yard_tiles, Tile(round.engine, round.engine)})

    game, rivals = Game(rules, str(seed)), rivals_of([HEAVY] * rules.players)
    game.deal()
    playout = Playouts(CACHE.policy, rivals, 0, Tells(rivals))
    playout.begin(game.round)
    while not playout.round.is_over:
        playout.step(Budget())
        assert tiles(playout.round) == sorted(full_set(rules.set))


def test_its_choice_follows_from_the_view_alone():
    views = views_of(["planner", "greedy"], make_rules(3, changes={"set": 9, "rounds": 4}))

    def estimates(view):
        return search(view, Budget(600), view.seed, standings_spread(view))

    in_order = list(map(estimates, views))
    for index in range(len(views) - 1, 0, -7):
        with ThreadPoolExecutor() as thread:  # A new thread remembers nothing.
            copy = pickle.loads(pickle.dumps(views[index]))
            assert thread.submit(estimates, copy).result() == in_order[index]


def test_an_earlier_round_that_cannot_have_happened_counts_for_nothing():
    view = views_of(["planner"] * 3)[-1]
    real = last_round(view)
    hands = [real.hand(seat) for seat in range(4)]
    assert any(made for _, made in count_slips(view, real, rivals_of([STRICT] * 4)))
    laid = [event.move.tile for event in real.events if event.move]
    for engine, events, shown in (
        (18, real.events, hands),
        (real.engine, real.events[::-1], hands),
        (real.engine, real.events * 3, hands),
        (real.engine, real.events, [[Tile(18, 17)] * 2] * 4),
        (real.engine, real.events, [laid[: len(hand) or 1] for hand in hands]),
    ):
        forged = past_round(engine, events, shown, None)
        counts = count_slips(view, forged, rivals_of([STRICT] * 4))
        assert [each for seat, each in enumerate(counts) if hands[seat]] == [(0, 0)] * 3
        look_back(view, forged)
        assert search(view, Budget(200), 0).estimates


def test_late_in_a_game_it_minds_the_rival_that_is_level_with_it():
    rules, tiles = make_rules(3), [tile for tile in full_set(12) if tile != (1, 1)]

    def worth(*hands):
        round = Round()
        round.deal(rules, 12, (300, 300, 420), list(map(tile_code, tiles)), False)
        round.rearrange([[Tile.parse(word) for word in hand.split()] for hand in hands], [])
        view = round.view(0)
        return Goal(view, 0, standings_spread(view)).worth(round)

    even = worth("2-0", "3-0", "4-0")
    assert worth("2-0", "7-6", "4-0") > even + 5 > even + 1 > worth("2-0", "3-0", "8-6") >= even
    assert worth("8-4", "3-0", "4-0") == pytest.approx(even - 10, abs=4)


@pytest.mark.slow
@pytest.mark.skipif(not COMPILED, reason="too slow uncompiled")
@pytest.mark.parametrize(
    ("command", "names"),
    [
        ("train.py . --generations 2 --rounds 300 --steps 40", ["network", "outlook"]),
        ("fit_habits.py habits.json --rounds 60 --passes 1", ["habits"]),
    ],
)
def test_each_script_fits_weights_of_the_installed_kind(command, names):
    script, *arguments = command.split()
    if script == "train.py" and not find_spec("torch"):
        pytest.skip("training needs PyTorch")
    subprocess.run([sys.executable, ROOT / "benchmarks/champion" / script, *arguments], check=True)
    for name in names:
        with open(f"{name}.json") as file:
            assert shape_of(json.load(file)) == shape_of(load(name))


def shape_of(value):
    if isinstance(value, dict):
        return {key: shape_of(each) for key, each in value.items()}
    return list(map(shape_of, value)) if isinstance(value, list) else None
