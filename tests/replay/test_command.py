import gzip
import json
import re
from pathlib import Path

import pytest

from mexican_train.engine.errors import InputError
from mexican_train.protocol.parser import parse_command
from mexican_train.referee.replay.verdict import Verdict
from mexican_train.referee.reports.position_report import report
from mexican_train.referee.transcripts.moments import find_moment
from tests.replay.logs import bot, digest_of, edited, path_of, resealed, seal_of, stored
from tests.support import run, run_json

FAULTS, ABORTED, HUB = (str(path_of(name)) for name in ("faults", "aborted", "hub"))
SMALL = ("--rule", "set=6", "--rule", "rounds=2", "--seed", "s", "--movetime", "20000")


def test_replay_gives_the_json_of_play():
    played = run_json("greedy", "random", *SMALL, "--log", "game")
    replayed = run_json("replay", "game", "--receipt", played["digest"].upper())
    assert replayed.items() >= (played | {"verified": True, "matches": {"receipt": True}}).items()


def test_hashes_may_be_given_in_the_lines_that_they_came_in():
    text = stored("faults")
    commit = re.search("commit .*", text)[0]
    receipt = f"gameover totals 7,44,44 ranks 2,1,3 digest {digest_of(text)}"
    given = ("--receipt", receipt, "--commit", f"newgame seat 0 {commit}", "--seal", seal_of(text))
    assert run("replay", FAULTS, *given).stdout.count("matches") == 3
    assert run("replay", HUB, *given, status=1).stdout.count("does not match") == 3


def test_a_failure_shows_the_line_the_position_and_the_rule():
    text, line = edited(stored("aborted"), "1:3 played 0 1-3@0", "1:3 played 0 4-4@0 \x1b[2J")
    Path("game").write_text(text)
    output = run("replay", "game", status=1).stdout
    assert f"failed, line {line}, at 1:3: greedy's train ends in 1" in output
    assert "(rule 7: Ends must match)" in output
    assert "greedy  holds 4-4 4-0 3-1" in output
    assert "\x1b" not in output


def test_several_files_give_one_object_and_the_worst_status():
    Path("cut").write_text(stored("hub")[:3000])
    Path("header").write_text(stored("hub").replace("set 12", "set 11"))
    Path("junk").write_text("Dear all,\n")
    result = run_json("replay", HUB, "cut", "header", ABORTED, "junk", status=2)
    assert result["verified"] is False
    statuses = [(log["status"], log["verified"]) for log in result["logs"]]
    others = ["unfinished", "failed", "aborted", "error"]
    assert statuses == [("verified", True), *[(status, False) for status in others]]
    lines = run("replay", ABORTED, "cut", status=1).stdout.splitlines()
    assert len(lines) == 2
    assert lines[1].startswith("cut: unfinished, cut short after line")
    run("replay", HUB, ABORTED, status=3)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0", "line 1: this is not a transcript"),
        (b"\nmtlog 3\nanything", "line 2: this is format version 3"),
        (stored("hub").split("on-fault strikes\n")[1].encode(), "is an excerpt"),
        (b"mtlog 1\n" + b"~" * 2**21, "line 2: a line has at most"),
        (None, "larger than the limit of 128 MiB"),
    ],
    ids=["empty", "binary", "newer", "headless", "long", "large"],
)
def test_what_is_no_game_is_refused(content, message):
    Path("game").write_bytes(gzip.compress(b"\n" * (1 << 20)) * 129 if content is None else content)
    with pytest.raises(InputError, match=message):
        Verdict("game")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--wire", "needs a seat"),
        ("--wire --seat 3", "a seat from 0 to 2"),
        ("--wire --seat 0 --json", "not both"),
        ("--faults --at 1:1", "not both"),
        ("--seat 0", "--seat goes with"),
        ("--movetime 5", "is for --bot"),
        ("--why 1-1@m", "needs a position"),
        ("--at 1:1 --why 1-x", "is not a move"),
        ("--receipt abc", "64 hexadecimal digits"),
        ("--rules hub", "holds its own rules"),
        ("--step", "needs a terminal"),
        ("--at 1:1 second", "give one LOG"),
    ],
)
def test_bad_usage_names_the_cause(arguments, message):
    done = run("replay", FAULTS, *arguments.split(), status=2)
    assert message in done.stderr
    assert done.stdout == ""


@pytest.mark.parametrize(
    ("place", "message"),
    [
        ("x", "ROUND:TURN"),
        ("3:1", "no moves in round 3"),
        ("1:99", "no turn 99"),
        ("1:4.9", "no action 9"),
    ],
)
def test_a_position_that_is_not_there_is_refused(place, message):
    with pytest.raises(InputError, match=message):
        find_moment(Verdict(FAULTS).moments, place)


@pytest.mark.parametrize("path", [FAULTS, HUB])
def test_the_positions_hold_every_action_of_the_file_and_each_has_its_own_name(path):
    verdict = Verdict(path)
    moments = verdict.moments
    assert [find_moment(moments, moment.place) for moment in moments] == list(range(len(moments)))
    told = [
        f"{moment.round.round}:{moment.round.turn} {event}"
        for moment in moments
        for event in moment.events
        if event.kind != "start"
    ]
    pattern = r"(?m)^\d+:\d+ (?:played|drew|passed|marked|unmarked|lasttile|ended) .*"
    assert told == re.findall(pattern, verdict.replay.text)
    assert [each.fault for each in moments if each.fault] == verdict.match.faults


def test_a_seats_view_is_what_it_was_sent_and_shows_no_hidden_tile():
    verdict = Verdict(HUB)
    sent = iter(piece for piece in verdict.replay.wire[1] if b"\ngo id" in piece)
    for index, moment in enumerate(verdict.moments):
        lines, values = report(verdict, index, 1, None)
        position, round = values["position"], moment.round
        if moment.asked and moment.asked[0].seat == 1:
            *_, line, go = next(sent).splitlines()
            view = parse_command(line, 3, round.rules)
            assert position["hands"] == [None, list(map(str, view.hand)), None]
            assert position["legal"] == go.decode().split("legal ")[1].split()
        if not round.is_over and round.to_move != 1:
            shown = re.findall(
                r"(?<![\d:])\d+-\d+(?![\d@])", " ".join(lines[1:]) + json.dumps(values)
            )
            after = next(each for each in verdict.moments[index + 1 :] if each.action == 1)
            hidden = {str(tile) for tile in after.round.view(1).unseen}
            assert not hidden & set(shown)


def test_why_cites_the_rule_and_finds_the_later_tile_of_a_turn():
    classic = path_of("classic")
    result = run_json("replay", classic, "--at", "3:17.2", "--why", "7|3@2")
    assert (result["why"]["legal"], result["why"]["rule"]) == (False, 14)
    assert (result["position"]["owed"], result["position"]["legal"]) == ("m", ["0-9@m", "0-8@m"])
    moments = Verdict(HUB).moments
    drew = next(
        index
        for index, each in enumerate(moments)
        if each.round.turn and each.action == 1 and each.events and each.events[0].tile
        if moments[index + 1].events[0].move
    )
    move, place = moments[drew + 1].events[0].move, moments[drew].place
    lines = run("replay", HUB, "--at", place, "--why", move).stdout.splitlines()
    assert lines[-2].startswith(f"At {place}, {move} is not legal")
    assert lines[-1].startswith(f"At {place}.2, {move} is legal")


def test_faults_come_with_their_evidence_and_times():
    output = run("replay", FAULTS, "--faults").stdout
    kinds = re.findall(r"Fault \((\w+)\)", output)
    assert kinds == ["exit", "exit", "illegal", "timeout", "unreadable"]
    assert "stderr: out of \\x1b[31mcheese" in output
    assert re.search(
        r"sent:   go id 3 movetime 300 .*\n.*\n  time:   took 35\d\.\d+ of 300", output
    )
    assert "once in seat 2 forfeited: it could not be restarted" in output
    times = run_json("replay", FAULTS, "--times", "--seat", 0)["times"]
    assert [row["fault"] for row in times] == [None, "illegal", "timeout", None, "unreadable"]
    assert times[2]["took"] > times[2]["limit"] == 300_000


@pytest.mark.slow
def test_wire_is_what_the_bot_read_and_a_rerun_reads_the_same():
    first, again = Path("first").resolve(), Path("again").resolve()
    seats = ("greedy", "b=" + bot(f"tee:{first}", "exit:2", "illegal:4"))
    run(*seats, *SMALL[:-2], "--time", "99+1", "--option", "b:Depth=2", "--log", "game")
    wire = run("replay", "game", "--seat", 1, "--wire", text=False).stdout
    assert wire == first.read_bytes()
    assert wire.count(b"mti 1\n") == 2
    result = run_json("replay", "game", "--seat", 1, "--bot", bot(f"tee:{again}"))["bot"]
    assert (result["outcome"], result["recovered"]) == ("same", 2)
    assert again.read_bytes() == wire


def test_a_rerun_shows_the_first_difference_or_the_same_crash():
    def rerun(*misdeeds, status=1):
        return run(
            "replay",
            FAULTS,
            "--seat",
            1,
            "--movetime",
            20000,
            "--bot",
            bot(*misdeeds),
            status=status,
        )

    assert "makes the same fault again at 1:2.2, after 1 equal choice." in rerun("exit:2").stdout
    assert "makes a new fault at 1:2," in rerun("illegal:1").stdout
    output = rerun("first:1").stdout
    assert "first differs at 1:2, after 0 equal choices" in output
    assert "info:     string weighing" in output
    assert "did not start" in rerun(f"once:{FAULTS}", status=2).stderr


def test_replay_runs_no_command_from_the_file():
    text, _ = edited(stored("aborted"), "~ bot 0 greedy", "~ bot 0 touch ran")
    Path("game").write_text(resealed(text))
    assert (
        "makes the same 2 choices" in run("replay", "game", "--seat", 0, "--bot", "greedy").stdout
    )
    assert not Path("ran").exists()
