"""A fault that needs a process's earlier games is repeated from the results file."""

import re
import shutil
from pathlib import Path

import pytest

from mexican_train.referee.results.logs import games_of
from mexican_train.referee.system.shell import split
from tests.contest.commands import QUICK, call, call_json, refusal, sql
from tests.misbehaving import HONEST
from tests.support import ROOT

#: It dies at the question `id` of its game `fatal`, and copies its input to the file `heard`.
FORGETFUL = """\
$| = 1;
my ($fatal, $id, $games) = (@ARGV, 0);
open my $heard, ">>", "heard-$$";
while (<STDIN>) {
    syswrite $heard, $_;
    print "mtiok\\n" if /^mti/;
    print "readyok\\n" if /^isready/;
    $games++ if /^newgame/;
    next unless /^go id (\\d+).* legal (\\S+)/;
    die "table overflow" if $games == $fatal && $1 == $id;
    print "bestmove $2 id $1\\n";
}
"""
FOURTH = "ann=perl forgetful.pl 4 2"


@pytest.fixture(autouse=True)
def forgetful():
    Path("forgetful.pl").write_text(FORGETFUL)


def play(*more, games=4):
    return call("tournament", FOURTH, HONEST, "--games", games, "--jobs", 1, *QUICK, *more).stdout


def the_fault(game):
    [fault] = call_json("replay", "t.db", "--game", game)["faults"]
    return fault


def rerun(log, fault, bot, status):
    arguments = ("replay", *log, "--seat", fault["seat"], "--bot", bot)
    return call(*arguments, status=status).stdout, call_json(*arguments, status=status)["bot"]


def inputs():
    """What each process has read since the last call."""
    files = list(Path().glob("heard-*"))
    texts = {path.read_text() for path in files}
    for path in files:
        path.unlink()
    return texts


@pytest.mark.slow
@pytest.mark.parametrize("game", [4, 7])
def test_the_fault_counts_the_games_and_is_repeated_with_the_same_input(game):
    """The process that dies in game 7 began in the middle of game 4."""
    output = play(games=7)
    assert "its process had played 3 games before" in output
    fault, before = the_fault(game), inputs()
    assert fault["earlier_games"] == 3
    text, result = rerun(("t.db", "--game", game), fault, FOURTH, 1)
    assert "ann makes the same fault again" in text
    assert "stderr: table overflow" in text
    assert (result["outcome"], result["earlier_games"], result["ended_in"]) == ("fault", 3, None)
    [again] = inputs()
    assert again in before
    assert again.count("newgame") == 4


def test_the_report_gives_a_command_that_repeats_the_fault():
    words = split(re.search(r"mt-referee (replay .* --bot .*)", play())[1])
    assert "the same fault again" in call(*words, status=1).stdout


@pytest.mark.slow
def test_a_mended_bot_passes_and_one_that_dies_sooner_is_caught_there():
    play()
    log, fault = ("t.db", "--game", 4), the_fault(4)
    text, result = rerun(log, fault, "perl forgetful.pl 0 0", 0)
    assert "does not repeat" in text
    assert "the same" not in text
    assert (result["outcome"], result["recovered"]) == ("same", 1)
    text, result = rerun(log, fault, "perl forgetful.pl 2 1", 1)
    assert "no further than game 2" in text
    assert (result["outcome"], result["earlier_games"], result["ended_in"]) == ("fault", 1, 2)


def test_without_the_earlier_games_nothing_is_claimed():
    play()
    fault = the_fault(4)
    call("results", "t.db", "--game", 4, "-o", "four.mtlog")
    sql("t.db", "UPDATE games SET id = 99 WHERE id = 2")
    for log in (["four.mtlog"], ["t.db", "--game", 4]):
        text, result = rerun(log, fault, FOURTH, 1)
        assert "Inconclusive" in text
        assert "the same" not in text
        assert (result["outcome"], result["earlier_games"]) == ("inconclusive", None)


def test_an_earlier_game_that_a_ruling_set_aside_is_still_found():
    play()
    call("contest", "rerun", "t.db", 2, "--reason", "again")
    play()
    assert rerun(("t.db", "--game", 4), the_fault(4), FOURTH, 1)[1]["outcome"] == "fault"


def test_fresh_processes_never_reach_their_fourth_game():
    assert "fault of" not in play("--fresh")
    assert [text.count("newgame") for text in inputs() if "newgame" in text] == [1] * 4


def test_a_results_file_of_the_first_release_is_read_by_game():
    shutil.copy(ROOT / "tests/contest/samples/v1/cup.db", "t.db")
    listed = call_json("results", "t.db", "--list")["list"]
    assert call_json("replay", "t.db", "--game", 2)["digest"] == listed[1]["digest"]
    assert [game.game for game in games_of("t.db")] == [game["game"] for game in listed]
    assert "has no game 9999" in refusal("replay", "t.db", "--game", 9999)
    assert "--game N" in refusal("replay", "t.db", "--faults")
    assert "is not one" in refusal("replay", "forgetful.pl", "--game", 1)
