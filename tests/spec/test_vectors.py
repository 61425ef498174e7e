"""The stored vectors, read as their README says and checked by other means than made them."""

import subprocess
import sys
from hashlib import sha256
from itertools import count

import pytest

from mexican_train.engine.round import Round
from mexican_train.protocol.formatter import format_message
from mexican_train.protocol.parser import parse_command, parse_reply, read_tiles
from tests.naive import referee
from tests.naive.referee import NaiveRound, ranks
from tests.spec.reader import FOLDER, cases_in, commas, pairs, rules_of, spelled, stored


def cases(name):
    found = cases_in("\n".join(path.read_text("utf-8") for path in FOLDER.glob(f"*{name}.txt")))
    assert len(found) > 5
    return found


def key_of(case):
    return sha256(f"mti seed {case['seed'][0]}".encode()).digest()


def shuffle(key, rules, number):
    """As spec/PROTOCOL.md words it."""
    blocks = (sha256(key + f"deal {number} {block}".encode()).digest() for block in count())
    words = (int.from_bytes(block[at : at + 2]) for block in blocks for at in range(0, 32, 2))
    tiles = [(a, b) for a in range(rules["set"], -1, -1) for b in range(a, -1, -1)]
    if rules["engine"] == "aside":
        step = 1 if rules["round_order"] == "up" else -1
        tiles.remove((rules["first_engine"] + step * (number - 1),) * 2)
    for i in range(len(tiles) - 1, 0, -1):
        j = next(word for word in words if word < 65536 - 65536 % (i + 1)) % (i + 1)
        tiles[i], tiles[j] = tiles[j], tiles[i]
    return tiles


def test_deals_follow_the_specification():
    for case in cases("deals"):
        key, rules, players = key_of(case), rules_of(case), int(case["players"][0])
        terms = "commit {} {set} {hand} {engine} {rounds}".format(players, **rules)
        for name, value in pairs(case["rules"][0]).items():
            terms += f" {name} {value}" * (name in ("first_engine", "round_order"))
        digests = [sha256(key + f"seat {seat}".encode()).digest() for seat in range(players)]
        assert case["key"] == [key.hex()]
        assert case["commit"] == [sha256(key + terms.encode()).hexdigest()]
        assert case["seeds"] == [commas(int.from_bytes(digest[:4]) // 2 for digest in digests)]
        numbers = range(1, rules["rounds"] + 1)
        assert case["shuffle"] == [f"{n} {spelled(shuffle(key, rules, n))}" for n in numbers]


def play_naively(rules, players, number, order, engines):
    size = rules["hand"]
    hands = [order[seat * size : (seat + 1) * size] for seat in range(players)]
    round = NaiveRound(rules, number, hands, order[players * size :], engines)
    choices, answer = round.play(), None
    try:
        while True:
            answer = choices.send(answer)[1][0], True
    except StopIteration:
        return round


def test_games_agree_with_the_naive_referee():
    for case in cases("games"):
        rules, players = rules_of(case), int(case["players"][0])
        scores, engines = [], []
        for number, line in enumerate(case["roundover"], 1):
            order = shuffle(key_of(case), rules, number)
            round = play_naively(rules, players, number, order, engines)
            engines.append(round.engine)
            scores.append(round.scores())
            totals = commas(map(sum, zip(*scores, strict=True)))
            hands = "/".join(spelled(sorted(hand, reverse=True)) for hand in round.hands)
            assert line == (
                f"{number} end {round.end} winners {commas(round.winners)} "
                f"scores {commas(scores[-1])} totals {totals} hands {hands}"
            )
        assert len(scores) == rules["rounds"]
        assert case["gameover"] == [f"totals {totals} ranks {commas(ranks(rules, scores))}"]


def test_positions_starts_and_ranks_agree_with_the_naive_referee():
    for vector in stored():
        vector.check(vars(referee))


def test_a_position_holds_all_that_decides_its_moves_and_its_result():
    for case in cases("positions"):
        rules = parse_command(f"rules {case['rules'][0]}".encode(), int(case["players"][0]))
        view = parse_command(f"position {case['position'][0]}".encode(), rules=rules)
        hands = [read_tiles(hand) for hand in case["hands"][0].split("/")]
        assert hands.pop(view.seat) == view.hand
        round = Round()
        round.assume(view, [*sum(hands, ()), *read_tiles(case["yard"][0])])
        assert [str(move) for move in round.legal_moves()] == case["legal"][0].split()

        answer = parse_reply(f"bestmove {case['play'][0]}".encode())
        round.play(answer.move, answer.last)
        while not round.legal_moves() and round.step():
            pass
        drawn = [event.split()[2] for event in case.get("event", []) if event.startswith("drew")]
        assert commas([*drawn, *round.yard_tiles]) == case["yard"][0]
        if round.is_over:
            scores = commas(round.score(seat) for seat in range(rules.players))
            ending = f"end {round.end} winners {commas(round.winners())} scores {scores} "
            assert ending in case["result"][0]
        else:
            assert format_message(round.view(round.to_move)).decode() == case["result"][0] + "\n"


def test_the_positions_cover_the_rare_cases():
    topics = {topic for case in cases("positions") for topic in case["topics"][0].split(",")}
    assert topics >= {
        "call-missed",
        "chain-ended",
        "double-cannot-be-covered",
        "double-closes",
        "double-is-last-tile",
        "end-stalled",
        "end-yard",
        "marker-off-and-on",
        "out-in-the-opening",
        "several-doubles",
        "cover-declined",
        "marker-off-elsewhere",
        "mexican-opens",
        "pass-and-draw",
        "two-idle-laps",
    }


@pytest.mark.slow
def test_the_script_writes_what_is_stored(tmp_path):
    subprocess.run([sys.executable, FOLDER / "generate.py", tmp_path], check=True)
    for name in [path.name for path in tmp_path.iterdir()]:
        assert (tmp_path / name).read_bytes() == (FOLDER / name).read_bytes()
