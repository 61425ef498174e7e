import os
from pathlib import Path

import pytest

from mexican_train.referee.results.results_file import ResultsFile
from tests.contest.bots import write_bot
from tests.contest.commands import call, call_json, figures, refusal

FILE = """\
bots = ["a.sh", { name = "Zoë", bot = "b.sh", options = { Depth = 3 } }, "c.sh"]
format = "gauntlet"
players = 2
games = 4
jobs = 1
seed = 7
time = "600+1"
on-fault = "forfeit"

[rules]
preset = "hub"
rounds = 1
own_first = true
"""


@pytest.fixture(autouse=True)
def league(scratch_directory):
    os.mkdir("league")
    for name in "abc":
        write_bot(f"league/{name}")
    Path("league/cup.toml").write_text(FILE, "utf-8", newline="\n")


def settings_of(*arguments):
    db = call_json("contest", "commit", "league/cup.toml", *arguments)["db"]
    with ResultsFile(db) as results:
        return results.stored("settings") | {"seed": results.seed}


def test_a_file_is_the_same_tournament_as_its_command_line():
    from_file = call_json("tournament", "league/cup.toml")
    line = "league/a.sh Zoë=league/b.sh league/c.sh --option Zoë:Depth=3 --gauntlet --players 2"
    line += " --games 4 --jobs 1 --seed 7 --time 600+1 --on-fault forfeit"
    line += " --rules hub --rule rounds=1 --rule own_first=yes"
    assert from_file["db"] == "league/cup.db"
    assert figures(call_json("tournament", *line.split())) == figures(from_file)
    assert "all of its games" in call("tournament", *line.split(), "--db", "league/cup.db").stderr


def test_the_command_line_wins_over_the_file():
    Path("seed").write_text("secret\n", "utf-8", newline="\n")
    changes = ["--games", 9, "--movetime", 5, "--seed-file", "seed", "--rule", "blank=50"]
    found = settings_of(*changes, "--option", "a:Fast=yes")
    assert (found["games"], found["clock"]["ms"], found["seed"]) == (9, 5, "secret")
    assert (found["rules"]["blank"], found["rules"]["rounds"]) == (50, 1)
    options = [bot["options"] for bot in found["bots"].values()]
    assert options == [{"Fast": "yes"}, {"Depth": "3"}, {}]
    assert settings_of("--rules", "classic", "--db", "b.db")["rules"]["rounds"] == 13


@pytest.mark.slow
@pytest.mark.parametrize(
    "data",
    [
        FILE.replace("\n", "\r\n").encode("utf-8-sig"),
        FILE.encode("utf-16"),
        FILE.encode("cp1252"),
        FILE.replace('"gauntlet"', "\u201cGauntlet\u201d").replace("games", "Games").encode(),
        FILE.replace("games = 4", 'games = "4"').encode(),
    ],
)
def test_a_file_as_people_save_it_means_the_same(data):
    clean = settings_of("--db", "clean.db")
    Path("league/cup.toml").write_bytes(data)
    assert settings_of() == clean


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("games =", "gmaes =", "unknown key 'gmaes'; did you mean games?"),
        ("games = 4", "games = 0", "cup.toml: games: 0 is not in the range"),
        ("games = 4", "games = 4.5", "cup.toml: games:"),
        ("games = 4", "games = true", "cup.toml: games:"),
        ("games = 4", "games = [4]", "games takes one text or number"),
        ("games = 4", "games = 4\nGames = 5", "games is given twice"),
        ('"gauntlet"', '"swiss"', "format is"),
        ('"gauntlet"', "gauntlet", "is not TOML"),
        ("rounds = 1", "games = 1", "move it above the line [rules]"),
        ('name = "Zoë", ', "", "needs a name"),
        ('"c.sh"', '"d.sh"', "no bot 'd.sh'"),
        ("jobs = 1", 'entries = "none"', "cannot list the entries"),
    ],
)
def test_a_mistake_is_named(old, new, words):
    Path("league/cup.toml").write_text(FILE.replace(old, new), "utf-8", newline="\n")
    assert words in refusal("tournament", "league/cup.toml")
