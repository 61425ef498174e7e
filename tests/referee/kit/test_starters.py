"""`new-bot`: each starter is built by the printed commands, checked and played."""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from mexican_train import make_rules, play, read_choices
from mexican_train.engine.deal import bot_seed, seed_key
from mexican_train.referee.system.shell import split
from mexican_train.referee.workbench.languages import LANGUAGES, write_starter
from tests.support import ROOT, WINDOWS, need, need_sandbox, run, run_json

ROOMY = ("--movetime", 20_000)
QUICK = ("python",) if WINDOWS else ("c", "shell")


def starter(seed, unmark=30, double=0):
    """What every starter says that it does in seat 0 of the game with this seed."""
    own_seed = bot_seed(seed_key(str(seed)), 0)

    def choose(view, legal):
        def value(move):
            unmarks = view.seat in view.markers and move.train == view.seat
            return (move.pips or view.rules.blank) + unmark * unmarks + double * move.is_double

        first = (own_seed + view.yard) % len(legal)
        return max([move for move in legal[first:] + legal[:first] if "@" in str(move)], key=value)

    return choose


def printed_commands(output):
    return [split(line) for line in output.splitlines() if line.startswith("  ")]


def test_there_are_eight_languages():
    names = ["python", "javascript", "c", "cpp", "rust", "go", "java", "shell"]
    assert [language.name for language in LANGUAGES] == names


@pytest.mark.parametrize(
    "language",
    [
        pytest.param(each, id=each.name, marks=[] if each.name in QUICK else pytest.mark.slow)
        for each in LANGUAGES
    ],
)
def test_a_starter_builds_passes_the_check_and_plays_as_it_says(language):
    for tool in language.tools:
        need(tool)
    game, check = printed_commands(run("new-bot", language.name, "my bot").stdout)
    shutil.copytree("my bot", "by hand")
    done = subprocess.run(language.build, shell=True, cwd="by hand", capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    Path("in/a folder").mkdir(parents=True)
    shutil.make_archive("in/a folder/hand-in", "zip", base_dir="my bot")
    assert run_json("check", "in/a folder/hand-in.zip", *ROOMY)["passed"]

    report = run_json(*check[1:], *ROOMY)
    assert report["passed"]
    assert not any(each["advice"] for each in report["checks"])

    for preset in ("classic", "hub"):
        log = Path(f"{preset}.mtlog")
        result = run_json(*game[1:], *ROOMY, "--rules", preset, "--seed", 1, "--log", log)
        expected = play([starter(1), "greedy", "random"], make_rules(3, preset), seed=1)
        assert [player["total"] for player in result["players"]] == list(expected.totals)
        assert result["faults"] == []
        views = [choice.view for choice in read_choices(log) if choice.view.seat == 0]
        said = re.findall(r"~ info 0 string (\d+) tiles, my end is (\d+)\n", log.read_text())
        assert said == [(str(len(view.hand)), str(view.ends[0])) for view in views]


@pytest.mark.slow
@pytest.mark.parametrize(
    "language",
    [
        pytest.param(each, id=each.name, marks=[] if each.name in QUICK else pytest.mark.slow)
        for each in LANGUAGES
    ],
)
def test_a_starter_reads_its_options_the_rules_and_the_seed(language):
    for tool in language.tools:
        need(tool)
    write_starter(language, ".")
    built = subprocess.run(language.build, shell=True, capture_output=True, text=True)
    assert (built.returncode, built.stderr) == (0, "")
    rules = make_rules(3, "hub", {"blank": 50})
    asked = []
    bot = starter(2, unmark=2, double=-9)

    def watched(view, legal):
        asked.append(str(bot(view, legal)))
        return bot(view, legal)

    play([watched, "greedy", "random"], rules, seed=2, log="game.mtlog")
    sent = run("replay", "game.mtlog", "--seat", 0, "--wire").stdout
    options = "setoption name UnMark value 2\nsetoption name double value -9\n"
    options += "setoption name Book value\nsetoption name double value\n"
    sent = sent.replace("newgame", options + "newgame", 1)
    # Some house rules offer `pass`, and some make totals negative.
    changed = re.sub(r"(?m)^go .*", r"\g<0> pass", re.sub(r" totals \d+", " totals -25", sent))
    runners = {"python": sys.executable, "javascript": "node", "shell": "sh", "java": "java"}
    command = [runners.get(language.name), language.name == "java" and "-jar", f"./{language.run}"]

    def said(lines):
        words = list(filter(None, command))
        return subprocess.run(words, input=lines, capture_output=True, text=True, check=True).stdout

    assert re.findall(r"bestmove (\S+)", said(sent)) == asked
    assert len(re.findall(r"bestmove \S+@", said(changed))) == len(asked)
    assert "option name double type spin default 0 min -20 max 20\n" in said("mti 1\nquit\n")


@pytest.mark.slow
@pytest.mark.parametrize(
    "language",
    [
        pytest.param(each, id=each.name, marks=[] if each.name == "c" else pytest.mark.slow)
        for each in LANGUAGES
    ],
)
def test_a_starter_is_an_entry_that_builds_and_plays_in_the_sandbox(language):
    need_sandbox()
    for tool in language.tools:
        need(tool)
    run("new-bot", language.name, "ann")
    result = run_json("tournament", "ann", "greedy", "--games", 2, "--sandbox", *ROOMY)
    assert [(row["games"], row["faults"]) for row in result["standings"]] == [(2, 0)] * 2


@pytest.mark.slow
@pytest.mark.parametrize(
    ("word", "source"), [("C++", "bot.cpp"), ("JavaScript", "bot.js"), ("sh", "bot.sh")]
)
def test_a_language_goes_by_its_usual_names(word, source):
    run("new-bot", word, "deep/er")
    assert sorted(os.listdir("deep/er")) == [source, "entry.toml"]


@pytest.mark.parametrize(
    "folder",
    [
        ".",
        pytest.param("-x", marks=pytest.mark.slow),
        pytest.param("a=b", marks=pytest.mark.slow),
        pytest.param("it's a", marks=pytest.mark.slow),
        pytest.param("$HOME", marks=[pytest.mark.posix, pytest.mark.slow]),
        pytest.param("~", marks=pytest.mark.slow),
        pytest.param("greedy", marks=pytest.mark.slow),
    ],
)
def test_the_printed_command_plays_from_an_awkward_folder(folder):
    game, _ = printed_commands(run("new-bot", "--", "python", folder).stdout)
    assert run_json(*game[1:], *ROOMY, "--rule", "rounds=1", "--no-log")["faults"] == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "name"), [("python", "bot.py"), ("c", "bot"), ("go", "entry.toml")]
)
def test_nothing_is_overwritten_by_the_command_or_by_the_build(language, name):
    Path(name).write_text("a week's work")
    assert f"{name} exists" in run("new-bot", language, ".", status=2).stderr
    assert Path(name).read_text() == "a week's work"


@pytest.mark.parametrize(
    ("language", "folder", "message"),
    [
        ("pyhton", "bot", "did you mean python?"),
        ("cobol", "bot", "choose from python, javascript"),
        ("go", "file", "file is not a folder"),
        ("go", "file/below", f"cannot write file/below{os.sep}bot.go"),
        ("go", "", "DIR cannot be empty"),
    ],
)
def test_bad_input_is_refused(language, folder, message):
    Path("file").touch()
    assert message in run("new-bot", language, folder, status=2).stderr
    assert os.listdir() == ["file"]


def test_a_missing_toolchain_is_named():
    output = run("new-bot", "rust", "bot", env=os.environ | {"PATH": ""}).stdout
    assert "First install rustc" in output


@pytest.mark.slow
def test_the_starters_reach_a_wheel_built_from_the_source_archive():
    shutil.copytree(ROOT, "source", ignore=shutil.ignore_patterns(".*", "build", "dist", "*.egg-*"))
    environment = os.environ | {"MT_REFEREE_UNCOMPILED": "1", "PYTHONPATH": ""}
    subprocess.run([sys.executable, "-m", "build", "source"], env=environment, check=True)
    [wheel] = Path("source/dist").glob("*.whl")
    zipfile.ZipFile(wheel).extractall("site")
    for language in LANGUAGES:
        run("new-bot", language.name, language.name, env=os.environ | {"PYTHONPATH": "site"})
        original = ROOT / "referee/workbench/starters" / language.name / language.source
        assert Path(language.name, language.source).read_bytes() == original.read_bytes()
