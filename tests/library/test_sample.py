"""`State.sample` deals the hands that fit the events, and deals them evenly."""

from collections import Counter
from itertools import chain, combinations, islice, permutations, product
from math import comb, perm
from random import Random

import pytest

from mexican_train import State, Tile, builtin, make_rules
from mexican_train.bots.deals import Deals, Dice
from mexican_train.bots.guess import THOROUGHNESS
from mexican_train.engine.board import COMPILED
from mexican_train.engine.codes import MUST_DRAW, MUST_PASS
from mexican_train.engine.tiles import full_set
from tests.engine.tables import choose_rules, deal, dealt, play, some_deal, states, tiles


def hands_of(state, view):
    return tuple(state.view(seat).hand for seat in range(view.players))


def at_choices(rules, seed):
    return (round for round in states(rules, seed) if round.is_choice())


def leads_to(view, order):
    """The round that this shuffle leads to, if the seat could have seen the same events in it."""
    round, events = deal(view.rules, view.round, order), view.events
    while True:
        seen = round.view(view.seat).events
        if seen != events[: len(seen)]:
            return None
        if seen == events and round.to_move == view.seat and round.legal_moves():
            return round if round.view(view.seat) == view else None
        if round.must in (MUST_DRAW, MUST_PASS):
            round.step()
            continue
        coming = events[len(seen) :]
        is_next = coming and coming[0].seat == round.to_move and coming[0].move
        fitting = [m for m in round.legal_moves() if (m == is_next if is_next else not m.is_play)]
        if not fitting:
            return None
        round.play(fitting[0], "lasttile" in [event.kind for event in coming[1:3]])


def places_of(view):
    """By seat, its places in the shuffle: those dealt, and those drawn."""
    size = view.rules.hand
    drawers = [event.seat for event in view.events if event.kind == "drew"]
    drawn = list(enumerate(drawers, size * view.players))
    return [
        (range(seat * size, seat * size + size), [place for place, by in drawn if by == seat])
        for seat in range(view.players)
    ]


def all_hands(unseen, counts):
    if not counts:
        yield ()
        return
    for hand in combinations(unseen, counts[0]):
        rest = [tile for tile in unseen if tile not in hand]
        yield from ((hand, *others) for others in all_hands(rest, counts[1:]))


def work(view):
    """How many shuffles `exact_odds` tries."""
    total, left = 1, len(view.unseen)
    for seat, (first, drawn) in enumerate(places_of(view)):
        if seat != view.seat:
            total *= comb(left, view.counts[seat]) * perm(len(first) + len(drawn), len(drawn))
            left -= view.counts[seat]
    return total


def exact_odds(view, order):
    """For each set of hands, how many shuffles lead to the view, by trying all on the engine."""
    seats, places = [seat for seat in range(view.players) if seat != view.seat], places_of(view)
    laid = {s: [e.move.tile for e in view.events if e.move and e.seat == s] for s in seats}
    if view.rules.engine != "aside" and view.starter in laid:
        laid[view.starter].append(Tile(view.engine, view.engine))
    odds = Counter()
    for hands in all_hands(view.unseen, [view.counts[seat] for seat in seats]):
        had = [[*hand, *laid[seat]] for seat, hand in zip(seats, hands, strict=True)]
        trial = order[: len(order) - view.yard]
        trial += [tile for tile in view.unseen if not any(tile in hand for hand in hands)]
        ways = [permutations(own, len(places[s][1])) for s, own in zip(seats, had, strict=True)]
        for draws in product(*ways):
            for seat, own, drawn in zip(seats, had, draws, strict=True):
                in_order = [tile for tile in own if tile not in drawn] + list(drawn)
                for place, tile in zip(chain(*places[seat]), in_order, strict=True):
                    trial[place] = tile
            if round := leads_to(view, trial):
                odds[hands_of(round, view)] += 1
    return odds


def small_positions(changes, most_work):
    """Views that hide few tiles, each with its `exact_odds`."""
    for seed in range(400):
        keys = {"set": 6, "hand": 2 + seed % 2} | changes
        rules = make_rules(keys.pop("players", 2), "classic", keys)
        views = [round.view(round.to_move) for round in at_choices(rules, seed)]
        views = [view for view in views if most_work / 20 < work(view) <= most_work]
        if views:
            yield views[-1], exact_odds(views[-1], some_deal(rules, seed)[1])


def assert_dealt_by(odds, view, samples):
    random, total = Random(1), sum(odds.values())
    seen = Counter(hands_of(State.sample(view, random), view) for _ in range(samples))
    assert seen.keys() <= odds.keys()
    expected = {hands: samples * ways / total for hands, ways in odds.items()}
    chi_square = sum((seen[hands] - mean) ** 2 / mean for hands, mean in expected.items())
    assert chi_square <= len(odds) + 6 * (2 * len(odds)) ** 0.5


def test_nobody_holds_the_number_that_they_passed_on():
    view = passed_on_twelve()
    assert never_held(view) == {tile for tile in view.unseen if 12 in tile}


@pytest.mark.parametrize("seeds", [range(25), pytest.param(range(25, 500), marks=pytest.mark.slow)])
def test_the_true_hands_always_fit_and_are_taken(seeds):
    for seed in seeds:
        rules = choose_rules(Random(seed))
        for count, round in enumerate(at_choices(rules, seed)):
            if count % 9 == seed % 3:
                view = round.view(round.to_move)
                hands = hands_of(round, view)
                assert hands_of(State.sample(view, hands=hands), view) == hands


CHAIN = {"opening": "chain"}
HOUSES = [
    {},
    {"players": 3, "hand": 9},
    {"players": 4, "hand": 6, "own_first": "yes"},
    {"engine": "dealt", "after_double": "anywhere", **CHAIN},
    {"engine": "highest", "hand": 1},
    {"engine": "highest", "hunt": "turns", "hand": 2},
    {"after_double": "doubles", "draws": "once"},
    {"after_double": "optional", "announce": "player", "mexican": "second_lap"},
    {"may_pass": "drawn", "open_double": "free"},
    {"may_pass": "opening", "opening_draw": "yes", **CHAIN},
    {"may_pass": "always", "opening_end": "no_double", "hand": 4, **CHAIN},
]


@pytest.mark.parametrize("changes", HOUSES, ids=str)
@pytest.mark.parametrize(
    ("count", "most_work", "samples"),
    [(1, 150, 100), pytest.param(6, 1500, 2000, marks=pytest.mark.slow)],
)
def test_hands_come_as_often_as_the_shuffles_that_fit(changes, count, most_work, samples):
    positions = list(islice(small_positions(changes, most_work), count))
    assert len(positions) == count
    for view, odds in positions:
        assert_dealt_by(odds, view, samples)


def after(round, moves):
    """The view of seat 0 once these moves are made, with the draws and passes that they force."""
    for move in moves.split():
        play(round, move)
        while not round.legal_moves():
            round.step()
    assert round.to_move == 0
    assert round.is_choice()
    return round.view(0)


def never_held(view):
    held = {tile for _ in range(200) for tile in State.sample(view).view(1).hand}
    return set(view.unseen) - held


def test_a_seat_that_owed_a_tile_has_no_double_that_it_could_have_laid():
    hands = ["6-1 6-3 2-1 2-0", "6-2 2-2 4-5 4-4"]
    round = dealt("classic", hands, "5-5", set=6, after_double="doubles")
    view = after(round, "6-1@m 6-2@1 6-3@0 2-2@1")
    assert never_held(view) == set(tiles("1-1 3-2 4-2 5-2"))


def test_nobody_holds_a_double_above_the_highest():
    round = dealt("classic", ["3-3 3-1 3-2", "0-1 0-2 0-4"], set=6, engine="highest")
    assert never_held(round.view(0)) == set(tiles("6-6 5-5 4-4"))


def test_only_the_last_lap_of_a_hunt_can_bring_a_double():
    round = dealt("classic", ["3-1 3-2", "0-1 0-2"], "4-5 4-6 3-3 1-1", set=6, engine="highest")
    assert round.advance()
    assert Tile(2, 2) in State.sample(round.view(0), hands={1: tiles("2-2")}).view(1).hand
    with pytest.raises(ValueError, match="cannot hold 1-1 with the other tiles chosen"):
        State.sample(round.view(0), hands={1: tiles("1-1 2-2")})


def test_an_earlier_engine_may_be_in_any_hand():
    rules = make_rules(2, "classic", {"set": 6, "hand": 3, "engine": "unused"})
    first = tiles("3-3 3-1 3-2 0-1 0-2 0-4")
    round = deal(rules, 2, first + [tile for tile in full_set(6) if tile not in first], [5])
    assert never_held(round.view(0)) == set(tiles("6-6 4-4"))


def test_a_pass_that_may_have_been_chosen_shows_nothing():
    round = dealt("classic", ["6-1 1-2 1-3", "4-4 4-5 5-5"], "0-0", set=6, may_pass="always")
    assert not never_held(after(round, "6-1@0"))


def test_an_opening_double_shows_a_tile_to_follow_it():
    keys = {"may_pass": "always", "opening_end": "no_double", **CHAIN}
    round = dealt("classic", ["6-1 2-0 2-3", "6-2 2-2 2-4"], set=6, **keys)
    view = after(round, "6-1@0 6-2@1 2-2@1 pass")
    assert set(view.unseen) - never_held(view) == set(tiles("2-1 2-4 2-5"))
    with pytest.raises(ValueError, match="rule 18"):
        State.sample(view, hands={1: tiles("5-5")})


def passed_on_twelve():
    round = dealt("classic", ["12-1 1-2 1-3 0-0", "4-4 4-5 4-6 5-5"], "6-6")
    return after(round, "12-1@0")


def test_a_part_of_a_hand_can_be_chosen():
    view, chosen = passed_on_twelve(), tiles("9-3 7-7")
    hands = [State.sample(view, hands={1: chosen}).view(1).hand for _ in range(30)]
    assert len(set(hands)) == 30
    assert all({*chosen} < {*hand} and all(12 not in tile for tile in hand) for hand in hands)


@pytest.mark.parametrize(
    ("hands", "error", "message"),
    [
        ({1: tiles("12-3")}, ValueError, "seat 1 cannot hold 12-3: the events rule that out"),
        ([None, tiles("12-1 7-7 7-7")], ValueError, "12-1, which is not in.*; 7-7 is chosen twice"),
        ({1: tiles("9-0 9-1 9-2 9-3 9-4 9-5")}, ValueError, "seat 1 holds 5 tiles, not 6"),
        ({0: tiles("9-0")}, ValueError, "own hand"),
        ({2: []}, ValueError, "no seat 2"),
        ({1: ["9-0"]}, TypeError, "list of Tiles"),
        (tiles("9-0"), TypeError, "list of Tiles"),
        (7, TypeError, "by seat"),
    ],
)
def test_hands_that_cannot_be_are_refused(hands, error, message):
    with pytest.raises(error, match=message):
        State.sample(passed_on_twelve(), hands=hands)


def test_a_chosen_tile_may_have_its_halves_in_either_order():
    view = passed_on_twelve()
    assert Tile(9, 0) in State.sample(view, hands={1: [Tile(0, 9)]}).view(1).hand
    with pytest.raises(ValueError, match="9-0 is chosen twice"):
        State.sample(view, hands={1: [Tile(0, 9), Tile(9, 0)]})


def test_events_that_do_not_lead_to_the_position_show_nothing():
    build, parts, _ = passed_on_twelve().__reduce__()
    *table, events, further = parts
    for told in [(), events[1:], events[:-3], events[::-1], events * 50]:
        view = build(*table, told, further)
        assert State.sample(view, hands={1: tiles("12-3")}).view() == view


def test_a_sample_does_not_depend_on_earlier_ones():
    view = passed_on_twelve()
    first, _, again = [State.sample(view, Random(seed)) for seed in (1, 2, 1)]
    assert (hands_of(first, view), first.yard_tiles) == (hands_of(again, view), again.yard_tiles)


@pytest.mark.slow
@pytest.mark.skipif(not COMPILED, reason="it takes many minutes uncompiled")
@pytest.mark.parametrize("players", [2, 4, 8])
def test_at_a_full_table_a_longer_shuffle_changes_no_odds(players):
    def chances(view, thoroughness, samples=1000):
        deals, dice = Deals(view), Dice(thoroughness)
        seats = [s for s, count in enumerate(view.counts) if s != view.seat for _ in range(count)]
        shuffles = [deals.shuffled(dice, thoroughness) for _ in range(samples)]
        return Counter(pair for order in shuffles for pair in zip(seats, order, strict=False))

    for seed in range(4, 6):
        state, views = State(make_rules(players), seed=seed), []
        while not state.is_over:
            views.append(state.view())
            state.play(builtin("planner")(views[-1], state.legal_moves()))
        for view in (views[len(views) // 2], views[-1]):
            usual, longer = chances(view, THOROUGHNESS), chances(view, 10 * THOROUGHNESS)
            assert max(abs(usual[pair] - longer[pair]) for pair in usual | longer) < 90
