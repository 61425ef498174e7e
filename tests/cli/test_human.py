"""A person at a real terminal."""

import io
import re
from pathlib import Path

import pytest

from mexican_train import read_choices
from mexican_train.engine.tiles import Move
from mexican_train.referee.play.people import NoSuchMove, read_move
from tests.engine.tables import position
from tests.replay.logs import bot
from tests.support import COMMAND, WINDOWS, run, run_json

if not WINDOWS:  # tests/system/test_console.py has its console.
    import pexpect

MOVE, ENTER = r"Your move \(1-\d+, a tile, hint, help\) >", r"[Pp]ress Enter[^\n]*\."
CLEAR = "\x1b[2J\x1b[3J"
SHORT = ("--rule", "set=6", "--rule", "rounds=2", "--seed", "s", "--log", "g.mtlog")
LONG_NAMES = [f"{letter * 30}=greedy" for letter in "abcdefg"]


@pytest.fixture(autouse=True)
def terminal(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    for name in ("NO_COLOR", "COLUMNS", "LINES"):
        monkeypatch.delenv(name, raising=False)


def sit(*arguments, columns=80):
    words = [*COMMAND[1:], *map(str, arguments)]
    child = pexpect.spawn(COMMAND[0], words, encoding="utf-8", dimensions=(24, columns), timeout=90)
    child.delaybeforesend = None
    child.logfile_read = io.StringIO()
    return child


def plain(text):
    return re.sub(r"\x1b\[[0-9;]*[A-Za-z]", "", text).replace("\r", "")


def play_to_the_end(child):
    """Always takes the first move. Returns all that was shown."""
    while (found := child.expect([MOVE, ENTER, pexpect.EOF])) != 2:
        child.sendline("" if found else "1")
    child.close()
    assert child.exitstatus == 0, child.before
    return child.logfile_read.getvalue()


def answer_to(child, line):
    child.sendline(line)
    child.expect(MOVE)
    return plain(child.before)


@pytest.mark.parametrize("preset", ["classic", pytest.param("hub", marks=pytest.mark.slow)])
@pytest.mark.posix
def test_a_whole_game(preset):
    arguments = ("--rules", preset, "--seed", "whole", "--log", "g.mtlog", "--movetime", 30_000)
    shown = plain(play_to_the_end(sit("human", "planner", "greedy", *arguments)))
    verdict = run_json("replay", "g.mtlog")
    assert (verdict["verified"], len(verdict["rounds"])) == (True, 13)
    assert verdict["players"][0]["faults"] == 0
    assert len(re.findall(r"Round \d+ is over", shown)) == 13
    assert max(map(len, shown.splitlines())) <= 80
    own = [choice for choice in read_choices("g.mtlog") if choice.player == "human"]
    assert all(choice.move is choice.legal[0] for choice in own)
    hands = re.findall(r"Your hand(.*?)\n(?! {5})", shown, re.DOTALL)
    assert len(hands) == len(own)
    for text, choice in zip(hands, own, strict=True):
        playable = {move.tile for move in choice.legal if not move.is_end}
        assert text.split() == [f"[{t}]" if t in playable else str(t) for t in choice.view.hand]


@pytest.mark.posix
def test_a_hunt_for_the_engine_is_one_sentence():
    rules = ("--rules", "hub", "--rule", "set=9", "--rule", "rounds=1")
    arguments = (*rules, "--seed", "hunt", "--log", "g.mtlog")
    shown = plain(play_to_the_end(sit("human", "greedy", "greedy", *arguments)))
    draws = re.findall(r"^1:0 drew (\d) (\S+)", Path("g.mtlog").read_text(), re.MULTILINE)
    own = ", ".join(tile for seat, tile in draws if seat == "0")
    assert len(draws) > 3
    told = " ".join(shown.partition("This round so far")[2].partition(" started")[0].split()[:-1])
    assert told == f"The hunt for the engine took {len(draws)} tiles, and you drew {own}"


@pytest.mark.posix
def test_eight_long_names_fit_80_columns_of_a_wide_terminal():
    arguments = ("--rule", "rounds=2", "--seed", "wide", "--no-log")
    shown = plain(play_to_the_end(sit("human", *LONG_NAMES, *arguments, columns=200)))
    in_play = shown[: shown.rindex("is over")]
    assert max(map(len, in_play.splitlines())) <= 80


@pytest.mark.posix
def test_commands_and_slips_cost_nothing():
    child = sit("human", "greedy", *SHORT, "--movetime", 5000)
    child.expect(MOVE)
    assert re.search(r"Hint: \d-\d on ", answer_to(child, "HINT"))
    assert "2 rounds with the double-6 set" in answer_to(child, "rules")
    assert "Total" in answer_to(child, "scores")
    assert "There is no move 99" in answer_to(child, "99")
    assert "did you mean hint" in answer_to(child, "hnt")
    assert "(rule 10)" in answer_to(child, "pass")
    assert "rule" in answer_to(child, "6-6")
    assert "Type a move's number" in answer_to(child, "")
    child.sendline("1")
    play_to_the_end(child)
    assert run_json("replay", "g.mtlog")["players"][0]["faults"] == 0


def test_a_person_has_no_clock():
    run("human", "human", *SHORT, "--movetime", 1, input="\n1\n" * 200)
    assert set(re.findall(r"~ asked .* took (\d+)", Path("g.mtlog").read_text())) == {"0"}
    assert run_json("replay", "g.mtlog")["verified"]


@pytest.mark.parametrize("leave", ["quit", "eof", "interrupt"])
@pytest.mark.slow
@pytest.mark.posix
def test_a_game_that_was_left_resumes_to_the_same_end(leave):
    play_to_the_end(sit("human", "greedy", *SHORT[:-1], "unbroken.mtlog"))
    child = sit("human", "greedy", *SHORT)
    child.expect(MOVE)
    answer_to(child, "1")
    {"quit": lambda: child.sendline("quit"), "eof": child.sendeof, "interrupt": child.sendintr}[
        leave
    ]()
    child.expect("mt-referee resume g.mtlog")
    child.expect(pexpect.EOF)
    assert "Seed" not in child.logfile_read.getvalue()
    play_to_the_end(sit("resume", "g.mtlog"))
    digests = [run_json("replay", name)["digest"] for name in ("g.mtlog", "unbroken.mtlog")]
    assert digests[0] == digests[1]


@pytest.mark.posix
def test_people_who_share_a_terminal_never_see_each_others_tiles():
    arguments = ("--rule", "rounds=2", "--seed", "two", "--log", "g.mtlog")
    shown = play_to_the_end(sit("ann=human", "bob=human", "greedy", *arguments))
    screens = [plain(each) for each in shown.split(CLEAR)]
    with_hands = [screen for screen in screens if "Your hand" in screen]
    assert len(with_hands) > 6
    for screen in with_hands:
        [owner] = set(re.findall(r"(\w+) \(you\)", screen))
        assert screen.index(f"When only {owner} can see") < screen.index("Your hand")
        assert not re.search(r"^ *(?!You)\w+ [^\n]*drew \d", screen, re.MULTILINE)
    assert "Your hand" not in screens[-1]


@pytest.mark.slow
def test_a_person_sits_only_in_a_game_of_their_own():
    assert "human" in run("tournament", "human", "greedy", status=2).stderr
    assert "--debug" in run("human", "greedy", "--debug", status=2).stderr


ROUND = position("classic", ["12-5 12-3 4-2", "1-1", "0-0"], {1: "4"}, markers=[1])
NAMES = ["ann", "Bob", "cy"]


def typed(text):
    return read_move(text, ROUND.view(0), ROUND.legal_moves(), NAMES)


@pytest.mark.parametrize(
    ("move", "spellings"),
    [
        ("12-5@0", ["1", " 1 ", "12-5@0", "5-12 mine", "play [12|5] on my train", "12 5 ann"]),
        ("12-5@m", ["12-5@M", "12-5m", "5|12 mexican", "12:5 m", "12,5 on the Mexican train"]),
        ("4-2@1", ["4-2", "2/4", "2 4", "4.2", "(4, 2)", "2-4 bob's train", "4\u20132 seat 1"]),
    ],
)
def test_the_usual_spellings(move, spellings):
    assert [typed(each) for each in spellings] == [Move.parse(move)] * len(spellings)


@pytest.mark.parametrize(
    ("text", "explanation"),
    [
        ("12-5", "fits more than one train"),
        ("12-5 cy", "rule 8"),
        ("4-2 m", "rule 7"),
        ("12-7", "rule 6"),
        ("end", "rule"),
        ("12-5 zed", "no train 'zed'"),
        ("99-99", "Type a move's number"),
    ],
)
def test_a_slip_is_explained(text, explanation):
    with pytest.raises(NoSuchMove, match=explanation):
        typed(text)


@pytest.mark.slow
@pytest.mark.posix
def test_a_bots_fault_is_kept_from_a_person_until_the_hands_are_shown():
    shown = plain(play_to_the_end(sit("human", bot("illegal:1"), *SHORT, "--movetime", 60_000)))
    [fault] = run_json("replay", "g.mtlog")["faults"]
    assert shown.count("made a fault") == 1
    assert shown.index("made a fault") > shown.index(f"Round {fault['round']} is over")
    assert run("replay", "g.mtlog", "--seat", 0, "--wire").stdout.startswith("mti 1\nnewgame ")
