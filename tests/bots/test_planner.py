from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mexican_train.bots.chains import longest_chain
from mexican_train.bots.in_process import play_in_process
from mexican_train.bots.planner import planner
from mexican_train.bots.simple import greedy
from mexican_train.engine.rules import make_rules
from mexican_train.engine.tiles import END, full_set
from tests.bots import plain_planner
from tests.engine.tables import any_rules, any_seed, position, seeded


def best_chain(hand, end):
    """The tiles and pips of the best chain, by trying every one."""
    best = (0, 0)
    for tile in hand:
        if end in tile:
            length, pips = best_chain([other for other in hand if other != tile], sum(tile) - end)
            best = max(best, (length + 1, pips + sum(tile)))
    return best


def tiles_of(start, fars):
    return [(max(ends), min(ends)) for ends in zip([start, *fars], fars, strict=False)]


@seeded(150)
@given(st.lists(st.sampled_from(full_set(6)), unique=True, max_size=11), st.integers(0, 6))
def test_the_chain_is_the_longest_and_then_the_heaviest(hand, start):
    chain = tiles_of(start, longest_chain(hand, start))
    assert len(set(chain) & set(hand)) == len(chain)
    assert (len(chain), sum(map(sum, chain))) == best_chain(hand, start)


def test_a_huge_hand_still_gets_a_long_chain():
    chain = tiles_of(18, longest_chain(full_set(18), 18))
    assert len(set(chain)) == len(chain) > 150


CHAIN = "5-1 2-1 3-2"


@pytest.mark.parametrize(
    ("hand", "table", "move"),
    [
        pytest.param(f"{CHAIN} 11-5", {}, "5-1@0", id="follows the longest chain"),
        pytest.param(f"{CHAIN} 12-7 12-9", {}, "12-9@m", id="sheds the heaviest spare"),
        pytest.param(f"{CHAIN} 12-9", {"markers": [0]}, "5-1@0", id="takes its marker off first"),
        pytest.param(f"{CHAIN} 12-3", {}, "5-1@0", id="keeps a tile of the chain"),
        pytest.param(f"{CHAIN} 11-5", {"phase": "opening"}, "5-1@0", id="opens with its chain"),
        pytest.param(
            CHAIN,
            {"trains": {0: "5", 1: "2 2"}, "doubles": [1]},
            "2-3@1",
            id="gives up the chain's last tile",
        ),
    ],
)
def test_choices(hand, table, move):
    round = position("hub", [hand, "4-4"], **({"trains": {0: "5"}} | table))
    assert str(planner(round.view(0), round.legal_moves())) == move


@seeded(25)
@given(any_rules, any_seed)
def test_under_any_rules_a_chain_tile_goes_elsewhere_only_when_it_must(rules, seed):
    def watched(view, legal):
        move, start = planner(view, legal), view.ends[view.seat]
        chain = tiles_of(start, longest_chain(view.hand, start))
        if move.train == view.seat:
            assert move.tile == chain[0]
        elif move.tile in chain:
            plays = [other for other in legal if other.is_play]
            assert all(other.tile in chain and other.train != view.seat for other in plays)
        return move

    rules = rules._replace(rounds=1, hand=min(rules.hand, 15))  # huge hands take long to search
    assert play_in_process([watched] * rules.players, rules, str(seed)).is_over


@pytest.mark.parametrize("preset", ["classic", "hub"])
def test_the_planner_beats_greedy(preset):
    rules = make_rules(2, preset, {"set": 9})
    games = [play_in_process([planner, greedy], rules, str(seed)) for seed in range(20)]
    assert sum(game.totals[0] for game in games) < sum(game.totals[1] for game in games)


def compared(view, legal):
    move = planner(view, legal)
    assert move is plain_planner.planner(view, legal)
    return move


@pytest.mark.slow
@seeded(40)
@given(any_rules, any_seed)
def test_under_any_rules_it_moves_as_the_plain_planner_does(rules, seed):
    """A seat that strays from the plan, or is asked about strange moves, must not mislead it."""
    chance, asked = Random(seed), [END]

    def straying(view, legal):
        compared(view, [*chance.sample(asked, min(3, len(asked))), *legal[::-1]])
        asked.extend(legal)
        return chance.choice([compared(view, legal), *legal])

    rules = rules._replace(rounds=min(rules.rounds, 2), hand=min(rules.hand, 15))
    bots = [chance.choice([compared, straying]) for _ in range(rules.players)]
    assert play_in_process(bots, rules, str(seed)).is_over


@pytest.mark.parametrize("seed", [0, *[pytest.param(n, marks=pytest.mark.slow) for n in (1, 2, 3)]])
def test_hands_that_reach_the_step_limit_move_as_the_plain_planner_does(seed):
    rules = make_rules(2, ("classic", "hub")[seed % 2], {"set": 9, "hand": 27, "rounds": 1})
    if seed > 1:
        rules = make_rules(2, ("classic", "hub")[seed % 2], {"set": 15, "hand": 60, "rounds": 1})
    steps = []

    def watched(view, legal):
        steps.append(plain_planner.search(view.hand, view.ends[view.seat])[1])
        return compared(view, legal)

    play_in_process([watched] * 2, rules, str(seed))
    assert min(steps) < max(steps) == plain_planner.MAX_STEPS
