import re
from pathlib import Path

import pytest

from mexican_train.referee.replay.branch import Branch
from mexican_train.referee.replay.verdict import Verdict
from mexican_train.referee.transcripts.replay import Replay
from tests.replay.logs import digest_of, edited, path_of, stored
from tests.support import run, run_json

FAULTS, HUB = str(path_of("faults")), str(path_of("hub"))
BOTS = ("greedy", "random", "greedy")


def actions(text):
    return [
        line for line in re.findall(r"(?m)^\d+:\d+ .*", text) if not re.search("fault|forf", line)
    ]


def test_the_same_bots_play_the_same_game_from_the_middle():
    rules = ("--rules", "hub", "--rule", "set=9", "--rule", "rounds=3", "--time", "99+1")
    whole = run_json(*BOTS, *rules, "--on-fault", "forfeit", "--log", "old")
    again = run_json("--from", "old", "--at", "2:2", *BOTS, "--log", "new")
    assert again["digest"] == whole["digest"]
    result = run_json("replay", "new")
    assert (result["verified"], result["from"]) == (True, f"old at 2:2 digest {whole['digest']}")
    header = Replay.of_file("new").header
    assert (header.clock, header.on_fault) == ((99_000, 1000), "forfeit")
    rerun = run_json("replay", "new", "--seat", 1, "--bot", "random", "--movetime", 20000)["bot"]
    assert rerun["outcome"] == "same"
    assert rerun["same"] > 0


def test_another_move_is_made_and_faults_stay_behind():
    moment = next(each for each in Verdict(FAULTS).moments if each.place == "1:13")
    move = moment.round.legal_moves()[-1]
    assert moment.events[0].move != move
    start = ("--from", FAULTS, "--at", "1:13", "--move", move)
    result = run_json("play", *start, *BOTS, "--movetime", 20000, "--log", "new")
    assert result["faults"] == []
    old, text = actions(stored("faults")), Path("new").read_text()
    same = next(index for index, line in enumerate(old) if line.startswith("1:13 "))
    assert actions(text)[: same + 1] == [*old[:same], f"1:13 played 0 {move}"]
    assert f"from v1-faults.mtlog at 1:13 move {move} digest {digest_of(stored('faults'))}" in text
    assert "taken over from another game" in run("replay", "new").stdout


def test_an_aborted_game_goes_on_from_its_fault():
    run("--from", path_of("aborted"), "greedy", "greedy", "--movetime", 20000, "--log", "new")
    replay = Replay.of_file("new").run()
    assert replay.status == "verified"
    assert replay.asked[0][:4] == (1, 3, 1, 4)


def test_every_position_can_be_taken_over():
    verdict = Verdict(FAULTS)
    moments = verdict.moments
    for moment in [*moments[::7], *[each for each in moments if each.round.is_over]]:
        branch = Branch(FAULTS, moment.place, None)
        text = (
            branch.match(branch.header_for(verdict.match.header.players, None)).take_text().decode()
        )
        replay = Replay(text).run()
        assert replay.discrepancy is None
        assert replay.match.game.round.events == moment.round.events


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--at", "1:1", *BOTS), "--at and --move are for --from"),
        (("--from", HUB, "--at", "1", "greedy", "greedy"), "has 3 seats"),
        (("--from", HUB, "--seed", "x", *BOTS), "keeps the rules and the seed"),
        (("--from", HUB, "--at", "9:1", *BOTS), "no moves in round 9"),
        (("--from", HUB, "--at", "1:9", "--move", "12-12@m", *BOTS), "rule 6"),
        (("--from", HUB, *BOTS), "give the position"),
        (("--from", "forged", "--at", "1:1", *BOTS), "does not verify"),
        (("--from", "typed", "greedy", "greedy"), "typed game"),
    ],
)
def test_a_start_that_makes_no_game_is_refused_and_leaves_no_file(arguments, message):
    Path("forged").write_text(edited(stored("hub"), r"scores \d+", "scores 999")[0])
    Path("typed").write_text("hand A 1-0\nhand B 2-0\n")
    assert message in run("play", *arguments, status=2).stderr
    assert not list(Path().glob("*.mtlog"))
