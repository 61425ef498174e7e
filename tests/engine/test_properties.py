"""What holds in every round, whatever the keys."""

import copy
import pickle
import re
from itertools import islice
from random import Random

import pytest
from hypothesis import given

from mexican_train.engine.round import Round
from mexican_train.engine.rules import make_rules
from mexican_train.engine.tiles import END, PASS, Move, Tile, full_set
from mexican_train.engine.view import ask
from mexican_train.protocol.formatter import format_message
from mexican_train.protocol.parser import parse_command
from tests.engine.tables import (
    any_rules,
    any_seed,
    deal,
    flat,
    legal,
    position,
    seeded,
    some_deal,
    states,
    told,
)


def has_started(round):
    return any(event.kind == "start" for event in round.events)


def hidden_from(round, seat):
    others = [round.hand(other) for other in range(round.players) if other != seat]
    return flat(others) + list(round.yard_tiles)


def finish(round, seed):
    """Play on at random, and return all that was offered and how it ended."""
    random, offered = Random(seed), []
    while round.advance():
        offered.append((format_message(round.view(round.to_move)), legal(round)))
        round.play(random.choice(round.legal_moves()), random.random() < 0.6)
    return offered, round.end, round.winners(), round.trains, hidden_from(round, 0)


@seeded(120)
@given(any_rules, any_seed)
def test_tiles_are_conserved_trains_connect_and_rounds_end(rules, seed):
    everything = full_set(rules.set)
    # A tile is drawn and played once each, and at most two laps of passes part two of those.
    most_actions = len(everything) * 2 * (4 * rules.players + 2)
    for actions, round in enumerate(states(rules, seed)):
        assert actions <= most_actions
        table = [move.tile for move in flat(round.trains)]
        if has_started(round):
            table.append(Tile(round.engine, round.engine))
        assert sorted([*table, *round.hand(0), *hidden_from(round, 0)], reverse=True) == everything
        assert round.counts == tuple(len(round.hand(seat)) for seat in range(rules.players))
        for train, end in zip(round.trains, round.ends, strict=True):
            assert [round.engine] + [move.far for move in train] == [m.near for m in train] + [end]
    assert round.winners()
    assert (round.end == "out") == (0 in round.counts)
    assert round.end == "out" or round.yard == 0


@seeded(60)
@given(any_rules, any_seed)
def test_a_round_ends_even_if_every_player_always_passes(rules, seed):
    rules = rules._replace(may_pass="always")
    round = deal(rules, *some_deal(rules, seed))
    # Each turn draws while it can, but for an opening lap. Then two laps go by.
    most_turns = round.yard + 3 * rules.players
    while round.advance():
        assert round.turn <= most_turns
        round.play(PASS)
    assert not any(round.trains)
    assert round.yard == 0 or round.end == "out"


@pytest.mark.slow
@seeded(60)
@given(any_rules, any_seed)
def test_a_view_shows_one_hand_and_never_changes(rules, seed):
    seat, kept = seed % rules.players, []
    for round in states(rules, seed):
        if has_started(round):
            view = round.view(seat)
            assert view.hand == round.hand(seat)
            assert sorted(view.unseen) == sorted(hidden_from(round, seat))
            seen = [re.sub(rf"^(drew (?!{seat} )\d+) .*", r"\1", line) for line in told(round)]
            assert [str(event) for event in view.events] == seen
            kept.append((view, format_message(view), view.events))
    for view, line, events in kept:
        assert (format_message(view), view.events) == (line, events)
    assert all((event.seat == seat) == bool(event.tile) for event in events if event.kind == "drew")


@seeded(60)
@given(any_rules, any_seed)
def test_copies_play_on_alike_and_leave_the_original_alone(rules, seed):
    stop = seed % len(list(states(rules, seed)))
    round = next(islice(states(rules, seed), stop, None))
    twin, reused = round.copy(), position("hub", ["1-0", "2-0"], {0: "5 5"}, doubles=[0])
    reused.copy_from(round)
    assert finish(twin, seed) == finish(reused, seed) == finish(round, seed)
    assert (told(twin), twin.view(0).events) == (told(round), round.view(0).events)


@seeded(60)
@given(any_rules, any_seed)
def test_a_view_and_the_true_hidden_tiles_make_the_round_again(rules, seed):
    choices = [round.copy() for round in states(rules, seed) if round.is_choice()]
    for round in Random(seed).sample(choices, min(2, len(choices))):
        assumed = Round()
        view = parse_command(format_message(round.view(round.to_move)), rules=rules)
        assumed.assume(view, hidden_from(round, round.to_move))
        assert finish(assumed, seed) == finish(round, seed)


def test_assume_refuses_other_tiles_and_other_seats():
    round = position("classic", ["12-1 12-2", "3-3"])
    with pytest.raises(ValueError, match="must be the view's unseen ones"):
        Round().assume(round.view(0), [Tile(12, 1), *round.view(0).unseen[1:]])
    with pytest.raises(ValueError, match="seat on turn"):
        Round().assume(round.view(1), round.view(1).unseen)


@pytest.mark.parametrize("method", ["hand", "view", "score"])
@pytest.mark.parametrize("seat", [-1, 2, 10**6])
def test_a_seat_that_is_not_there_is_refused(method, seat):
    with pytest.raises(ValueError, match=f"there is no seat {seat}"):
        getattr(position("classic", ["12-1", "3-3"]), method)(seat)


def pickled(thing):
    return pickle.loads(pickle.dumps(thing))


@pytest.mark.slow
@seeded(25)
@given(any_rules, any_seed)
def test_views_survive_copying_and_pickling(rules, seed):
    for index, round in enumerate(states(rules, seed)):
        if has_started(round) and index % 3 == 0:
            view = round.view(round.to_move)
            ask(view, seed, index, None)
            for twin in (pickled(view), copy.copy(view), copy.deepcopy(view)):
                assert format_message(twin) == format_message(view)
                assert (twin.events, twin.seed, twin.rules) == (view.events, view.seed, rules)


@pytest.mark.parametrize("duplicate", [pickled, copy.copy, copy.deepcopy])
def test_a_copied_move_is_still_in_the_legal_list(duplicate):
    for move in (END, PASS, Move.parse("12-5@m"), Move.parse("0-0@0"), Move.parse("18-17@15")):
        assert duplicate(move) is move
    assert duplicate(make_rules(3, "hub")) == make_rules(3, "hub")
