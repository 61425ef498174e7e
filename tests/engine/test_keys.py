"""What each rule key changes, and the rulings where keys meet."""

import pytest

from mexican_train.engine.codes import MUST_DRAW, MUST_PASS
from mexican_train.engine.game import Game
from mexican_train.engine.rules import make_rules
from mexican_train.engine.tiles import MEXICAN, full_set
from tests.engine.tables import (
    ELEVEN_FIVES,
    deal,
    dealt,
    draw_and_pass,
    legal,
    play,
    position,
    tiles,
    told,
)


@pytest.mark.parametrize(("top", "size"), [(6, 28), (9, 55), (12, 91), (15, 136), (18, 190)])
def test_set_hand_and_rounds(top, size):
    game = Game(make_rules(3, "classic", {"set": top, "hand": 4, "rounds": 3}), "seed")
    while not game.is_over:
        game.deal()
        assert (game.round.counts, game.round.yard) == ((4, 4, 4), size - 13)
        while game.round.advance():
            game.round.play(game.round.legal_moves()[0])
        game.score_round()
    assert [result.engine for result in game.results] == [top, top - 1, top - 2]


def test_a_dealt_engine_is_laid_by_its_holder_who_then_takes_a_turn():
    round = dealt("classic", ["1-0 2-0 3-0", "12-12 12-5 4-0"], engine="dealt")
    assert (told(round), round.counts, legal(round)) == (["start 1"], (3, 2), ["12-5@1", "12-5@m"])


@pytest.mark.parametrize("out_on_double", ["yes", "no"])
def test_laying_the_engine_as_the_last_tile_goes_out_at_once(out_on_double):
    round = dealt("hub", ["12-1", "12-12"], out_on_double=out_on_double)
    assert (told(round), round.end, round.winners()) == (["start 1"], "out", (1,))


@pytest.mark.parametrize("announce", ["referee", "player"])
def test_the_referee_announces_a_tile_left_by_the_engine(announce):
    round = dealt("hub", ["12-1 2-2", "12-12 3-3"], announce=announce)
    assert told(round) == ["start 1", "lasttile 1"]


def test_a_chain_opening_with_the_engine_aside():
    round = dealt("classic", ["12-5 5-1 3-3", "12-1 2-2 4-4"], opening="chain")
    assert (round.phase, legal(round)) == ("opening", ["12-5@0"])
    play(round, "12-5@0")
    assert legal(round) == ["5-1@0", "end"]


def test_everyone_who_goes_out_in_the_opening_lap_wins():
    hands = ["12-5 5-5", "1-1 2-2", "12-1 1-0"]
    round = dealt("classic", hands, opening="chain", out_on_double="no")
    play(round, "12-5@0 5-5@0")
    assert (round.is_over, round.must) == (False, MUST_PASS)
    round.step()
    play(round, "12-1@2 1-0@2")
    assert (round.end, round.winners()) == ("out", (0, 2))


@pytest.mark.parametrize(
    ("opening_draw", "yard", "events"),
    [
        ("no", "12-4", ["passed 0", "marked 0"]),
        ("yes", "9-9", ["drew 0 9-9", "passed 0", "marked 0"]),
        ("yes", "12-4", ["drew 0 12-4", "played 0 12-4@0"]),
    ],
)
def test_opening_draw(opening_draw, yard, events):
    round = dealt("hub", ["12-12 4-1 3-3", "12-1 12-2 5-5"], yard, opening_draw=opening_draw)
    round.advance()
    assert told(round) == ["start 0", *events]
    assert legal(round) == (["4-1@0", "end"] if "played" in events[1] else ["12-2@1", "12-1@1"])


@pytest.mark.parametrize(
    ("own_first", "trains", "moves"),
    [
        ("no", {1: "5"}, ["12-3@0", "5-1@1", "12-3@m"]),
        ("yes", {1: "5"}, ["12-3@0"]),
        ("yes", {0: "7", 1: "5"}, ["5-1@1", "12-3@m"]),
    ],
)
def test_own_first(own_first, trains, moves):
    round = position("classic", ["12-3 5-1", "4-4"], trains, markers=[1], own_first=own_first)
    assert legal(round) == moves


def test_a_train_is_started_whoever_laid_its_tile():
    hands = ["12-3 2-2", "5-1 4-4"]
    round = position("classic", hands, {0: "7", "m": "5"}, markers=[1], own_first="yes")
    play(round, "12-3@1")
    assert legal(round) == ["5-1@m"]


@pytest.mark.parametrize(("own_first", "end"), [("yes", "stalled"), ("no", None)])
def test_matches_that_own_first_bars_keep_no_round_alive(own_first, end):
    # Seat 0 lays the last six. Seat 1 holds every match for train 0, but has not started.
    trains = {0: "5 4 6 3 2 6 1 0"}
    round = position("classic", ["6-0 1-1", ""], trains, rest=1, set=6, own_first=own_first)
    play(round, "6-0@m")
    assert round.end == end


def test_a_cover_in_a_hand_that_has_not_started_keeps_the_round_alive():
    trains = {0: "5 4 6 3 2 6 1", "m": "0"}
    round = position("classic", ["1-1 2-2", ""], trains, rest=1, set=6, own_first="yes")
    play(round, "1-1@0")
    round.step()
    assert (round.end, round.to_move, legal(round)[0]) == (None, 1, "1-5@0")


def test_under_anywhere_doubles_follow_doubles_and_stay_open():
    hands = ["5-5 3-3 12-1 2-2", "5-0 3-0"]
    for order, doubles in [("oldest", (0, MEXICAN)), ("newest", (MEXICAN, 0))]:
        trains = {0: "5", "m": "3"}
        round = position("hub", hands, trains, markers=[1], double_order=order)
        play(round, "5-5@0 3-3@m")
        assert (round.to_move, round.owed) == (0, MEXICAN)
        play(round, "12-1@1")
        assert round.doubles == doubles
        assert legal(round) == ["5-0@0" if order == "oldest" else "3-0@m"]


def test_covering_ends_the_turn_though_another_double_is_open():
    round = position("hub", ["5-0 3-0", "3-1"], {0: "5 5", "m": "3 3"}, doubles=[0, MEXICAN])
    play(round, "5-0@0")
    assert (round.to_move, legal(round)) == (1, ["3-1@m"])


@pytest.mark.parametrize("preset", ["classic", "hub"])
@pytest.mark.parametrize(
    ("out_on_double", "rest", "end"), [("yes", None, "out"), ("no", None, None), ("no", 1, "out")]
)
def test_out_on_double(preset, out_on_double, rest, end):
    round = position(preset, ["5-5", "4-4"], {0: "5"}, rest=rest, out_on_double=out_on_double)
    play(round, "5-5@0")
    assert (round.end, round.must == MUST_DRAW) == (end, end is None)


@pytest.mark.parametrize(("preset", "end"), [("classic", "out"), ("hub", None)])
def test_a_last_double_that_cannot_be_covered_goes_out_if_nothing_is_owed(preset, end):
    round = position(preset, ["5-5", "4-4"], {0: ELEVEN_FIVES, 1: "0 5"}, out_on_double="no")
    play(round, "5-5@0")
    assert round.end == end


def test_the_tile_drawn_for_a_last_double_goes_out_if_it_fits():
    round = position("classic", ["5-5", "4-4"], {0: "5"}, yard="5-1", out_on_double="no")
    round.advance()
    assert (round.end, round.winners(), round.ends[0]) == ("out", (0,), 1)


@pytest.mark.parametrize(("empty_yard", "end"), [("play", None), ("end", "yard")])
def test_empty_yard(empty_yard, end):
    round = position("classic", ["2-2", "12-1"], yard="3-3", rest=1, empty_yard=empty_yard)
    draw_and_pass(round)
    assert round.end == end


def test_an_empty_yard_ends_no_opening_lap():
    rules = make_rules(2, "hub", {"set": 6, "hand": 14, "empty_yard": "end"})
    first = tiles("6-6 6-5 5-4")
    round = deal(rules, 1, first + [tile for tile in reversed(full_set(6)) if tile not in first])
    play(round, "6-5@0 end 6-4@1 end")
    assert (round.yard, round.phase, round.end) == (0, "normal", None)
    play(round, "5-4@0")
    assert round.end == "yard"


@pytest.mark.parametrize(
    ("announce", "call", "events"),
    [
        ("referee", False, ["lasttile 0"]),
        ("player", True, ["lasttile 0"]),
        ("player", False, ["drew 0 5-1", "drew 0 9-9"]),
    ],
)
def test_announce(announce, call, events):
    round = dealt("classic", ["12-5 2-2", "12-1 3-3"], "5-1 9-9", announce=announce)
    play(round, "12-5@0", call)
    round.advance()
    assert (told(round), round.to_move) == (["start 0", "played 0 12-5@0", *events], 1)


@pytest.mark.parametrize(("announce", "asked"), [("referee", False), ("player", True)])
def test_a_lone_move_is_asked_for_when_a_call_is_due(announce, asked):
    round = position("classic", ["5-1 2-2", "4-4"], {0: "5"}, announce=announce)
    assert (legal(round), round.is_choice()) == (["5-1@0"], asked)


def test_a_needless_call_is_ignored():
    round = dealt("classic", ["12-5 2-2 4-4", "12-1 3-3 6-6"], announce="player")
    play(round, "12-5@0", call=True)
    assert [str(event) for event in round.events if event.move] == ["played 0 12-5@0"]
    assert "lasttile 0" not in told(round)


@pytest.mark.parametrize(("yard", "count"), [("", 1), ("9-9", 2), ("9-9 8-8 7-7", 3)])
def test_a_short_yard_shortens_the_penalty(yard, count):
    round = position("classic", ["12-5 2-2", "12-1"], yard=yard, rest=1, announce="player")
    play(round, "12-5@0", call=False)
    round.advance()
    assert (round.to_move, round.counts[0]) == (1, count)


def test_the_penalty_is_not_the_draw_for_an_owed_tile():
    hands = ["5-5 2-2", "12-1"]
    round = position("classic", hands, {0: "5"}, yard="9-9 8-8 7-7", announce="player")
    play(round, "5-5@0", call=False)
    round = round.copy()  # which must carry the penalty with it
    round.step()
    round.step()
    draw_and_pass(round)
    assert list(round.hand(0)) == tiles("9-9 8-8 7-7 2-2")


@pytest.mark.parametrize("blank", [0, 25, 50])
def test_blank_changes_only_the_double_blank(blank):
    round = position("classic", ["12-5", "0-0 1-0 12-11"], blank=blank)
    play(round, "12-5@0")
    assert (round.score(0), round.score(1), round.winners()) == (0, 24 + blank, (0,))


def test_a_hand_that_counts_nothing_does_not_share_in_going_out():
    round = position("classic", ["12-5", "0-0"])
    play(round, "12-5@0")
    assert (round.score(1), round.winners()) == (0, (0,))
