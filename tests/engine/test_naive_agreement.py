"""The engine against the naive reading in tests/naive, move by move and event by event."""

import ast
from collections import Counter
from random import Random

import pytest

from mexican_train.engine.game import Game
from mexican_train.engine.rules import KEYS, make_rules
from mexican_train.engine.scores import rank
from mexican_train.engine.tiles import TILES, Move, train_word
from tests.engine.tables import choose_rules, deal_naively, legal, told
from tests.naive.referee import ranks
from tests.support import ROOT

RARE = {
    "out",
    "stalled",
    "yard",
    "missed call",
    "missed call with an empty yard",
    "no yard at the deal",
    "out on the engine",
    "several out",
    "several doubles to cover",
    "chain ended by choice",
    "equal totals ranked apart",
    "shared rank",
    "pass chosen",
    "pass chosen after a draw",
    "cover declined",
    "an earlier double of the turn covered",
    "two laps without a tile",
    "hunt for any double",
    "negative total",
}


def compare_tables(round, naive):
    assert [list(round.hand(seat)) for seat in naive.seats] == [
        sorted(hand, reverse=True) for hand in naive.hands
    ]
    assert list(round.yard_tiles) == naive.yard
    assert list(round.ends) == [naive.end_of(train) for train in naive.trains]
    assert list(round.markers) == sorted(naive.markers)
    assert [train_word(train) for train in round.doubles] == list(map(str, naive.doubles()))
    owed = None if round.owed is None else train_word(round.owed)
    assert (str(owed), round.phase, round.starter) == (str(naive.owed), naive.phase, naive.starter)


def compare_round(round, naive, random, seen):
    choices, answer = naive.play(), None
    seen["no yard at the deal"] += not naive.yard
    while True:
        try:
            seat, moves = choices.send(answer)
        except StopIteration:
            break
        while not round.legal_moves():
            assert round.step()
        assert (round.to_move, legal(round)) == (seat, moves)
        compare_tables(round, naive)
        must_call = round.rules.announce == "player" and len(naive.hands[seat]) == 2
        assert round.is_choice() == (len(moves) > 1 or must_call)
        answer = move, call = random.choice(moves), random.random() < 0.6
        if moves[-1] == "pass" and not naive.yard and random.random() < 0.5:
            answer = move, call = "pass", call
        if must_call and not call and "@" in move:
            seen["missed call" if naive.yard else "missed call with an empty yard"] += 1
        in_opening, last = naive.phase == "opening", naive.events[-1]
        seen["chain ended by choice" if in_opening else "cover declined"] += move == "end"
        seen["pass chosen"] += move == "pass"
        seen["pass chosen after a draw"] += move == "pass" and last.startswith("drew")
        if round.rules.after_double == "doubles" and naive.owed is not None and "@" in move:
            train = Move.parse(move).train
            seen["an earlier double of the turn covered"] += round.owed != train in round.doubles
        seen["several doubles to cover"] += naive.phase == "normal" and len(naive.doubles()) > 1
        if round.is_choice():
            round.play(Move.parse(move), call)
        else:
            assert round.step()
    assert not round.advance()
    assert told(round) == naive.events
    compare_tables(round, naive)
    seen[naive.end] += 1
    if naive.end == "stalled":
        can_play = any(naive.moves(seat, naive.eligible(seat)) for seat in naive.seats)
        seen["two laps without a tile"] += can_play
    if round.rules.engine in ("highest", "unused"):
        seen["hunt for any double"] += naive.events[0].startswith("drew")
    seen["out on the engine"] += naive.end == "out" and not naive.laid
    seen["several out"] += naive.end == "out" and len(naive.winners) > 1


def compare_game(rules, seed, seen):
    game, random, sheet = Game(rules, str(seed), record=True), Random(seed), []
    engines = []
    for number in range(1, rules.rounds + 1):
        assert not game.is_over
        naive = deal_naively(rules, number, [TILES[code] for code in game.deal()], engines)
        compare_round(game.round, naive, random, seen)
        sheet.append(naive.scores())
        engines.append(naive.engine)
        totals = tuple(map(sum, zip(*sheet, strict=True)))
        ending = (naive.end, tuple(naive.winners), tuple(naive.scores()), totals)
        assert game.score_round() == (number, naive.engine, *ending)
    assert game.is_over
    expected = ranks(rules.as_dict(), sheet)
    assert list(rank(rules, game.results)) == expected
    seen["negative total"] += min(totals) < 0
    seen["shared rank"] += len(set(expected)) < rules.players
    seen["equal totals ranked apart"] += len(set(expected)) > len(set(totals))


@pytest.mark.slow
@pytest.mark.parametrize("seeds", [range(400), range(400, 2900)], ids=len)
def test_random_settings(seeds):
    seen, tried = Counter(), []
    for seed in seeds:
        rules = choose_rules(Random(seed))
        tried.append(rules)
        try:
            compare_game(rules, seed, seen)
        except AssertionError as error:
            error.add_note(f"seed {seed}, {rules}")
            raise
    # Agreement proves little unless the sample reaches the corners.
    assert set(+seen) == RARE
    assert {2, 8, 12, 16} <= {rules.players for rules in tried}
    for key, each in KEYS.items():
        if not isinstance(each.values, range):
            assert {getattr(rules, key) for rules in tried} == set(each.values)


@pytest.mark.parametrize("preset", ["classic", "hub"])
@pytest.mark.parametrize("players", range(2, 17))
def test_presets_at_every_table_size(preset, players):
    changes = {} if players <= 8 else {"set": 15 if players <= 12 else 18, "rounds": 2}
    compare_game(make_rules(players, preset, changes), players, Counter())


def test_the_naive_reading_imports_nothing():
    tree = ast.parse((ROOT / "tests/naive/referee.py").read_text("utf-8"))
    assert not [node for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom)]
