"""Clocks for each bot, the margin, and bots that are off the clock."""

import re
import subprocess
import time
from pathlib import Path

import pytest

from mexican_train.engine.errors import InputError
from mexican_train.engine.view import Clock
from mexican_train.referee.common.game_options import read_clocks
from mexican_train.referee.programs.find import seats_named
from mexican_train.referee.system.child import DEBUGGER
from mexican_train.referee.transcripts.replay import Replay
from tests.misbehaving import HONEST, bot
from tests.support import COMMAND, ROOT, find_programs, need, run, run_json

SHORT = ("--rule", "rounds=1", "--seed", "s", "--log", "g.mtlog")


def played():
    replay = Replay.of_file("g.mtlog").run()
    assert replay.status == "verified", replay.discrepancy
    return replay


def clocks_told(replay, seat):
    return re.findall(r"(?m)^go id \d+ (.*) legal", b"".join(replay.wire[seat]).decode())


def test_each_bot_is_told_its_own_clock_and_only_a_different_one_is_noted():
    own = ("--movetime", "ann:20000", "--time", "1:60+0.1", "--movetime", "cy:30000")
    run(f"ann={HONEST}", f"bob={HONEST}", f"cy={HONEST}", *own, "--movetime", 30000, *SHORT)
    replay = played()
    assert set(clocks_told(replay, 0)) == {"movetime 20000"}
    assert clocks_told(replay, 1)[0] == "time 60000 inc 100"
    assert len(set(clocks_told(replay, 1))) > 1
    assert set(clocks_told(replay, 2)) == {"movetime 30000"}
    assert re.findall(r"~ own-clock .*", replay.text) == [
        "~ own-clock 0 movetime 20000",
        "~ own-clock 1 time 60000 inc 100",
    ]


@pytest.mark.slow
def test_a_bot_is_held_to_its_own_clock_and_the_margin():
    slow = bot("late", 2, "seconds=0.5")
    both = (f"ann={slow}", f"bob={slow}", "--movetime", 60000, "--movetime", "ann:100", *SHORT)
    faults = run_json(*both)["faults"]
    assert {(each["seat"], each["kind"]) for each in faults} == {(0, "timeout")}
    assert run_json(*both, "--overwrite", "--time-margin", 60000)["faults"] == []
    assert played().header.margin == 60000


def test_resume_and_play_from_keep_the_clocks():
    run(f"ann={HONEST}", HONEST, "--time", "ann:90+1", "--time-margin", 9000, *SHORT)
    whole = played()
    run(HONEST, HONEST, "--from", "g.mtlog", "--at", "1:3", "--log", "from.mtlog")
    Path("g.mtlog").write_text(whole.text[: whole.text.index("~ asked 0 id 3 ")])
    run("resume", "g.mtlog")
    for replay in (played(), Replay.of_file("from.mtlog").run()):
        assert (replay.header.players[0].clock, replay.header.margin) == ((90_000, 1000), 9000)
        assert all(told.startswith("time ") for told in clocks_told(replay, 0))


@pytest.mark.parametrize(
    ("movetimes", "banks", "message"),
    [
        (["ann:0"], [], "--movetime takes 1 to"),
        (["ann:fast"], [], "--movetime takes 1 to"),
        ([":20"], [], "--movetime takes 1 to"),
        ([], ["ann:soon"], "--time takes BASE"),
        (["ann:20"], ["ann:1+0"], "not both, for ann"),
        (["20"], ["1+0"], "not both"),
        (["zed:20"], [], "--movetime: nobody is called 'zed'"),
        ([], ["human:1+0"], "is a person, and has no clock"),
    ],
)
def test_a_clock_that_makes_no_sense_is_refused(movetimes, banks, message):
    with pytest.raises(InputError, match=message):
        find_programs(["ann=greedy", "human"], people=True, clocks=read_clocks(movetimes, banks))


@pytest.mark.parametrize("target", ["ann", " ANN ", "1", " 1", "greedy"])
def test_a_flag_finds_its_bot_by_name_seat_or_program(target):
    programs = find_programs(["random", "ann=greedy"])
    assert seats_named("--follow", target, programs) == [1]


def test_the_last_clock_for_a_bot_wins_and_a_name_may_hold_a_colon():
    clocks = read_clocks(["5", "a:b:7", "6", "*:8", "a:b:9"], [])
    programs = find_programs(["a:b=greedy", "random"], clocks=clocks)
    assert [clocks.table_clock, *[each.clock for each in programs]] == list(map(Clock, (6, 9, 8)))


def test_a_bot_with_no_clock_is_told_the_limit_but_never_timed_out():
    slow = bot("late", 2, "seconds=0.4", f"pids={Path('pids').absolute()}")
    clocks = ("--time", "ann:0.02+0", "--movetime", 60000, "--no-clock", "ann")
    done = run(f"ann={slow}", HONEST, *clocks, *SHORT)
    replay = played()
    assert replay.match.faults == []
    assert set(clocks_told(replay, 0)) == {"time 20 inc 0"}
    assert f"ann is process {Path('pids').read_text().strip()}," in done.stderr


def start_waiting(program, stdin):
    """A game that waits for a debugger, and the bot's process id."""
    options = ["--wait-for-debugger", "0", "--startup-time", "1", "--no-clock", "1"]
    command = [*COMMAND, program, HONEST, *options, "--movetime", "50", *SHORT]
    referee = subprocess.Popen(
        command, stdin=stdin, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    )
    waiting = next(line for line in referee.stderr if DEBUGGER in line)
    return referee, re.search(rf"{DEBUGGER} (\d+)", waiting)[1]


def test_enter_ends_the_wait_for_a_debugger():
    heard = Path("heard").absolute()
    referee, _ = start_waiting(bot("none", 2, f"heard={heard}"), subprocess.PIPE)
    with referee:
        time.sleep(0.5)
        assert not heard.exists() or not heard.read_text()
        referee.communicate("\n", timeout=120)
    assert heard.read_text().startswith("mti 1\n")
    assert played().match.faults == []


@pytest.mark.slow
@pytest.mark.linux
def test_gdb_can_hold_a_bot_at_its_first_line_and_at_a_question():
    need("gdb")
    need("cc")
    source = ROOT / "referee/workbench/starters/c/bot.c"
    subprocess.run(["cc", "-g", "-O0", "-o", "bot", source], check=True)
    referee, pid = start_waiting("./bot", subprocess.DEVNULL)
    steps = ["tbreak fflush", "continue", "shell test -e g.mtlog || echo before the game"]
    steps += ["tbreak choose", "continue", "shell sleep 1", "tbreak exit", "continue"]
    steps += ["shell sleep 2.5", "continue"]
    gdb = ["gdb", "-nx", "-batch", "-iex", "set debuginfod enabled off", "-p", pid]
    with referee:
        try:
            gdb += [word for step in steps for word in ("-ex", step)]
            session = subprocess.run(gdb, capture_output=True, text=True, timeout=200).stdout
            assert referee.wait(timeout=60) == 0
        finally:
            referee.kill()
    assert re.search(r"(?s)before the game.*breakpoint 2, choose .*exited normally", session)
    replay = played()
    assert replay.match.faults == []
    assert max(each.took for each in replay.asked if each.seat == 0) > 100_000


def test_follow_shows_one_bots_output_beside_the_play():
    need("perl")
    Path("talker.pl").write_text(
        '$| = 1; while (<STDIN>) { print "mtiok\\n" if /^mti/; print "readyok\\n" if /^isready/;\n'
        'next unless /^go id (\\d+).* legal (\\S+)/; print STDERR "\\e[31mdoubt $1\\n";\n'
        'print "info string sure of $2\\nbestmove $2 id $1\\n" }\n'
    )
    bots = ("ann=talker.pl", "bob=talker.pl", "--movetime", 60000)
    output = run(*bots, "--follow", "bob", *SHORT).stdout
    told = re.findall(r"bob info: string sure of (\d+-\d+)@.*\n(?:.*stderr.*\n)*(.*)", output)
    assert len(told) == played().match.game.answered[1]
    assert all(f"bob plays {tile} " in play for tile, play in told)
    assert "bob stderr: \\x1b[31mdoubt 1\n" in output
    assert not re.search("ann (info|stderr)|go id", output)
    assert "nobody is called 'zed'" in run(*bots, "--follow", "zed", status=2).stderr
    assert "would show a person" in run("human", "greedy", "--follow", 1, status=2).stderr


def test_a_flag_may_name_a_bot_in_another_case():
    flags = (
        "--option",
        "Champion:Nodes=50",
        "--movetime",
        "CHAMPION:60000",
        "--follow",
        "Champion",
    )
    assert "champion info: " in run("Champion", "greedy", *flags, *SHORT).stdout
