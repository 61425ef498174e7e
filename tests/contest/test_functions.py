"""Events as plain functions: no command line, and nothing printed."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from mexican_train.engine.view import Clock
from mexican_train.referee.common.game_options import Clocks
from mexican_train.referee.competitions.audit import verify_tournament
from mexican_train.referee.competitions.compare.comparison import CompareVerdict
from mexican_train.referee.competitions.compare.play import CompareCompetition, CompareOptions
from mexican_train.referee.competitions.figures.standings import Standings
from mexican_train.referee.competitions.reporter import Reporter
from mexican_train.referee.competitions.run.driver import GameAborted, run
from mexican_train.referee.competitions.tournament import organise
from mexican_train.referee.competitions.tournament.check import check_entries
from mexican_train.referee.competitions.tournament.file import read_tournament_file
from mexican_train.referee.competitions.tournament.play import Tournament, TournamentOptions
from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.sandbox.settings import SandboxChoice
from tests.contest.bots import write_bot, write_entry
from tests.contest.commands import sql

QUICK = {
    "settings": ("rounds=1",),
    "clocks": Clocks(common=Clock(60_000)),
    "seed": "s",
    "db": "t.db",
    "jobs": 1,
    "sandbox_choice": SandboxChoice(False),
}


class Notices(Reporter, list):
    notice = list.append


def tournament(*bots, **options):
    return Tournament(TournamentOptions(bots=bots, games=4, **QUICK, **options))


def play(setup, reporter):
    run(setup, reporter)
    with ResultsFile(setup.path) as results:
        return Standings.of_file(results)


def test_a_contest_from_commitment_to_audit(capsys):
    setup, notices = tournament(write_bot("a"), write_bot("b")), Notices()
    digest, _ = organise.commit(setup)
    assert play(setup, notices).games == 4
    assert notices == []
    assert organise.rerun("t.db", 2, "a power cut").due == 1
    assert verify_tournament("t.db", digest).problems == ["game 2 is missing"]
    assert play(setup, notices).due == 0
    assert notices == ["Resuming t.db after 3 games."]
    assert verify_tournament("t.db", digest).problems == []
    assert capsys.readouterr() == ("", "")


def test_a_comparison(capsys):
    bot = write_bot("a")
    quick = {key: value for key, value in QUICK.items() if key != "sandbox_choice"}
    options = CompareOptions(new=bot, old=bot, games=4, players=2, **quick)
    run(competition := CompareCompetition.of(options))
    comparison = competition.comparison
    assert (comparison.verdict, comparison.pairs) == (CompareVerdict.UNDECIDED, 2)
    assert comparison.reason() == "the limit of 4 games was reached"
    assert capsys.readouterr() == ("", "")


def test_an_aborted_game_is_raised_with_its_transcript():
    setup = tournament(write_bot("a"), write_bot("b", on_go="exit"), on_fault="abort")
    with pytest.raises(GameAborted) as stop:
        run(setup)
    assert [log.read_bytes() for log in Path().glob("*.mtlog")] == [stop.value.result.transcript]


def test_entries_that_do_not_build_are_all_reported():
    entries, estimate = check_entries(tournament(*[write_entry(n, n, "exit 1") for n in "ab"]))
    assert [entry.error for entry in entries] == [
        f"{name} did not build: it exited with status 1.\n  $ exit 1" for name in "ab"
    ]
    assert estimate.games == 4


def test_a_tournament_file_gives_its_options_as_typed():
    Path("cup.toml").write_text(
        'bots = ["a", "b"]\nGames = 4\n[rules]\nblank = 50\n', "utf-8", newline="\n"
    )
    file = read_tournament_file(["cup.toml"], ["games", "rules"])
    assert (file.bots, file.values["games"], file.rule_table) == (("a", "b"), ["4"], ("blank=50",))


def test_stored_rulings_keep_all_that_they_said():
    Path("cup.db").write_bytes((Path(__file__).parent / "samples/v1/cup.db").read_bytes())
    stored = [text for (text,) in sql("cup.db", "SELECT ruling FROM rulings")]
    assert stored
    with ResultsFile("cup.db") as results:
        for text, ruling in zip(stored, results.rulings, strict=True):
            assert json.loads(text).items() <= ruling.as_dict().items()


def test_none_of_it_imports_click():
    names = "audit compare.comparison tournament.check tournament.file tournament.organise"
    imports = [f"import mexican_train.referee.competitions.{name}" for name in names.split()]
    code = "\n".join([*imports, "import sys", "assert 'click' not in sys.modules"])
    subprocess.run([sys.executable, "-c", code], check=True)
