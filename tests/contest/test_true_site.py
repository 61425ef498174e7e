"""A site is its results file as it now stands, whatever was in its place before."""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.viewer.site_files import SiteFiles
from tests.contest.bots import write_bot
from tests.contest.commands import call, call_json, refusal, sql
from tests.contest.sites import first_writing, game_pages, listed_games, tree, words
from tests.support import need

HERE = Path(__file__).parent
TINY = ("--rule", "rounds=1", "--rule", "set=6", "--rule", "hand=3", "--movetime", 60000)
TINY += ("--jobs", 1, "--db", "t.db", "--startup-time", 60000)
CUP = ("tournament", "ann=greedy", "bob=random", "amy=random", "--games", 4, *TINY)
COMPARE = ("compare", "greedy", "random", "--games", 6, *TINY)
TUNE = ("tune", "planted.sh", "--games", 48, "--compare-games", 4, "--players", 2, *TINY)
TUNE += ("--param", "Depth", "--param", "Greed", "--param", "Careful", "--param", "Style")
FRONT, GAMES = Path("site/index.html"), Path("site/index-games")
#: Runs a command that is killed just before it would put its page of a given number in place.
DIE_AT_A_PAGE = """\
import itertools, os, runpy, signal, sys
last, pages, replace = int(sys.argv.pop(1)), itertools.count(1), os.replace
def replace_or_die(source, target):
    if target.endswith(".html") and next(pages) == last:
        os.kill(os.getpid(), 9)
    replace(source, target)
os.replace = replace_or_die
runpy.run_module("mexican_train", run_name="__main__")
"""


@pytest.fixture(autouse=True)
def bot():
    shutil.copy(HERE / "planted.sh", ".")


def publish(*options):
    return call("results", "t.db", "--html", FRONT, "--choices", 0, *options)


def assert_is_as_new(*options):
    publish(*options)
    assert tree("site") == first_writing("t.db", "--choices", 0, *options)


def rule(kind, subject):
    call("contest", kind, "t.db", subject, "--reason", "see /home/kim/appeal.txt")


def titles():
    pages = [page.read_text("utf-8") for page in Path("site").rglob("*.html")]
    return {words(re.search(r'<nav class="bar".*?</b>', page, re.S)[0]) for page in pages}


def test_rulings_reach_every_page():
    call(*CUP)
    publish()
    before = game_pages(GAMES)
    rule("void", 1)
    rule("rerun", 2)
    assert_is_as_new()
    pages = game_pages(GAMES)
    assert sorted(pages) == sorted(listed_games(FRONT)) == [1, 3, 4]
    why = "void by ruling 1: see …/appeal.txt"
    assert f"does not count: {why}" in words(pages[1])
    assert "✓ Verified" in words(pages[3])
    assert "✓ Verified" not in words(pages[1])
    for page in [FRONT, *Path("site/index-bots").iterdir()]:
        assert [n for n, row in listed_games(page).items() if f"not counted: {why}" in row] == [1]
        assert "3 games, of which 2 count" in words(page.read_text("utf-8"))

    call(*CUP)
    rule("disqualify", "ann")
    assert_is_as_new()
    assert game_pages(GAMES)[2] != before[2]
    assert "ann is disqualified, so this game counts only for" in words(game_pages(GAMES)[3])
    rule("disqualify", "bob")
    assert_is_as_new()
    assert re.search(r"not count: \w+ and \w+ are disqualified", words(game_pages(GAMES)[3]))


@pytest.mark.parametrize("event", [CUP, COMPARE, TUNE], ids=lambda event: event[0])
def test_fewer_pages_leave_none_over(event):
    call(*event)
    for pages in 3, 1, 0:
        assert_is_as_new("--pages", pages)
        assert len(game_pages(GAMES)) == pages


def test_the_coach_writes_the_same_each_time():
    call(*CUP)
    assert first_writing("t.db", "--choices", 5) == first_writing("t.db", "--choices", 5)


@pytest.mark.parametrize(
    "last",
    [2, pytest.param(6, marks=pytest.mark.slow), pytest.param(8, marks=pytest.mark.slow)],
    ids=["a game", "an entrant", "the front page"],
)
def test_a_kill_leaves_nothing_that_the_next_writing_keeps(last):
    call(*CUP)
    command = [sys.executable, "-c", DIE_AT_A_PAGE, str(last), "results", "t.db", "--html", FRONT]
    done = subprocess.run([*command, "--choices", "0"], capture_output=True)
    assert done.returncode in (9, -9)  # Windows makes the number the exit status.
    assert any(name.endswith(".tmp") for name in tree("site"))
    assert_is_as_new("--pages", 0)


@pytest.mark.posix  # On Windows, making a link takes a privilege.
def test_only_its_own_pages_are_removed():
    call(*CUP)
    publish()
    entrant = next(Path("site/index-bots").iterdir())
    os.mkdir("kept")
    shutil.move(GAMES / "3.html", "kept")
    (GAMES / "3.html").symlink_to("../../kept/3.html")
    (GAMES / "4.html").unlink()
    call("view", "t.db", "--game", 4, "-o", GAMES / "4.html")
    (GAMES / "notes.txt").write_text("mine")
    (GAMES / "7.html").write_text("<p>mine")
    shutil.copy(GAMES / "1.html", GAMES / "99.html")
    shutil.copy(entrant, entrant.with_stem("best"))
    shutil.copytree(GAMES, GAMES / "week-1")
    call(*COMPARE, "--db", "other.db", "--html", "site/other.html")
    before = tree("site")
    assert "2 files that it did not write" in refusal("results", "t.db", "--html", FRONT)
    assert tree("site") == before
    publish("--pages", 0)
    assert before.keys() - tree("site").keys() == {"index-games/1.html", "index-games/2.html"}
    assert Path("kept/3.html").read_bytes() == before["index-games/3.html"]


def test_another_event_whose_folders_have_the_same_names_keeps_its_pages():
    call(*CUP)
    publish()
    before = tree("site")
    other = (*COMPARE, "--db", "other.db", "--html", "site/index.htm")
    assert "did not write" in refusal(*other)
    call(*other, "--pages", 0)
    assert before.items() < tree("site").items()


@pytest.mark.posix  # On Windows, making a link takes a privilege.
def test_nothing_is_removed_from_a_folder_that_is_a_link():
    call(*CUP)
    publish()
    shutil.move(GAMES, "elsewhere")
    GAMES.symlink_to("../elsewhere")
    assert "3.html 4.html" in publish("--pages", 2).stderr
    assert sorted(game_pages("elsewhere")) == [1, 2, 3, 4]


def test_a_site_of_an_earlier_release_is_taken_over():
    with zipfile.ZipFile(HERE / "samples/9f13236/site.zip") as sample:
        sample.extractall()
    assert len(game_pages(GAMES)) == 2
    assert_is_as_new("--pages", 1)


def seeds_on_pages():
    """The seeds of the games that have a page, and a check that no page has the event's."""
    with ResultsFile("t.db") as results:
        assert not [
            page for page in tree("site").values() if page and results.seed.encode() in page
        ]
        texts = {id: results.transcript(id).decode() for id in game_pages(GAMES)}
    return {id: re.search("\nseed (.*)", text)[1] for id, text in texts.items()}


@pytest.mark.parametrize(
    ("event", "unplayed", "shown"),
    [(COMPARE, "id > 3", [1, 2]), (COMPARE, "id = 2", []), (TUNE, "id > 9", [])],
)
def test_a_game_whose_deal_is_still_to_be_played_has_no_page(event, unplayed, shown):
    call(*event)
    publish()
    sql("t.db", f"DELETE FROM transcripts WHERE row IN (SELECT row FROM games WHERE {unplayed})")
    sql("t.db", f"DELETE FROM games WHERE {unplayed}")
    sql("t.db", "DELETE FROM facts WHERE key IN ('outcome', 'found')")
    assert_is_as_new()
    assert sorted(seeds_on_pages()) == shown
    listed = listed_games(FRONT)
    assert [n for n, row in listed.items() if "not counted: it waits" not in row] == shown
    assert f"{len(listed)} games, of which {len(shown)} count" in words(FRONT.read_text("utf-8"))
    assert os.getcwd() not in FRONT.read_text("utf-8")
    assert "t.db" not in FRONT.read_text("utf-8")


@pytest.mark.parametrize("seed", ["spring", "a seed that is too long to guess"])
def test_a_league_with_a_given_seed_plays_no_deal_that_it_has_shown(seed):
    call(*CUP, "--seed", seed)
    publish()
    shown = seeds_on_pages()
    rule("rerun", 1)
    call(*CUP, "--seed", seed, "--games", 7)
    assert ("can be guessed" in publish().stderr) == (seed == "spring")
    assert set(seeds_on_pages().values()) & set(shown.values()) == {shown[n] for n in (2, 3, 4)}
    assert len(set(seeds_on_pages().values())) == 7


@pytest.mark.slow
def test_a_short_tuning_plots_every_band_and_names_no_file():
    terms = ("--rule", "set=9", "--rule", "hand=12", "--rule", "opening=chain", "--seed", "s")
    answer = call_json(*TUNE, *terms, "--db", Path("t.db").absolute(), "--html", FRONT)
    bands = [band for option in answer["effects"].values() for band in option]
    dots = [float(at) for at in re.findall(r'<circle cx="([\d.]+)%"', FRONT.read_text("utf-8"))]
    means = [sum(band["scores"]) / len(band["scores"]) for band in bands]
    assert len(dots) == len(bands) > 8
    assert dots[means.index(max(means))] == max(dots) > min(dots) == dots[means.index(min(means))]
    assert ".db" not in FRONT.read_text("utf-8")
    os.remove(answer["compare"]["db"])
    call("results", Path("t.db").absolute(), "--html", FRONT)
    assert "is missing" in FRONT.read_text("utf-8")
    assert ".db" not in FRONT.read_text("utf-8")


@pytest.mark.slow
def test_no_page_has_a_command_that_needs_the_organisers_files():
    flaky = write_bot("flaky", on_go="echo bestmove nonsense && continue")
    broken = Path("broken.sh").absolute()
    broken.write_text('echo "cannot read $PWD/weights" >&2; exit 1\n', "utf-8", newline="\n")
    bots = [Path(flaky).absolute(), broken, "greedy", "random", "--skip-broken", *TINY]
    call("contest", "check", *bots, "--no-sandbox", status=1)
    call("tournament", *bots, "--games", 3)
    publish("--pages", 1)
    for page in Path("site").rglob("*.html"):
        text = page.read_text("utf-8")
        assert os.getcwd() not in text
        assert "t.db" not in text
        commands = set(re.findall(r"mt-referee ([a-z][^<\n]*)", text))
        assert commands <= {"check", "compare NEW OLD", "replay"}


@pytest.mark.parametrize(
    ("event", "kind"), [(CUP, "tournament"), (COMPARE, "comparison"), (TUNE, "tuning")]
)
def test_the_title_is_kept_and_is_no_setting(event, kind):
    title, few = "<i>Zoë's</i> {{cup}}", ("--pages", 1, *("--choices", 0) * (event is CUP))
    answer = call_json(*event, "--html", FRONT, *few)
    assert titles() == {f"Mexican Train {kind}"}
    call(*event, "--title", title, "--html", FRONT, *few)
    assert titles() == {title}
    assert tree("site") == first_writing("t.db", *few)
    call(*event)
    publish(*few)
    assert titles() == {title}
    assert call_json("results", "t.db", "--title", "Week\n2") == answer
    publish(*few)
    assert titles() == {"Week 2"}
    publish(*few, "--title", "")
    assert titles() == {f"Mexican Train {kind}"}
    assert "at most 200" in refusal(*event, "--title", "x" * 201)


def test_a_title_breaks_no_commitment_or_signature():
    subprocess.run([need("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", "key"], check=True)
    text = 'bots = ["greedy", "random"]\ngames = 2\nsign = "key"\nsandbox = false\ntitle = "Cup"\n'
    Path("t.toml").write_text(text, "utf-8", newline="\n")
    call("contest", "commit", "t.toml", *TINY)
    for options, kept in [((), "Cup"), (("--title", "Final"), "Final")]:
        call("tournament", "t.toml", *TINY, *options)
        assert "not kept" in publish("--title", "Once", "--pages", 0).stderr
        assert titles() == {"Once"}
        publish("--pages", 0)
        assert titles() == {kept}
        call("contest", "verify", "t.db", "t-commitment.json", "--signer", "key.pub")


def test_an_unfinished_comparison_warns_of_a_seed_that_its_pages_give_away():
    call(*COMPARE, "--seed", 1)
    assert "can be guessed" not in publish().stderr
    sql("t.db", "DELETE FROM facts WHERE key = 'outcome'")
    assert "can be guessed" in publish().stderr


def test_a_file_saved_over_an_outdated_page_while_the_site_is_written_is_kept():
    call(*CUP)
    publish()
    files = SiteFiles(str(FRONT))
    (GAMES / "1.html").write_text("mine")
    files.finish("", print)
    assert [each.name for each in GAMES.iterdir()] == ["1.html"]
