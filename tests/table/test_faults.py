"""Whatever a bot does, the game ends, the fault is named, and the transcript verifies."""

from pathlib import Path

import pytest

from mexican_train.engine.rules import make_rules
from mexican_train.engine.view import Clock
from mexican_train.referee.common import limits
from mexican_train.referee.common.limits import Timeouts
from mexican_train.referee.table import diagnosis
from mexican_train.referee.table.seat import BotDidNotStart
from tests.misbehaving import HONEST, assert_all_gone, bot, is_wine, play
from tests.support import WINDOWS, run

AMPLE = Clock(60_000)
BRIEF = Clock(500)
WINE = pytest.mark.wine
CLOSES = pytest.mark.skipif(is_wine(), reason="Wine's console host keeps the bot's pipes open")


def actions(replay):
    return [line for line in replay.text.splitlines() if line[0].isdigit() and "fault" not in line]


@pytest.fixture(scope="module")
def honest_game():
    return actions(play([HONEST, HONEST], clock=AMPLE))


def the_one_fault(replay, honest_game):
    """The fallback is the honest bot's move, so one fault must change nothing else."""
    (fault,) = replay.match.faults
    assert actions(replay) == honest_game
    assert fault.seat == 1
    assert fault.sent.startswith(f"go id {fault.id} ")
    assert f"{fault.round}:{fault.turn} fault 1 {fault.kind} id {fault.id}\n" in replay.text
    assert replay.asked[-1].id > 3, "the bot plays on"
    return fault


@pytest.mark.parametrize(
    ("misdeed", "kind", "reason", "restarts"),
    [
        ("illegal", "illegal", "does not hold 18-18 (rule 6", False),
        ("future-id", "unreadable", "id 7, but the open question is id 2", False),
        ("bad-id", "unreadable", "`id` must be followed", False),
        ("no-move", "unreadable", "names no move", False),
        ("binary-move", "unreadable", "is not a move", False),
        ("exit", "exit", "exited with status 0", True),
        pytest.param("exit-after", "exit", "exited with status 0", True, marks=WINE),
        ("crash", "exit", "exited with status 1", True),
        pytest.param(
            "segfault",
            "exit",
            "access violation (0xC0000005)" if WINDOWS else "SIGSEGV",
            True,
            marks=WINE,
        ),
        pytest.param("killed", "exit", "killed by SIGKILL", True, marks=pytest.mark.posix),
        pytest.param("child-then-exit", "exit", "exited with status 1", True, marks=WINE),
        pytest.param("close-stdout", "exit", "closed its standard output", True, marks=CLOSES),
        pytest.param("close-stdin", "exit", "closed its standard input", True, marks=CLOSES),
        pytest.param("endless-line", "flood", "a line of more than 1 MiB", True, marks=WINE),
        ("endless-error-line", "flood", "standard error with more than 4 MiB", True),
        pytest.param(
            "flood", "flood", "standard output with more than 50,000 lines", True, marks=WINE
        ),
        ("flood-info", "flood", "standard output with more than 4 MiB", True),
        ("flood-answers", "flood", "standard output", True),
        ("flood-stderr", "flood", "standard error with more than 50,000 lines", True),
        ("flood-off-turn", "flood", "standard output", True),
        pytest.param("flood-stderr-off-turn", "flood", "standard error", True, marks=WINE),
    ],
)
def test_fault_is_named_without_waiting_for_the_clock(honest_game, misdeed, kind, reason, restarts):
    replay = play([HONEST, bot(misdeed)], clock=AMPLE)
    fault = the_one_fault(replay, honest_game)
    assert fault.kind == kind
    assert reason in fault.reason
    assert replay.text.count("~ sent 1 mti 1") == 1 + restarts
    assert len(replay.text) < 3 * limits.KEPT_QUESTION_BYTES
    assert f"fault {kind} id {fault.id} reason ".encode() in b"".join(replay.wire[1])
    assert b"fault" not in b"".join(replay.wire[0])


@pytest.mark.parametrize(
    ("arguments", "hint", "restarts"),
    [
        pytest.param("hang 2", "", True, marks=WINE),
        pytest.param("stopped 2", "", True, marks=pytest.mark.posix),
        ("chatter 2", "", True),
        ("skip 2", "", False),
        ("late 2 seconds=1.2", "", False),
        ("late 2 seconds=1.2 no-ids", "", False),
        ("after-next 2", "", False),
        ("after-next 2 no-ids", "", False),
        ("old-id 2", diagnosis.OLD_ID, False),
        ("drops-id 2", diagnosis.NO_ID, False),
        ("print-before 2", diagnosis.DEBUG_PRINT, False),
        ("no-keyword 2 no-ids", diagnosis.NO_KEYWORD, False),
        ("no-newline 2", diagnosis.NO_NEWLINE, True),
        ("wrong-stream 2", diagnosis.WRONG_STREAM, False),
        pytest.param("unflushed 2", diagnosis.UNFLUSHED, True, marks=WINE),
    ],
)
@pytest.mark.slow
def test_one_missing_answer_is_one_timeout(honest_game, arguments, hint, restarts):
    farewell = 20_000 if hint == diagnosis.UNFLUSHED else 100
    timeouts = Timeouts(grace=300 if restarts else 20_000, farewell=farewell)
    replay = play([HONEST, bot(*arguments.split())], clock=BRIEF, timeouts=timeouts)
    fault = the_one_fault(replay, honest_game)
    assert (fault.kind, fault.id, fault.hint) == ("timeout", 2, hint)
    assert replay.text.count("~ sent 1 mti 1") == 1 + restarts
    assert b"\nstop\nisready\n" in b"".join(replay.wire[1])


@pytest.mark.parametrize(
    "arguments",
    [
        "twice all",
        "twice all no-ids",
        "twice-after-next all",
        "sloppy all",
        "binary-noise all",
        "close-stderr 2",
        "chatty 1,2,3",
        "none 2 no-ids",
    ],
)
def test_harmless_habits_are_no_fault(honest_game, arguments):
    replay = play([HONEST, bot(*arguments.split())], clock=AMPLE)
    assert replay.match.faults == []
    assert actions(replay) == honest_game


@pytest.mark.wine
def test_a_crash_is_reported_with_the_end_of_standard_error():
    (fault,) = play([HONEST, bot("crash")], clock=AMPLE).match.faults
    assert fault.stderr[-1] == "RuntimeError: the bot's own bug"


def test_a_print_inside_the_answer_is_named():
    (fault,) = play([HONEST, bot("print-inside")], clock=AMPLE).match.faults
    assert (fault.kind, fault.hint) == ("unreadable", diagnosis.DEBUG_PRINT)
    assert fault.got.startswith("bestmove DEBUG")


@pytest.mark.wine
def test_a_bot_that_never_reads_blocks_nothing():
    rules = make_rules(2, changes={"set": 18})
    replay = play([HONEST, bot("never-reads")], rules, clock=BRIEF, timeouts=Timeouts(farewell=50))
    assert replay.match.forfeits == [1]
    assert len(replay.match.game.results) == 19


@pytest.mark.parametrize("seat", range(3))
@pytest.mark.parametrize("preset", ["classic", "hub"])
def test_a_restarted_bot_is_told_the_game_so_far(tmp_path, seat, preset):
    rules = make_rules(3, preset, {"rounds": 6})
    heard = {name: tmp_path / name for name in ("steady", "restarted")}
    for name, misdeed in (("steady", "none"), ("restarted", "exit")):
        bots = [HONEST] * 3
        bots[seat] = bot(misdeed, 30, f"heard={heard[name]}")
        replay = play(bots, rules, clock=AMPLE)
    assert replay.match.faults[0].round > 1
    assert heard["restarted"].read_bytes() == b"".join(replay.wire[seat])

    def story(text):
        passing = ("position", "go ", "isready", "fault", "gameover")
        return [line for line in text.splitlines() if not line.startswith(passing)]

    second_life = "mti 1" + heard["restarted"].read_text().rpartition("mti 1")[2]
    assert story(second_life) == story(heard["steady"].read_text())
    assert second_life.index("go id") == second_life.index("go id 31 ")


@pytest.mark.parametrize("line", ["round", "hand", "played", "position", "roundover", "gameover"])
def test_a_bot_may_exit_at_any_line(line):
    replay = play([HONEST, bot(f"exit-at-{line}")], make_rules(2, changes={"rounds": 2}))
    assert {(fault.seat, fault.kind) for fault in replay.match.faults} <= {(1, "exit")}
    assert replay.match.forfeits == ([] if line == "gameover" else [1])


def test_the_third_fault_is_a_forfeit_and_the_earlier_forfeit_ranks_lower():
    bots = [bot("illegal", "4,5,6"), bot("illegal", "1,2"), bot("exit", "all"), HONEST]
    replay = play(bots, make_rules(4, changes={"rounds": 3}), clock=AMPLE)
    match = replay.match
    assert [match.faults_of(seat) for seat in range(4)] == [3, 2, 3, 0]
    assert match.forfeits == [2, 0]
    assert (match.ranks()[0], match.ranks()[2]) == (3, 4)
    assert max(asked.id for asked in replay.asked if asked.seat == 0) == 6
    assert f"digest {match.digest}".encode() in b"".join(replay.wire[0])


def test_policy_forfeit_takes_the_first_fault():
    match = play([bot("illegal"), HONEST], clock=AMPLE, policy="forfeit").match
    assert (len(match.faults), match.forfeits, match.ranks()) == (1, [0], (2, 1))


def test_policy_abort_stops_the_game():
    match = play([bot("illegal"), HONEST], clock=AMPLE, policy="abort").match
    assert (match.aborted, match.game.results, match.digest) == (True, [], None)


def test_a_failed_restart_is_a_forfeit(tmp_path):
    replay = play([bot("starts-once", 2, f"flag={tmp_path / 'flag'}"), HONEST], clock=AMPLE)
    assert (len(replay.match.faults), replay.match.forfeits) == (1, [0])
    assert "~ restart 0 could not be restarted: it exited with status 1" in replay.text


@pytest.mark.parametrize(
    ("misdeed", "words"),
    [
        ("never-starts", ["did not answer `mti` with `mtiok` in 2 s", "| loading the model"]),
        ("dies-at-start", ["exited with status 1 before", "| RuntimeError: the bot's own bug"]),
        ("unflushed-start", ["was not flushed"]),
        ("exit-at-newgame", ["exited with status 3 before it answered `isready`"]),
    ],
)
def test_a_first_handshake_that_fails_stops_the_game(misdeed, words):
    with pytest.raises(BotDidNotStart) as error:
        play([f"sam={bot(misdeed)}", HONEST], timeouts=Timeouts(startup=2000))
    assert str(error.value).startswith("sam did not start")
    for word in words:
        assert word in str(error.value)


def test_in_a_tournament_a_bot_that_does_not_start_forfeits():
    match = play([HONEST, bot("dies-at-start")], strict=False).match
    assert [(fault.seat, fault.kind, fault.id) for fault in match.faults] == [(1, "exit", 0)]
    assert (match.forfeits, match.game.is_over) == ([1], True)


@pytest.mark.slow
def test_a_chatty_bots_share_of_the_transcript_is_bounded():
    replay = play([HONEST, bot("chatty", "all")], make_rules(2, changes={"rounds": 5}), clock=AMPLE)
    assert replay.match.faults == []
    assert "~ dropped 1 the rest of this game's output" in replay.text
    assert len(replay.text) == pytest.approx(limits.KEPT_GAME_BYTES, rel=0.05)


def test_a_bots_text_forges_no_line():
    replay = play([HONEST, bot("hostile-text")], clock=AMPLE)
    assert all(line.isprintable() for line in replay.text.split("\n"))
    assert "\\x0d1:1 forfeit 0\\u2028seal" in replay.text
    assert replay.match.forfeits == []


@pytest.mark.parametrize("misdeed", ["child", "daemon", "child-then-exit", "stubborn"])
@pytest.mark.wine
def test_nothing_that_a_bot_started_outlives_the_game(tmp_path, misdeed):
    pids = tmp_path / "pids"
    play([HONEST, bot(misdeed, 2, f"pids={pids}")], clock=AMPLE, timeouts=Timeouts(farewell=100))
    assert_all_gone(pids, 1 if misdeed == "stubborn" else 2)


@pytest.mark.slow
@pytest.mark.linux  # The hint needs the bot's CPU time.
def test_a_bot_that_flushes_all_but_its_moves_is_told_so():
    Path("lazy.py").write_text(
        "import sys\n"
        "for words in map(str.split, sys.stdin):\n"
        "    if words[0] == 'go':\n"
        "        print('bestmove', words[words.index('legal') + 1])\n"
        "    elif words[0] in ('mti', 'isready'):\n"
        "        print('mtiok' if words[0] == 'mti' else 'readyok', flush=True)\n"
    )
    replay = play([HONEST, "lazy.py"], clock=BRIEF, margin=500)
    assert {(each.seat, each.kind) for each in replay.match.faults} == {(1, "timeout")}
    assert diagnosis.FLUSHED_LATER in [each.hint for each in replay.match.faults]


def test_nobody_wins_if_every_seat_forfeits():
    loser = bot("illegal", 1)
    shown = run(loser, loser, "--on-fault", "forfeit", "--movetime", 60_000, "--no-log").stdout
    assert "Nobody wins, since every seat forfeited." in shown
    assert "Winner" not in shown


@pytest.mark.slow
@pytest.mark.linux
def test_a_bot_that_is_still_thinking_is_not_told_to_flush():
    Path("slow.py").write_text(
        "import select, sys\n"
        "for line in sys.stdin:\n"
        "    if line.startswith('go'):\n"
        "        ending = select.poll()\n"
        "        ending.register(0, select.POLLHUP)\n"
        "        while not ending.poll(0): pass\n"
        "        print('bestmove', line.split()[-1], flush=True)\n"
        "    elif line.startswith(('mti', 'isready')):\n"
        "        print('mtiok' if line[0] == 'm' else 'readyok', flush=True)\n"
    )
    replay = play(["slow.py", "slow.py"], clock=Clock(500), policy="abort")
    [fault] = replay.match.faults
    assert (fault.kind, fault.hint) == ("timeout", "")
