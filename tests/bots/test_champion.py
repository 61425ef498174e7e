"""`champion`: legal everywhere, true to the clues, exact in small endgames, and strong."""

import re
from functools import partial
from pathlib import Path
from random import Random

import pytest
from hypothesis import given

from mexican_train import Clock, State, builtin, make_rules, play, read_choices
from mexican_train.bots.catalogue import BUILTINS
from mexican_train.bots.champion.budget import Budget
from mexican_train.bots.champion.goal import standings_spread
from mexican_train.bots.champion.habits import STRICT, hand_odds
from mexican_train.bots.champion.history import read_clues
from mexican_train.bots.champion.player import thinking_time
from mexican_train.bots.champion.sampler import Sampler
from mexican_train.bots.champion.search import appraise, rivals_of, search
from mexican_train.engine.board import COMPILED
from mexican_train.engine.game import Game
from tests.engine.tables import any_rules, any_seed, dealt, seeded
from tests.support import run, run_json

champion, planner = builtin("champion"), builtin("planner")
SHORT = ("--rule", "set=6", "--rule", "rounds=2", "--seed", "s")


def choices(rules, seed):
    """Yields a round at each of its choices, while planners and random bots play it."""
    game, random = Game(rules, str(seed)), Random(seed)
    game.deal()
    round = game.round
    while round.advance():
        yield game
        legal = round.legal_moves()
        round.play(planner(game.question(), legal) if round.to_move % 2 else random.choice(legal))


def clues_in(view):
    return read_clues(view, rivals_of([STRICT] * view.players))[0]


def fits(hand, barred):
    """Whether the tiles can be put in the places, where a place's numbers are barred to it."""
    left = list(hand)
    for numbers in sorted(barred, key=int.bit_count, reverse=True):
        allowed = [tile for tile in left if not numbers & (1 << tile.high | 1 << tile.low)]
        if not allowed:
            return False
        left.remove(allowed[0])
    return not left


@pytest.mark.slow
@seeded(60 if COMPILED else 3)
@given(any_rules, any_seed)
def test_its_search_ranks_only_legal_moves_under_any_rules(rules, seed):
    for game in choices(rules, seed):
        view = game.question()
        result = search(view, Budget(200), view.seed, standings_spread(view))
        moves = [each.move for each in result.estimates]
        assert moves
        assert set(moves) <= set(game.round.legal_moves())


@pytest.mark.slow
@seeded(150 if COMPILED else 30)
@given(any_rules, any_seed)
def test_its_clues_are_true_of_the_real_hands(rules, seed):
    for game in choices(rules, seed):
        for seat, clues in enumerate(clues_in(game.question())):
            if seat != game.round.to_move:
                assert fits(game.round.hand(seat), clues.barred)


@pytest.mark.slow
@seeded(150 if COMPILED else 30)
@given(any_rules, any_seed)
def test_it_follows_the_events_under_any_rules(rules, seed):
    for game in choices(rules, seed):
        view = game.question()
        if view.phase == "normal":
            laid = {event.seat for event in view.events if event.move}
            counted = [c.has_opened + c.own + c.shed + c.covers for c in clues_in(view)]
            assert laid == {seat for seat, count in enumerate(counted) if count}


@pytest.mark.parametrize(("may_pass", "barred"), [("no", 3), ("drawn", 2), ("always", 0)])
def test_a_pass_that_may_have_been_chosen_bars_nothing(may_pass, barred):
    round = dealt("classic", ["2-1 3-1", "12-1 12-2"], "4-1", may_pass=may_pass)
    round.advance()
    assert clues_in(round.view(1))[0].barred.count(1 << 12) == barred


def test_its_samples_keep_to_the_view_and_the_clues():
    informed = kept = 0
    for seed in range(12 if COMPILED else 3):
        for game in choices(make_rules(4), seed):
            view = game.question()
            clues = clues_in(view)
            others = [seat for seat in range(4) if seat != view.seat]
            odds = {seat: hand_odds(view, clues[seat], STRICT) for seat in others}
            sampler = Sampler(view, clues, odds, seed)
            sampler.shuffle(Budget())
            sampler.shuffle_yard()
            deal = sampler.deal
            hidden = [*deal.yard_tiles, *[tile for seat in others for tile in deal.hand(seat)]]
            assert sorted(hidden) == sorted(view.unseen)
            assert (deal.hand(view.seat), deal.counts) == (view.hand, view.counts)
            for seat in others:
                informed += any(clues[seat].barred)
                kept += any(clues[seat].barred) and fits(deal.hand(seat), clues[seat].barred)
    assert informed > 50
    assert kept > 0.97 * informed


def best_lead(state, seat):
    """The lead that a seat ends with when both play perfectly."""
    if state.is_over:
        return state.scores[1 - seat] - state.scores[seat]
    leads = [best_lead(after(state, move), seat) for move in state.legal_moves()]
    return max(leads) if state.to_move == seat else min(leads)


def after(state, move):
    state = state.copy()
    state.play(move)
    return state


def test_it_solves_and_appraises_a_small_endgame_exactly():
    rules, mattered = make_rules(2, changes={"set": 6, "hand": 12}), 0
    for seed in range(60):
        state = State(rules, seed=seed)
        while not state.is_over:
            view, legal = state.view(), state.legal_moves()
            if view.yard == 0 and sum(view.counts) <= 12:
                leads = {move: best_lead(after(state, move), view.seat) for move in legal}
                assert leads[champion(view, legal, nodes=50_000)] == max(leads.values())
                _, cost, error = appraise(view, legal[0], 50_000)
                assert (cost, error) == (max(leads.values()) - leads[legal[0]], 0)
                mattered += len(set(leads.values())) > 1
            state.play(view.random.choice(legal))
    assert mattered > 20


def test_the_standings_count_more_as_the_game_goes_on():
    state, spreads = State(make_rules(4), seed=1), []
    while True:
        spreads.append(standings_spread(state.view()))
        state.play_out()
        if not state.next_round():
            break
    assert spreads[:3] == [0] * 3
    assert spreads[3] > spreads[8] > spreads[10] > spreads[12] > 0


@pytest.mark.parametrize("limit", [1, 5, 20, 1000, 60_000])
@pytest.mark.parametrize("increment", [None, 0, 100])
def test_it_plans_to_think_for_less_than_it_has(limit, increment):
    game = next(choices(make_rules(4), "clock"))
    assert 0 <= thinking_time(game.question(Clock(limit, increment))) < limit


@pytest.mark.parametrize("clock", [("--movetime", 200), ("--time", "2+0.1")])
def test_it_plays_on_either_clock_and_gives_its_reasons(clock):
    game = run_json("champion", "greedy", "--rules", "hub", *SHORT, *clock, "--log", "g.mtlog")
    assert [player["faults"] for player in game["players"]] == [0, 0]
    reason = r"~ info 0 .*\S+ for the game \(\d+ deals played out, \d+ nodes\); ahead of"
    assert re.search(reason, Path("g.mtlog").read_text())


def test_fixed_nodes_give_the_same_game_over_the_wire_and_in_process():
    options = ("--option", "champion:Nodes=500", "--movetime", 60_000, "--log", "g.mtlog")
    run("champion", "greedy", "random", *SHORT, *options)
    own = [choice for choice in read_choices("g.mtlog") if choice.player == "champion"]
    assert len(own) > 3
    for choice in own:
        assert champion(choice.view, choice.legal, nodes=500) is choice.move


@pytest.mark.wine
def test_it_plays_as_its_edition_does():
    """If its moves are meant to change, raise the edition: resumed events go by that."""
    bots = [partial(champion, nodes=300), planner, "greedy"]
    rules = make_rules(3, changes={"set": 9, "rounds": 3})
    games = [play(bots, rules, seed=seed).totals for seed in range(2)]
    assert (BUILTINS["champion"].edition, games) == (3, [(14, 20, 52), (6, 65, 90)])


@pytest.mark.skipif(not COMPILED, reason="too slow uncompiled")
@pytest.mark.slow
def test_it_beats_three_planners_even_with_little_search():
    leads = []
    for seed in range(40):
        bots = [planner] * 4
        bots[seed % 4] = partial(champion, nodes=1500)
        totals = play(bots, seed=seed).totals
        leads.append((sum(totals) - totals[seed % 4]) / 3 - totals[seed % 4])
    assert sum(leads) / len(leads) > 40
