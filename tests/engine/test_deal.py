"""The shuffle: what it depends on, and that it is fair."""

import random
from collections import Counter
from itertools import pairwise
from math import sqrt

from hypothesis import given

from mexican_train.engine.deal import seed_key, shuffled
from mexican_train.engine.game import Game
from mexican_train.engine.rules import make_rules
from tests.engine.tables import any_rules, any_seed, seeded


def deals(rules, seed, pick):
    game, orders = Game(rules, seed), []
    while not game.is_over:
        orders.append(game.deal())
        while game.round.advance():
            game.round.play(game.round.legal_moves()[pick])
        game.score_round()
    return orders


@seeded(40)
@given(any_rules, any_seed)
def test_a_deal_depends_only_on_the_seed_the_rules_and_the_round(rules, seed):
    state = random.getstate()
    orders = deals(rules, str(seed), 0)
    assert random.getstate() == state
    random.random()
    assert deals(rules, str(seed), -1) == orders
    assert shuffled(seed_key(str(seed)), rules, rules.rounds) == orders[-1]
    assert len({tuple(order) for order in orders + deals(rules, f"{seed} ", 0)}) == 2 * len(orders)


def excess(counts, cells):
    """Pearson's statistic for equally likely cells, as standard deviations above its mean."""
    expected = counts.total() / cells
    statistic = sum(count * count for count in counts.values()) / expected - counts.total()
    # A shuffle fills each row once, which puts the mean at about `cells`, less a row at most.
    return (statistic - cells) / sqrt(2 * cells)


def shuffles(count, top):
    rules = make_rules(2, "hub", {"set": top})
    return [shuffled(seed_key(str(n // 7)), rules, n % 7 + 1) for n in range(count)]


def test_every_tile_is_as_likely_in_every_place_and_after_every_other():
    for count, top, size in [(7000, 6, 28), (1400, 18, 190)]:
        orders = shuffles(count, top)
        places = Counter(cell for order in orders for cell in enumerate(order))
        neighbours = Counter(pair for order in orders for pair in pairwise(order))
        assert abs(excess(places, size * size)) < 4.5
        assert abs(excess(neighbours, size * (size - 1))) < 4.5


def test_the_statistic_catches_the_usual_faulty_shuffle():
    chance, places = random.Random(1), Counter()
    for _ in range(7000):
        order = list(range(28))
        for index in range(28):
            other = chance.randrange(28)
            order[index], order[other] = order[other], order[index]
        places.update(enumerate(order))
    assert excess(places, 28 * 28) > 10
