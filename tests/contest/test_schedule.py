import itertools
from collections import Counter
from hashlib import sha256

import pytest

from mexican_train.referee.results.plan import Block, first_block, for_reuse

SHAPES = [(n, k) for n in (2, 3, 4, 5, 6, 8, 9, 13, 30) for k in (2, 3, 4, 6, 8) if k <= n]


def names(count):
    return tuple(f"b{number}" for number in range(count))


def spread(counter, keys):
    counts = [counter[key] for key in keys]
    return max(counts) - min(counts)


def seatings(lineups):
    return Counter(seat for lineup in lineups for seat in enumerate(lineup))


def meetings(lineups):
    return Counter(pair for lineup in lineups for pair in itertools.permutations(lineup, 2))


@pytest.mark.parametrize(("bots", "players"), SHAPES)
def test_a_round_robin_balances_seats_and_opponents(bots, players):
    field = names(bots)
    lineups = list(first_block(field, "round-robin", players, None).lineups())
    assert all(len(set(lineup)) == players for lineup in lineups)
    seats = list(itertools.product(range(players), field))
    assert spread(seatings(lineups), seats) == 0
    assert spread(meetings(lineups), itertools.permutations(field, 2)) <= 3
    for games in (1, bots + 1, 2 * bots - 1):
        assert spread(seatings(lineups[:games]), seats) <= 1


@pytest.mark.parametrize(("bots", "players"), SHAPES)
def test_a_gauntlet_seats_its_first_bot_in_every_game_and_every_seat(bots, players):
    first, *field = names(bots)
    lineups = list(first_block(names(bots), "gauntlet", players, None).lineups())
    assert all(first in lineup and len(set(lineup)) == players for lineup in lineups)
    assert spread(seatings(lineups), itertools.product(range(players), field)) == 0
    for games in (len(lineups), 1, players + 1, 2 * bots - 1):
        assert spread(seatings(lineups[:games]), [(seat, first) for seat in range(players)]) <= 1


def test_four_bots_follow_each_other_equally_often():
    lineups = Block((), names(4), 4, 24).lineups()
    follows = Counter(pair for each in lineups for pair in itertools.pairwise((*each, each[0])))
    assert (len(follows), set(follows.values())) == (12, {8})


def test_the_schedule_never_changes():
    digest = sha256()
    for (bots, players), fixed in itertools.product(SHAPES, (0, 1, 2)):
        block = Block(names(bots)[:fixed], names(bots)[fixed:], players, 200)
        digest.update(repr(list(block.lineups())).encode())
    assert digest.hexdigest()[:16] == "8760dbdeed1df42e"


def test_reordering_keeps_every_game_and_saves_most_starts():
    games = list(enumerate(Block((), names(30), 4, 900).lineups()))

    def starts(order):
        alive, count = [], 0
        for _, lineup in order:
            count += len(set(lineup) - set(alive))
            alive = list(dict.fromkeys([*lineup, *alive]))[:8]
        return count

    reordered = list(for_reuse(games, 8))
    assert sorted(reordered) == games
    assert starts(reordered) < starts(games) / 2
