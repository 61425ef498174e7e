import gzip
import os
from pathlib import Path

import pytest

from tests.page.games import TYPED, data_of, steps_of, transcript
from tests.support import WINDOWS, run


@pytest.fixture(autouse=True)
def log(scratch_directory):
    path = Path("final.mtlog")
    path.write_text(transcript(), "utf-8", newline="\n")
    return path


def test_a_game_that_was_just_played():
    run("greedy", "random", "--rule", "rounds=1", "--log", "new.mtlog")
    done = run("view", "new.mtlog")
    assert (done.stdout, done.stderr) == ("Wrote new.html; open it in a browser.\n", "")
    assert "✓ Verified" in Path("new.html").read_text("utf-8")


def test_files_as_people_keep_them_give_the_same_page(log):
    saved = log.read_text("utf-8").replace("\n", " \r\n").rstrip().encode("utf-16")
    Path("saved.mtlog.gz").write_bytes(gzip.compress(saved))
    run("view", "saved.mtlog.gz")
    piped = run("view", "-", "-o", "-", input=log.read_bytes(), text=False)
    assert Path("saved.html").read_bytes() == piped.stdout


def test_only_a_page_is_replaced_unasked(log):
    page = Path("final.html")
    page.write_text("<!DOCTYPE html>\nmy own", "utf-8", newline="\n")
    assert "add --overwrite" in run("view", log, status=2).stderr
    assert page.read_text("utf-8").endswith("my own")
    run("view", log, "--overwrite")
    page.chmod(0o600)
    mode = page.stat().st_mode
    log.write_text(transcript(seed="another"), "utf-8", newline="\n")
    run("view", log)
    assert "<dd>another</dd>" in page.read_text("utf-8")
    assert page.stat().st_mode == mode
    assert sorted(os.listdir()) == ["final.html", "final.mtlog"]


def test_the_transcript_is_never_replaced(log):
    os.link(log, "link") if WINDOWS else os.symlink(log, "link")
    assert "transcript itself" in run("view", log, "-o", "link", "--overwrite", status=2).stderr
    assert log.read_text("utf-8") == transcript()


@pytest.mark.parametrize(
    ("text", "status", "words"),
    [
        (lambda: transcript()[:3000], 1, "This transcript is unfinished"),
        (lambda: transcript().replace("bot1", "bot9"), 1, "This transcript does not verify"),
        (lambda: transcript(faulty=1, on_fault="abort"), 3, "This game was aborted"),
    ],
)
def test_a_game_that_is_not_whole_gets_a_page_that_says_so(log, text, status, words):
    log.write_text(text(), "utf-8", newline="\n")
    assert (
        run("view", log, status=status).stderr
        == run("replay", log, log, status=status).stdout.splitlines(True)[0]
    )
    html = Path("final.html").read_text("utf-8")
    assert f"<strong>{words}.</strong>" in html
    assert "Verified" not in html


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["missing.mtlog"], "cannot read missing.mtlog"),
        (["-"], "line 1"),
        (["final.mtlog", "-o", "nowhere/game.html"], "cannot write nowhere/game.html"),
        (["final.mtlog", "-o", "."], "is a directory"),
    ],
)
def test_bad_input_writes_nothing(arguments, words):
    assert words in run("view", *arguments, status=2, input="Dear Sam,\n").stderr
    assert os.listdir() == ["final.mtlog"]


def test_a_damaged_header_gives_no_page(log):
    log.write_text(transcript()[:60], "utf-8", newline="\n")
    assert "no page was written" in run("view", log, status=1).stderr
    assert os.listdir() == ["final.mtlog"]


def test_a_typed_game():
    html = run("view", "-", "-o", "-", input=TYPED).stdout
    assert "Legal as typed" in html
    assert "<dt>seed" not in html
    assert [step[3:5] for step in steps_of(html)] == [
        ("dealt", ""),
        ("start", ""),
        ("played", "4-1@0"),
        ("drew", "2-0"),
        ("passed", ""),
        ("played", "1-1@0"),
        ("played", "1-2@0"),
        ("scored", ""),
    ]
    assert data_of(html)["rounds"][0]["result"]["scores"] == [0, 28]


def test_a_typed_game_is_judged_under_the_rules_given():
    done = run("view", "-", "-o", "-", "--rule", "engine=dealt", input=TYPED, status=1)
    assert "This typed game does not verify" in done.stdout
