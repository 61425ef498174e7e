"""The rule and the reason that the engine gives for a move."""

import pickle
import re
from collections import Counter
from random import Random

import pytest

from mexican_train.engine.codes import MUST_DRAW
from mexican_train.engine.rulebook import IllegalMove
from mexican_train.engine.tiles import END, MEXICAN, PASS, Move, train_word
from tests.engine.tables import choose_rules, dealt, legal, play, position, states

TWO_DOUBLES = {"trains": {1: "5 5", "m": "7 3 3"}, "doubles": [1, MEXICAN]}


@pytest.mark.parametrize(
    ("table", "move", "rule", "reason"),
    [
        ({}, "12-4@0", 6, "seat 0 does not hold 12-4"),
        ({}, "18-12@0", 6, "seat 0 does not hold 18-12"),
        ({}, "5-1@m", 7, "the Mexican train ends in 12, which 5-1 does not match"),
        ({}, "12-3@1", 8, "train 1 is another player's and carries no marker"),
        ({}, "12-3@2", 8, "there is no train 2 at a table of 2"),
        ({"own_first": "yes"}, "12-3@m", 9, "seat 0 has not started its own train"),
        ({}, "end", 10, "`end` is only for opening chains, and a player who can play must"),
        (TWO_DOUBLES, "12-3@0", 15, "the 5-5 on train 1 is open and must be covered"),
        (TWO_DOUBLES, "3-1@1", 7, "train 1 ends in 5, which 3-1 does not match"),
        (
            TWO_DOUBLES | {"double_order": "newest"},
            "3-1@m",
            16,
            "the 5-5 on train 1 is the newest open double, so it comes first",
        ),
        ({"phase": "opening"}, "12-3@m", 18, "seat 0 may open only on its own train"),
        ({"phase": "opening"}, "end", 18, "a chain can be ended only after its first tile"),
    ],
)
def test_refusals(table, move, rule, reason):
    round = position("hub", ["12-3 5-1 3-1", "4-4"], **table)
    before = (round.hand(0), round.trains, legal(round))
    with pytest.raises(IllegalMove) as refusal:
        play(round, move)
    for error in (refusal.value, pickle.loads(pickle.dumps(refusal.value))):
        assert (error.rule, error.reason, error.move) == (rule, reason, Move.parse(move))
        assert str(error).startswith(f"{move} is not legal: {reason} (rule {rule}: ")
    assert (round.hand(0), round.trains, legal(round)) == before


def test_the_tile_owed_must_cover():
    round = position("classic", ["12-3 5-5 5-1", "4-4"], {0: "5"})
    play(round, "5-5@0")
    ruling = round.explain(Move.parse("12-3@m"))
    assert ruling == (False, 14, "the tile owed must cover the 5-5 on train 0")


def test_a_tile_may_be_named_by_either_end():
    round = position("classic", ["12-3 5-1", "4-4"])
    assert round.explain(Move.parse("3-12@m")).legal
    play(round, "3-12@m")
    assert round.trains[MEXICAN] == (Move.parse("12-3@m"),)


def test_the_hunt_is_explained_alike_before_and_after_the_engine_is_drawn():
    round = dealt("hub", ["12-1", "2-0"], "12-12")
    before = round.explain(Move.parse("12-1@0"))
    round.step()
    assert round.explain(Move.parse("12-1@0")) == before
    assert before == (False, 4, "the hunt for the engine is not over, so everyone draws")


def name(train):
    return "the Mexican train" if train == MEXICAN else f"train {train}"


def true_refusals(round, move, last_play):
    """Every refusal that would be true of the position, from the public state and the events."""
    seat, rules, ends = round.to_move, round.rules, round.ends
    if round.is_over:
        yield {"out": 20, "yard": 21, "stalled": 22}[round.end], "the round is over"
    if not any(event.kind == "start" for event in round.events):
        yield 4, "the hunt for the engine is not over, so everyone draws"
    if round.must == MUST_DRAW and last_play == (seat, 1, False) and rules.announce == "player":
        yield 19, f"seat {seat} did not call its last tile, so it draws"
    opening = round.phase == "opening"
    if not move.is_play:
        yield from true_refusals_without_a_tile(round, move)
        return
    train = move.train
    if move.tile not in round.hand(seat):
        yield 6, f"seat {seat} does not hold {move.tile}"
    if train >= round.players:
        yield 8, f"there is no train {train} at a table of {round.players}"
        return
    if ends[train] not in move.tile:
        yield 7, f"{name(train)} ends in {ends[train]}, which {move.tile} does not match"
    if opening and train != seat:
        yield 18, f"seat {seat} may open only on its own train"
    if train not in (seat, MEXICAN, *round.markers):
        yield 8, f"train {train} is another player's and carries no marker"
    if rules.own_first and train != seat and not round.trains[seat]:
        yield 9, f"seat {seat} has not started its own train"
    if round.events and round.events[-1].kind == "declined":
        yield 10, f"seat {seat} has chosen to pass"
    followers = [tile for tile in round.hand(seat) if move.far in tile and not tile.is_double]
    if opening and rules.opening_end == "no_double" and move.is_double and not followers:
        yield 18, f"a chain may not end in a double, and the hand has no tile to follow {move.tile}"
    shut = "the Mexican train takes no tile until every player has"
    if train == MEXICAN and rules.mexican == "second_lap" and round.turn <= round.players:
        yield 8, f"{shut} had a turn"
    if train == MEXICAN and rules.mexican == "all_started" and not all(round.trains[:-1]):
        yield 8, f"{shut} a tile on their train"
    if rules.after_double == "doubles" and round.owed is not None:
        if train not in round.doubles and not move.is_double:
            yield 14, "the tile owed must cover a double of this turn, or be another double"
    elif round.doubles and not opening and train != round.doubles[0]:
        double = f"the {round.trains[round.doubles[0]][-1].tile} on {name(round.doubles[0])}"
        if round.owed is None:
            yield 15, f"{double} is open and must be covered"
            if train in round.doubles:
                yield 16, f"{double} is the {rules.double_order} open double, so it comes first"
        elif rules.after_double == "cover":
            yield 14, f"the tile owed must cover {double}"
        elif rules.after_double == "optional":
            yield 14, f"a further tile must cover {double}"


WHEN_TO_PASS = {
    "drawn": "just after a draw",
    "opening": "before the first tile of an opening chain",
    "always": "wherever `end` is not offered",
}


def true_refusals_without_a_tile(round, move):
    rules, own = round.rules, round.trains[round.to_move]
    if move is PASS and rules.may_pass == "no":
        yield 10, "`pass` is no move under these rules: a player who can play must"
    elif move is PASS:
        yield 10, f"`pass` is offered only to a player who can play, {WHEN_TO_PASS[rules.may_pass]}"
    elif round.phase == "opening":
        if not own:
            yield 18, "a chain can be ended only after its first tile"
        elif own[-1].is_double and rules.opening_end == "no_double":
            yield 18, "a chain may not end in a double"
    elif rules.after_double == "optional":
        yield 10, "`end` is only for opening chains, and for just after a double"
    else:
        must = ", and a player who can play must" * (rules.may_pass == "no")
        yield 10, f"`end` is only for opening chains{must}"


def true_permissions(round, move):
    if move is PASS:
        yield 10, f"a player who can play may pass {WHEN_TO_PASS[round.rules.may_pass]}"
    elif move is END and round.phase == "opening":
        but = " but a double" * (round.rules.opening_end == "no_double")
        yield 18, f"an opening chain may stop after any tile{but}"
    elif move is END and round.rules.after_double == "optional":
        yield 14, "a player need not cover their own double"
    if not move.is_play:
        return
    seat, train = round.to_move, move.train
    fits = f"{move.tile} matches the {round.ends[train]} at the end of {name(train)}"
    if round.phase == "opening":
        yield 18, f"{fits}, where seat {seat} lays its opening chain"
    if train == round.owed:
        yield 14, f"{fits} and covers the double just laid"
    if round.owed is not None and train in round.doubles:
        yield 14, f"{fits} and covers a double of this turn"
    if round.owed is not None and move.is_double:
        yield 14, f"{fits} and is another double"
    if train in round.doubles and round.owed is None:
        yield 15, f"{fits} and covers the open double"
    if train == MEXICAN:
        yield 8, f"{fits}, which is open to all"
    if train == seat:
        yield 8, f"{fits}, which is seat {seat}'s own"
    if train in round.markers:
        yield 8, f"{fits}, which carries a marker"


def latest_play(round):
    """Who played last, how many tiles that left them, and whether they called."""
    drawn = Counter()
    for event in reversed(round.events):
        drawn[event.seat] += event.kind == "drew"
        if event.move:
            left = round.counts[event.seat] - drawn[event.seat]
            return event.seat, left, str(event).endswith(" last")
    return None


@pytest.mark.slow
def test_no_reason_is_false_of_its_position():
    cited = set()
    for seed in range(250):
        random = Random(seed)
        for round in states(choose_rules(random), seed):
            allowed, last_play = round.legal_moves(), latest_play(round)
            held = round.hand(round.to_move)[:1] + tuple(move.tile for move in allowed[:-1][:1])
            trains = [*range(min(round.players + 1, 16)), MEXICAN, *round.doubles * 4]
            tries = [
                Move.parse(f"{tile}@{train_word(random.choice(trains))}") for tile in (*held, "6-1")
            ]
            for move in (END, PASS, *allowed[:1], *tries):
                ruling = round.explain(move)
                backwards = re.sub(r"(\d+)-(\d+)", r"\2-\1", str(move))
                assert ruling.legal == (move in allowed or Move.parse(backwards) in allowed)
                truths = (
                    true_permissions(round, move)
                    if ruling.legal
                    else true_refusals(round, move, last_play)
                )
                assert ruling[1:] in truths, (seed, move)
                cited.add(ruling[:2])
    assert {rule for ok, rule in cited if ok} == {8, 10, 14, 15, 18}
    assert {rule for ok, rule in cited if not ok} == {4, *range(6, 11), 14, 15, 16, *range(18, 23)}
