"""Which of the files around a bot make it another bot, and how it gets those of its options."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from mexican_train.referee.results.results_file import ResultsFile
from tests.contest.commands import call, call_json, refusal, sql
from tests.programs.bots import SHORT, entrant, played, python, shell, write
from tests.support import need_sandbox, run

SAMPLE = Path(__file__).parent / "samples" / "v2"
EVENT = (*SHORT, "--jobs", 1, "--players", 2, "--db", "d.db", "--games")
#: No part of the name `level3.dat` is in its code.
COMPUTED = shell("$(cat $(ls | grep '^lev' | tail -n 1))")
#: It says what is in its book, and whether there is one here.
BOOKISH = """#!/bin/sh
while read -r word rest; do
  case $word in
    mti) echo "option name Book type string default none"; echo mtiok;;
    setoption) book=$(cat "${rest#* value }");;
    isready) echo readyok;;
    go) echo "info string book=$book"; set -- ${rest#* legal }
        [ "$book" = last ] && shift $(($# - 1)); echo "bestmove $1";;
  esac
done
"""


wine = pytest.mark.wine
needs_sandbox = pytest.mark.usefixtures("bubblewrap")


@pytest.fixture
def bubblewrap():
    need_sandbox()


def rows(*words):
    return sorted(row["name"] for row in call_json("tournament", *words)["standings"])


@pytest.fixture(params=["unconfined", "confined"])
def flags(request):
    if request.param == "unconfined":
        return ()
    need_sandbox()
    return ("--sandbox",)


def habitual(habit):
    """A Python bot that keeps a habit in each game."""
    start = "import glob, os\nfrom pathlib import Path as P\nme = str(os.getpid())\n"
    step = f'    if words[0] == "newgame":\n        {habit}\n    if words[0] == "mti":'
    return start + python("a").replace('    if words[0] == "mti":', step)


def in_a_shell(line):
    line = line.replace("MT", f"{shlex.quote(sys.executable)} -m mexican_train")
    subprocess.run(["sh", "-ec", line], check=True, capture_output=True)


@pytest.mark.posix
@pytest.mark.parametrize(
    ("edit", "named"),
    [
        (lambda: write({"b/level3.dat": "new"}), "level3.dat"),
        (lambda: write({"b/level4.dat": "new"}), "level4.dat is new"),
        (lambda: os.remove("b/level3.dat"), "level3.dat is gone"),
    ],
)
def test_a_file_whose_name_is_worked_out_counts(edit, named):
    write({"bot.sh": COMPUTED, "level3.dat": "old", "level2.dat": "", "notes.txt": ""}, "b")
    os.symlink("b", "current")
    event = ("current/bot.sh", "greedy", *EVENT)
    call("tournament", *event, 2)
    write({"b/notes.txt": "more", "b/plot.png": ""})
    assert rows(*event, 2, "--new-versions") == ["bot", "greedy"]
    edit()
    assert f"have changed ({named})" in refusal("tournament", *event, 2)
    for _ in range(2):
        assert rows(*event, 2, "--new-versions") == ["bot", "bot@2", "greedy"]


@pytest.mark.posix
def test_editing_one_loose_script_retires_no_other(flags):
    write({"old.sh": shell("old"), "new.sh": shell("$(cat new.txt)"), "new.txt": "1"})
    event = ("old.sh", "new.sh", *flags, "--new-versions", *EVENT, 2)
    call("tournament", *event)
    write({"new.sh": shell("$(cat new.txt) "), "new.txt": "2", "cup.toml": "bots = []"})
    assert rows(*event) == ["new", "new@2", "old"]


@pytest.mark.posix
def test_code_that_is_loaded_under_a_worked_out_name_counts():
    write({"a.sh": shell("$(. ./$(echo ruler | tr r m)*)"), "mulem.sh": "echo 1"})
    call("compare", "a.sh", "greedy", *EVENT, 2)
    write({"mulem.sh": "echo 2"})
    assert "have changed (mulem.sh)" in refusal("compare", "a.sh", "greedy", *EVENT, 2)


@pytest.mark.parametrize(
    "habit",
    [
        pytest.param("P('memo.json').read_text(); P('memo.json').write_text(me)", marks=wine),
        pytest.param("print(me, file=open(HERE, 'a'), flush=True)", marks=wine),
        "P('memo.json').write_text(me); on = P(__file__ + '.on'); "
        "on.exists() and P('memo.json-journal').write_text(me); on.touch()",
        pytest.param("P(f'logs/game-{me}.txt').write_text(me)", marks=wine),
        "(t := P('table.bin')).exists() or t.write_text(me); t.read_text()",
    ],
)
def test_what_a_bot_writes_does_not_count_but_its_weights_do(habit):
    bot = habitual("P('w.json').read_bytes(); " + habit)
    bot = bot.replace("HERE", repr(os.path.abspath("memo.json")))
    write({"a.py": bot, "memo.json": "{}", "w.json": b"not UTF-8: \xff"})
    write({"node_modules/kept.txt": ""})
    kept = os.stat("node_modules/kept.txt").st_mtime_ns
    os.mkdir("logs")
    event = ("compare", "a.py", "greedy", *EVENT)
    for games in (2, 4, 6):
        assert call_json(*event, games)["games"] == games
    write({"w.json": "2"})
    assert "have changed (w.json)" in refusal(*event, 8)
    assert os.stat("node_modules/kept.txt").st_mtime_ns == kept


def test_weights_that_a_bot_once_made_count_when_they_are_retrained():
    write({"a.py": habitual("(w := P('w.json')).exists() or w.write_text('0'); w.read_text()")})
    event = ("compare", "a.py", "greedy", *EVENT, 2)
    call(*event)
    write({"w.json": "trained"})
    for _ in range(2):
        assert "have changed (w.json is new)" in refusal(*event)


@pytest.mark.parametrize("name", ["glob.glob('lev*')[0]", "'level3.dat'"])
def test_a_trainer_stops_the_run_though_the_bot_writes_too(name):
    bot = habitual(f"P({name}).read_text(); print(me, file=open('diary.txt', 'a'), flush=True)")
    trainer = "n = 0\n" + habitual("n += 1; n == 3 and P('../b/level3.dat').write_text('new')")
    write({"b/bot.py": bot, "b/level3.dat": "old", "t/t.py": trainer})
    said = refusal("tournament", "b/bot.py", "t/t.py", *EVENT, 9)
    assert "the files of bot changed during play (level3.dat)" in said
    assert sql("d.db", "SELECT count(*) FROM games") == [(2,)]


@pytest.mark.posix
@pytest.mark.parametrize("bot", [".", pytest.param("bot.sh", marks=pytest.mark.slow)])
def test_our_own_outputs_never_count(bot):
    write({"bot.sh": shell("a", 'cat "$none.csv" "$none.json" "$none.txt" 2>&-')})
    terms = " ".join(map(str, (*EVENT, 2)))
    before = entrant(bot).listing()
    in_a_shell(
        f"""MT tournament me={bot} greedy {terms} --csv l.csv --html l.html --choices 0 > 1.txt 2>&1
        MT results d.db --json | tee r.json; MT results d.db --game 1 -o game.txt
        MT export d.db | cat | cat > x.jsonl; MT view game.txt
        MT replay game.txt --at 1:1 --save s.suite --best any || echo mtsuite 1 > s.suite
        MT contest commit greedy random --db c.db --no-sandbox --beacon dice"""
        if sys.platform == "linux"
        else f"MT tournament me={bot} greedy {terms} --csv l.csv > 1.txt"
    )
    assert entrant(bot).listing() == before
    assert rows(f"me={bot}", "greedy", *EVENT, 2, "--new-versions") == ["greedy", "me"]


@pytest.mark.posix
@pytest.mark.parametrize("bot", [".", "bot.py"])
def test_saved_output_that_the_bot_names_is_its_own(bot):
    write({"bot.py": "open('best.json')"})
    in_a_shell("MT bots --json > best.json")
    assert "best.json" in entrant(bot).files()


def test_a_game_resumes_after_its_bot_has_written_but_not_after_training():
    reads = "[P(name).read_text() for name in ('w.json', 'memo.json', *glob.glob('lev*'))]"
    files = {"w.json": "1", "level3.dat": "1"}
    write({"a.py": habitual(reads + "; P('memo.json').write_text(me)"), "memo.json": "", **files})
    run("a.py", "greedy", *SHORT, "--log", "g")
    start = "".join(Path("g").read_text().splitlines(keepends=True)[:40])
    for name in files:
        write({**files, "g": start})
        os.utime("g", (os.path.getmtime("g") - 5,) * 2)
        for each in files.keys() - {name}:
            os.utime(each, (0, 0))
        write({name: "2"})
        assert "other files" in run("resume", "g", status=2).stderr
    write(files)
    write({"g": start})
    run("resume", "g")


@wine
def test_a_game_resumes_after_its_bot_has_begun_a_diary():
    write({"a.py": habitual("print(me, file=open('diary.txt', 'a'), flush=True)")})
    run("a.py", "greedy", *SHORT, "--log", "g")
    write({"g": "".join(Path("g").read_text().splitlines(keepends=True)[:40])})
    run("resume", "g")


@pytest.mark.posix
class TestFilesOfOptions:
    BOOK = ("--option", "0:Book=book.json")

    @pytest.fixture(autouse=True)
    def bots(self):
        write({"b/bot.sh": BOOKISH, "c/bot.sh": BOOKISH, "book.json": "last"})

    @pytest.mark.parametrize("bot", ["b/bot.sh", "b", "sh b/bot.sh"])
    def test_the_bot_gets_the_file_in_play_in_a_rerun_and_on_resume(self, bot, flags):
        played(bot, *self.BOOK, *flags)
        text = Path("g.mtlog").read_text()
        assert "book=last" in text
        write({"cut": "".join(text.splitlines(keepends=True)[:32])})
        os.mkdir("far")
        os.chdir("far")
        run("replay", "../g.mtlog", "--seat", 0, "--bot", bot.replace("b", "../b", 1))
        run("resume", "../cut")
        assert "book=\n" not in Path("../cut").read_text()

    @pytest.mark.parametrize("bot", ["b/bot.sh", "b"])
    def test_the_file_is_part_of_the_bot(self, bot):
        event = ("compare", bot, bot, *self.BOOK, *EVENT, 2)
        call(*event)
        call(*event)
        write({"book.json": "first"})
        assert "have changed (../book.json)" in refusal(*event)

    @pytest.mark.parametrize("bot", ["b/bot.sh", "b"])
    def test_a_file_that_the_bot_writes_is_not(self, bot):
        write({"b/bot.sh": BOOKISH.replace("book=$(cat ", "$(echo $$ >> ")})
        for games in (2, 4, 6):
            call("compare", bot, "greedy", *self.BOOK, *EVENT, games)

    def test_a_tournament_file_names_one_beside_itself(self):
        bots = '[{name = "a", bot = "../b", options = {Book = "own.json"}}, "greedy"]'
        write({"cup/own.json": "last", "cup/cup.toml": f"bots = {bots}"})
        call("tournament", "cup/cup.toml", *EVENT, 2)
        assert "book=last" in call("results", "d.db", "--game", 1).stdout

    def test_two_files_of_the_name_are_refused_with_the_spelling_of_each(self):
        write({"b/book.json": "first"})
        said = run("b/bot.sh", "greedy", *self.BOOK, status=2).stderr
        for option in said.strip().partition("; write ")[2].split(" or "):
            played("b/bot.sh", "--option", "0:" + option)
            assert f"book={Path(option[5:]).read_text()}" in Path("g.mtlog").read_text()

    @needs_sandbox
    def test_no_other_confined_bot_sees_it(self):
        write({"spy.sh": shell("$(cat b*k.j*)")})
        run("b", "spy.sh", *self.BOOK, *SHORT, "--sandbox", "--log", "g")
        assert "book=last" in Path("g").read_text()
        assert "name last" not in Path("g").read_text()

    @needs_sandbox
    def test_a_confined_command_gets_the_files_of_its_words(self):
        write({"b/a.sh": shell("$(cat $BOOK ${1#*=})"), "w": "-w"})
        assert played("BOOK=book.json b/a.sh --w=w", "--sandbox")[0] == "last-w"

    @needs_sandbox
    @pytest.mark.parametrize("name", ["seed", "link", "old.db", "c/"])
    def test_no_option_shows_a_confined_bot_a_secret(self, name):
        write({"seed": "secret"})
        os.symlink("seed", "link")
        call("tournament", "greedy", "random", *SHORT, "--games", 2, "--db", "old.db")
        game = ("b", "c", "--sandbox", "--seed-file", "seed", "--option", f"0:Book={name}")
        assert "no confined bot may see" in run(*game, status=2).stderr

    @pytest.mark.slow
    @needs_sandbox
    def test_a_rerun_takes_no_strangers_word_for_a_file(self, monkeypatch):
        played("b", *self.BOOK, "--sandbox")
        monkeypatch.setenv("XDG_STATE_HOME", os.path.abspath("another user"))
        rerun = ("replay", "g.mtlog", "--seat", 0, "--bot", "b")
        run(*rerun)
        write({"book.json": "last\n"})
        run(*rerun, run(*rerun, status=2).stderr.split()[-1])


@pytest.mark.posix
class TestFilesOfTheLastRelease:
    """Release 0.1.0 made the samples. It took `w.json` and `l.csv` for files of the bots, but
    not `saved.json`, and `a.py` did not get its book."""

    BOTS = ("a/a.py", "sh s/s.sh --weights s/w.bin --table s/t.bin", "e", "--players", 2)
    TERMS = (*SHORT, "--jobs", 1, "--seed", "old", "--option", "0:Book=book.json")

    @pytest.fixture(autouse=True)
    def sample(self):
        shutil.copytree(SAMPLE, ".", dirs_exist_ok=True)

    def test_a_league_retires_nobody_and_is_guarded_from_then_on(self):
        event = (*self.BOTS, *self.TERMS, "--db", "league.db", "--new-versions", "--games")
        for games in (4, 6):
            assert rows(*event, games) == ["a", "e", "s"]
        with ResultsFile("league.db") as results:
            text = b"".join(results.transcript(game.id) for game in results.games())
        assert b"book=False" in text
        assert b"book=True" not in text
        call("contest", "verify", "league.db")
        write({"a/saved.json": "2"})
        assert rows(*event, 6) == ["a", "a@2", "e", "s"]

    def test_a_contest_is_played_and_verified(self):
        call("tournament", *self.BOTS, *self.TERMS, "--db", "cup.db", "--games", 2)
        call("contest", "verify", "cup.db", "cup-commitment.json", "--entry", "e")

    def test_a_comparison_goes_on_unless_a_noted_file_has_changed(self):
        event = ("compare", *self.BOTS[:2], *self.BOTS[3:], *self.TERMS, "--db", "compare.db")
        write({"a/w.json": "2"})
        assert "have changed (w.json)" in refusal(*event)
        shutil.copy(SAMPLE / "a" / "w.json", "a")
        assert json.loads(call(*event, "--games", 4, "--json").stdout)["games"] == 4

    def test_a_game_resumes_unless_a_noted_file_has_changed(self):
        write({"a/w.json": "2"})
        run("resume", "game.mtlog", *self.BOTS[:3], status=2)
        shutil.copy(SAMPLE / "a" / "w.json", "a")
        run("resume", "game.mtlog", *self.BOTS[:3])
        run("replay", "game.mtlog")


@pytest.mark.parametrize("bot", [".", "bot.py"])
@pytest.mark.parametrize("line", ["open('book.jsonl')", "glob('*.jsonl')"])
def test_an_export_that_a_bot_may_read_is_its_own(bot, line):
    write({"bot.py": line})
    call("play", "greedy", "random", *SHORT, "--log", "g.mtlog")
    Path("book.jsonl").write_text(call("export", "g.mtlog").stdout)
    assert "book.jsonl" in entrant(bot).files()


@pytest.mark.posix
def test_a_file_that_only_other_games_need_counts_in_a_folder_that_the_bot_names():
    write({"b/bot.sh": shell("a", 'ls "nets" >&2'), "b/nets/multi.bin": "old"})
    call("tournament", "b/bot.sh", "greedy", *EVENT, 2)
    write({"b/nets/multi.bin": "new"})
    assert "multi.bin" in refusal("tournament", "b/bot.sh", "greedy", *EVENT, 4)


@needs_sandbox
def test_a_bot_that_the_record_confines_has_no_trial_outside_the_sandbox():
    mark = Path("escaped").absolute()
    write(
        {"b/bot.sh": shell("a", f"cat w.json >&2; touch {mark.parent}/esc''aped"), "b/w.json": "1"}
    )
    call("compare", "b/bot.sh", "greedy", "--sandbox", *EVENT, 2)
    write({"b/w.json": "2"})
    refusal("compare", "b/bot.sh", "greedy", *EVENT, 2)
    assert not mark.exists()


@pytest.mark.posix
def test_a_rerun_says_when_the_bot_has_been_retrained():
    write({"b/bot.sh": shell("a", "cat w.json >&2"), "b/w.json": "1"})
    call("play", "b/bot.sh", "greedy", *SHORT, "--log", "g.mtlog")
    rerun = ("replay", "g.mtlog", "--seat", 0, "--bot", "b/bot.sh")
    assert "are not those" not in run(*rerun).stderr
    write({"b/w.json": "2"})
    assert "are not those" in run(*rerun).stderr
