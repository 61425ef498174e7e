"""The Rust search starter. Its module copies the rules, so it is held to the engine."""

import random
import re
import shutil
import subprocess
from collections import Counter
from itertools import combinations, pairwise
from pathlib import Path

import pytest

from mexican_train import make_rules
from mexican_train.bots.chains import longest_chain
from mexican_train.engine import codes
from mexican_train.engine.game import Game
from mexican_train.engine.rules import KEYS
from mexican_train.engine.tiles import TILES
from mexican_train.protocol.formatter import comma_list, format_message
from mexican_train.protocol.parser import read_tiles
from mexican_train.referee.workbench.languages import find_language, write_starter
from tests.support import need, run_json

RUST = find_language("rust")
ROOMY = ("--movetime", 20_000)
MIXED = ("engine", "opening", "after_double", "tiebreak")
SEATS = {6: 4, 9: 8, 12: 10, 15: 12, 18: 16}


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


def build(command, folder):
    need("rustc")
    done = subprocess.run(command, shell=True, cwd=folder, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rust")
    write_starter(RUST, str(folder), search=True)
    return folder


@pytest.fixture(scope="module")
def bot(folder):
    build(RUST.build, folder)
    return folder / "bot"


@pytest.fixture(scope="module")
def ask(folder):
    """Sends lines to the driver, which is built with the checks for overflow, for its answers."""
    shutil.copy(Path(__file__).with_name("search_driver.rs"), folder)
    build("rustc --edition 2021 search_driver.rs", folder)
    return lambda lines: answers(folder / "search_driver", lines)


def answers(program, lines):
    sent = "\n".join([*lines, ""])
    done = subprocess.run([program], input=sent, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.splitlines()


def line(message):
    return format_message(message).decode().rstrip()


def heading(rules):
    return [f"players {rules.players}", line(rules)]


def tables(chance, sets=SEATS):
    """Each preset at each set and table, and then with a mix of the keys that the module reads."""
    for top in sets:
        for players in range(2, SEATS[top] + 1):
            for preset in ("classic", "hub"):
                yield make_rules(players, preset, {"set": top})
            most = ((top + 1) * (top + 2) // 2 - 1) // players
            keys = {key: chance.choice(KEYS[key].values[:2]) for key in MIXED}
            keys |= {"set": top, "blank": 50, "hand": chance.choice([1, 2, min(most, 15)])}
            yield make_rules(players, "classic", keys)


def dealt(rules, chance):
    game = Game(rules, str(chance.random()), True)
    game.deal()
    return game.round


def to_a_legal_move(round):
    while not round.legal_moves() and round.step():
        pass
    return not round.is_over


def deal_of(round):
    hands = "/".join(comma_list(round.hand(seat)) for seat in range(round.players))
    return f"hands {hands} yard {comma_list(round.yard_tiles)}"


def described(round):
    text = f"{deal_of(round)} scores {comma_list(round.scores())}"
    if round.is_over:
        return f"{text} over"
    words = line(round.view(round.to_move)).split()
    for key in ("seat", "ends", "markers", "doubles", "owed", "phase"):
        text += f" {key} {words[words.index(key) + 1]}"
    return f"{text} legal {' '.join(map(str, round.legal_moves()))}"


@pytest.mark.parametrize(
    ("sets", "laps", "least"),
    [((6,), 12, 1_500), ((18,), 0, 500), slow(SEATS, 2, 15_000), slow((6,), 100, 12_000)],
)
def test_moves_draws_passes_and_scores_are_the_engines(ask, sets, laps, least):
    chance = random.Random(laps)
    sent, expected, endings = [], [], Counter()
    every = [rules for _ in range(laps) for rules in tables(chance, sets)]
    for rules in every or list(tables(chance, sets))[-6:]:
        round = dealt(rules, chance)
        sent += heading(rules)
        is_set_up = False
        while to_a_legal_move(round):
            # Some positions are read from their line, and the others are reached by play.
            if not is_set_up or chance.random() < 0.3:
                sent += [line(round.view(round.to_move)), deal_of(round), "state"]
                expected.append(described(round))
                is_set_up = True
            move = chance.choice(round.legal_moves())
            round.play(move)
            to_a_legal_move(round)
            sent += [f"play {move}", "state"]
            expected.append(described(round))
        endings[round.end] += 1
    for answer, right in zip(ask(sent), expected, strict=True):
        assert answer == right
    assert len(expected) > least
    assert endings["out"]
    assert endings["stalled"] or not laps


def test_a_kept_chain_is_as_good_as_a_fresh_one(ask):
    chance = random.Random(1)
    sent, cases = [], []
    for rules in list(tables(chance, [9]))[:9]:
        round = dealt(rules, chance)
        if to_a_legal_move(round):
            sent += [*heading(rules), line(round.view(round.to_move)), deal_of(round)]
        while to_a_legal_move(round):
            cases.append((round.hand(round.to_move), round.ends[round.to_move]))
            move = chance.choice(round.legal_moves())
            round.play(move)
            sent += ["chain", f"play {move}"]
    for answer, (hand, start) in zip(ask(sent), cases, strict=True):
        ends = [start, *map(int, re.findall(r"-(\d+)", answer))]
        assert answer == comma_list(f"{near}-{far}" for near, far in pairwise(ends))
        assert Counter(read_tiles(answer)) <= Counter(hand)
        best = [start, *longest_chain(hand, start)]
        assert (len(ends), sum(map(sum, pairwise(ends)))) == (
            len(best),
            sum(map(sum, pairwise(best))),
        )


def open_numbers(round):
    """The numbers that the seat on turn could play on, by the engine."""
    twin = round.copy()
    doubles = [tile for tile in TILES if tile and tile[0] == tile[1] <= round.rules.set]
    twin.rearrange([doubles] * round.players, round.yard_tiles)
    return {move.near for move in twin.legal_moves() if move.is_play}


def fits(hand, history):
    """Whether a seat that now has this hand can have played, drawn and passed as it did.

    Going back in time, each draw takes away the tile that would have been the first to match.
    """
    held = set(hand)
    for time, (kind, value) in reversed(list(enumerate(history))):
        if kind == "played":
            held.add(value)
            continue
        if kind == "drew":
            misses = [numbers for earlier, numbers in history[: time + 1] if earlier != "played"]
            held.remove(max(held, key=lambda tile: [bool(n & set(tile)) for n in misses[::-1]]))
        if any(value & set(tile) for tile in held):
            return False
    return True


def positions_with_their_past(rules, chance):
    """Each position of a random round, the lines since the last, and what each seat has done."""
    round = dealt(rules, chance)
    hand = comma_list(TILES[0:1] * rules.hand)  # only its size matters
    lines = [*heading(rules), f"round 1 engine {round.engine}", f"hand {hand}"]
    histories, told = [[] for _ in range(rules.players)], 0
    while not round.is_over:
        history = histories[round.to_move]
        if legal := round.legal_moves():
            lines += map(str, round.events[told:])
            told = len(round.events)
            yield round, [*lines, line(round.view(round.to_move))], histories
            lines, move = [], chance.choice(legal)
            round.play(move)
            history += [("played", move.tile)] if move.is_play else []
        else:
            if round.phase in ("opening", "normal"):
                kind = "drew" if round.must == codes.MUST_DRAW else "passed"
                history.append((kind, open_numbers(round)))
            round.step()


def read_deals(answer):
    for deal in answer.split(";"):
        _, hands, _, yard = deal.split()
        yield [read_tiles(hand) for hand in hands.split("/")], read_tiles(yard)


@pytest.mark.parametrize(("sets", "laps"), [((6,), 2), slow((12,), 1), slow((6, 9), 5)])
def test_samples_fit_all_that_the_seat_saw(ask, sets, laps):
    chance = random.Random(2)
    sent, cases = [], []
    for rules in [rules for _ in range(laps) for rules in tables(chance, sets)]:
        for round, lines, histories in positions_with_their_past(rules, chance):
            sent += [*lines, "sample 2"]
            cases.append((round.view(round.to_move), [list(each) for each in histories]))
    for answer, (view, histories) in zip(ask(sent), cases, strict=True):
        for hands, yard in read_deals(answer):
            assert hands[view.seat] == view.hand
            assert tuple(map(len, hands)) == view.counts
            assert sorted(sum(hands, yard)) == sorted([*view.hand, *view.unseen])
            assert all(map(fits, hands, histories))


@pytest.mark.parametrize("rounds", [30, slow(300)])
def test_every_hand_that_fits_is_sampled(ask, rounds):
    chance = random.Random(3)
    sent, expected, narrowed = [], [], 0
    for number in range(rounds):
        rules = make_rules(2, ("classic", "hub")[number % 2], {"set": 6})
        for round, lines, histories in positions_with_their_past(rules, chance):
            sent += lines
            other, unseen = 1 - round.to_move, round.view(round.to_move).unseen
            if len(unseen) <= 6:
                every = [frozenset(hand) for hand in combinations(unseen, round.counts[other])]
                fitting = {hand for hand in every if fits(hand, histories[other])}
                assert frozenset(round.hand(other)) in fitting
                narrowed += 1 < len(fitting) < len(every)
                sent.append(f"sample {25 * len(fitting)}")
                expected.append((other, fitting))
    for answer, (other, fitting) in zip(ask(sent), expected, strict=True):
        assert {frozenset(hands[other]) for hands, _ in read_deals(answer)} == fitting
    assert narrowed > 5


def test_a_rule_that_is_not_implemented_is_unknown(ask):
    sent, expected = [], []
    for key, about in KEYS.items():
        for value in list(about.values)[:5]:
            rules = make_rules(2, "hub", {key: value})
            sent += [*heading(rules), "known"]
            is_read = key in ("set", "hand", "rounds", "blank") or (
                key in MIXED and value in about.values[:2]
            )
            expected.append(str(is_read or rules == make_rules(2, "hub")).lower())
    assert ask(sent) == expected


def game(bot, *options):
    result = run_json(bot, "planner", "random", "--seed", 1, "--log", "game.mtlog", *options)
    assert result["faults"] == []
    said = Path("game.mtlog").read_text()
    Path("game.mtlog").unlink()
    return result["digest"], re.findall(r"~ info 0 string (.*)", said)


def test_a_fixed_number_of_playouts_repeats_the_game(bot):
    options = (*ROOMY, "--rules", "hub", "--rule", "rounds=2", "--option", "bot:playouts=9")
    digest, said = game(bot, *options)
    assert set(said) == {"9 deals"}
    assert game(bot, *options) == (digest, said)


@pytest.mark.parametrize(
    "house",
    [
        "may_pass=always announce=player out_bonus=50",
        slow("engine=highest after_double=optional mexican=second_lap draws=once"),
        slow("opening=chain after_double=doubles own_first=yes open_double=free"),
    ],
)
def test_under_other_rules_it_says_so_and_plays_legally(bot, house):
    _, said = game(bot, *ROOMY, *[f"--rule={each}" for each in f"rounds=4 {house}".split()])
    assert ["unknown rules" in each for each in said] == [True]


@pytest.mark.parametrize(
    ("clock", "searches"),
    [
        ("movetime 0", False),
        ("time 0 inc 5000", False),
        ("movetime 900", True),
        ("time 9000 inc 0", True),
        ("movetime 86400000", True),
    ],
)
def test_it_searches_only_while_it_has_time(bot, clock, searches):
    rules = make_rules(2, "classic")
    round = dealt(rules, random.Random(1))
    to_a_legal_move(round)
    legal = " ".join(map(str, round.legal_moves()))
    lines = ["newgame seat 0 players 2 rounds 1 seed 1", line(rules)]
    lines += [line(round.view(round.to_move)), f"go id 1 {clock} legal {legal}"]
    info, answer = answers(bot, lines)
    assert (info != "info string 0 deals") == searches
    assert answer.split()[1] in legal.split()


@pytest.mark.slow
def test_it_passes_the_check():
    need("rustc")
    write_starter(RUST, "mine", search=True)
    report = run_json("check", "mine", *ROOMY, "--option", "mine:playouts=3")
    assert report["passed"]
    assert not any(each["advice"] for each in report["checks"])


@pytest.mark.slow
def test_it_is_better_than_planner(bot):
    options = ("--option", "bot:playouts=100", "--seed", 1, "--games", 600, "--jobs", 1)
    assert run_json("compare", bot, "planner", *ROOMY, *options)["verdict"] == "better"
