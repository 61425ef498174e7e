"""What a fingerprint covers, and that no result is ever of two programs."""

import json
import os
import shutil
import time
from pathlib import Path

import pytest

from mexican_train.referee.results.results_file import ResultsFile
from tests.contest.commands import call, call_json, refusal, sql, unnamed_files
from tests.programs.bots import (
    PYTHON,
    SHORT,
    entrant,
    played,
    posix,
    python,
    shell,
    strategy,
    write,
)
from tests.support import run

SAMPLE = Path(__file__).parent / "samples" / "v1"
EVENT = (*SHORT, "--jobs", 1, "--games", 2, "--players", 2)


@pytest.mark.parametrize(
    ("bot", "files", "covered"),
    [
        (
            "bot.py",
            {"bot.py": "import os, a as b\nfrom p.q import r", "a.py": "import c", "c.py": ""}
            | {"p/__init__.py": "", "p/q.py": "", "rival.py": "", "os/x.py": ""},
            "a.py bot.py c.py p/__init__.py p/q.py",
        ),
        (
            "b/bot.py",
            {"b/bot.py": "sys.path.insert(0, '../lib')\nimport a", "lib/a.py": "", "lib/z.py": ""},
            "../lib/a.py bot.py",
        ),
        ("bot.py", {"bot.py": "importlib.import_module('a')", "a.py": ""}, "a.py bot.py"),
        ("python3 -m a --x", {"a.py": "import b", "b.py": "", "c.py": ""}, "a.py b.py"),
        (
            "bot.py",
            {"bot.py": "W = here / 'w.json'\nx = json.loads(W.read_text())", "w.json": ""},
            "bot.py w.json",
        ),
        (
            "bot.py",
            {"bot.py": "M = 'm.json'\nx = load(open(M))\ndump(x, open(M, 'w'))", "m.json": ""},
            "bot.py m.json",
        ),
        (
            "bot.py",
            {"bot.py": "Store('m.json')\nopen('a.log')", "m.json": "", "a.log": ""},
            "bot.py m.json",
        ),
        posix(
            "sh a.sh",
            {"a.sh": '. "$here/b.sh"\necho x >> diary.txt\nnode c.js', "b.sh": "", "diary.txt": ""}
            | {"c.js": "const d = require('./lib/d')", "lib/d.js": ""},
            "a.sh b.sh c.js diary.txt lib/d.js",
        ),
        posix(
            "./a --weights w.bin --log x.txt",
            {"a": "#!/bin/sh", "w.bin": "", "x.txt": ""},
            "a w.bin x.txt",
        ),
        posix("nice -n 5 ./a", {"a": "#!/bin/sh"}, "a"),
        posix("sh -c './a 2> x.txt'", {"a": "#!/bin/sh", "x.txt": ""}, "a x.txt"),
        posix(
            "W=w.bin ./a --book=b", {"a": "#!/bin/sh", "w.bin": "", "b": "", "c": ""}, "a b w.bin"
        ),
        posix("nice ./a", {"a": b"#!\0w.bin\0a.c\0", "w.bin": "", "a.c": ""}, "a w.bin"),
        ("bot.py", {"bot.py": "open(f'{n}.npy')", "w/1.npy": "", "a.txt": ""}, "bot.py w/1.npy"),
        *[
            ("bot.py", {"bot.py": line, name: ""}, f"bot.py {name}")
            for name, line in [
                ("weights.json", 'json.load(open("weights.json"))  # saved by train.py'),
                ("weights.json", 'json.load(open("weights.json", mode="r"))'),
                ("saved/model.pt", 'torch.load("saved/model.pt")'),
                ("policy.onnx", 'InferenceSession("policy.onnx")'),
            ]
        ],
        posix("make -s run", {"Makefile": "", "src/a.c": "", "a.o": ""}, "Makefile src/a.c"),
    ],
)
def test_a_fingerprint_covers_what_the_code_names_wherever_it_lies(
    bot, files, covered, monkeypatch
):
    write(files, "here")
    write(files, "far/there")
    monkeypatch.chdir("here")
    found = entrant(bot)
    assert " ".join(sorted(found.files())) == covered
    monkeypatch.chdir("../far/there")
    assert entrant(bot).fingerprint == found.fingerprint


def test_the_home_folder_is_never_listed(monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, os.getcwd())
    write({"bot.py": PYTHON, "strategy.py": strategy(1), "photos/a.py": ""})
    for name in ("scandir", "listdir"):
        monkeypatch.setattr(os, name, lambda *_: pytest.fail("a folder was listed"))
    assert sorted(entrant("./bot.py").files()) == ["bot.py", "strategy.py"]


@pytest.mark.parametrize("command", ["compare", "tournament"])
@pytest.mark.parametrize("bot", ["b/bot.py", "b"])
def test_an_edit_between_runs_is_named_and_a_stored_result_says_so(command, bot):
    write({"bot.py": PYTHON, "strategy.py": strategy(1)}, "b")
    event = (command, bot, "greedy", *EVENT, "--db", "b/d.db")
    assert "stored" not in call(*event).stderr
    assert "this result is a stored one" in call(*event).stderr
    write({"strategy.py": strategy(2)}, "b")
    assert "have changed (strategy.py)" in refusal(*event)


@pytest.mark.parametrize("command", ["compare", "tournament"])
@pytest.mark.parametrize("edited", ["bot.py", "strategy.py"])
def test_without_db_an_edit_starts_afresh_and_says_why(command, edited):
    files = {"bot.py": PYTHON, "strategy.py": strategy(1)}
    write(files)
    event = (command, "bot.py", "greedy", *EVENT)
    call(*event)
    (first,) = unnamed_files()
    sql(first, "DELETE FROM facts WHERE key = 'outcome'")
    sql(first, "DELETE FROM games WHERE id = 2")
    sql(first, "DELETE FROM transcripts WHERE row NOT IN (SELECT row FROM games)")
    write({edited: files[edited] + "# better\n"})
    said = call(*event).stderr
    assert f"Starting afresh, not from {first}: the files of bot have changed ({edited})" in said
    assert sql(first, "SELECT count(*) FROM games") == [(1,)]
    write(files)
    assert f"Resuming {first}" in call(*event).stderr


@pytest.mark.posix
@pytest.mark.parametrize("jobs", [1, 2])
def test_a_file_that_is_replaced_in_mid_run_stops_the_run(jobs):
    swap = "games=$((games + 1)); [ $games = 2 ] && cp next new && mv new $(cat victim)"
    write({"a.sh": shell("a", swap), "b.sh": shell("first"), "next": shell("second")})
    # The name is kept out of a.sh, whose fingerprint would then cover the file too.
    Path("victim").write_text("b.sh")
    event = ("tournament", "a.sh", "b.sh", *SHORT, "--games", 9, "--jobs", jobs, "--db", "t.db")
    assert "the files of b changed during play (b.sh)" in run(*event, status=2).stderr
    with ResultsFile("t.db") as results:
        assert 0 < results.count() < 9
        assert not any(b"second" in results.transcript(game.id) for game in results.games())


@pytest.mark.posix
def test_a_restart_and_a_resume_take_only_the_program_that_began_the_game():
    first = shell("first", on_go="[ -e next ] && mv next $0 && exit")
    write({"b.sh": first, "next": shell("second")})
    errors = run("b.sh", "greedy", *SHORT, "--seed", 1, "--log", "g", status=2).stderr
    assert "changed during play (b.sh)" in errors
    assert "mt-referee resume g" in errors
    for bots in ([], ["b.sh", "greedy"], ["random", "greedy"]):
        assert "mt-referee play --from g" in run("resume", "g", *bots, status=2).stderr
    write({"b.sh": first})
    run("resume", "g")
    text = Path("g").read_text()
    assert "second" not in text
    assert f"~ tag program-0 sh b.sh\n~ tag fingerprint-0 {entrant('b.sh').fingerprint}\n" in text


def test_an_edit_that_python_would_miss_is_played(monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    for version in "12":
        write({"bot.py": PYTHON, "strategy.py": strategy(version)})
        os.utime("strategy.py", (1e9, 1e9))
        assert played("bot.py")[0] == version


@pytest.mark.posix
def test_another_program_on_path_is_another_bot(monkeypatch):
    write({"one/player": shell("one"), "two/player": shell("two")})
    event = ("compare", "player --fast", "greedy", *EVENT, "--db", "d.db")
    monkeypatch.setenv("PATH", os.path.abspath("one"), prepend=os.pathsep)
    call(*event)
    monkeypatch.setenv("PATH", os.path.abspath("two"), prepend=os.pathsep)
    assert "have changed (player)" in refusal(*event)


@pytest.mark.posix
@pytest.mark.parametrize("bot", ["b/bot.sh", "b"])
def test_a_bot_that_writes_beside_itself_resumes(bot):
    notes = "cat memo.json > /dev/null; echo $$ >> memo.json; echo $$ >> bot.log; touch new$$"
    write({"bot.sh": shell("b", notes), "memo.json": ""}, "b")
    event = ("compare", bot, "greedy", *EVENT, "--db", "d.db")
    call(*event)
    assert call_json(*event, "--games", 4)["games"] == 4


@pytest.mark.posix
def test_an_entry_plays_on_as_it_was_when_its_folder_is_edited():
    edit = f"cp {os.getcwd()}/next {os.getcwd()}/b/bot.sh; exit"
    write({"b/bot.sh": shell("first", on_go=f"[ -e done ] || {{ touch done; {edit}; }}")})
    write({"next": shell("second")})
    run("b", "greedy", *SHORT, "--seed", 1, "--log", "g")
    assert Path("g").read_text().count("~ id 0 name first") == 2
    assert "second" in Path("b/bot.sh").read_text()


def test_verify_holds_each_game_to_the_fingerprint():
    write({"a.py": python("a")})
    call("tournament", "a.py", "greedy", *EVENT, "--db", "t.db")
    old = entrant("a.py").fingerprint
    sql("t.db", "UPDATE facts SET value = replace(value, ?, ?)", old, "0" * 64)
    problems = call_json("contest", "verify", "t.db", status=1)["problems"]
    assert "game 1: another program played as a" in problems


def test_a_stand_in_is_named_as_one():
    write({"finn.py": python(), "a.py": python()})
    event = ("finn.py", "a.py", "random", *SHORT, "--games", 1, "--jobs", 1, "--db", "t.db")
    call("contest", "commit", *event)
    call("contest", "disqualify", "t.db", "finn", "--reason", "a test")
    call("tournament", *event, "--html", "t.html", "--choices", 0)
    call("results", "t.db", "--game", 1, "-o", "g")
    name = "greedy (stand-in for finn)"
    assert name in [
        each["name"] for each in json.loads(run("replay", "g", "--json").stdout)["players"]
    ]
    assert name in call("results", "t.db", "--list").stdout
    assert name in Path("t.html").read_text()
    call("contest", "verify", "t.db")


def test_a_program_older_than_its_source_is_pointed_out():
    write({"bot": "#!/usr/bin/env python3", "bot.c": ""})
    assert entrant("./bot").notes == ()
    os.utime("bot", (time.time() - 60,) * 2)
    assert entrant("./bot").notes == ("./bot is older than bot.c; did you build it?",)


class TestFilesOfTheFirstRelease:
    """Release 0.1 made the samples, and was interrupted in each."""

    BOTS = ("v1/bot.py", "v2/bot.py")
    TERMS = (*SHORT, "--jobs", 1, "--seed", "old", "--games", 6)

    @pytest.fixture(autouse=True)
    def sample(self):
        shutil.copytree(SAMPLE, ".", dirs_exist_ok=True)

    def test_a_comparison_resumes_under_its_old_names_and_is_guarded_from_then_on(self):
        (db,) = Path().glob("compare-*.db")
        summary = call_json(
            "compare", *self.BOTS, *self.TERMS, "--option", "1:A=1", "--db", "compare-fc0b7a.db"
        )
        assert (summary["db"], summary["games"]) == (db.name, 6)
        assert (summary["new"]["name"], summary["old"]["name"]) == ("bot", "bot-2")
        again = ("compare", *self.BOTS, *self.TERMS, "--option", "1:A=1", "--db", db)
        assert "An earlier release began it" in call(*again).stderr
        write({"v1/strategy.py": strategy(3)})
        assert "have changed (strategy.py)" in refusal(*again)

    @pytest.mark.posix
    def test_a_contest_resumes_and_verifies_with_the_old_hash_of_an_entry(self):
        event = (*self.BOTS, "entry", "sh entry/bot.sh", *self.TERMS, "--db", "cup.db")
        rows = call_json("tournament", *event)["standings"]
        assert sorted(row["name"] for row in rows) == ["ann", "bot", "bot-2", "bot-3"]
        call("contest", "verify", "cup.db", "cup-commitment.json", "--entry", "entry")
        # The old hash took in this file, and the new one does not.
        write({"entry/Thumbs.db": "other"})
        assert "the files of ann have changed" in refusal("tournament", *event)

    def test_a_game_resumes(self):
        run("resume", "game.mtlog", *self.BOTS)
        run("replay", "game.mtlog")


def begun_by_an_earlier_champion(command):
    """The words that resume an event of four games, up to their number."""
    event = (command, "Best=CHAMPION", "greedy", *SHORT, "--option", "*:Nodes=1", "--players", 2)
    event += ("--jobs", 1, "--db", "d.db", "--games")
    assert "played differently" not in call(*event, 2).stderr + call(*event, 4).stderr
    with ResultsFile("d.db", write=True) as results:
        records = results.stored("programs")
        [champions] = [each for each in records.values() if "edition" in each]
        del champions["edition"]
        results.set_fact("programs", records)
    return event


@pytest.mark.slow
def test_a_comparison_reports_games_by_the_champion_of_another_release():
    event = begun_by_an_earlier_champion("compare")
    for games in (6, 8):
        [notice] = [line for line in call(*event, games).stderr.splitlines() if "release" in line]
        assert notice.startswith("Best has games in d.db from a release")
    with ResultsFile("d.db") as results:
        assert results.count() == 8


def test_a_committed_contest_says_when_a_row_counts_two_champions():
    event = begun_by_an_earlier_champion("tournament")
    with ResultsFile("d.db", write=True) as results:
        results.set_fact("league", [])
        results.set_fact("settings", results.stored("settings") | {"games": 6})
        results.set_fact("salt", "0" * 32)
    assert call_json("results", "d.db")["upgraded"] == []
    for output in call(*event, 6), call("results", "d.db"):
        assert "An upgrade changed Best in mid-event" in output.stdout
    assert call_json("results", "d.db")["upgraded"] == ["Best"]


@pytest.mark.slow
@pytest.mark.parametrize("flags", [(), ("--new-versions",)])
def test_the_champion_of_a_new_release_is_a_new_version_in_a_league(flags):
    event = begun_by_an_earlier_champion("tournament")
    for games in (6, 8):
        assert "release" not in call(*event, games, *flags).stderr
    found = call_json("contest", "verify", "d.db")
    rows = {row["name"]: (row["state"], row["games"]) for row in found["standings"]}
    assert (rows["Best"], rows["Best@2"][0], len(rows)) == (("retired", 4), "playing", 3)
    assert call_json("results", "d.db")["upgraded"] == []
