"""`mt-referee tune`, with a real bot."""

import csv
import json
import shutil
import signal
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.transcripts.replay import Replay
from tests.contest.bots import diary, wait_until, write_bot
from tests.contest.commands import call, call_json, refusal, sql
from tests.support import COMMAND, need

HERE = Path(__file__).parent
TERMS = ("--players", 2, "--rule", "rounds=1", "--rule", "opening=chain", "--seed", "s")
TERMS += ("--movetime", 60000, "--startup-time", 60000)
TINY = (*TERMS, "--rule", "set=6", "--rule", "hand=4", "--compare-games", 4, "--jobs", 1)
FOUR = ("--param", "Depth", "--param", "greed", "--param", "Careful", "--param", "Style")


@pytest.fixture(autouse=True)
def bot():
    need("sh")
    shutil.copy(HERE / "planted.sh", ".")


def tune(*arguments):
    return call_json("tune", "planted.sh", *arguments)


def headers(path):
    with ResultsFile(path) as results:
        return [Replay(results.transcript(game.id).decode()).header for game in results.games()]


def options_of(header, name):
    return next(dict(player.options) for player in header.players if player.name == name)


def without_paths(answer):
    return answer | {"db": None, "compare": answer["compare"] | {"db": None}}


@pytest.mark.slow
def test_it_finds_a_planted_optimum_in_four_options():
    # The round ends a turn after the chains, so each tile that the bot keeps costs it points.
    rival = write_bot("rival", on_go='rest="x legal ${rest##* }"')
    terms = (*TERMS, "--rule", "hand=45", "--rule", "empty_yard=end", "--opponent", rival)
    terms += ("--jobs", 1)
    answer = tune(*FOUR, *terms, "--games", 720, "--option", "planted:Salt=0")
    best = answer["best"]
    assert (best["Careful"], best["Style"]) == (True, "bold")
    assert best["Depth"] == pytest.approx(70, abs=15)
    assert best["Greed"] == pytest.approx(0.4, abs=0.3)
    assert answer["compare"]["verdict"] == "better"
    off, on = answer["effects"]["Careful"]
    assert on["is_reference"]
    assert off["cost"] > 2 * off["error"] > 0
    said = call("results", answer["db"]).stdout
    assert "The best values beat the defaults" in said
    assert "--option planted:Careful=true" in said
    assert "--option planted:Salt=0" in said


@pytest.mark.slow
def test_it_claims_no_gain_where_there_is_none():
    answer = tune("--param", "Salt=0..999", *TINY, "--games", 180, "--compare-games", 200)
    assert answer["best"] != answer["defaults"]
    assert answer["compare"]["verdict"] in ("same", "undecided")
    low, high = answer["compare"]["interval"]
    assert low < 0 < high
    said = call("results", answer["db"]).stdout
    assert "No gain has been shown, so keep the defaults." in said
    assert "--option" not in said


def test_trials_share_deals_and_the_comparison_has_new_ones():
    given = ("--option", "planted:Depth=30", "--option", "*:Salt=2")
    exports = ("--csv", "t.csv", "--html", "t.html", "--pages", 1)
    answer = tune("--param", "Depth=20..40", "--param", "Broken", *given, *TINY, "--games", 50,
                  "--db", "t.db", *exports)  # fmt: skip
    assert (answer["games"], answer["defaults"]) == (48, {"Depth": 30, "Broken": False})
    searched, compared = headers("t.db"), headers(answer["compare"]["db"])
    tables = Counter((header.seed, tuple(header.names)) for header in searched)
    assert list(tables.values()) == [12] * 4
    assert not {header.seed for header in searched} & {header.seed for header in compared}
    assert len(diary()) == len(set(diary()))
    assert {options_of(header, "opponent-1")["Depth"] for header in searched} == {"30"}
    assert options_of(compared[0], "tuned")["Depth"] == str(answer["best"]["Depth"])
    assert options_of(compared[1], "planted") == {"Depth": "30"}

    trials = list(csv.DictReader(Path("t.csv").read_text("utf-8").splitlines()))
    played = [options_of(header, "planted") for header in searched[::4]]
    assert [row["Depth"] for row in trials] == [each["Depth"] for each in played]
    assert all(20 <= int(row["Depth"]) <= 40 for row in trials)
    assert answer["games_with_faults"] > 0
    assert answer["effects"]["Broken"][0]["cost"] < answer["effects"]["Broken"][1]["cost"]
    assert "<h3>Depth: best" in Path("t.html").read_text("utf-8")
    assert call_json("results", "t.db") == answer

    Path(answer["compare"]["db"]).unlink()
    assert call_json("results", "t.db") == answer | {"compare": None}
    assert "is missing" in call("results", "t.db").stdout
    assert "give --param depth=20..40" in refusal(
        "tune", "planted.sh", "--param", "Depth", *given, *TINY, "--db", "t.db"
    )


@pytest.mark.slow
def test_the_answer_depends_neither_on_jobs_nor_on_stopping():
    terms = (*FOUR, "--param", "Salt=0..99", *TINY, "--rule", "hand=9")
    unbroken = without_paths(tune(*terms, "--games", 108))
    assert any(band["cost"] for band in unbroken["effects"]["Salt"])
    first = tune(*terms, "--games", 48, "--db", "t.db")
    longer = tune(*terms, "--games", 108, "--db", "t.db")
    assert without_paths(longer) == unbroken
    assert first["compare"]["seed"] != longer["compare"]["seed"]

    Path("hold.log").write_text(str(len(diary()) + 2 * 70), "utf-8", newline="\n")
    arguments = [*terms, "--games", 108, "--jobs", 2]
    command = [*COMMAND, "tune", "planted.sh", *map(str, arguments), "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            wait_until(Path("waiting.log").exists)
        finally:
            process.send_signal(signal.SIGINT)
        so_far = json.loads(process.communicate()[0])
    Path("hold.log").unlink()
    assert process.returncode == 130
    assert (so_far["games"], so_far["compare"], so_far["seed"]) == (48, None, None)
    resumed = tune(*arguments)
    assert (resumed["db"], without_paths(resumed)) == (so_far["db"], unbroken)


def test_every_unfit_param_is_named_at_once_and_no_file_is_left():
    params = ("Nope", "Book", "Salt", "Depth=5..500", "Greed=0.5..0.5", "Style=1..2")
    said = refusal("tune", "planted.sh", *[f"--param={each}" for each in params], "--db", "t.db")
    assert said.split("\n") == [
        "planted has no option nope; it offers Depth, Greed, Careful, Style, Salt, Broken",
        "planted: option Depth takes a whole number from 0 up to 100, not '500'",
        "planted: option Greed needs a range that rises, not 0.5..0.5",
        "planted: option Style is a combo and has no range; give its name",
        "planted: option Salt lacks a min or a max; give --param Salt=LOW..HIGH",
        "planted: option Book is a string; only spin, float, check, combo are tuned",
    ]
    assert not list(Path().glob("t.db*"))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["planted.sh"], "give --param NAME for each option to search; planted offers Depth"),
        (["planted.sh", "--param", "Depth=5"], "--param takes NAME or NAME=LOW..HIGH"),
        (["planted.sh", "--param", "Depth", "--param", "depth=1..2"], "gives depth twice"),
        (["planted.sh", "--param", "Depth", "--games", 47], "at least 48 games"),
        (["planted.sh", "--param", "Depth", "--confidence", 2], "--confidence is from"),
        (["plain.sh", "--param", "Depth"], "lists no option that can be tuned"),
    ],
)
def test_refusals(arguments, cause):
    write_bot("plain")
    assert cause in refusal("tune", *arguments)


class TestTheStoredSample:
    """It was interrupted in its second generation."""

    @pytest.fixture(autouse=True)
    def sample(self):
        shutil.copytree(HERE / "samples/tune", ".", dirs_exist_ok=True)

    def test_it_is_shown_and_resumes_with_the_trials_that_it_had_begun(self):
        said = call("results", "tune.db").stdout
        assert "12 trials in 48 games" in said
        assert "No gain has been shown, since the tuning is unfinished." in said
        with ResultsFile("tune.db") as results:
            trials = results.facts.generations[2].trials
        assert tune(*FOUR, *TINY, "--games", 108, "--db", "tune.db")["games"] == 108
        played = [options_of(header, "planted") for header in headers("tune.db")[48::5]]
        assert [float(each["Greed"]) for each in played] == [each["Greed"] for each in trials]

    @pytest.mark.parametrize("key", ["parameters", "generation 1"])
    @pytest.mark.parametrize("value", ["7", '{"a": 1}', "[[]]"])
    def test_damage_is_named(self, key, value):
        sql("tune.db", "UPDATE facts SET value = ? WHERE key = ?", value, key)
        assert "tune.db is damaged" in refusal("results", "tune.db")
        assert "is damaged" in refusal("tune", "planted.sh", *FOUR, *TINY, "--db", "tune.db")
