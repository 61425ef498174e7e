"""What release 9f13236 stored still opens, with the figures that it printed, and still resumes.

That release made samples/9f13236, and its own output is in printed/. Never regenerate them.
"""

import csv
import json
import pickle
import shutil
from pathlib import Path

import pytest

from mexican_train import State, read_choices
from tests.contest.commands import call, call_json, figures
from tests.support import need

SAMPLES = Path(__file__).parent / "samples/9f13236"
TINY = ("--rule", "rounds=1", "--rule", "hand=4", "--movetime", 60000, "--jobs", 1, "--players", 2)
LEAGUE = (*TINY, "--no-sandbox", "--new-versions")
TOURNAMENTS = ["league", "gauntlet", "cup", "cup-top2", "killed-league"]
EVIDENCE = {
    "league": "",
    "gauntlet": "",
    "cup": "cup-commitment.json --signer organiser.pub --beacon-value 42 --entry cup/ann",
    "cup-top2": "cup-top2-commitment.json --from cup.db",
    "killed-league": "",
}


@pytest.fixture(autouse=True)
def samples():
    shutil.copytree(SAMPLES, ".", dirs_exist_ok=True)


def printed(name):
    return json.loads(Path(f"printed/{name}.json").read_text("utf-8"))


def as_far_as(old, new):
    """The new JSON without the keys that were added since the old."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: as_far_as(old[key], new[key]) for key in old if key in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(as_far_as, old, new))
    return old if isinstance(old, float) and new == pytest.approx(old) else new


def transcripts(db, numbers):
    return [call("results", db, "--game", number).stdout for number in numbers]


@pytest.mark.parametrize("name", [*TOURNAMENTS, "killed-comparison", "killed-tuning"])
def test_it_gives_the_figures_that_it_gave_and_is_left_as_it_was(name):
    old = printed(f"{name}.results")
    if name == "killed-comparison":
        # It is judged by today's test, which has other bounds. The games are now in --list.
        for key in ("interval", "margin", "worst_loss", "pairs_past_worst_loss", "list"):
            del old[key]
    assert as_far_as(old, call_json("results", f"{name}.db")) == old
    assert Path(f"{name}.db").read_bytes() == (SAMPLES / f"{name}.db").read_bytes()


@pytest.mark.parametrize("name", TOURNAMENTS)
@pytest.mark.wine
def test_it_gets_the_verdict_that_it_got(name):
    old = printed(f"{name}.verify")
    status = 0 if old["verified"] else 1
    new = call_json("contest", "verify", f"{name}.db", *EVIDENCE[name].split(), status=status)
    proved = {each["claim"] for each in old.pop("proved")}
    doubted = {each["claim"] for each in old.pop("not_proved")}
    assert as_far_as(old, new) == old
    # The cup's late entrant and its rerun came after its seed was shown.
    withdrawn = {"deals_unpicked"} if name == "cup" else set()
    assert {each["claim"] for each in new["proved"]} >= proved - withdrawn
    assert {each["claim"] for each in new["not_proved"]} >= doubted


@pytest.mark.parametrize(
    "wrong", [("cup-top2-commitment.json",), ("cup-commitment.json", "--beacon-value", 43)]
)
def test_it_does_not_verify_against_other_evidence(wrong):
    assert call_json("contest", "verify", "cup.db", *wrong, status=1)["problems"]


@pytest.mark.parametrize("name", TOURNAMENTS)
def test_a_tournament_writes_its_exports(name):
    exports = ("--csv", "out.csv", "--html", "out.html", "--pages", 1, "--choices", 0)
    call("results", f"{name}.db", *exports)
    rows = printed(f"{name}.results")["standings"]
    with open("out.csv", encoding="utf-8-sig") as file:
        written = [(row["name"], int(row["games"])) for row in csv.DictReader(file)]
    assert written == [(row["name"], row["games"]) for row in rows]
    assert all(f">{row['name']}<" in Path("out.html").read_text("utf-8") for row in rows)


@pytest.mark.parametrize("name", ["killed-comparison", "killed-tuning"])
def test_the_other_competitions_write_their_exports(name):
    call("results", f"{name}.db", "--csv", "out.csv", "--html", "out.html", "--pages", 1)
    assert "," in Path("out.csv").read_text("utf-8")
    assert "unfinished" in Path("out.html").read_text("utf-8")


def test_the_game_that_a_rerun_set_aside_is_kept():
    first = call("results", "cup.db", "--game", 2, "--before-ruling", 2).stdout
    assert [first] != transcripts("cup.db", [2])
    Path("first.mtlog").write_text(first, "utf-8", newline="\n")
    call("replay", "first.mtlog", "--signer", "organiser.pub")


def test_a_finished_league_goes_on():
    need("sh")
    with open("class/eve/bot.sh", "a", newline="\n") as script:
        script.write("# week 2\n")
    clocks = ("--movetime", "champion:100", "--time-margin", 60000)
    bots = ("class", "champion", "--db", "league.db", "--skip-broken")
    summary = call_json("tournament", *bots, *LEAGUE, *clocks)
    assert summary["changes"][3]["follows"]["eve@2"] == "eve"
    assert summary["games"] > printed("league.results")["games"]
    assert figures(call_json("contest", "verify", "league.db")) == figures(summary)


def test_an_interrupted_league_resumes():
    old = printed("killed-league.results")
    played = transcripts("killed-league.db", range(1, old["games"] + 1))
    summary = call_json("tournament", "club", "--db", "killed-league.db", *LEAGUE)
    assert (summary["games"], summary["due"]) == (old["games"] + old["due"], 0)
    assert len(summary["changes"]) == len(old["changes"])
    assert transcripts("killed-league.db", range(1, old["games"] + 1)) == played
    assert figures(call_json("contest", "verify", "killed-league.db")) == figures(summary)


def test_an_interrupted_comparison_resumes():
    db = "killed-comparison.db"
    played = transcripts(db, range(1, 5))
    bots = ("own/new", "own/old", "--no-sandbox")
    summary = call_json("compare", *bots, "--games", 12, "--db", db, *TINY, status=None)
    assert (summary["games"], summary["finished"]) == (12, True)
    assert transcripts(db, range(1, 5)) == played


def test_an_interrupted_tuning_resumes():
    db = "killed-tuning.db"
    played = transcripts(db, [1])
    search = ("--param", "Depth", "--games", 96, "--compare-games", 4, "--opponent", "greedy")
    summary = call_json("tune", "tuned/bot.sh", *search, "--db", db, *TINY, status=None)
    assert summary["generations"] > 0
    assert summary["seed"] is not None
    assert transcripts(db, [1]) == played


def test_a_pickled_choice_and_view_open():
    expected = read_choices("game.mtlog")[2]
    choice = pickle.loads(Path("choice.pickle").read_bytes())
    assert repr(choice) == repr(expected)
    for view in (choice.view, pickle.loads(Path("view.pickle").read_bytes())):
        assert (view.hand, view.events) == (expected.view.hand, expected.view.events)
        assert State.sample(view).legal_moves() == expected.legal
