"""What `--wire` prints repeats the game when it is piped to the bot, or says why it cannot."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from mexican_train.referee.results.logs import Judge
from mexican_train.referee.workbench.rerun import recorded_answer
from tests.contest.commands import QUICK, call
from tests.misbehaving import HONEST
from tests.replay.logs import path_of, resealed
from tests.support import ROOT

#: Its moves depend on its options, and with `Memory` on all that it has been asked. It answers
#: nothing before `mti`, and dies at the question `id` of its game `fatal`.
MOODY = """\
$| = 1;
my ($fatal, $id, $games, $asked, $greeted, %option) = (@ARGV, 0, 0, 0);
while (<STDIN>) {
    $greeted = print "option name Shift type spin default 0\\n",
        "option name Memory type spin default 0\\nmtiok\\n" if /^mti/;
    next unless $greeted;
    $option{$1} = $2 if /^setoption name (\\S+) value (.*)/;
    print "readyok\\n" if /^isready/;
    $games++ if /^newgame/;
    next unless /^go id (\\d+).* legal (.*)/;
    die if $games == $fatal && $1 == $id;
    my @legal = split " ", $2;
    print "bestmove $legal[($option{Shift} + $option{Memory} * $asked++) % @legal] id $1\\n";
}
"""


def play(*options, fatal="0 0", games=4):
    Path("moody.pl").write_text(MOODY)
    options = [word for option in options for word in ("--option", option)]
    bot = f"ann=perl moody.pl {fatal}"
    call("tournament", bot, HONEST, "--games", games, "--jobs", 1, *options, *QUICK)


def wire_of(*log):
    done = call("replay", *log, "--seat", "ann", "--wire")
    return done.stdout, done.stderr


def piped(wire):
    """The bot's moves in the last game of its input."""
    done = subprocess.run(
        ["perl", "moody.pl", "0", "0"], input=wire, capture_output=True, text=True
    )
    return re.findall(r"bestmove (\S+)", done.stdout.rpartition("readyok")[2])


def recorded(game):
    verdict = Judge(game).one("t.db")
    asked = [each for each in verdict.moments if each.asked and not each.fault]
    return [recorded_answer(each) for each in asked if each.asked[0].seat == verdict.seat("ann")]


def test_every_game_of_a_run_is_repeated_by_a_bot_with_options_and_memory():
    play("ann:Shift=1", "ann:Memory=1")
    for game in range(1, 5):
        wire, remark = wire_of("t.db", "--game", game)
        assert piped(wire) == recorded(game) != []
        assert (wire.count("mti 1\n"), wire.count("newgame")) == (1, game)
        assert bool(remark) == (game > 1)


@pytest.mark.slow
@pytest.mark.parametrize("option", ["ann:Shift=1", "*:Shift=1"])
def test_a_game_taken_out_of_a_run_has_its_handshake_and_says_what_it_lacks(option):
    play(option)
    call("results", "t.db", "--game", 3, "-o", "three.mtlog")
    wire, remark = wire_of("three.mtlog")
    assert wire.startswith("mti 1\nsetoption name Shift value 1\nnewgame ")
    assert piped(wire) == recorded(3)
    assert "only if the bot keeps nothing" in remark


def test_a_restart_is_named_and_the_next_game_goes_on_from_it():
    play("ann:Shift=1", "ann:Memory=1", fatal="3 2")
    wire, remark = wire_of("t.db", "--game", 3)
    assert "one process cannot repeat it" in remark
    _, first, second = re.split("(?m)^(?=mti )", wire)
    assert piped(first)[:1] + piped(second) == recorded(3)
    wire, remark = wire_of("t.db", "--game", 4)
    assert "cannot" not in remark
    assert piped(wire) == recorded(4)


def test_a_process_that_was_replaced_before_its_first_question_is_left_out():
    play("ann:Memory=1")
    first = Judge(1).one("t.db")
    seat = first.seat("ann")
    start = f"~ sent {seat} mti 1\n"
    dead = f"~ sent {seat} newgame\n~ closed {seat}\n"
    Path("g.mtlog").write_text(resealed(first.replay.text.replace(start, dead + start)))
    assert wire_of("g.mtlog") == wire_of("t.db", "--game", 1)


def test_a_resumed_game_says_that_it_had_two_processes():
    done = call("replay", path_of("resumed"), "--seat", 0, "--wire")
    assert done.stdout.count("mti 1\n") == 2
    assert "one process cannot repeat it" in done.stderr


def test_every_game_of_a_results_file_of_the_first_release_has_a_handshake():
    shutil.copy(ROOT / "tests/contest/samples/v1/cup.db", "t.db")
    wires = [call("replay", "t.db", "--game", game, "--seat", 0, "--wire") for game in range(1, 7)]
    assert all(each.stdout.startswith("mti 1\n") for each in wires)
    assert any("keeps nothing" in each.stderr for each in wires)
