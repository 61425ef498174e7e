"""Long and accented names, in the list of games, the search and a phone's overview."""

from contextlib import chdir
from pathlib import Path

import pytest

from tests.contest.bots import write_entry
from tests.contest.commands import QUICK, call
from tests.page.browsing import PHONE, both_sizes, probe
from tests.page.games import transcript

LONG, SOLID = "The_Extraordinarily_Long_Named_Locomotive_of_Doom", "W" * 50
PLAYERS, GAMES = 6, 24

# The text of each node whose words leave its own box, or the box of the ancestor that is named.
SPILLED = """(nodes, around) => nodes.filter((node) => {
    const range = document.createRange();
    range.selectNodeContents(node);
    const text = range.getBoundingClientRect(), box = node.closest(around).getBoundingClientRect();
    return text.left < box.left - 1 || text.right > Math.min(box.right + 1, innerWidth) ||
        text.top < box.top - 1 || text.bottom > box.bottom + 1;
}).map((node) => node.textContent)"""


@pytest.fixture(scope="module")
def front(tmp_path_factory):
    folder = tmp_path_factory.mktemp("names")
    with chdir(folder):
        signed = write_entry("signed", "signed")
        with Path(signed, "entry.toml").open("a", encoding="utf-8") as manifest:
            manifest.write('author = "Søren Müller"\n')
        bots = [signed, *[f"{name}=greedy" for name in (LONG, SOLID, "Zoë", "ann", "bo")]]
        rules = ["--players", PLAYERS, "--rule", "set=12", "--rule", "rounds=1"]
        call("tournament", *bots, *QUICK, *rules, "--games", GAMES, "--jobs", 1)
        call("contest", "void", "t.db", 2, "--reason", "The power was cut at the club. " * 5)
        call("results", "t.db", "--html", "t.html", "--choices", 0, "--pages", 1)
    return folder / "t.html"


@pytest.mark.slow
@both_sizes
def test_the_list_of_games_shows_every_seat_and_total(open_file, front, size):
    page = open_file(front, "#games", size)
    (bar,), heading = probe(page, "boxes('.bar')"), page.locator("h2:text-is('Games')")
    assert heading.bounding_box()["y"] >= bar["bottom"]
    cells = page.locator("#games td")
    assert cells.count() == PLAYERS * GAMES + 1
    for around in ("td", "section"):
        assert cells.evaluate_all(SPILLED, around) == []
    # The void game's reason moves no seat.
    first, void = (probe(page, f"boxes('#game-{n} td:has(bdi)')") for n in (1, 2))
    assert [box["left"] for box in first] == [box["left"] for box in void]
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.mark.slow
def test_a_long_name_breaks_at_its_underscores(open_file, front):
    name = open_file(front, size=PHONE).locator("#games bdi", has_text=LONG).first
    lines = name.evaluate("""(node) => [...node.childNodes].filter((it) => it.data).map((text) => {
        const range = document.createRange();
        range.selectNode(text);
        return new Set([...range.getClientRects()].map((box) => box.top)).size;
    })""")
    assert set(lines) == {1}


@pytest.mark.slow
def test_a_search_overlooks_accents_case_underscores_and_versions(open_file, front):
    page = open_file(front)
    wanted = {"zoe": ["Zoë"], "ZOE\u0308": ["Zoë"], "muller soren": ["signed"], "ann@2": ["ann"]}
    wanted |= {"long named": [LONG], "søren_müller": ["signed"], "long zoe": []}
    for query, names in wanted.items():
        page.fill("#search", query)
        assert page.locator("#standings tbody tr:visible a").all_inner_texts() == names, query


@pytest.mark.slow
def test_a_trains_label_stays_in_its_row_of_the_overview(open_page):
    text = transcript(4, names=(LONG, SOLID, "Zoë", "ann"), set=12, rounds=3)
    page = open_page(text, size=(390, 660))
    assert page.locator("#board.beside").count() == 1
    spilled, markers = page.evaluate("""() => {
        const slider = document.querySelector("#slider"), spilled = [];
        let markers = 0;
        for (let step = slider.max - 20; step <= slider.max; step++) {
            slider.value = step;
            slider.dispatchEvent(new Event("input"));
            markers += document.querySelectorAll(".rows h3:has(.count b) .marker").length;
            for (const label of document.querySelectorAll(".rows h3")) {
                if (label.offsetHeight > label.closest(".lane").offsetHeight) spilled.push(step);
            }
        }
        return [spilled, markers];
    }""")
    assert markers, "a round has to end with a marker out"
    assert spilled == []
