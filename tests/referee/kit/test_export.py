"""`export` and `read_choices`."""

import gzip
import json
import sys
from pathlib import Path

import pytest

from mexican_train import builtin, make_rules, play, read_choices
from tests.support import command_line, run, run_json

HERE = Path(__file__).parent
SAMPLE = HERE / "samples/hub.mtlog"
ROOMY = ("--movetime", 20_000)


def exported(*paths, **options):
    return [json.loads(line) for line in run("export", *paths, **options).stdout.splitlines()]


def test_the_format_stays_as_it_is():
    assert run("export", SAMPLE).stdout == SAMPLE.with_suffix(".jsonl").read_text()


def test_the_library_gives_the_same_lines():
    lines = [choice.to_json() for choice in read_choices(SAMPLE)]
    assert lines == SAMPLE.with_suffix(".jsonl").read_text().splitlines()


@pytest.mark.parametrize("preset", ["classic", pytest.param("hub", marks=pytest.mark.slow)])
def test_the_choices_are_what_the_bots_saw_and_did(preset):
    rules = ("--rules", preset, "--rule", "announce=player", "--rule", "rounds=4")
    summary = run_json("random", "me=planner", *rules, *ROOMY, "--seed", 3, "--log", "game.mtlog")
    asked = []

    def spy(name):
        def bot(view, legal):
            asked.append((view, legal, builtin(name)(view, legal)))
            return asked[-1][2]

        return bot

    changes = {"announce": "player", "rounds": 4}
    result = play([spy("random"), spy("planner")], make_rules(2, preset, changes), seed=3)
    lines = exported("game.mtlog")
    for line, choice, (view, legal, move) in zip(
        lines, read_choices("game.mtlog"), asked, strict=True
    ):
        assert (choice.view.seed, choice.legal, choice.move) == (view.seed, legal, move)
        assert line["game"] == summary["digest"]
        assert line["player"] == ["random", "me"][view.seat]
        assert line["view"]["hand"] == [str(tile) for tile in view.hand]
        assert line["view"]["events"] == [str(event) for event in view.events]
        assert (line["legal"], line["choice"]) == ([str(each) for each in legal], str(move))
        assert line["outcome"]["score"] == result.rounds[view.round - 1].scores[view.seat]
        assert line["outcome"]["total"] == result.totals[view.seat]
        assert line["outcome"]["rank"] == result.ranks[view.seat]
    assert any(line["choice"] == "end" for line in lines) == (preset == "hub")


def test_a_view_shows_no_tile_that_another_seat_drew():
    draws = [
        (event.split(), line["view"]["seat"])
        for line in exported(SAMPLE)
        for event in line["view"]["events"]
        if event.startswith("drew")
    ]
    assert {(words[1] == str(seat), len(words)) for words, seat in draws} == {(True, 3), (False, 2)}


def test_the_fallbacks_moves_are_no_choices():
    cheat = command_line(sys.executable, HERE / "defective.py", "illegal")
    run(cheat, "greedy", "--rule", "rounds=2", *ROOMY, "--log", "game.mtlog")
    assert {line["player"] for line in exported("game.mtlog")} == {"greedy"}


def test_a_transcript_may_be_saved_in_other_ways():
    text = SAMPLE.read_text()
    Path("windows.mtlog").write_text(text, "utf-16", newline="\r\n")
    Path("packed.gz").write_bytes(gzip.compress(text.encode()))
    assert exported("windows.mtlog", "packed.gz", "-", input=text) == exported(SAMPLE) * 3


@pytest.mark.parametrize(
    ("change", "status", "message"),
    [
        (lambda text: text.replace("gameover totals ", "gameover totals 1"), 1, "does not verify"),
        pytest.param(lambda text: text[: len(text) // 2], 1, "unfinished", marks=pytest.mark.slow),
        pytest.param(lambda text: "hello", 2, "not a transcript", marks=pytest.mark.slow),
        pytest.param(None, 2, "no such file", marks=pytest.mark.slow),
    ],
)
def test_a_bad_file_is_left_out_and_the_rest_are_exported(change, status, message):
    if change:
        Path("bad.mtlog").write_text(change(SAMPLE.read_text()))
    done = run("export", "bad.mtlog", SAMPLE, status=status)
    assert done.stdout == SAMPLE.with_suffix(".jsonl").read_text()
    assert "bad.mtlog" in done.stderr
    assert message in done.stderr
    with pytest.raises(ValueError, match=f"bad.mtlog.*{message}"):
        read_choices("bad.mtlog")
