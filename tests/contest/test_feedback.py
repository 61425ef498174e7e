import json
import os
import random
import re
import shutil
from pathlib import Path
from urllib.parse import unquote

import pytest

from mexican_train.bots.champion import player
from mexican_train.referee.common.local_paths import without_folders
from mexican_train.referee.competitions.figures.feedback import differences
from mexican_train.referee.competitions.figures.play_style import PlayStyle
from mexican_train.referee.results.records import EntryRecord
from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.viewer.site import file_name
from tests.contest.bots import write_bot
from tests.contest.commands import QUICK, call, call_json, refusal, sql
from tests.contest.test_report import Page

SAMPLES = Path(__file__).parent / "samples"
TRACE = 'File "/srv/Kim Lee/class/flaky.py", line 3'
FAILURE = {"reason": "exited", "exchange": ["> mti"], "stderr": [TRACE], "fix": "Answer it."}
CHECK = {
    "error": None,
    "passed": False,
    "date": "2026-01-02",
    "checks": [{"name": "handshake", "failure": FAILURE, "advice": []}],
}


@pytest.fixture(autouse=True)
def quick_coach(monkeypatch):
    monkeypatch.setattr(player, "DEFAULT_NODES", 16)


@pytest.fixture
def summary():
    """The bot `7` has a name that could be taken for a seat."""
    fail = f"[ $((games % 3)) = 0 ] && echo '{TRACE}' >&2 && exit 1"
    bots = ["planner", f"7={write_bot('first')}", write_bot("flaky", on_go=fail)]
    summary = call_json("tournament", *bots, "--games", 6, "--jobs", 1, "--rule", "set=9", *QUICK)
    with ResultsFile("t.db", write=True) as results:
        results.set_fact("entries", {"flaky": EntryRecord("Flo <i>", CHECK)})
    return summary


def test_a_bot_gets_its_author_check_and_every_fault(summary):
    found = call_json("results", "t.db", "--bot", " FLAKY", "--choices", 0)
    assert (found["author"], found["check"]) == ("Flo <i>", CHECK)
    assert found["standing"] in summary["standings"]
    assert [(each["game"], each["kind"]) for each in found["faults"]] == [(3, "exit"), (5, "exit")]
    assert all(each["stderr"] == [TRACE] and each["sent"] for each in found["faults"])
    assert [game["game"] for game in found["games"]] == [1, 2, 3, 4, 5, 6]
    assert found["coverage"] is None
    text = call("results", "t.db", "--bot", "flaky", "--choices", 0).stdout
    assert text.startswith("flaky, by Flo <i>\n")
    assert "It failed its check (2026-01-02).\nhandshake: it exited." in text
    assert "It had 2 faults in 2 of its 6 games, and forfeited 0." in text
    assert (text.count(f"stderr: {TRACE}"), text.count("stderr: as in game ")) == (1, 1)
    assert "give one of" in refusal("results", "t.db", "--bot", "nobody")
    assert "ask for one thing" in refusal("results", "t.db", "--bot", "flaky", "--list")


def test_head_to_head_counts_are_those_of_the_games(summary):
    games = call_json("results", "t.db", "--list")["list"]
    ranks = [{each["name"]: each["rank"] for each in game["players"]} for game in games]
    for name, met in summary["head_to_head"].items():
        assert len(met) == 2
        for other, counts in met.items():
            assert counts == {
                "ahead": sum(each[name] < each[other] for each in ranks),
                "behind": sum(each[name] > each[other] for each in ranks),
                "tied": sum(each[name] == each[other] for each in ranks),
            }


@pytest.mark.slow
def test_the_standings_say_which_neighbours_are_told_apart():
    bots = ["a=greedy", "b=greedy", write_bot("gone", on_go="exit")]
    summary = call_json("tournament", *bots, "--games", 36, "--jobs", 1, "--rule", "set=9", *QUICK)
    twins, last = summary["gaps"]
    assert (twins["told_apart"], last["told_apart"], last["behind"]) == (False, True, "gone")
    assert twins["interval"][0] < 0 < last["interval"][0]
    text = call("results", "t.db").stdout
    assert re.findall(r" over (\w+) .* (yes|no)\n", text) == [
        (twins["behind"], "no"),
        ("gone", "yes"),
    ]
    call("results", "t.db", "--html", "r.html", "--pages", 0, "--choices", 0)
    assert sum(found.get("class") == "apart" for _, found in Page("r.html").tags) == 1


@pytest.mark.slow
def test_void_games_are_listed_but_not_judged(summary):
    for game in (1, 2, 3, 4, 5):
        call("contest", "void", "t.db", game, "--reason", "test")
    found = call_json("results", "t.db", "--bot", "7")
    assert [game["counts"] for game in found["games"]] == [False] * 5 + [True]
    assert (found["coverage"]["games"], found["coverage"]["out_of"]) == ([6], 1)
    assert {each["name"] for each in found["costliest"]} <= {"7"}


@pytest.mark.slow
def test_the_site_is_fit_to_publish(summary):
    os.mkdir("site")
    db, report = map(os.path.abspath, ("t.db", "site/index.html"))
    call("results", db, "--html", report, "--choices", 1)
    moved = Path(shutil.move("site", "elsewhere"))
    pages = list(moved.rglob("*.html"))
    assert len(pages) == 1 + 3 + 6
    for path in pages:
        text = path.read_text("utf-8")
        assert os.getcwd() not in text
        assert "Kim Lee" not in text
        for link in Page(path).values("a", "href"):
            assert (path.parent / unquote(link.partition("#")[0] or path.name)).is_file()
    flaky = Page(moved / "index-bots" / file_name("flaky"))
    assert "flaky, by Flo <i>" in flaky.words
    assert "".join(flaky.words).count('File "…/flaky.py", line 3') == 2
    assert "stderr: as in game 3" in "".join(flaky.words)
    assert "flaky.py" in (moved / "index-games/3.html").read_text("utf-8")
    # More games may yet be played from this seed.
    assert "s" not in Page(moved / "index.html").words


def test_an_entrants_page_replaces_only_its_own_kind(summary):
    os.mkdir("r-bots")
    Path("r-bots", file_name("flaky")).write_text("mine")
    assert "that it did not write" in refusal("results", "t.db", "--html", "r.html", "--choices", 0)


def test_a_fault_is_not_reported_from_a_game_that_does_not_verify(summary):
    sql("t.db", "UPDATE games SET faults = '[1,1,1]' WHERE id = 1")
    assert "game 1" in refusal("results", "t.db", "--bot", "planner", "--choices", 0)


def test_a_file_of_the_first_release_gives_feedback():
    shutil.copy(SAMPLES / "v1/cup.db", "cup.db")
    found = call_json("results", "cup.db", "--bot", "ann", "--choices", 0)
    stored = json.loads((SAMPLES / "v1/standings.json").read_text("utf-8"))
    assert found["standing"]["place"] == next(
        row["place"] for row in stored if row["name"] == "ann"
    )
    assert (found["check"], len(found["play"])) == (None, 5)


def test_every_name_gets_a_file_of_its_own():
    names = [
        "ann",
        "Ann",
        "ann@2",
        "ann-2",
        "../ann",
        "con",
        "é",
        "è",
        "\udcff",
        "x" * 300,
        "x" * 301,
    ]
    files = {file_name(name) for name in names}
    assert len(files) == len(names)
    assert all(re.fullmatch(r"[a-z0-9][a-z0-9-]{,60}\.html", each) for each in files)


@pytest.mark.parametrize(
    ("text", "public"),
    [
        ("/home/kim/My Class/ann/bot.sh: line 3: x", "…/bot.sh: line 3: x"),
        ("at go (file:///home/kim/bot.js:3:1)", "at go (…/bot.js:3:1)"),
        ("PATH=/opt/a/bin:/srv/b/bin", "PATH=…/bin:…/bin"),
        (r"\x1b[1m/srv/kim/a.c\n/srv/kim/b.c -I/srv/kim/c", r"\x1b[1m…/a.c\n…/b.c -I…/c"),
        ("no /srv/kim/a, nor ~/class/b", "no …/a, nor …/b"),
        (r'File "C:\Users\Kim Lee\class\bot.py", line 3', 'File "…/bot.py", line 3'),
        (r"No such file: 'd:\\class\\ann\\w.bin'", "No such file: '…/w.bin'"),
        (r"\\server\share\kim\a.c, \\?\C:\kim\b.c -IC:/kim/c", "…/a.c, …/b.c -I…/c"),
        ("at go (file:///C:/Users/kim/bot.js:3:1)", "at go (…/bot.js:3:1)"),
        (r"got 'a\nb\n' from src\main.rs", None),
        ("3/4 of src/main.rs; https://example.org/a/b", None),
        ("hands 1-2,3-4/-/5-6", None),
    ],
)
def test_folders_are_left_out(text, public):
    assert without_folders(text) == (public or text)


@pytest.mark.parametrize("home", ["/home/o'kim", r"C:\Users\o'kim"])
def test_the_home_folder_is_left_out_even_at_the_end_of_a_path(monkeypatch, home):
    monkeypatch.setenv("HOME", home)
    monkeypatch.setenv("USERPROFILE", home)
    assert without_folders(f"cd {home}: denied") == "cd …/: denied"


def test_the_interval_for_a_difference_in_play_allows_for_shared_tables():
    """Of two equal bots at one table, one goes out exactly when the other does not."""
    rng, hits = random.Random(1), 0
    for _ in range(400):
        outs = [rng.randint(0, 13) for _ in range(30)]
        own = {game: PlayStyle(1, out) for game, out in enumerate(outs)}
        leader = {game: PlayStyle(1, 13 - out) for game, out in enumerate(outs)}
        low, high = differences(own, [leader])[0].interval
        hits += low <= 0 <= high
    assert 0.93 <= hits / 400 <= 0.985
