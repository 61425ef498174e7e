"""The scoreboard and the entrants' pages of a league, week by week."""

import shutil
from contextlib import chdir
from pathlib import Path

import pytest

from mexican_train.referee.competitions.figures.scoreboard import scoreboard
from mexican_train.referee.competitions.figures.standings import Standings
from mexican_train.referee.reports.standings import lead_in_words
from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.viewer.site import file_name
from mexican_train.referee.workbench.checklist import HANDSHAKE, advice_line
from tests.contest.bots import write_bot, write_entry
from tests.contest.commands import QUICK, call, call_json
from tests.page.browsing import PHONE, both_sizes, words_of
from tests.page.test_site import violations

LONG = "a_bot_whose_name_goes_on_and_on_without_a_gap"
OPTIONS = ("--rule", "set=9", "--jobs", 1, "--skip-broken", "--new-versions", *QUICK)


@pytest.fixture(scope="module")
def league(tmp_path_factory):
    """Its folder, and the standings that the terminal gave after each of two weeks."""
    folder = tmp_path_factory.mktemp("league")
    with chdir(folder):
        signed = write_entry("signed", "signed")
        with Path(signed, "entry.toml").open("a") as manifest:
            manifest.write('author = "Team <North>"\n')
        stay = [f"{LONG}=greedy", signed, write_bot("breaks"), "cheat=greedy"]
        first = call_json(
            "tournament", *stay, "grows=random", "old=random", "--games", 12, *OPTIONS
        )
        shutil.copy("t.db", "first.db")
        write_bot("breaks", on_start="echo no tables >&2; exit 1")
        joining = ["grows=planner", "late=random", write_bot("never", on_start="echo oh >&2; exit")]
        call("tournament", *stay, *joining, "--retire", "old", *OPTIONS)
        call("contest", "disqualify", "t.db", "cheat", "--reason", "copied")
        for name in ("first", "t"):
            call("results", f"{name}.db", "--html", f"{name}.html", "--choices", 0, "--pages", 1)
        return folder, first["standings"], call_json("results", "t.db")["standings"]


def board_of(path):
    with ResultsFile(str(path)) as results:
        board = scoreboard(results, Standings.of_file(results))
    return board.since, {line.entrant.name: line for line in board.lines}


def names(page):
    return page.locator("#standings tbody tr:visible a").all_inner_texts()


@pytest.mark.slow
def test_movement_is_from_the_places_that_were_given_a_week_before(league):
    folder, first, second = league
    since, lines = board_of(folder / "t.db")
    before = {row["entrant"]: row["place"] for row in first}
    now = [row["entrant"] for row in second if row["name"] != "grows"]
    assert since
    assert list(lines) == [*now, "cheat", "never"]
    for place, name in enumerate(now, 1):
        rise = before[name] - place if name in before else None
        assert (lines[name].row.place, lines[name].rise) == (place, rise)
    assert {name: line.badges for name, line in lines.items() if line.badges} == {
        "grows": ["new version"],
        "late": ["new"],
        "old": ["retired"],
        "breaks": ["broken"],
        "never": ["broken"],
        "cheat": ["disqualified"],
    }


def test_a_first_week_has_no_movement_and_the_terminals_places(league):
    folder, first, _ = league
    since, lines = board_of(folder / "first.db")
    assert since is None
    assert [(it.row.place, it.rise, it.badges) for it in lines.values()] == [
        (row["place"], None, []) for row in first
    ]
    assert "why-places" not in (folder / "first.html").read_text("utf-8")
    assert "why-places" in (folder / "t.html").read_text("utf-8")


def test_a_change_that_brings_no_games_begins_no_week():
    bots = ["a=greedy", "b=random", "c=random", "--players", 2, "--games", 3, *OPTIONS]
    call("tournament", *bots)
    call("tournament", *bots, "--retire", "c")
    assert board_of("t.db")[0] is None


@pytest.mark.parametrize(("rival", "is_clear"), [("planner", False), ("random", True)])
def test_a_lead_is_called_only_when_the_games_show_it(rival, is_clear):
    call("tournament", "a=planner", f"b={rival}", "--games", 100, *OPTIONS)
    with ResultsFile("t.db") as results:
        assert ("leads" in lead_in_words(Standings.of_file(results))) == is_clear


def test_a_stored_fix_that_was_only_the_checks_demand_is_not_called_likely():
    assert "Likely" not in advice_line("handshake", HANDSHAKE.needs)


def test_the_standings_are_sorted_and_searched(open_file, league):
    page = open_file(league[0] / "t.html")
    placed = names(page)
    page.click("#standings button:text('Entrant')")
    assert names(page) == sorted(placed)
    page.click("#standings button:text('Rating')")
    assert names(page) == placed
    page.click("#standings button:text('Rating')")
    assert names(page) == [*placed[-3::-1], "cheat", "never"]
    page.fill("#search", "<north")
    assert names(page) == ["signed"]


@pytest.mark.slow
def test_without_scripts_the_table_is_whole_and_fits_a_phone(open_file, league, tmp_path):
    # Playwright cannot turn Firefox's scripts off.
    html = (league[0] / "t.html").read_text("utf-8").replace('type="module"', 'type="text/plain"')
    (tmp_path / "still.html").write_text(html, "utf-8", newline="\n")
    page = open_file(tmp_path / "still.html", size=PHONE)
    assert len(names(page)) == 8
    assert page.locator("input:visible, button").count() == 0
    box = page.locator("#standings").bounding_box()
    assert box["x"] + box["width"] < PHONE[0]


@pytest.mark.slow
def test_an_entrants_page_begins_with_what_to_do(open_file, league):
    def open_entrant(name):
        return open_file(league[0] / "t-bots" / file_name(name))

    assert "no tables" in words_of(open_entrant("breaks"), "h1 + #next pre")
    assert "oh" in words_of(open_entrant("never"), "h1 + #next pre")
    assert "disqualified" in words_of(open_entrant("cheat"), "h1 + #next")
    assert open_entrant("grows").locator("#versions .name").all_inner_texts() == [
        "grows@1",
        "grows@2",
    ]


@pytest.mark.slow
@both_sizes
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing_in_a_league(open_file, league, axe, size, scheme):
    for file in ("t.html", *[f"t-bots/{file_name(name)}" for name in ("grows", "never")]):
        page = open_file(league[0] / file, size=size)
        page.emulate_media(color_scheme=scheme)
        assert violations(page, axe) == []
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
