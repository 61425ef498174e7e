"""The types of a bot's options, values with spaces, and options for every bot."""

import json
from pathlib import Path

import pytest

from mexican_train.engine.errors import InputError
from mexican_train.protocol.formatter import format_message
from mexican_train.protocol.messages import Option, SetOption
from mexican_train.protocol.parser import parse_command, parse_reply
from mexican_train.referee.transcripts.replay import Replay
from tests.contest.commands import QUICK, call, call_json, refusal
from tests.misbehaving import HONEST
from tests.support import find_programs, run

SHORT = ("--rule", "rounds=1", "--movetime", 60000, "--log", "g.mtlog")
PATH = "C:\\x41 my  b\u00f6\u00f6ks\\value 3\u3000\u672c\u200c=1:.bin"
SERVED = """\
import json
from mexican_train import Option, serve
def bot(view, legal, **options):
    with open("seen", "w") as file:
        json.dump(options, file)
    return legal[0]
serve(bot, options=[Option("Risk", "float", "0.5", 0, 1.5), Option("Book", "string", "a b")])
"""


def seen():
    return json.loads(Path("seen").read_text())


@pytest.mark.parametrize(
    ("text", "value"), [("0.25", 0.25), ("1", 1.0), ("-.5", -0.5), ("1e-3", 0.001), ("+1.", 1.0)]
)
def test_a_float_is_read_within_its_bounds(text, value):
    offered = parse_reply(format_message(Option("Risk", "float", "0", -0.5, 1.0)))
    assert (offered.min, offered.max, offered.read(text)) == (-0.5, 1.0, value)


@pytest.mark.parametrize("text", ["1.01", "-0.6", "nan", "inf", "1e999", "0,5", "0_1", "\u0661"])
def test_any_other_float_is_refused(text):
    with pytest.raises(ValueError, match=r"takes a number from -0\.5 up to 1\.0"):
        Option("Risk", "float", "0", -0.5, 1.0).read(text)


def test_an_unknown_type_is_refused_from_an_author_but_not_from_a_handshake():
    with pytest.raises(ValueError, match="the type 'int'; the types are spin, float"):
        Option("Depth", "int", "3")
    offers = "option name Go type button\noption name X type int default 3"
    Path("odd.py").write_text(f"print({offers!r}, flush=True)\n{SERVED}")
    run("odd.py", HONEST, "--option", "odd:X=any", *SHORT)
    replay = Replay.of_file("g.mtlog").run()
    assert (replay.status, replay.match.faults) == ("verified", [])


def test_lines_carry_a_value_with_spaces_and_leave_a_word_as_it_was():
    assert format_message(SetOption("A", "x\\x20%20")) == b"setoption name A value x\\x20%20\n"
    assert parse_command(format_message(SetOption("value", PATH))) == ("value", PATH)
    assert (
        parse_reply(b"option name B type string default my  b\xc3\xb6k").default == "my  b\u00f6k"
    )


@pytest.mark.parametrize("value", [" a", "a ", "a\nquit", "a\tb", "\udcff", "a\u2028b", "a" * 4097])
def test_a_value_that_no_line_can_carry_is_refused(value):
    with pytest.raises(InputError, match="an option's value"):
        find_programs(["greedy"], [f"0:Book={value}"])


def test_values_reach_a_served_bot_and_survive_a_resume():
    Path("served.py").write_text(SERVED)
    run("served.py", HONEST, "--option", f"0:Book={PATH}", "--option", "0:Risk=1.25", *SHORT)
    assert seen() == {"risk": 1.25, "book": PATH}
    replay = Replay.of_file("g.mtlog").run()
    assert replay.status == "verified"
    assert f"setoption name Book value {PATH}\n".encode() in replay.wire[0]
    Path("seen").unlink()
    Path("g.mtlog").write_text(replay.text[: replay.text.index("~ asked 0 ")], encoding="utf-8")
    run("resume", "g.mtlog")
    assert seen() == {"risk": 1.25, "book": PATH}


def test_a_star_sets_an_option_for_every_bot_that_has_it():
    Path("served.py").write_text(SERVED)
    bots = ("a=served.py", "b=served.py", HONEST)
    run(*bots, "--option", "b:risk=1", "--option", "*:Risk=0.25", *SHORT)
    wire = Replay.of_file("g.mtlog").run().wire
    assert [[line for line in seat if line.startswith(b"setoption")] for seat in wire] == [
        [b"setoption name Risk value 0.25\n"],
        [b"setoption name risk value 1\n"],
        [],
    ]
    for option, message in [("*:Rsk=1", "no bot has an option Rsk"), ("*:Risk=2", "up to 1.5")]:
        assert message in run(*bots[1:], "--option", option, "--no-log", status=2).stderr


@pytest.mark.slow
def test_a_results_file_keeps_such_options():
    Path("served.py").write_text(SERVED)
    event = ("tournament", "served.py", HONEST, "--games", 2, "--jobs", 1, *QUICK, "--option")
    assert "no bot has an option Bok" in refusal(*event, "*:Bok=x")
    call(*event, f"*:Book={PATH}")
    assert seen()["book"] == PATH
    assert call_json("contest", "verify", "t.db")["verified"]
    assert "option Book for every bot was" in refusal(*event, "*:Book=other book")


def test_only_a_string_may_be_empty():
    assert format_message(SetOption("Book", "")) == b"setoption name Book value\n"
    for line in (b"setoption name value value", b"setoption name value value \r\n"):
        assert parse_command(line) == ("value", "")
    line = format_message(Option("Book", "string", ""))
    assert line == b"option name Book type string default\n"
    assert (parse_reply(line).default, parse_reply(line).read("")) == ("", "")
    for kind in (b"spin", b"float", b"check", b"combo", b"combo var a", b"button"):
        with pytest.raises(ValueError, match="not ''"):
            parse_reply(b"option name A type " + kind).read("")


@pytest.mark.slow
@pytest.mark.parametrize("whose", ["0", "*"])
def test_an_empty_value_is_played_resumed_and_tried_again(whose):
    Path("served.py").write_text(SERVED)
    run("served.py", HONEST, "--option", f"{whose}:Book=", *SHORT)
    replay = Replay.of_file("g.mtlog").run()
    assert (replay.status, seen()["book"]) == ("verified", "")
    assert b"setoption name Book value\n" in replay.wire[0]
    assert " \n" not in replay.text
    Path("seen").unlink()
    Path("g.mtlog").write_text(replay.text[: replay.text.index("~ asked 0 ")])
    run("resume", "g.mtlog")
    assert seen()["book"] == ""
    for given, value in [("Book=x", "x"), ("Book=", "")]:
        run("replay", "g.mtlog", "--seat", "0", "--bot", "served.py", "--option", given)
        assert seen()["book"] == value
    refused = run("served.py", HONEST, "--option", f"{whose}:Risk=", "--no-log", status=2)
    assert "takes a number" in refused.stderr


def test_a_tournament_file_may_give_an_empty_value():
    Path("served.py").write_text(SERVED)
    bots = '[{name = "a", bot = "served.py", options = {Book = ""}}, "greedy"]'
    Path("cup.toml").write_text(f"bots = {bots}\n")
    for games in (2, 4):
        call("tournament", "cup.toml", "--games", games, "--jobs", 1, *QUICK)
        assert seen()["book"] == ""
    assert call_json("contest", "verify", "t.db")["verified"]
