"""The parser and the formatter agree, and the parser takes what the spec says it does."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mexican_train.engine.rules import make_rules
from mexican_train.engine.tiles import Move
from mexican_train.engine.view import Clock
from mexican_train.protocol.formatter import format_message
from mexican_train.protocol.listener import Listener
from mexican_train.protocol.messages import BestMove, Id, Info, Option, ProtocolError, Signal
from mexican_train.protocol.parser import parse_command, parse_reply, usual_answer
from mexican_train.protocol.text import escape, unescape
from tests.fuzz.protocol_target import AWKWARD, check_line
from tests.misbehaving import HONEST, bot, play

MOVE = Move.parse("12-5@m")


@pytest.fixture(scope="module")
def wire():
    changes = {"rounds": 3, "double_order": "newest", "set": 15}
    bots = [bot("illegal"), HONEST, HONEST]
    replay = play(bots, make_rules(3, "hub", changes), clock=Clock(60_000, 5))
    return b"".join(replay.wire[0]).splitlines(keepends=True)


def test_every_line_of_a_game_is_parsed_and_formatted_back(wire):
    listener = Listener()
    assert [format_message(listener.hear(line)) for line in wire] == wire


def test_unknown_keys_and_lines_are_ignored(wire):
    listener = Listener()
    for line in wire:
        longer = line.replace(b" legal", b" new legal legal") if b" legal" in line else b""
        longer = longer or line[:-1] + b" new 1-2\r\n"
        assert format_message(listener.hear(longer)) == line
        assert listener.hear(b"novelty 1 2") is None


@pytest.mark.parametrize(
    "reply",
    [
        Id("name", "Sam the second"),
        Option("Depth", "spin", "3", -1, 9),
        Option("Style", "combo", "bold", choices=("bold", "shy")),
        Info("string going long"),
        BestMove(MOVE),
        BestMove(MOVE, 40, True),
        BestMove(Move.parse("end"), 2),
        Signal.MTIOK,
        Signal.READYOK,
    ],
)
def test_replies_survive_the_round_trip(reply):
    assert parse_reply(format_message(reply)) == reply


@pytest.mark.parametrize(
    "line",
    [
        b"bestmove 12-5@m id 3\r",
        b"\xef\xbb\xbfbestmove 12|5@M id 3",
        b"  BESTMOVE \t 12:5@m   ID 3 ",
        b"bestmove 12/5@m ponder \xff id 03",
    ],
)
def test_spellings_of_an_answer(line):
    assert parse_reply(line) == BestMove(MOVE, 3)


@pytest.mark.parametrize(
    "answer", ["", "12-5", "12-5@", "19-5@m", "12-5@16", "-1-5@m", "\u0661-5@m", "12-5@m id -1"]
)
def test_unreadable_answers(answer):
    with pytest.raises(ProtocolError):
        parse_reply(f"bestmove {answer}".encode())


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b" seat 0", b" seat 3"),
        (b" round 1", b" round 99"),
        (b" hand ", b" hand 15-15,"),
        (b" counts ", b" counts 1,"),
        (b" yard ", b" yard 9"),
        (b" markers ", b" markers 7 was "),
        (b" doubles ", b" doubles 0,0,0,0,0 was "),
        (b" owed -", b" owed 5"),
        (b" owed -", b""),
    ],
)
def test_a_position_that_fits_no_round_is_an_error(wire, old, new):
    line = next(line for line in wire if line.startswith(b"position"))
    rules = make_rules(3, "hub", {"set": 15})
    assert parse_command(line, 3, rules) is not None
    with pytest.raises(ProtocolError):
        parse_command(line.replace(old, new), 3, rules)


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.text(st.characters() | st.sampled_from("\\ xu0\n\udc80")))
def test_escaped_text_is_one_printable_line_and_comes_back(text):
    line = escape(text)
    assert line.isprintable()
    assert unescape(line.strip()) == text


@pytest.mark.parametrize("line", AWKWARD, ids=range(len(AWKWARD)))
def test_awkward_lines(line):
    check_line(line)


@pytest.mark.parametrize(
    ("line", "question", "move"),
    [
        (b"bestmove 12-5@m id 3", 3, MOVE),
        (b"bestmove 12-5@m id 130", 130, MOVE),
        (b"bestmove 12-5@m id 13", 3, None),
        (b"bestmove 12-5@m id 3", 13, None),
        (b"bestmove 12-5@m id 3 last", 3, None),
        (b"bestmove 12-5@m last id 3", 3, None),
        (b"bestmove 12-5@m id 2 id 3", 3, None),
        (b"bestmove 12-5@m xx 3", 3, None),
        (b"bestmove 12-5@m id ", 0, None),
        (b"bestmoves12-5@m id 3", 3, None),
        (b"bestmove id 3", 3, None),
        (b"bestmove 3", 33333333333, None),
    ],
)
def test_the_short_cut_takes_only_a_plain_answer_to_the_open_question(line, question, move):
    parse_reply(b"bestmove 12-5@m")
    assert usual_answer(line, question) is move
