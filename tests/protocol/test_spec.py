"""spec/PROTOCOL.md's examples, grammar, vectors and limits are those of the product."""

import hashlib
import itertools
import re
import shlex
import struct
from pathlib import Path

import pexpect
import pytest

from mexican_train.engine.deal import bot_seed, commitment, seed_key, shuffled
from mexican_train.engine.rules import make_rules
from mexican_train.engine.tiles import TILES
from mexican_train.engine.view import Clock
from mexican_train.protocol.timing import MARGIN
from mexican_train.referee.common import limits
from mexican_train.referee.transcripts.replay import Replay
from tests.misbehaving import HONEST, bot, play
from tests.support import COMMAND, ROOT, run

SPEC = (ROOT / "spec/PROTOCOL.md").read_text("utf-8")


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", SPEC, re.M | re.S)


def run_example(command):
    Path("first.py").write_text(blocks("python")[0])
    program, *arguments = shlex.split(command)
    assert program == "mt-referee"
    return run(*arguments)


def grammar():
    """Each production as a regular expression. In the second block a space follows each word."""
    rules = {"digit": "[0-9]", "word": r"[^ ]+"}
    operators = {"{": "(?:", "}": ")*", "[": "(?:", "]": ")?", "(": "(?:", ")": ")", "|": "|"}
    for block, space in zip(blocks("ebnf"), ("", " "), strict=True):
        words = set(rules)
        for name, body in re.findall(r"(\w+) += (.*?) ;", block, re.S):
            pattern = ""
            for token in body.split():
                if token.startswith('"'):
                    pattern += re.escape(token.strip('"')) + space
                else:
                    pattern += operators.get(token) or rules[token] + space * (token in words)
            rules[name] = f"(?:{pattern})"
    return rules


def test_the_first_bot_plays_a_game():
    done = run_example(blocks("sh")[0])
    assert "Winner" in done.stdout
    assert done.stderr == ""


def test_the_whole_round_leaves_nothing_out():
    lines = run_example(blocks("sh")[1]).stderr.splitlines()
    assert [line[2:] for line in lines if line.startswith("0 ")] == blocks("mti")[0].splitlines()


@pytest.mark.posix  # pexpect has no terminal on Windows.
def test_a_reader_can_drive_a_built_in_by_hand():
    terminal = pexpect.spawn(COMMAND[0], [*COMMAND[1:], "bots", "greedy"], encoding="utf-8")
    terminal.delaybeforesend = None
    heaviest = iter(["6-1@0 id 1", "6-0@1 id 2", "2-2@m id 3"])
    for line in blocks("mti")[0].splitlines():
        if line.startswith(">"):
            terminal.sendline(line[2:])
        else:
            terminal.expect_exact(f"bestmove {next(heaviest)}" if "bestmove" in line else line[2:])
    terminal.expect(pexpect.EOF)
    terminal.close()
    assert terminal.exitstatus == 0


def test_a_built_in_explains_a_line_out_of_order_and_ends_with_its_input():
    typed = "hello\nmti 1\nposition seat 0\ngo id 1 movetime 5 legal 1-2@m\nisready\n"
    lines = run("bots", "random", input=typed).stdout.splitlines()
    assert [line.split()[0] for line in lines] == ["id", "mtiok", "info", "info", "readyok"]
    assert "must come before `go`" in lines[3]


def test_the_grammar_covers_house_rules():
    replay = Replay((ROOT / "tests/cli/samples/house-rules.mtlog").read_text("utf-8"))
    for _ in replay.steps():
        pass
    lines = b"".join(itertools.chain(*replay.wire)).decode()
    command = re.compile(grammar()["command"])
    assert all(command.fullmatch(line + " ") for line in lines.splitlines())
    assert all(words in lines for words in (" pass\n", "-100", " used 6 ", " drawn now ", " idle "))
    assert "declined" not in lines


def test_the_grammar_and_the_order_cover_real_games():
    rules = make_rules(3, "hub", {"rounds": 4, "announce": "player"})
    bots = [HONEST, bot("illegal", 3), bot("skip", 4)]
    lines = b"".join(itertools.chain(*play(bots, rules, clock=Clock(500)).wire)).decode()
    honest = b"".join(play([HONEST] * 3, rules, clock=Clock(60_000, 1)).wire[0]).decode()
    command, reply = (re.compile(grammar()[name]) for name in ("command", "reply"))
    for line in (lines + honest).splitlines():
        assert command.fullmatch(line + " "), line
    assert not command.fullmatch("played 1 end ")
    kinds = set(re.findall(r'(?:= |\| |\( )"([a-z]+)"', blocks("ebnf")[1].partition("reply")[0]))
    kinds -= {"movetime", "time", "opening", "normal", "out", "stalled", "yard", "setoption"}
    kinds -= {"open", "closed", "no", "now", "earlier"}
    assert {line.split()[0] for line in lines.splitlines()} == kinds
    for line in re.findall(r"^\| `(.*?)`", SPEC.split("## Messages from the bot")[1], re.M)[:7]:
        assert reply.fullmatch(line + " "), line
    event = "(played|drew|passed|marked|unmarked|lasttile)"
    order = f"mti newgame rules isready (round hand (drew )*start (({event}|position go) )*"
    order += "roundover )+gameover quit"
    assert re.fullmatch(order, " ".join(line.split()[0] for line in honest.splitlines()))


def deal_from_the_spec(seed, top, number, aside):
    key = hashlib.sha256(f"mti seed {seed}".encode()).digest()
    stream = b"".join(hashlib.sha256(key + b"deal %d %d" % (number, n)).digest() for n in range(40))
    words = (word for (word,) in struct.iter_unpack(">H", stream))
    tiles = [f"{a}-{b}" for a in range(top, -1, -1) for b in range(a, -1, -1)]
    if aside:
        tiles.remove(f"{top + 1 - number}-{top + 1 - number}")
    for i in range(len(tiles) - 1, 0, -1):
        j = next(w for w in words if w < 65536 - 65536 % (i + 1)) % (i + 1)
        tiles[i], tiles[j] = tiles[j], tiles[i]
    return tiles


def test_the_deal_follows_the_spec_and_its_vectors():
    vectors = dict(line.split() for line in blocks("vectors")[0].splitlines())
    key, rules = seed_key("demo"), make_rules(2, changes={"set": 6})
    assert (key.hex(), commitment(key, rules)) == (vectors["key"], vectors["commit"])
    assert hashlib.sha256(key + b"commit 2 6 9 aside 7").hexdigest() == vectors["commit"]
    seeds = [int.from_bytes(hashlib.sha256(key + b"seat %d" % n).digest()[:4]) // 2 for n in (0, 1)]
    assert [bot_seed(key, 0), bot_seed(key, 1)] == seeds == [*map(int, vectors["seeds"].split(","))]
    for number in (1, 2):
        assert ",".join(deal_from_the_spec("demo", 6, number, True)) == vectors[f"round{number}"]
    for top, engine, number in itertools.product((6, 12, 18), ("aside", "dealt"), range(1, 8)):
        rules = make_rules(2, changes={"set": top, "engine": engine})
        dealt = [str(TILES[code]) for code in shuffled(seed_key("é"), rules, number)]
        assert dealt == deal_from_the_spec("é", top, number, engine == "aside")


@pytest.mark.parametrize(
    "statement",
    [
        f"margin of {MARGIN} ms",
        f"restart | {limits.TIMEOUTS.startup // 1000} s",
        f"`stop` | {limits.TIMEOUTS.grace // 1000} s",
        f"`quit` | {limits.TIMEOUTS.farewell // 1000} s",
        f"next | {limits.MAX_OUTPUT_BYTES >> 20} MiB and {limits.MAX_OUTPUT_LINES:,} lines",
        f"standard output | {limits.MAX_LINE_BYTES >> 20} MiB",
        f"one line | {limits.KEPT_LINE_BYTES >> 10} KiB",
        f"one question | {limits.KEPT_QUESTION_BYTES >> 10} KiB",
        f"seat's game | {limits.KEPT_GAME_BYTES >> 20} MiB",
    ],
)
def test_the_stated_limits_are_the_real_ones(statement):
    assert statement in SPEC
