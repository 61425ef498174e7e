"""What a comparison shows beside its verdict, afterwards and part of the way."""

import csv
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from mexican_train.referee.reports import progress
from mexican_train.referee.results import settings
from tests.contest.bots import wait_until, write_bot
from tests.contest.commands import call, call_json, refusal, sql
from tests.support import COMMAND

SHORT = (
    "--rule",
    "rounds=1",
    "--movetime",
    "60000",
    "--players",
    "2",
    "--jobs",
    "1",
    "--seed",
    "s",
)


@pytest.fixture
def bots():
    return write_bot("new", on_go='rest="x legal ${rest##* }"'), write_bot("old")


def test_results_says_what_compare_said(bots):
    arguments = ("compare", *bots, *SHORT, "--games", 9, "--margin", 3)
    said = call(*arguments, "--db", "c.db").stdout
    assert call("results", "c.db").stdout == said
    answer, shown = call_json(*arguments, "--db", "c.db"), call_json("results", "c.db")
    assert len(call_json("results", "c.db", "--list")["list"]) == 8
    assert shown == answer
    for role in ("new", "old"):
        assert answer["play"][role]["pips_left"] == answer[role]["mean_total"]
    assert re.search(rf"Draws +{answer['play']['new']['draws']:.2f} ", said)

    for _ in range(2):
        call("results", "c.db", "--csv", "c.csv", "--html", "c.html", "--pages", 1)
    new, old = csv.DictReader(Path("c.csv").read_text("utf-8").splitlines())
    assert (new["verdict"], float(new["difference"])) == ("undecided", answer["difference"])
    assert float(old["turns_marked"]) == answer["play"]["old"]["turns_marked"]
    assert said.split("\n")[0] in Path("c.html").read_text("utf-8")
    assert Path("c-games/1.html").exists()

    sql("c.db", "UPDATE facts SET value = '{\"rating_margin\": []}' WHERE key = 'test'")
    assert "c.db is damaged" in refusal("results", "c.db")


def test_a_comparison_of_the_first_release():
    path = shutil.copy(Path(__file__).parent / "samples/v1-wal/compared.db", ".")
    shown, listed = call_json("results", path), call_json("results", path, "--list")
    assert shown["games"] == listed["games"]
    assert shown["play"]["new"]["games"] == shown["pairs"] > 0
    sql(path, "UPDATE facts SET value = json_set(value, '$.verdict', 'same') WHERE key = 'outcome'")
    said = call("results", path).stdout
    assert said.startswith("Verdict: undecided")
    assert "An earlier release said `same`" in said


def test_ctrl_c_prints_the_figures_so_far():
    gate = "[ $games = 4 ] && while :; do touch waiting; sleep 0.05; done"
    command = [*COMMAND, "compare", write_bot("new", on_game=gate), write_bot("old"), *SHORT]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            wait_until(Path("waiting").exists)
        finally:
            process.send_signal(signal.SIGINT)
        said = process.communicate()[0]
    assert process.returncode == 130
    assert said.startswith("Verdict: undecided (it is unfinished)")
    assert "Games: 6\n" in said
    assert "Seed" not in said


def test_the_time_left_is_to_the_likely_end(monkeypatch, capsys):
    monkeypatch.setattr(progress, "monotonic", iter([0, 10, 10, 20, 20]).__next__)
    with progress.Progress(0, 1000) as bar:
        bar.advance(end=float("inf"))
        bar.advance(end=5)
    lines = ["1/1000 games, up to 2 h 46 min left", "2/1000 games, about 30 s left"]
    assert capsys.readouterr().err.splitlines() == lines


class TestUnnamedFiles:
    @pytest.mark.parametrize("command", ["compare", "tournament"])
    def test_they_are_kept_elsewhere_and_found_from_the_same_folder_only(
        self, command, bots, tmp_path, monkeypatch
    ):
        event = (command, *[tmp_path / bot for bot in bots], *SHORT, "--games", 2)
        first = call_json(*event)["db"]
        assert Path(first).is_relative_to(tmp_path.parent / "state")
        assert not list(Path().glob("*.db*"))
        sql(first, "DELETE FROM facts WHERE key = 'outcome'")
        Path("other").mkdir()
        with monkeypatch.context() as patch:
            patch.chdir("other")
            assert call_json(*event)["db"] != first
        assert first in call(*event).stdout
        monkeypatch.setattr(settings, "_MANY_BYTES", 1)
        assert "delete any not needed" in call(*event).stderr
        assert len(list(Path(first).parent.glob("*.db"))) == 2

    def test_a_contests_stays_in_the_working_folder(self, bots):
        call("contest", "commit", *bots, *SHORT, "--games", 2)
        (path,) = Path().glob("*.db")
        assert call_json("tournament", *bots, *SHORT, "--games", 2)["db"] == str(path)

    def test_without_a_state_folder_they_are_in_the_working_folder(self, bots, monkeypatch):
        monkeypatch.setenv("XDG_STATE_HOME", __file__)
        assert Path(call_json("compare", *bots, *SHORT, "--games", 2)["db"]).parent == Path()
